"""Plays blackjack with a flat bet."""

import signal
import sys

from cards import card_value

BET = 10


def say(answer):
    print(answer, flush=True)


def hear():
    line = sys.stdin.readline()
    if not line:
        sys.exit(0)
    return line.strip()


def count(hand):
    """The hand's total, and whether it is soft."""
    total = sum(card_value(card) for card in hand)
    aces = sum(card[0] == "A" for card in hand)
    while total > 21 and aces > 0:
        total -= 10
        aces -= 1
    return total, aces > 0


def chart(soft, up):
    if soft:
        return 19 if up >= 9 else 18
    if up >= 7:
        return 17
    return 12 if up >= 4 else 13


def play_round(bet):
    """Returns the chips won."""
    say(bet)
    mine, shown = hear().split("|")
    hand, up = mine.split(","), card_value(shown)
    total, soft = count(hand)
    prize = bet * 3 // 2 if total == 21 else bet
    while total < chart(soft, up):
        say("HIT")
        hand.append(hear())
        total, soft = count(hand)
    if total <= 21:
        say("STAND")
    result = hear()
    hear()  # the dealer's hand
    return {"WIN": prize, "TIE": 0}.get(result, -bet)


def main():
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    chips = int(sys.argv[4])
    while chips > 0:
        chips += play_round(min(BET, chips))


if __name__ == "__main__":
    main()
