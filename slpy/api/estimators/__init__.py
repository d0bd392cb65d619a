"""The Python face of each task, in scikit-learn's manner."""
