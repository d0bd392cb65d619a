"""Makes a large model small: weights near zero go, and the rest keep the top 16 of their bits.

That is bfloat16, which has the range of float32, so the weights' scale does not matter.
"""

from libc.stdint cimport int64_t, uint32_t

import numpy as np


cdef inline uint32_t top_half(uint32_t bits) noexcept nogil:
    return (bits + 0x8000) >> 16


def count_sizes(const uint32_t[::1] w):
    """[2**15]: how many of the weights, given as their bits, round to each size above zero."""
    result = np.zeros(2**15, np.int64)
    cdef int64_t[::1] counts = result
    cdef Py_ssize_t k, start = 0, stop
    cdef uint32_t block
    with nogil:
        while start < w.shape[0]:
            stop, block = min(start + 8, w.shape[0]), 0
            for k in range(start, stop):
                block |= w[k]
            # Most are zero. Their counts are spread out, so that none waits for the last.
            for k in range(start, stop if block else start):
                counts[(top_half(w[k]) & 0x7FFF) | (k & 7 if not w[k] else 0)] += 1
            start = stop
    result[:8] = 0
    return result


def round_weights(const uint32_t[::1] w, uint32_t smallest, uint32_t[::1] rounded):
    """Round weights, given as their bits. Those below the size `smallest` become zero."""
    cdef Py_ssize_t k
    cdef uint32_t half
    with nogil:
        for k in range(w.shape[0]):
            half = top_half(w[k])
            rounded[k] = half << 16 if half & 0x7FFF >= smallest else 0
