#!/usr/bin/env python3
"""A correct dealer, with subprocess and argparse.

Its choices: it comments on each round on stdout; a path that cannot be run is ignored; a bad
answer ends that player with SIGKILL; a dead player loses its stake; its final line is sorted; the
report names the players by path, richest first, with commas in the totals.
"""

import argparse
import contextlib
import random
import signal
import subprocess

POINTS = dict(zip("A23456789TJQK", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10], strict=False))


def total(cards):
    hard = sum(POINTS[card[0]] for card in cards)
    return hard + 10 if hard <= 11 and any(card[0] == "A" for card in cards) else hard


def blackjack(cards):
    return len(cards) == 2 and total(cards) == 21


class Player:
    def __init__(self, path, arguments, chips):
        self.path, self.chips, self.bet, self.cards = path, chips, 0, []
        try:
            self.process = subprocess.Popen(
                [path, *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
            )
        except OSError as error:
            print(f"Skipping {path}: {error}")
            self.process = None
        self.playing = self.process is not None

    def send(self, line):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{line}\n".encode())

    def receive(self):
        return self.process.stdout.readline().decode(errors="replace").strip()

    def remove(self):
        print(f"{self.path} is out")
        self.chips -= self.bet
        self.playing = False
        self.process.kill()

    def take_bet(self):
        self.bet = 0
        answer = self.receive()
        if answer.isdigit() and 1 <= int(answer) <= self.chips:
            self.bet = int(answer)
        else:
            self.remove()

    def take_turn(self, draw, up):
        self.cards = [draw(), draw()]
        self.send(f"{','.join(self.cards)}|{up}")
        while total(self.cards) <= 21 and (move := self.receive()) != "STAND":
            if move != "HIT":
                self.remove()
                return
            self.cards.append(draw())
            self.send(self.cards[-1])

    def outcome(self, house):
        if total(self.cards) > 21:
            return "BUST", -self.bet
        if blackjack(self.cards):
            return ("TIE", 0) if blackjack(house) else ("WIN", self.bet * 3 // 2)
        if blackjack(house) or total(self.cards) < total(house) <= 21:
            return "LOSS", -self.bet
        return ("TIE", 0) if total(self.cards) == total(house) else ("WIN", self.bet)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("-s", type=int)
    parser.add_argument("rounds", type=int)
    parser.add_argument("decks", type=int, choices=range(2, 9))
    parser.add_argument("chips", type=int)
    parser.add_argument("players", nargs="+")
    args = parser.parse_args()
    if args.rounds < 1 or args.chips < 1 or len(args.players) > 8:
        parser.error("rounds and chips must be positive, and the table has 8 seats")
    random.seed(args.s)
    shoe = []

    def shuffle():
        shoe[:] = [rank + suit for rank in POINTS for suit in "CDHS"] * args.decks
        random.shuffle(shoe)

    def draw():
        if not shoe:
            shuffle()
        return shoe.pop()

    def seated():
        return [player for player in players if player.playing and player.chips > 0]

    game = [len(args.players), args.rounds, args.decks, args.chips]
    players = [Player(path, game, args.chips) for path in args.players]
    print(f"Welcome! {len(players)} players start with {args.chips} chips each.")
    shuffle()
    for number in range(1, args.rounds + 1):
        print(f"--- Round {number} ---")
        for player in seated():
            player.take_bet()
        house = [draw(), draw()]
        for player in seated():
            player.take_turn(draw, house[0])
        while total(house) < 17:
            house.append(draw())
        if len(shoe) < 52:
            shuffle()
            for player in seated():
                player.process.send_signal(signal.SIGUSR1)
        for player in seated():
            result, change = player.outcome(house)
            player.chips += change
            player.send(result)
            player.send(",".join(sorted(house)))
            print(f"{player.path} bet {player.bet} and has {total(player.cards)}: {result}")

    for player in players:
        if player.process:
            player.process.communicate()
    print(f"Standings after {args.rounds} rounds")
    for place, player in enumerate(sorted(players, key=lambda p: -p.chips), 1):
        print(f"{place}. {player.path}: {player.chips:,}")


main()
