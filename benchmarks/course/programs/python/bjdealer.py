"""Deals blackjack to one to eight players, each a child process on two pipes."""

import argparse
import contextlib
import random
import signal
from subprocess import PIPE, Popen

from cards import Shoe, hand_total, is_natural


class Seat:
    def __init__(self, command, chips):
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, text=True)
        self.chips = chips
        self.playing = True

    def tell(self, line):
        with contextlib.suppress(BrokenPipeError):
            print(line, file=self.process.stdin, flush=True)

    def hear(self):
        return self.process.stdout.readline().strip()

    def drop(self):
        self.playing = False
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()

    def take_bet(self):
        answer = self.hear()
        self.bet = int(answer) if answer.isdecimal() else 0
        if not 1 <= self.bet <= self.chips:
            self.drop()

    def play_hand(self, shoe, up):
        self.hand = [shoe.draw(), shoe.draw()]
        self.tell(",".join(self.hand) + "|" + up)
        while hand_total(self.hand) <= 21:
            move = self.hear()
            if move == "STAND":
                break
            if move != "HIT":
                self.chips -= self.bet
                self.drop()
                break
            self.hand.append(shoe.draw())
            self.tell(self.hand[-1])

    def settle(self, house):
        result = result_of(self.hand, house)
        if result == "WIN":
            self.chips += self.bet * 3 // 2 if is_natural(self.hand) else self.bet
        elif result != "TIE":
            self.chips -= self.bet
        self.tell(result)
        self.tell(",".join(house))
        if self.chips == 0:
            self.drop()


def result_of(hand, house):
    mine, theirs = hand_total(hand), hand_total(house)
    if mine > 21:
        return "BUST"
    if is_natural(hand):
        return "TIE" if is_natural(house) else "WIN"
    if is_natural(house):
        return "LOSS"
    if theirs > 21 or mine > theirs:
        return "WIN"
    return "TIE" if mine == theirs else "LOSS"


def playing(seats):
    return [seat for seat in seats if seat.playing]


def play_round(seats, shoe):
    for seat in playing(seats):
        seat.take_bet()
    house = [shoe.draw(), shoe.draw()]
    for seat in playing(seats):
        seat.play_hand(shoe, house[0])
    while hand_total(house) < 17:
        house.append(shoe.draw())
    if len(shoe.cards) < 52:
        shoe.shuffle()
        for seat in playing(seats):
            seat.process.send_signal(signal.SIGUSR1)
    for seat in playing(seats):
        seat.settle(house)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("-s", dest="seed", type=int)
    parser.add_argument("rounds", type=int)
    parser.add_argument("decks", type=int, choices=range(2, 9))
    parser.add_argument("chips", type=int)
    parser.add_argument("players", nargs="+")
    args = parser.parse_args()
    if args.rounds < 1 or args.chips < 1 or len(args.players) > 8:
        parser.error("it takes at least 1 round and 1 chip, and at most 8 players")

    numbers = [str(n) for n in (len(args.players), args.rounds, args.decks, args.chips)]
    seats = [Seat([path, *numbers], args.chips) for path in args.players]
    random.seed(args.seed)
    shoe = Shoe(args.decks)
    for _ in range(args.rounds):
        play_round(seats, shoe)

    for seat in seats:
        seat.drop()
    for number, seat in enumerate(seats, 1):
        seat.process.wait()
        print(f"Player {number}: {seat.chips} chips")


if __name__ == "__main__":
    main()
