#!/usr/bin/env python3
"""Uses the kit. It bets more when many aces are left, and hits more against a high up card."""

import os
import sys

# This line finds the kit in a copy of the repository. If bj-tourney is installed, leave it out.
sys.path.append(os.path.join(os.path.dirname(__file__), ".."))

from blackjack.bots.kit import play


def bet(seat):
    share_of_aces = seat.unseen[11] / max(1, sum(seat.unseen.values()))
    return 10 if share_of_aces > 0.1 else 2


def hit(seat):
    return seat.total < (17 if seat.soft or seat.up >= 7 else 13)


play(bet, hit)
