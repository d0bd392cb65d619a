"""Pictures of sentences: from a corpus to diagrams, and from those to SVG and HTML."""
