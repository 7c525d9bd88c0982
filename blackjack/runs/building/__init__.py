"""Builds entrants before a run, and explains a build that fails."""
