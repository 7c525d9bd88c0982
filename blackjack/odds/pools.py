"""The cards of a batch of hands, and the *pool* of each: the cards that were unseen as it came."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from blackjack.game.shoe import Pile
from blackjack.odds.positions import ACE_RANK, RANK_OF, RANKS, TEN_RANK, state_with

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]

_ONE_OF_RANK = np.eye(16, dtype=np.uint8).view(np.uint64)  # ten ranks, padded to two 64-bit words
_NO_RANK = -1

# A hand's state follows from one sum over its cards, which counts points, aces and cards.
_ACE, ONE_MORE_CARD = 32, 1024
WEIGHT = np.array([rank + 1 + _ACE * (rank == ACE_RANK) + ONE_MORE_CARD for rank in RANKS])
_STATE_BY_WEIGHT = (
    np.array(
        [[[state_with(n, h, a) for h in range(_ACE)] for a in (False, True)] for n in range(4)]
    )
    .repeat([1, 1, 1, 21], axis=0)
    .repeat([1, ONE_MORE_CARD // _ACE - 1], axis=1)
    .ravel()
)


class Pools(NamedTuple):
    """Some pools, as counts by rank and in all.

    If a pool holds a hole card that the dealer has peeked at, `ruled_out` is the rank that it is
    not. Every other card is then more likely to be of that rank.
    """

    counts: Singles
    sizes: Ints
    ruled_out: Ints | None = None
    is_hole: Flags | bool = False

    def mean(self, by_rank: Singles, kind: type[np.floating[Any]] = np.float32) -> Floats:
        """Average each row, or one row for all, over the cards that may come next."""
        totals = np.einsum("...j,...j->...", by_rank, self.counts.astype(kind, copy=False))
        means: Floats = totals / self.sizes
        if self.ruled_out is not None:
            some = (self.ruled_out != _NO_RANK).nonzero()[0]
            rank, total, size = self.ruled_out[some], totals[some].astype(float), self.sizes[some]
            out = self.counts[some, rank].astype(float)
            worth = by_rank[some, rank] if by_rank.ndim > 1 else by_rank[rank]
            hole = (total - out * worth) / (size - out)
            is_hole = self.is_hole[some] if isinstance(self.is_hole, np.ndarray) else self.is_hole
            means[some] = np.where(is_hole, hole, (total - hole) / np.maximum(size - 1, 1))
        return means


class Cards:
    """The `kept` cards of these piles. `ranks` is in the order of dealing."""

    def __init__(
        self,
        piles: Sequence[Pile],
        kept: Sequence[bytes],
        hole_at: Ints,
        dealer_draws_at: Ints,
        peeks: bool,
    ) -> None:
        self.ranks = ranks = _ranks(b"".join(kept))
        self.weight_before = running(WEIGHT[ranks])
        lengths = np.array([len(cards) for cards in kept])
        starts, sizes = running(lengths)[:-1], np.array([len(pile.cards) for pile in piles])
        self._pile_end: Ints = (starts + sizes).repeat(lengths)

        # The hole card is shown after the players' draws, or else last of its own pile.
        hole_shown = np.minimum(dealer_draws_at, self._pile_end[hole_at]) - 1
        overtaking = np.zeros(len(ranks) + 1, np.int64)
        overtaking[hole_at + 1] = 1
        overtaking[hole_shown + 1] -= 1
        self._shown_at = np.arange(len(ranks)) - overtaking[:-1].cumsum()
        self._shown_at[hole_at] = hole_shown
        shown = np.empty_like(ranks)
        shown[self._shown_at] = ranks

        # Eight ranks are counted in each word. Carries between them cancel in the difference.
        seen = np.zeros((len(ranks) + 1, 2), np.uint64)
        _ONE_OF_RANK.take(shown, axis=0).cumsum(axis=0, out=seen[1:])
        whole = _counted(piles[0])
        in_piles = np.array([whole if pile.is_whole_shoe else _counted(pile) for pile in piles])
        unseen = ((in_piles + seen[starts]).repeat(lengths, axis=0) - seen[:-1]).view(np.uint8)
        self._unseen = unseen[:, : len(RANKS)].astype(np.float32)

        self._ruled_out: Ints | None = None
        if peeks:
            self._note_peeks(hole_at, hole_shown)

    def pools(self, at: Ints, is_peek: Flags) -> Pools:
        """Return the pool of each card: when it was shown, or when the dealer peeked at it."""
        shown_at = np.where(is_peek, at, self._shown_at[at])
        pools = Pools(self._unseen.take(shown_at, axis=0), self._pile_end[at] - shown_at)
        if self._ruled_out is None:
            return pools
        ruled_out = np.where(is_peek, _NO_RANK, self._ruled_out[shown_at])
        return pools._replace(ruled_out=ruled_out, is_hole=self._is_hole[at])

    def left_at(self, at: Ints) -> Ints:
        """Count the cards from each index to the end of its pile."""
        return self._pile_end[at] - at

    def undealt(self, round_at: Ints, shown: Ints) -> Pools:
        """Return the pools for a card still to be dealt, when those before `shown` are face up.

        If the round uses up its first pile, the pool stays as it was for that pile's last card.
        """
        end = self._pile_end[round_at]
        shown = np.minimum(shown, end - 1)
        ruled_out = None
        if self._ruled_out is not None:
            shown -= (shown == end - 1) & (self._ruled_out[shown] != _NO_RANK)  # only the hole
            ruled_out = self._ruled_out[shown]
        return Pools(self._unseen.take(shown, axis=0), end - shown, ruled_out)

    def _note_peeks(self, hole_at: Ints, hole_shown: Ints) -> None:
        """Mark each pool from a peek that found no natural until its hole card is shown."""
        up, hole = self.ranks[hole_at - 1], self.ranks[hole_at]
        natural = ACE_RANK + TEN_RANK - up  # if the dealer peeks
        is_news = ((up == ACE_RANK) | (up == TEN_RANK)) & (hole != natural)
        is_news &= self.left_at(hole_at) > 1  # or the pool itself gives the hole card away
        steps = np.zeros(len(self.ranks) + 1, np.int64)
        steps[hole_at[is_news]] = natural[is_news] - _NO_RANK
        steps[hole_shown[is_news] + 1] = _NO_RANK - natural[is_news]
        self._ruled_out = steps[:-1].cumsum() + _NO_RANK
        self._is_hole = np.zeros(len(self.ranks), np.bool_)
        self._is_hole[hole_at] = True


def state(weight: Ints) -> Ints:
    """Return the state of each hand, from the sum of the `WEIGHT` of its cards."""
    return _STATE_BY_WEIGHT.take(weight)


def running(numbers: Ints | Flags) -> Ints:
    """Return the running sums of the numbers, from 0 to their total."""
    sums = np.zeros(len(numbers) + 1, np.int64)
    numbers.cumsum(out=sums[1:])
    return sums


def _ranks(cards: bytes) -> Ints:
    return np.frombuffer(cards.translate(RANK_OF), np.uint8).astype(np.int64)


def _counted(pile: Pile) -> NDArray[np.uint64]:
    counts: NDArray[np.uint64] = _ONE_OF_RANK.take(_ranks(pile.cards), axis=0).sum(axis=0)
    return counts
