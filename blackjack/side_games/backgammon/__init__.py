"""Backgammon over TCP, on the same schedules and connections as blackjack."""
