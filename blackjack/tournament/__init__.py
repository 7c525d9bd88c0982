"""Schedules, forfeits and standings for any two-player game, without I/O."""
