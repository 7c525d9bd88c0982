"""Builds entrants before a run, and tells a failed build from a faulty host."""
