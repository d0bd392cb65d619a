"""Corpora from the lists, dicts and matrices that users have in Python."""
