"""Checks players against the protocol, with scripted hands at the real table."""
