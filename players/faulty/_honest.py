"""A correct player, in steps. Each program in this folder replaces one step with its bug."""

import signal
import sys
import time


def hang():
    time.sleep(3600)


class Honest:
    """Bets one chip, and hits below 17."""

    def __init__(self):
        self.chips = int(sys.argv[4])
        self.round = 0

    def start(self):
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)

    def say(self, answer):
        print(answer, flush=True)

    def hear(self):
        line = sys.stdin.readline()
        if not line:
            self.leave()
        return line.strip()

    def leave(self):
        sys.exit(0)

    def bet(self):
        return 1

    def total(self, cards):
        points = [min("A23456789TJQK".index(card[0]) + 1, 10) for card in cards]
        return sum(points) + (10 if 1 in points and sum(points) <= 11 else 0)

    def wants_card(self, cards):
        return self.total(cards) < 17

    def natural_payout(self, bet):
        return bet * 3 // 2

    def play_hand(self):
        cards = self.hear().split("|")[0].split(",")
        while self.total(cards) <= 21:
            if not self.wants_card(cards):
                self.say("STAND")
                break
            self.say("HIT")
            cards.append(self.hear())
        return cards

    def play(self):
        self.start()
        while self.chips > 0:
            self.round += 1
            bet = self.bet()
            self.say(bet)
            cards = self.play_hand()
            result = self.hear()
            self.hear()  # the dealer's hand
            if result == "WIN":
                natural = len(cards) == 2 and self.total(cards) == 21
                self.chips += self.natural_payout(bet) if natural else bet
            elif result != "TIE":
                self.chips -= bet
        self.leave()
