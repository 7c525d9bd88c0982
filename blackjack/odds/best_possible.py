"""The best that a player can do in a game: the best chart's edge, and the most that bets can gain.

Both follow from how an infinite deck's values change with the share of each rank.
"""

from functools import cache
from math import ceil, erf, exp, pi, sqrt

from blackjack.game.cards import DECK
from blackjack.game.moves import RuleSet
from blackjack.game.rules import Game
from blackjack.odds.estimates import Method
from blackjack.odds.positions import RANKS
from blackjack.odds.values import FAIR_CHANCES, Mix, Values, best_values

_STEP = 0.001
_REFINEMENTS = 8  # of the best bettor's threshold, which settles in four or five


class ShoeEffects:
    """What a finite shoe does to one way of playing. Terms in 1 / decks² are left out."""

    def __init__(self, rules: RuleSet, mix: Mix) -> None:
        self._fair = Values(rules, mix)
        richer = (
            [p + _STEP * ((r == rank) - p) for r, p in enumerate(FAIR_CHANCES)] for rank in RANKS
        )
        self._richer = [Values(rules, self._fair.mix, chances=chances) for chances in richer]
        self._slopes = [(values.edge - self._fair.edge) / _STEP for values in self._richer]

    def edge_from_a_full_shoe(self, game: Game) -> float:
        """Correct the infinite deck's edge, since a card that is drawn makes its rank scarcer.

        The correction is the edge's curvature in the share of each rank, over twice the cards. The
        true slopes have a mean of zero, so the mean of the measured ones is that curvature.
        """
        edge: float = self._fair.edge - _mean(self._slopes) / _STEP / _cards_in(game)
        return edge

    def edge_through_the_shoe(self, game: Game) -> float:
        """Return the edge when each shoe is played down to the reshuffle.

        Tens and aces make rounds short. So a shoe gives an extra round just when many of them have
        gone, and that round is a poor one. A game's unfinished last shoe has no such round.
        """
        if self._rounds_in_a_shoe(game) == 1:
            return self.edge_from_a_full_shoe(game)
        per_round = sum(self._fair.cards)
        lengths = [(sum(values.cards) - per_round) / _STEP for values in self._richer]
        together = _mean([a * b for a, b in zip(self._slopes, lengths, strict=True)])
        in_whole_shoes = 1 - game.rounds % self._rounds_in_a_shoe(game) / game.rounds
        loss: float = -together / per_round / _cards_in(game) * in_whole_shoes
        return self.edge_from_a_full_shoe(game) - loss

    def spreads(self, game: Game) -> list[float]:
        """Return the standard deviation of a round's value, at even steps through a shoe."""
        size, per_round = _cards_in(game), sum(self._fair.cards)
        rounds = min(self._rounds_in_a_shoe(game), game.rounds)
        dealt = (per_round * number for number in range(rounds))
        variance = _mean([slope**2 for slope in self._slopes]) / (size - 1)
        return [sqrt(variance * gone / (size - gone)) for gone in dealt]

    def _rounds_in_a_shoe(self, game: Game) -> int:
        rounds: int = ceil(game.cards_before_shuffle / sum(self._fair.cards))
        return max(1, rounds)


def _mean(by_rank: list[float]) -> float:
    return sum(p * each for p, each in zip(FAIR_CHANCES, by_rank, strict=True))


def _cards_in(game: Game) -> int:
    return len(DECK) * game.decks


@cache
def _best_play(rules: RuleSet) -> ShoeEffects:
    return ShoeEffects(rules, best_values(rules).mix)


def best_edge(game: Game, method: Method = Method.OWN_CHART) -> float:
    """Return the best chart's edge in this game. Only a counter does better."""
    play = _best_play(game.rule_set)
    is_coarse = method is Method.BEST_CHART  # its runs have stored the figure of a full shoe
    return round((play.edge_from_a_full_shoe if is_coarse else play.edge_through_the_shoe)(game), 5)


def best_bet_gain(game: Game) -> float | None:
    """Return the most that any bettor can gain within the limits, or None without `max_bet`.

    The best bettor bets the most on each round whose value is above its own gain, and otherwise
    the least. A round's value is taken as normally distributed.
    """
    if game.max_bet is None:
        return None
    spreads, extra = _best_play(game.rule_set).spreads(game), game.max_bet - game.min_bet
    gain = 0.0
    for _ in range(_REFINEMENTS):
        shares, values = zip(*(_above(gain, spread) for spread in spreads), strict=True)
        gain = extra * sum(values) / (game.min_bet * len(shares) + extra * sum(shares))
    return round(gain, 5)


def _above(threshold: float, spread: float) -> tuple[float, float]:
    """Return a normal value's chance to be above the threshold, and its integral there."""
    if not spread:
        return 0.0, 0.0
    z = threshold / spread
    return (1 - erf(z / sqrt(2))) / 2, spread * exp(-z * z / 2) / sqrt(2 * pi)
