"""A strategy to start from: it bets up to 3 chips, and hits below 17.

    bj-lab run strategy.py         watch it play
    bj-lab run strategy.py T=0     learn how good it is

A card has a `suit` and a `value`. The module `card` also has ACE ... KING, Ndeck,
card_point_soft(cd), card_point_hard(cd), with_ace(cards) and is_blackjack(cards).
Print as you like: bj-lab shows what you print.
"""

from card import sum_cards

play4_name = "Plain"


def play4_bet_init(credit):
    """Return this round's bet, from 1 to credit."""
    return min(3, credit)


def play4_hit_or_stand(mine, dealer):
    """The dealer shows dealer[0]. Return 0 to stand, 1 to hit, 2 to double or 3 to surrender."""
    return 1 if sum_cards(mine) < 17 else 0


def play4_shuffle():
    """Called at each shuffle, the first included."""


def play4_deal_one_card(cd):
    """Called once for every card that is shown, whoever gets it."""
