"""Entrants that play from their own machines: their places, the lobby, and their matches."""
