"""Buffers, sparse vectors, SIMD loops and system calls."""
