"""Speed and memory targets, each a ratio within one run. See docs/benchmarks.md."""
