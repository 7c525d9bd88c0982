"""Processes, pipes and the clock. Nothing here knows of cards."""
