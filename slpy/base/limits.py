"""Sizes past which input is refused. Each is far above real use; docs/formats.md lists them."""

LINE_BYTES = 16 * 2**20
SENTENCE_TOKENS = 1_000_000
PARSED_SENTENCE_TOKENS = 3_000
# Running text is cut at these, not refused.
PASSAGE_CHARACTERS = 2**17
FOUND_SENTENCE_TOKENS = 1_000
# On one letter.
COMBINING_MARKS = 1_000
TREE_DEPTH = 1_000
TAGS = 4_096
# Combinations of the labels of several targets.
JOINT_TAGS = 28_000
# A sentence's tokens times the tags.
LATTICE_CELLS = 2**27
# A sentence's tokens times the length of its n-best list.
NBEST_LABELS = 2**24
RELATIONS = 1_024
CLASSES = 32_000
# Of an embedding.
DIMENSIONS = 2**14
WEIGHTS = 2**31 - 1
