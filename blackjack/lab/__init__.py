"""The strategy lab: `bj-lab`. See docs/lab.md."""

USUAL_RULES = "lab"
"""The preset of each `bj-lab` command that is given no other."""
