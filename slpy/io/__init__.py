"""Files to corpora and back, safe outputs, and the model file."""
