"""Cards, as text such as "TH"."""

import random


def card_value(card):
    if card[0] == "A":
        return 11
    return 10 if card[0] in "TJQK" else int(card[0])


def hand_total(hand):
    total = sum(card_value(card) for card in hand)
    for card in hand:
        if card[0] == "A" and total > 21:
            total -= 10
    return total


def is_natural(hand):
    return len(hand) == 2 and hand_total(hand) == 21


class Shoe:
    def __init__(self, decks):
        self.decks = decks
        self.shuffle()

    def shuffle(self):
        self.cards = [rank + suit for rank in "23456789TJQKA" for suit in "CDHS"] * self.decks
        random.shuffle(self.cards)

    def draw(self):
        if not self.cards:
            self.shuffle()
        return self.cards.pop()
