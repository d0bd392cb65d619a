"""Searches over arrays of scores. They know no features."""
