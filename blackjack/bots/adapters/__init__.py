"""What runs in a strategy's process and calls its four callbacks, for C and for Python."""
