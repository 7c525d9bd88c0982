"""Timed requests and replies as JSON over TCP, for any game."""
