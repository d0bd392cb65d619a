"""Finding features, and scoring with their weights."""
