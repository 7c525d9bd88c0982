"""Blackjack tournaments for player programs written in any language."""
