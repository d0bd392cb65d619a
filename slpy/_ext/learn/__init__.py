"""The solvers' inner loops. They know no task."""
