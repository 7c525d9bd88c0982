"""An honest player that reacts to each line, and plays by the exact odds of the cards left.

It knows that a shuffle comes when fewer than 52 cards are left, and insists on a signal just then.
With `--untold` first, it insists on none.
"""

import signal
import sys
from collections import Counter

is_told = sys.argv[1] != "--untold"
rounds, decks, chips = map(int, sys.argv[-3:])
VALUE = dict(zip("A23456789TJQK", [*range(1, 11), 10, 10, 10], strict=True))
signals = []
signal.signal(signal.SIGUSR1, lambda *_: signals.append(1))


def new_shoe():
    return Counter({rank + suit: decks for rank in VALUE for suit in "CDHS"})


def hard(cards):
    return sum(VALUE[card[0]] for card in cards)


def best(cards):
    return hard(cards) + 10 * (hard(cards) < 12 and any(card[0] == "A" for card in cards))


def place_bet():
    tens = sum(count for card, count in shoe.items() if VALUE[card[0]] == 10)
    stake = min(chips, 7 if tens > shoe.total() * 4 / 13 else 1)
    print(stake, flush=True)
    return stake


def move():
    busting = sum(count for card, count in shoe.items() if hard([*hand, card]) > 21)
    print("HIT" if best(hand) < 18 and busting < shoe.total() / 2 else "STAND", flush=True)


shoe, hand, result = new_shoe(), [], None
bet = place_bet()
for line in map(str.strip, sys.stdin):
    if line in ("WIN", "LOSS", "TIE", "BUST"):
        result = line
    elif result is None:
        hand += line.split("|")[0].split(",")
        if best(hand) <= 21:
            move()
    else:
        prize = bet * 3 // 2 if len(hand) == 2 and best(hand) == 21 else bet
        chips += {"WIN": prize, "TIE": 0}.get(result, -bet)
        rounds -= 1
        if not chips or not rounds:
            break
        shoe.subtract(hand + line.split(","))
        assert min(shoe.values()) >= 0 and len(signals) == (is_told and shoe.total() < 52)
        if shoe.total() < 52:
            shoe = new_shoe()
        hand, result = [], None
        signals.clear()
        bet = place_bet()
