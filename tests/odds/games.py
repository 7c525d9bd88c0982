"""Plays the real table in this process, with players that are plain functions."""

from blackjack.game.cards import POINTS
from blackjack.game.rules import HIT, STAND
from blackjack.game.shoe import Shoe
from blackjack.game.table import BET, MOVE, SETTLED, Table
from blackjack.odds.luck import ScoredGame
from blackjack.odds.values import HANDS, RANK_OF, best_chart, state_of

RICH = 10**9


def score(table):
    return ScoredGame(table).skills()


def hits_below(limit):
    return lambda table, place: HIT if place.total < limit else STAND


def by_chart(rules):
    chart = best_chart(rules)
    return lambda table, place: chart[HANDS[state_of(place.cards)]][RANK_OF[table.dealer[0]]]


def flat(table, place):
    return 1


def counting(table, place):
    """Bets 1 to 15, odd and even, by the Hi-Lo count of the cards that are left."""
    left = bytes(table.shoe.piles[-1].left).translate(POINTS)
    count = left.count(1) + left.count(10) - sum(map(left.count, range(2, 7)))
    return max(1, min(15, 3 * 52 * count // len(left)))


def play(game, movers, *, bettor=flat, seed=1, shoe=None, on_settled=None, **options):
    table = Table(game, len(movers), shoe or Shoe(game.decks, seed), **options)
    steps, answer = table.play(), None
    try:
        while True:
            event, seat = steps.send(answer)
            if event is MOVE:
                answer = movers[seat](table, table.places[seat])
            elif event is BET:
                answer = bettor(table, table.places[seat])
            elif event is SETTLED and on_settled:
                on_settled(table, table.places[seat])
    except StopIteration:
        return table
