"""Pictures of sentences: from a corpus to diagrams, and from those to SVG and HTML."""

# Sentences on a page. The CLI's help reads it, so this module imports no NumPy.
DEFAULT_LIMIT = 500
