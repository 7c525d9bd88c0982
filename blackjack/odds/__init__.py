"""Exact values, luck adjustment and intervals, without I/O."""
