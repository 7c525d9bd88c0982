"""The adapters, for C and Python: each runs in a strategy's process and calls its callbacks."""
