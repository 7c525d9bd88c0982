"""One run from start to end: its settings, where matches execute, and its database."""
