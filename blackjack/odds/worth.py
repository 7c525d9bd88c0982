"""Tables of what each card is worth in each position, for one way of playing."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from blackjack.game.rules import RuleSet
from blackjack.odds.decisions import Decisions, mix_of
from blackjack.odds.game_arrays import Floats
from blackjack.odds.values import (
    AFTER,
    BUSTED,
    EMPTY,
    FAIR_CHANCES,
    HANDS,
    ONE_CARD,
    RANKS,
    STATES,
    Values,
    best_values,
)

Singles: TypeAlias = NDArray[np.float32]

# A moment is a position that waits for a card. Each kind takes a block of rows in the tables.
SURRENDERED = BUSTED + 1  # one more way for a player's hand to end
POSITIONS = len(HANDS) * len(RANKS)
DEALING = 0  # + the player's state; with two cards, the up card is awaited
HITTING = DEALING + len(STATES)  # + position
DOUBLING = HITTING + POSITIONS  # + position
STANDING = DOUBLING + POSITIONS  # + the player's end * len(STATES) + the dealer's state

# Tables are rounded to these steps. A sum over a pool is then exact in 32 bits, in any order of
# addition, so every processor gives the same scores.
_VALUE_STEPS, _SLOPE_STEPS = 2**14, 2**11

_FAIR = np.array(FAIR_CHANCES)
_EACH, _ALL = np.eye(len(RANKS)), np.ones(len(RANKS))
# The product rule: a mean changes because the values after a card do, and because the chances do.
_MEAN_WITH_SLOPES = (
    np.einsum("r,jk->rjk", _FAIR, _EACH)
    + np.einsum("j,rk->rjk", _FAIR, _EACH)
    - np.einsum("r,j,k->rjk", _FAIR, _FAIR, _ALL)
).reshape(-1, len(RANKS))


class _ValuesByPool(Values):
    """Values as ten numbers each. Their mean over a pool's cards is the value in that pool."""

    def _certain(self, worth: float) -> Any:
        return worth * _ALL

    def _mean(self, by_rank: Sequence[Any]) -> Any:
        return np.concatenate(by_rank).dot(_MEAN_WITH_SLOPES)


class Worth:
    """The value of every position, as tables by moment.

    `next[moment, rank]`           the value after a card of that rank, in an infinite deck
    `slopes[moment, other, rank]`  how that value changes with the pool's share of `other`
    `slopes_now[moment, other]`    the same for the moment itself, before its card
    `cards`                        the mean number of cards in the dealer's hand and the player's

    Without slopes, a value does not follow the pool.
    """

    def __init__(self, table: Floats, cards: Sequence[float] = ()) -> None:
        """Take a table by moment and rank. With a third axis, it has ten numbers for each value."""
        self.follows_the_pool = table.ndim == 3
        values = table @ _FAIR if self.follows_the_pool else table
        self.next = _rounded(values, _VALUE_STEPS)
        if self.follows_the_pool:
            now = table.reshape(len(table), -1) @ _MEAN_WITH_SLOPES
            self.slopes = _rounded((table - values[..., None]).swapaxes(1, 2), _SLOPE_STEPS)
            self.own_slopes = self.slopes.diagonal(axis1=1, axis2=2).copy()
            self.slopes_now = _rounded(now - (now @ _FAIR)[:, None], _SLOPE_STEPS)
            self.cards = [round(number, 3) for number in cards]


@lru_cache(maxsize=8)  # a megabyte each
def worth_of_play(rules: RuleSet, seen: Decisions) -> Worth:
    """Return the values of playing as in `seen`, with the best move where it has none."""
    values = _ValuesByPool(rules, mix_of(seen, rules))
    return Worth(_by_moment(values)[0], [float(each @ _FAIR) for each in values.cards])


class Payouts:
    """What the rules pay, whoever plays: by the player's end and the dealer's state.

    `rounding` is what an odd bet loses when half a chip is rounded off. It needs no fine values.
    """

    def __init__(self, rules: RuleSet) -> None:
        exact, self.result = _by_moment(best_values(rules))
        rounded, rounded_result = _by_moment(Values(rules, natural_pays=1.0), surrender=-1.0)
        self.rounding = self.result - rounded_result
        self.best_worth, self.rounding_worth = Worth(exact), Worth(exact - rounded)
        self.rounds_off: NDArray[np.bool_] = np.ptp(self.rounding_worth.next, axis=1) > 0


payouts_of = cache(Payouts)


def _by_moment(values: Values, surrender: float = -0.5) -> tuple[Floats, Floats]:
    """Return the value after each card at each moment, and the value of each finished hand."""
    after = np.array(AFTER)
    standing = np.array(values.standing)
    standing = np.concatenate([standing, np.full_like(standing[:1], surrender)])
    playing = np.array(values.playing)
    stood = standing[:, ONE_CARD:].swapaxes(0, 1)
    blocks = [
        playing.swapaxes(0, 1),
        np.array(values.dealing)[after[EMPTY:]],
        playing[:, after[: len(HANDS)]].swapaxes(0, 1),
        stood[:, after[: len(HANDS)]].swapaxes(0, 1),
        standing[:, after],
    ]
    rows = [block.reshape(-1, len(RANKS), *standing.shape[2:]) for block in blocks]
    return np.concatenate(rows), standing.ravel()


def _rounded(table: Floats, steps: int) -> Singles:
    return np.ascontiguousarray(np.round(table * steps) / steps, np.float32)
