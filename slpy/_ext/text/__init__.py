"""Splitting, numbering and joining UTF-8 text."""
