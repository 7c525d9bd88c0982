"""A run as people and CI see it."""
