"""Scores a logged game with its luck taken out, in bulk. docs/skill.md gives the method."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from blackjack.game.rules import RuleSet
from blackjack.game.table import DOUBLE, HIT, NO_ANSWER, STAND, SURRENDER, Table
from blackjack.odds.decisions import CELLS, Decisions
from blackjack.odds.layout import (
    LANES,
    LARGEST_BET,
    Cards,
    Floats,
    Hands,
    Ints,
    Layout,
    spread,
    state,
)
from blackjack.odds.states import AFTER, BUSTED, EMPTY, HANDS, ONE_CARD, RANKS, STATES
from blackjack.odds.summary import Skill, Sums
from blackjack.odds.values import Values, best_values

# A moment is a position that waits for a card. Each kind takes a block of rows in `_Worth.next`.
_SURRENDERED = BUSTED + 1  # one more way for a player's hand to end
_POSITIONS = len(HANDS) * len(RANKS)
_DEALING = 0  # + the player's state; with two cards, the up card is awaited
_HITTING = _DEALING + len(STATES)  # + position
_DOUBLING = _HITTING + _POSITIONS  # + position
_STANDING = _DOUBLING + _POSITIONS  # + the player's end * len(STATES) + the dealer's state

# On this grid a pool's worth is exact in 32 bits, so it is the same in any order of addition.
_GRID = 2**14
_HIT, _DOUBLE, _STAND, _SURRENDER = map(int, (HIT, DOUBLE, STAND, SURRENDER))


class _Worth:
    """Two layers of values: of one chip, and of what an odd bet loses when a half is rounded."""

    def __init__(self, rules: RuleSet) -> None:
        exact, exact_end = self._tabulate(best_values(rules), -0.5)
        rounded, rounded_end = self._tabulate(Values(rules, natural_pays=1.0), -1.0)
        self.end = np.array([exact_end, exact_end - rounded_end])
        self.next = np.zeros((2, len(exact), LANES), np.float32)
        self.next[:, :, : len(RANKS)] = np.round(np.array([exact, exact - rounded]) * _GRID) / _GRID
        self.rounds_off: NDArray[np.bool_] = np.ptp(self.next[1, :, : len(RANKS)], axis=1) > 0

    @staticmethod
    def _tabulate(values: Values, surrender: float) -> tuple[Floats, Floats]:
        after = np.array(AFTER)
        standing = np.array([*values.standing, [surrender] * len(STATES)])
        playing = np.array(values.playing)
        stood = standing[:, ONE_CARD:].T
        blocks = [
            playing.T,
            np.array(values.dealing)[after[EMPTY:]],
            playing[:, after[: len(HANDS)]].swapaxes(0, 1),
            stood[:, after[: len(HANDS)]].swapaxes(0, 1),
            standing[:, after],
        ]
        return np.concatenate([block.reshape(-1, len(RANKS)) for block in blocks]), standing.ravel()


_worth = cache(_Worth)


class ScoredGame:
    """A game's settled hands, scored."""

    def __init__(self, table: Table) -> None:
        layout = Layout(table)
        self._game = table.game
        self._seats = len(table.places)
        self._shoes = layout.shoes
        self._hands = layout.hands
        self._settled = layout.hands.last_move != NO_ANSWER
        self._won = np.empty((4, len(self._settled)))  # in the order of Skill's sums
        self._counts = np.zeros(self._seats * CELLS, np.int64)
        for part, hands, cards in layout.batches():
            self._score(hands, cards, self._settled[part], self._won[:, part])

    def skills(self) -> list[Skill]:
        """One for each seat."""
        bins = self._seats * self._shoes
        group = self._hands.seat * self._shoes + self._hands.shoe
        group[~self._settled] = bins
        by_shoe = np.array([np.bincount(group, x, bins + 1) for x in (None, *self._won)], float)
        by_shoe = by_shoe[:, :bins].reshape(-1, self._seats, self._shoes)
        n = by_shoe[0]
        # cumsum adds in order, where the last bits of sum depend on the processor.
        sums = np.array([by_shoe, by_shoe * by_shoe, by_shoe * n]).cumsum(axis=3)[..., -1]
        skills = []
        for shoes, (hands, *won) in zip((n > 0).sum(axis=1).tolist(), sums.T.tolist(), strict=True):
            # Ten digits are ample, and halve a stored record.
            short = [Sums(*[float(f"{number:.10g}") for number in three]) for three in won]
            skills.append(Skill(int(hands[0]), shoes, int(hands[1]), *short))
        return skills

    def decisions(self) -> list[Decisions]:
        """One for each seat."""
        by_seat = self._counts.astype("<u4").reshape(self._seats, CELLS)
        return [Decisions.pack(counts.tobytes()) for counts in by_seat]

    def chips_curve(self, seat: int, points: int = 50) -> list[tuple[int, int]]:
        """At most `points` evenly spaced (round, chips), from round 0 to the seat's last.

        Fresh chips for a broke player are not counted, so the curve may go below zero.
        """
        mine = self._hands.seat == seat
        won = np.where(self._settled, self._won[3], -self._hands.stake)[mine]
        rounds = np.append(0, self._hands.round[mine] + 1)
        gains = np.append(0, won.cumsum())
        picks = np.linspace(0, len(won), min(points, len(gains))).round().astype(np.int64)
        start = min(self._game.chips, LARGEST_BET)
        pairs = zip(rounds[picks].tolist(), gains[picks].tolist(), strict=True)
        return [(round_, start + int(gain)) for round_, gain in pairs]

    def _score(self, hands: Hands, cards: Cards, settled: NDArray[np.bool_], won: Floats) -> None:
        worth, before = _worth(self._game.rules), cards.weight_before
        count = len(settled)
        each = np.arange(count)
        doubled = hands.last_move == _DOUBLE
        up = cards.ranks[hands.up_at]
        dealt = cards.weight(hands.first_at, 2)

        drawer, drawn_at = spread(hands.draws_at, hands.draws)
        draws_end = hands.draws_at + hands.draws
        offset = dealt - before[hands.draws_at]
        position = state(offset[drawer] + before[drawn_at]) * len(RANKS) + up[drawer]
        doubling = drawn_at == (draws_end * doubled - 1)[drawer]
        drawing = position + _POSITIONS * doubling
        final = state(offset + before[draws_end])
        end = _STANDING + np.where(hands.last_move == _SURRENDER, _SURRENDERED, final) * len(STATES)

        # The dealer's cards count for every hand of the round.
        facing, dealer_at = spread(hands.dealer_draws_at, hands.dealer_draws)
        offset = cards.weight(hands.up_at, 2) - before[hands.dealer_draws_at]
        dealer_final = state(offset + before[hands.dealer_draws_at + hands.dealer_draws])

        # An owner is a hand, plus `count` for the cards that count for its final stake.
        moments, at, owners = (
            np.concatenate(column)
            for column in zip(
                (np.full(count, _DEALING + EMPTY), hands.first_at, each),
                (_DEALING + ONE_CARD + cards.ranks[hands.first_at], hands.first_at + 1, each),
                (_DEALING + state(dealt), hands.up_at, each),
                (_HITTING + drawing, drawn_at, drawer + count * doubling),
                (end + ONE_CARD + up, hands.up_at + 1, each + count),
                (
                    end[facing] + state(offset[facing] + before[dealer_at]),
                    dealer_at,
                    facing + count,
                ),
                strict=True,
            )
        )
        surprise = _surprise(worth.next[0], moments, cards, at)
        early, late = np.bincount(owners, surprise, 2 * count).reshape(2, count)
        some = worth.rounds_off[moments].nonzero()[0]
        surprise = _surprise(worth.next[1], moments[some], cards, at[some])
        rounding_luck = np.bincount(owners[some] % count, surprise, count)

        result, rounding = worth.end.take(end - _STANDING + dealer_final, axis=1)
        odd = hands.bet != 2 * np.floor(hands.bet / 2)
        times = 1.0 + doubled
        won[2] = times * result
        won[3] = hands.stake * result - odd * rounding
        won[0] = won[2] - early - times * late
        won[1] = won[3] - hands.bet * early - hands.stake * late + odd * rounding_luck

        # A move's block among the cells is -1 - move. A hand that was dropped counts for nothing.
        cells = hands.seat * CELLS
        stopped = (hands.last_move == _STAND) | (hands.last_move == _SURRENDER)
        stops = cells + (-1 - hands.last_move) * _POSITIONS + final * len(RANKS) + up
        draws = cells[drawer] + (-1 - _HIT) * _POSITIONS + drawing
        made = np.concatenate((stops[stopped], draws[settled[drawer]]))
        self._counts += np.bincount(made, minlength=len(self._counts))


def _surprise(worth: NDArray[np.float32], moments: Ints, cards: Cards, at: Ints) -> Floats:
    """How much more each card was worth than the mean of those that it could have been."""
    counts, sizes = cards.pools(at)
    pooled: Floats = np.einsum("ij,ij->i", worth.take(moments, axis=0), counts)
    return worth.take(moments * LANES + cards.ranks[at]) - pooled / sizes
