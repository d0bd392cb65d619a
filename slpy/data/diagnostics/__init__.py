"""Checks for data that is not what a model, or its user, takes it for."""
