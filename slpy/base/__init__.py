"""What every layer uses: errors, messages, limits and array helpers."""
