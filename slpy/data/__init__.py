"""Corpora in memory, the roles of their columns, and checks on them."""
