"""Each task as the solvers see it."""
