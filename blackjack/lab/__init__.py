"""The strategy lab: `bj-lab`. See docs/lab.md."""
