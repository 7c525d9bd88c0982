"""The soak: `make soak`. Its `__main__` has the method."""
