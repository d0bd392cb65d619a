"""A tokeniser, a tagger, a lemmatiser and a parser as one model."""
