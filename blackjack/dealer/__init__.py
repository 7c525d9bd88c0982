"""Drives one table through its seats."""
