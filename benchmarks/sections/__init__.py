"""A module for each section, whose `tables(bench)` measures it. Targets stand beside their rows."""

SECTIONS = (
    "pipeline",
    "tokenising",
    "tagging",
    "solvers",
    "sequences",
    "parsing",
    "classification",
    "confidence",
    "encoders",
    "library",
    "scale",
    "figure",
)
