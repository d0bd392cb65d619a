"""One file a command. Each imports its work only when it runs, so that --help needs no NumPy."""
