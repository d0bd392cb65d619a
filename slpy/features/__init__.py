"""From words, texts and vectors to numbered features, and the weights of those."""
