"""One folder a task, each with its options, model, training and metrics."""
