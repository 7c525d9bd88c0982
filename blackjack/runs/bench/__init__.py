"""A run in which each player plays alone until its edge is known. See docs/bench.md."""
