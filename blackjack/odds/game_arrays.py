"""A logged game as arrays: where every card went, and which cards were unseen when it came."""

import struct
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from blackjack.game.table import GameLog, Table
from blackjack.odds.values import RANK_OF, RANKS, state_with

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

LARGEST_BET = 10**100
"""A larger bet is scored as this one, so that sums of squares stay finite."""

_BATCH_HANDS = 4096  # bounds the working memory of a long game
_ONE_OF_RANK = np.eye(16, dtype=np.uint8).view(np.uint64)  # ten ranks, padded to two 64-bit words

# A hand's state follows from one sum over its cards, which counts points, aces and cards.
_ACE, _CARD = 32, 1024
_WEIGHT = np.array([rank + 1 + _ACE * (rank == 0) + _CARD for rank in RANKS])
_STATE_BY_WEIGHT = (
    np.array(
        [[[state_with(n, h, a) for h in range(_ACE)] for a in (False, True)] for n in range(4)]
    )
    .repeat([1, 1, 1, 20], axis=0)
    .repeat([1, _CARD // _ACE - 1], axis=1)
    .ravel()
)


class Hands(NamedTuple):
    """The hands of the settled rounds, in the order of play.

    A field named `..._at` is a card's index in all the shoe's piles, joined with undealt cards too.
    """

    shoe: Ints
    round: Ints  # its number in the game, from 1
    seated: Ints  # the hands in that round
    seat: Ints
    bet: Floats
    stake: Floats
    last_move: Ints
    round_at: Ints
    first_at: Ints  # the second card follows it
    up_at: Ints  # the hole card follows it
    draws_at: Ints
    draws: Ints
    dealer_draws_at: Ints
    dealer_draws: Ints

    def only(self, which: slice | Ints) -> "Hands":
        return Hands._make([column[which] for column in self])


class GameArrays:
    """A table's log as arrays. It begins with a new shoe, after `rounds_before` drained rounds."""

    def __init__(self, table: Table, rounds_before: int = 0) -> None:
        piles = table.shoe.piles
        self._ranks = np.frombuffer(
            b"".join([pile.cards for pile in piles]).translate(RANK_OF), np.uint8
        )
        sizes = [len(pile.cards) for pile in piles]
        dealt = [len(pile.cards) - len(pile.left) for pile in piles]
        self._pile_ends, dealt_ends, shoes = np.array(
            [
                list(accumulate(sizes)),
                list(accumulate(dealt)),
                list(accumulate([pile.is_whole_shoe for pile in piles])),
            ]
        )
        pile_starts = self._pile_ends - sizes

        rounds = _numbers(table.log.rounds, len(GameLog.ROUND_FIELDS))
        seated, dealer_cards = rounds
        seat, bet, stake, cards, last_move = _hand_columns(table.log.hands)
        round_ = np.arange(len(seated)).repeat(seated)
        draws = cards - 2
        hands_before, draws_before = running(seated), running(draws)
        first_hand = hands_before[:-1]
        drawn_by_round = draws_before[hands_before]
        dealt_before = 2 * hands_before + drawn_by_round + running(dealer_cards)
        _check_whole(table, rounds_before + len(seated), sum(dealt) - int(dealt_before[-1]))

        # A pile that ends inside a round has no undealt cards, so a round's cards lie together.
        pile = dealt_ends.searchsorted(dealt_before[:-1], "right")
        round_at = dealt_before[:-1] + (pile_starts - dealt_ends + dealt)[pile]
        up_at = round_at + 2 * seated
        draws_origin = up_at + 2 - drawn_by_round[:-1]
        self._pile_of_hand = pile[round_]
        self._pile_starts = pile_starts
        self.hands = Hands(
            shoe=shoes[self._pile_of_hand] - 1,
            round=round_ + (rounds_before + 1),
            seated=seated[round_],
            seat=seat,
            bet=bet,
            stake=stake,
            last_move=last_move,
            round_at=round_at[round_],
            first_at=(round_at - 2 * first_hand)[round_] + np.arange(0, 2 * len(seat), 2),
            up_at=up_at[round_],
            draws_at=draws_origin[round_] + draws_before[:-1],
            draws=draws,
            dealer_draws_at=(draws_origin + drawn_by_round[1:])[round_],
            dealer_draws=dealer_cards[round_] - 2,
        )

    def batch(self, first_round: int, last_round: int) -> tuple[Hands, "Cards"]:
        """Return the shoes from one that begins with `first_round` to the one with `last_round`.

        There are fewer, if that would be too many hands. Indexes count from the first card.
        """
        shoe = self.hands.shoe
        start, end = self.hands.round.searchsorted([first_round, last_round])
        stop = shoe.searchsorted(shoe[min(end, start + _BATCH_HANDS, len(shoe) - 1)], "right")
        hands = self.hands.only(slice(start, stop))
        first, last = self._pile_of_hand[start], self._pile_of_hand[stop - 1]
        pile_ends = self._pile_ends[first : last + 2]  # the last round may need the discards
        origin = self._pile_starts[first]
        ranks = self._ranks[origin : pile_ends[-1]]
        if origin:
            pile_ends = pile_ends - origin
            moved = [name for name in Hands._fields if name.endswith("_at")]
            hands = hands._replace(**{name: getattr(hands, name) - origin for name in moved})
        return hands, Cards(ranks, pile_ends, hands)


class Cards:
    """The cards of one batch of hands. `ranks` is in the order of dealing."""

    def __init__(self, ranks: NDArray[np.uint8], pile_ends: Ints, hands: Hands) -> None:
        self.ranks = ranks.astype(np.int64)
        self.weight_before = running(_WEIGHT[self.ranks])
        sizes = pile_ends.copy()
        sizes[1:] -= pile_ends[:-1]
        self._pile_end = pile_ends.repeat(sizes)

        # The hole card is shown after the players' draws, or else last of its own pile.
        hole_at = hands.up_at + 1
        hole_shown = np.minimum(hands.dealer_draws_at, self._pile_end[hole_at]) - 1
        overtaking = np.zeros(len(ranks) + 1, np.int64)
        overtaking[hole_at + 1] = 1
        overtaking[hole_shown + 1] -= 1
        self._shown_at = np.arange(len(ranks)) - overtaking[:-1].cumsum()
        self._shown_at[hole_at] = hole_shown
        shown = np.empty_like(self.ranks)
        shown[self._shown_at] = self.ranks

        # Eight ranks are counted in each word. Carries between them cancel in the difference.
        seen = np.zeros((len(ranks) + 1, 2), np.uint64)
        _ONE_OF_RANK.take(shown, axis=0).cumsum(axis=0, out=seen[1:])
        unseen = (seen.take(self._pile_end, axis=0) - seen[:-1]).view(np.uint8)
        self._unseen = unseen[:, : len(RANKS)].astype(np.float32)

    def pools(self, at: Ints) -> tuple[NDArray[np.float32], Ints]:
        """Return what was unseen when each of these cards came: the counts by rank, and in all."""
        shown_at = self._shown_at[at]
        return self._unseen.take(shown_at, axis=0), self._pile_end[at] - shown_at

    def left_at(self, at: Ints) -> Ints:
        """Count the cards from each index to the end of its pile."""
        return self._pile_end[at] - at

    def pool_mean(self, by_rank: NDArray[np.float32], round_at: Ints, shown: Ints) -> Floats:
        """Average a row over the unseen cards, when the cards before index `shown` are face up.

        If the round uses up its first pile, the mean stays at that pile's last card.
        """
        end = self._pile_end[round_at]
        shown = np.minimum(shown, end - 1)
        sums: Floats = np.einsum("...j,...j->...", by_rank, self._unseen.take(shown, axis=0))
        return sums / (end - shown)

    def weight(self, at: Ints, count: Ints | int) -> Ints:
        """Add up the weights of `count` cards from index `at`. `state` turns that into a state."""
        weights: Ints = self.weight_before[at + count] - self.weight_before[at]
        return weights


def state(weight: Ints) -> Ints:
    return _STATE_BY_WEIGHT.take(weight)


def running(numbers: Ints) -> Ints:
    """Return the running sums of the numbers, from 0 to their total."""
    sums = np.zeros(len(numbers) + 1, np.int64)
    numbers.cumsum(out=sums[1:])
    return sums


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Expand ranges, given as starts and lengths. Return each index's range, and the indexes."""
    runs = np.arange(len(counts)).repeat(counts)
    return runs, np.arange(len(runs)) + (starts + counts - counts.cumsum())[runs]


def _numbers(flat: list[int], fields: int) -> Ints:
    """Turn a flat log into an array with one row for each field."""
    packed = struct.Struct(f"{len(flat)}q").pack(*flat)  # three times as quick as np.array
    return np.frombuffer(packed, np.int64).reshape(-1, fields).T


def _hand_columns(log: list[int]) -> tuple[Ints, Floats, Floats, Ints, Ints]:
    fields = len(GameLog.HAND_FIELDS)
    try:
        seat, bet, stake, cards, last_move = _numbers(log, fields)
    except struct.error:  # a bet beyond 64 bits
        capped = [float(min(number, LARGEST_BET)) for number in log]
        columns = np.array(capped).reshape(-1, fields).T
        bet, stake = columns[1:3]
        seat, cards, last_move = columns[[0, 3, 4]].astype(np.int64)
    return seat, bet.astype(np.float64), stake.astype(np.float64), cards, last_move


def _check_whole(table: Table, rounds_logged: int, cards_unlogged: int) -> None:
    unsettled = 0 if table.hole_turned else table.cards_on_table()
    if rounds_logged != table.rounds_settled or cards_unlogged != unsettled:
        raise ValueError("scoring needs the whole log of all that was dealt from the shoe")
