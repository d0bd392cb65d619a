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
    "crf",
    "encoders",
    "library",
    "scale",
    "figure",
)
