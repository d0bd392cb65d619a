"""The public functions and classes, which the commands call too."""
