"""Tables of what each card is worth in each position, for one way of playing."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from blackjack.game.moves import RuleSet, situation_of
from blackjack.game.rules import MAX_HANDS
from blackjack.odds.decisions import Decisions, mix_of
from blackjack.odds.pools import Flags, Floats, Singles
from blackjack.odds.positions import (
    ACE_RANK,
    AFTER,
    BUSTED,
    HANDS,
    NATURAL,
    ONE_CARD,
    RANKS,
    STATES,
    TEN_RANK,
)
from blackjack.odds.values import FAIR_CHANCES, SURRENDERED, Values, best_values

# A moment is a state of play that waits for a card. Each kind takes a block of rows in the tables.
FIRST_CARD = 0
SECOND_CARD = FIRST_CARD + 1  # + the first card's rank
HITTING = SECOND_CARD + len(RANKS)  # + the player's state * len(RANKS) + the up card's rank
DOUBLING = HITTING + len(HANDS) * len(RANKS)  # + the same
STANDING = DOUBLING + len(HANDS) * len(RANKS)  # + the player's end * len(STATES) + the dealer's
SPLIT_CARD = STANDING + (SURRENDERED + 1) * len(STATES)  # + the digits: hands - 2, rank, up card
DEALT = (
    SPLIT_CARD + (MAX_HANDS - 1) * len(RANKS) ** 2
)  # + the position * WHEN_DEALT + one of these:
UP_CARD, PEEK_UNDER_ACE, PEEK_UNDER_TEN, WHEN_DEALT = range(4)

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

    def _usual(self, worth: Any) -> Any:
        return worth @ _FAIR

    def _mean(self, by_rank: Sequence[Any]) -> Any:
        return np.concatenate(by_rank).dot(_MEAN_WITH_SLOPES)


class Worth:
    """The value of every state of play, as tables by moment.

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


class Rounding:
    """What a bet loses to rounding, for each chip by which it is above a multiple of `unit`.

    A surrender rounds off half a chip, and a natural at 6:5 up to four fifths.
    """

    def __init__(self, rules: RuleSet, unit: int, exact: Floats, result: Floats) -> None:
        wins, stake = rules.natural_odds
        values = Values(rules, natural_pays=(wins - (stake == unit)) / stake)
        if unit == 2:
            values.standing[SURRENDERED] = [-1.0] * len(STATES)
        rounded, rounded_result = _by_moment(values)
        self.unit, self.result, self.worth = unit, result - rounded_result, Worth(exact - rounded)
        self.matters: Flags = np.ptp(self.worth.next, axis=1) > 0


class Payouts:
    """What the rules pay, whoever plays: `result` is by the player's end and the dealer's state."""

    def __init__(self, rules: RuleSet) -> None:
        exact, self.result = _by_moment(best_values(rules))
        self.best_worth = Worth(exact)
        units = sorted({2, rules.natural_odds[1]} - {1})
        self.roundings = [Rounding(rules, unit, exact, self.result) for unit in units]


payouts_of = cache(Payouts)


def _by_moment(values: Values) -> tuple[Floats, Floats]:
    """Return the value after each card at each moment, and the value of each finished hand."""
    positions, after = values.positions, np.array(AFTER)
    standing, playing = np.array(values.standing), np.array(values.playing)
    stood = standing[:, ONE_CARD:].swapaxes(0, 1)
    after_a_hit = np.concatenate([playing[:, : len(HANDS)], stood[:, BUSTED, None]], axis=1)

    hands = [min(count, values.rules.split_hands) for count in range(2, MAX_HANDS + 1)]
    split_hands = playing[:, [positions.opening[situation_of(count, True)] for count in hands]]
    dealt = np.zeros((len(positions.all), WHEN_DEALT, len(RANKS), *standing.shape[2:]))
    for index in values.dealt[0]:
        dealt[index, UP_CARD] = [by_position[index] for by_position in values.dealt]
        dealt[index, PEEK_UNDER_ACE] = playing[ACE_RANK, index]
        dealt[index, PEEK_UNDER_TEN] = playing[TEN_RANK, index]
        ended = standing[positions.all[index].state, NATURAL]
        dealt[index, PEEK_UNDER_ACE, TEN_RANK] = dealt[index, PEEK_UNDER_TEN, ACE_RANK] = ended
    blocks = [
        np.array(values.one_card),
        np.array(values.two_cards),
        after_a_hit[:, after[: len(HANDS)]].swapaxes(0, 1),
        stood[:, after[: len(HANDS)]].swapaxes(0, 1),
        standing[:, after],
        np.moveaxis(split_hands, 0, 2),
        dealt,
    ]
    rows = [block.reshape(-1, len(RANKS), *standing.shape[2:]) for block in blocks]
    return np.concatenate(rows), standing.ravel()


def _rounded(table: Floats, steps: int) -> Singles:
    return np.ascontiguousarray(np.round(table * steps) / steps, np.float32)
