"""Blackjack itself, without I/O: cards, the shoe, the table and the protocol's lines."""
