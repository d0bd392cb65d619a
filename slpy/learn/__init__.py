"""Training. It sees a task only as a `Problem`."""
