"""Sentences, tokens and multiword tokens from raw text."""
