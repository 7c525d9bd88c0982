"""The commands: read arguments, call the library, choose the exit status."""
