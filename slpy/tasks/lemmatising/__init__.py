"""The `lemma` task: each word's dictionary form."""
