"""Deals correctly, but pays a natural like any other win."""

import os
import random
import signal
import subprocess
import sys
from contextlib import suppress

words = sys.argv[1:]
if words[:1] == ["-s"]:
    random.seed(words[1])
    words = words[2:]
rounds, decks, chips = map(int, words[:3])
paths = words[3:]
if min(rounds, chips) < 1 or not 2 <= decks <= 8 or not 1 <= len(paths) <= 8:
    print("usage: dealer.py [-s seed] rounds decks chips player...", file=sys.stderr)
    sys.exit(2)

pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
purses = {subprocess.Popen([path, str(len(paths)), *words[:3]], **pipes): chips for path in paths}
table = list(purses)


def new_shoe():
    cards = [rank + suit for rank in "A23456789TJQK" for suit in "CDHS"] * decks
    return random.sample(cards, len(cards))


def worth(hand):
    points = [min("A23456789TJQK".index(card[0]) + 1, 10) for card in hand]
    return sum(points) + 10 * (1 in points and sum(points) <= 11)


def strength(hand):
    """0 for a bust, 22 for a natural, or else the total."""
    return 0 if worth(hand) > 21 else worth(hand) + (worth(hand) == 21 and len(hand) == 2)


def send(player, text):
    with suppress(BrokenPipeError):
        os.write(player.stdin.fileno(), f"{text}\n".encode())


def play(player, up):
    """The player's finished hand, or None if it gave no proper move."""
    hand = [shoe.pop(), shoe.pop()]
    send(player, f"{hand[0]},{hand[1]}|{up}")
    while worth(hand) <= 21:
        move = player.stdout.readline().strip()
        if move != b"HIT":
            return hand if move == b"STAND" else None
        hand.append(shoe.pop())
        send(player, hand[-1])
    return hand


shoe = new_shoe()
for _ in range(rounds):
    answers = {player: player.stdout.readline().strip() for player in table}
    bets = {p: int(a) for p, a in answers.items() if a.isdigit() and 0 < int(a) <= purses[p]}
    house = [shoe.pop(), shoe.pop()]
    hands = {player: play(player, house[0]) for player in bets}
    table = [player for player in bets if hands[player]]
    while worth(house) < 17:
        house.append(shoe.pop())
    if len(shoe) < 52:
        shoe = new_shoe()
        for player in table:
            player.send_signal(signal.SIGUSR1)
    for player in table:
        mine, theirs = strength(hands[player]), strength(house)
        sign = (mine > theirs) - (mine < theirs) if mine else -1
        purses[player] += sign * bets[player]
        send(player, ["TIE", "WIN", "LOSS"][sign] if mine else "BUST")
        send(player, ",".join(house))
    table = [player for player in table if purses[player]]

for seat, (player, purse) in enumerate(purses.items(), 1):
    player.communicate()
    print(f"Seat {seat} leaves with {purse} chips")
