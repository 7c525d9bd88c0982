"""What each move and each round is worth at a Hi-Lo count, for the house player."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from blackjack.bots.kit import Seat
from blackjack.game.cards import parse_cards
from blackjack.game.moves import Move, RuleSet
from blackjack.odds.positions import ACE_RANK, PER_DECK, TEN_RANK, position_of
from blackjack.odds.values import Values

_RICH_COUNT = 4


class CountedValues:
    """Values on the straight line through those of a fresh shoe and of one rich shoe."""

    def __init__(self, keys: Mapping[str, Any]) -> None:
        rules = RuleSet(**{key: keys[key] for key in RuleSet._fields if key in keys})
        # At a count of 1, a deck has a tenth of a card more of each high rank, and less of 2 to 6.
        tags = {ACE_RANK: 1, TEN_RANK: 4} | dict.fromkeys(range(1, 6), -1)
        rich = [(n + tags.get(r, 0) * _RICH_COUNT / 10) / 52 for r, n in enumerate(PER_DECK)]
        self._fresh, self._rich = Values(rules), Values(rules, chances=rich)

    def edge(self, count: float) -> float:
        return _at(count, self._fresh.edge, self._rich.edge)

    def best_move(self, seat: Seat, count: float) -> str:
        legal = tuple(Move[word] for word in seat.legal)
        index = self._fresh.positions.index[position_of(parse_cards(" ".join(seat.cards)), legal)]
        fresh, rich = (each.moves[(seat.up - 1) % 10][index] for each in (self._fresh, self._rich))
        return max(legal, key=lambda move: _at(count, fresh[move], rich[move])).name


@cache
def values_for(seat: Seat) -> CountedValues:
    return CountedValues(seat.rules)


def _at(count: float, fresh: float, rich: float) -> float:
    return fresh + (rich - fresh) * count / _RICH_COUNT
