#!/usr/bin/env python3
"""Two functions on the kit: it bets on the aces that are left, and fears a strong up card."""

import os
import sys

# Only so that any python3 can run this from a checkout. With bj-tourney installed, leave it out.
sys.path.append(os.path.join(os.path.dirname(__file__), ".."))

from blackjack.bots.kit import play


def bet(seat):
    share_of_aces = seat.unseen[11] / max(1, sum(seat.unseen.values()))
    return 10 if share_of_aces > 0.1 else 2


def hit(seat):
    return seat.total < (17 if seat.soft or seat.up >= 7 else 13)


play(bet, hit)
