"""The exact odds of one decision, given the cards that are still unseen."""

from collections import Counter, defaultdict
from functools import cache
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from blackjack.game.cards import RANK_LETTERS, value_of
from blackjack.game.moves import Move, RuleSet
from blackjack.game.place import Place
from blackjack.game.table import Table
from blackjack.odds.pools import Floats, Ints
from blackjack.odds.positions import AFTER, BUSTED, RANK_OF, RANKS, dealer_draws, state_of
from blackjack.odds.values import chart_moves, may_draw, returns_of_moves, showdown, strength

Counts: TypeAlias = tuple[int, ...]
"""The number of cards of each rank."""

_NOTHING = (0,) * len(RANKS)
_ENDS = (0, 17, 18, 19, 20, 21, 22)  # the strengths that the dealer can finish with
_LONGEST = 13  # more cards than the dealer ever draws
_LOG_ZERO = -400.0
_DEALER_ENDS = np.eye(len(_ENDS))


def draw_chances(unseen: bytes) -> list[float]:
    """Return, for each value from ace to king, the chance of drawing it or a lower one."""
    counts = Counter(map(value_of, unseen))
    at_most = accumulate(counts[value] for value in range(len(RANK_LETTERS)))
    return [count / max(1, len(unseen)) for count in at_most]


def advise(table: Table, place: Place) -> dict[Move, float]:
    """Compute `move_returns` for the seat that must move, as if no later seat drew a card."""
    rules, unseen = table.game.rules, table.unseen_cards()
    if not table.hole_is_in_pile:  # the shoe ran out, so a counter can work out the hole card
        return move_returns(place.cards, table.dealer, unseen, rules)
    dealt = table.shoe.piles[-1].dealt
    discards = dealt[: len(dealt) - table.cards_on_table()]
    return move_returns(place.cards, table.dealer[:1], unseen, rules, discards)


def move_returns(
    hand: bytes | bytearray,
    dealer: bytes | bytearray,
    unseen: bytes,
    rules: RuleSet,
    discards: bytes = b"",
) -> dict[Move, float]:
    """Compute each move's expected return on one chip, with the best play after a hit.

    `dealer` is either both of the dealer's cards, or only the up card, with the hole card in
    `unseen`. `discards` finish the round if the unseen cards run out.
    """
    player = state_of(hand)
    stand, hit, draw_one = _solve(
        player, state_of(dealer), len(dealer) == 1, _count(unseen), _count(discards)
    )
    return returns_of_moves(chart_moves(rules, player), stand, hit, draw_one)


def _count(cards: bytes) -> Counts:
    return tuple(map(cards.translate(RANK_OF).count, RANKS))


def _changed(counts: Counts, rank: int, by: int) -> Counts:
    return (*counts[:rank], counts[rank] + by, *counts[rank + 1 :])


def _solve(
    player: int, dealer: int, hole_hidden: bool, unseen: Counts, discards: Counts
) -> tuple[float, float, float]:
    """Compute the returns of standing, of hitting, and of taking one card and standing."""
    # List each hand that hitting can lead to, shortest first. Its key is its pool of unseen cards.
    pools, states, index = [unseen], [player], {unseen: 0}
    branches: list[list[tuple[int, int]]] = []  # (cards, the hand that they lead to)
    for pool, state in zip(pools, states, strict=True):
        branches.append([])
        if may_draw(state) and sum(pool) > hole_hidden:
            for rank, reached in enumerate(AFTER[state]):
                if pool[rank] and reached != BUSTED:
                    rest = _changed(pool, rank, -1)
                    if index.setdefault(rest, len(pools)) == len(pools):
                        pools.append(rest)
                        states.append(reached)
                    branches[-1].append((pool[rank], index[rest]))

    pays = {mine: [showdown(strength(mine), end) for end in _ENDS] for mine in set(states)}
    ends = _dealer_ends(dealer, pools, discards)
    stand: list[float] = (ends * [pays[state] for state in states]).sum(axis=1).tolist()
    best = stand.copy()
    hit = draw_one = -1.0
    for hand in reversed(range(len(pools))):
        pool, size = pools[hand], sum(pools[hand])
        if not may_draw(states[hand]):
            continue
        if size > hole_hidden:  # a bust returns -1, so add up what the other cards gain over -1
            hit = sum(cards * (best[to] + 1) for cards, to in branches[hand]) / size - 1
            draw_one = sum(cards * (stand[to] + 1) for cards, to in branches[hand]) / size - 1
        else:
            turned = AFTER[dealer][pool.index(1)] if hole_hidden else dealer
            _, hit, draw_one = _solve(states[hand], turned, False, _refill(discards), _NOTHING)
        best[hand] = max(stand[hand], hit)
    return stand[0], hit, draw_one


def _refill(discards: Counts) -> Counts:
    if not any(discards):
        raise ValueError("the unseen cards can run out in this hand, so the discards are needed")
    return discards


def _dealer_ends(dealer: int, pools: list[Counts], discards: Counts) -> Floats:
    """Compute, for each pool of cards, the chance that the dealer ends on each of `_ENDS`."""
    drawn, orders = _dealer_hands(dealer)
    counts = np.array(pools)
    counts = np.column_stack((counts, counts.sum(axis=1)))
    # The chance of one sequence of draws is a product of falling factorials, one for each rank,
    # divided by one for all the cards. In logarithms, one matrix product does that for every case.
    factors = counts[:, :, None] - np.arange(_LONGEST)
    logs = np.log(np.maximum(factors, 1))
    logs[:, -1] *= -1
    logs[factors < 1] = _LOG_ZERO
    used = drawn.any(axis=1)
    chances = logs.reshape(len(pools), -1)[:, used] @ drawn[used]
    ends: Floats = np.exp(np.maximum(chances, _LOG_ZERO, out=chances), out=chances) @ orders

    # What is missing is the chance that the dealer takes every card of the pool and wants more.
    missing = 1 - ends.sum(axis=1)
    for row in (missing > 1e-12).nonzero()[0]:
        state = dealer
        for rank, count in enumerate(pools[row]):
            for _ in range(count):
                state = AFTER[state][rank]
        ends[row] += missing[row] * _dealer_ends(state, [_refill(discards)], _NOTHING)[0]
    return ends


@cache
def _dealer_hands(dealer: int) -> tuple[Floats, Floats]:
    """List every set of cards that can finish the dealer's hand, as two matrices.

    The first marks the factors in each set's chance. The second counts the orders in which the set
    can be drawn, in the column of the end that it gives.
    """
    growing, finished = {(_NOTHING, dealer): 1}, {}
    while growing:
        longer: dict[tuple[Counts, int], int] = defaultdict(int)
        for (cards, state), orders in growing.items():
            if dealer_draws(state):
                for rank in RANKS:
                    longer[_changed(cards, rank, 1), AFTER[state][rank]] += orders
            else:
                finished[cards, state] = orders
        growing = longer
    counts: Ints = np.array([(*cards, sum(cards)) for cards, _ in finished])
    drawn = (np.arange(_LONGEST) < counts[:, :, None]).reshape(len(finished), -1).T
    ends = _DEALER_ENDS[[_ENDS.index(strength(state)) for _, state in finished]]
    return drawn.astype(np.float64), ends * np.array(list(finished.values()))[:, None]
