"""Blackjack itself, without I/O: cards, rules, the shoe, the table and the protocols' lines."""
