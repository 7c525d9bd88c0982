"""Plays and scores the real table in this process, with players that are plain functions."""

from benchmarks.simulation import flat, play_out, true_count
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.odds.scoring import ScoredGame


def score(table, *arguments, **options):
    return [seat.skill() for seat in ScoredGame(table, *arguments, **options).seats]


def counting(table, place):
    """Bets 1 to 15, odd and even, by the Hi-Lo count."""
    return max(1, min(15, int(3 * true_count(table))))


def play(game, movers, *, bettor=flat, seed=1, shoe=None, on_settled=None, **options):
    table = Table(game, len(movers), shoe or Shoe(game.decks, seed), **options)
    return play_out(table, movers, bettor, on_settled)
