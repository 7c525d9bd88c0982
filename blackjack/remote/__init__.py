"""Blackjack over TCP: the messages, the lobby, remote seats, and `join`."""
