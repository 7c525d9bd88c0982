"""One run from start to end: playing it, storing it, its results, and replay."""
