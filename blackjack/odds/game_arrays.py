"""A logged game as arrays, which say where every card went."""

import struct
from typing import NamedTuple

import numpy as np

from blackjack.game.table import GameLog, Table
from blackjack.odds.pools import Cards, Floats, Ints, running
from blackjack.odds.positions import FIRST_SPLIT

LARGEST_BET = 10**100
"""A larger bet is scored as this one, so that sums of squares stay finite."""

_BATCH_HANDS = 4096  # bounds the working memory of a long game


class Hands(NamedTuple):
    """The hands of the settled rounds, in the order of play, each after the pair that it came from.

    A field named `..._at` is a card's index in all the shoe's piles, joined. Each pile is cut off
    one card after the last that was dealt.
    """

    shoe: Ints
    round: Ints  # its number in the game, from 1
    seated: Ints  # the seats in that round
    seat: Ints
    bet: Floats
    stake: Floats
    last_move: Ints
    situation: Ints
    insurance: Ints
    round_at: Ints
    first_at: Ints  # after a split, that of the seat's first hand, which has the same rank
    second_at: Ints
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
        self._peeks = table.rules.peek
        self._piles = piles = table.shoe.piles.copy()
        dealt = [len(pile.cards) - len(pile.left) for pile in piles]
        self._kept = [pile.cards[: count + 1] for pile, count in zip(piles, dealt, strict=True)]
        pile_starts, dealt_starts, shoes = (
            running(np.array(numbers))
            for numbers in ([*map(len, self._kept)], dealt, [p.is_whole_shoe for p in piles])
        )
        self._pile_starts, self._shoe_of_pile = pile_starts, shoes[1:] - 1

        rows, dealer_cards = _numbers(table.log.rounds, len(GameLog.ROUND_FIELDS))
        seat, bet, stake, cards, last_move, situation, insurance = _hand_columns(table.log.hands)
        round_ = np.arange(len(rows)).repeat(rows)
        is_split = situation >= FIRST_SPLIT  # such a hand draws its second card too
        seats_before, drawn_before = running(~is_split), running(cards - 2 + is_split)
        rows_before = running(rows)
        seats_by_round, drawn_by_round = seats_before[rows_before], drawn_before[rows_before]
        seated = seats_by_round[1:] - seats_by_round[:-1]
        dealt_before = 2 * seats_by_round + drawn_by_round + running(dealer_cards)
        _check_whole(table, rounds_before + len(rows), sum(dealt) - int(dealt_before[-1]))

        # A pile that ends inside a round has no undealt cards, so a round's cards lie together.
        pile = dealt_starts[1:].searchsorted(dealt_before[:-1], "right")
        round_at = dealt_before[:-1] + (pile_starts - dealt_starts)[pile]
        up_at = round_at + 2 * seated
        draws_origin = up_at + 2 - drawn_by_round[:-1]
        first_at = (round_at - 2 * seats_by_round[:-1])[round_] + 2 * (seats_before[1:] - 1)
        draws_at = draws_origin[round_] + drawn_before[:-1] + is_split
        self.hands = Hands(
            shoe=self._shoe_of_pile[pile][round_],
            round=round_ + (rounds_before + 1),
            seated=seated[round_],
            seat=seat,
            bet=bet,
            stake=stake,
            last_move=last_move,
            situation=situation,
            insurance=insurance,
            round_at=round_at[round_],
            first_at=first_at,
            second_at=np.where(is_split, draws_at - 1, first_at + 1),
            up_at=up_at[round_],
            draws_at=draws_at,
            draws=cards - 2,
            dealer_draws_at=(draws_origin + drawn_by_round[1:])[round_],
            dealer_draws=dealer_cards[round_] - 2,
        )

    def batch(self, first_round: int, last_round: int) -> tuple[Hands, Cards]:
        """Return the shoes from one that begins with `first_round` to the one with `last_round`.

        There are fewer, if that would be too many hands. Indexes count from the first card.
        """
        shoe = self.hands.shoe
        start, end = self.hands.round.searchsorted([first_round, last_round])
        stop = shoe.searchsorted(shoe[min(end, start + _BATCH_HANDS, len(shoe) - 1)], "right")
        hands = self.hands.only(slice(start, stop))
        piles = slice(*self._shoe_of_pile.searchsorted([shoe[start], shoe[stop - 1] + 1]))
        if origin := self._pile_starts[piles.start]:
            moved = [name for name in Hands._fields if name.endswith("_at")]
            hands = hands._replace(**{name: getattr(hands, name) - origin for name in moved})
        holes = hands.up_at + 1, hands.dealer_draws_at
        return hands, Cards(self._piles[piles], self._kept[piles], *holes, self._peeks)


def spread(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Expand ranges, given as starts and lengths. Return each index's range, and the indexes."""
    runs = np.arange(len(counts)).repeat(counts)
    return runs, np.arange(len(runs)) + (starts + counts - counts.cumsum())[runs]


def _numbers(flat: list[int], fields: int) -> Ints:
    """Turn a flat log into an array with one row for each field."""
    packed = struct.Struct(f"{len(flat)}q").pack(*flat)  # three times as quick as np.array
    return np.frombuffer(packed, np.int64).reshape(-1, fields).T


def _hand_columns(log: list[int]) -> tuple[Ints, Floats, Floats, Ints, Ints, Ints, Ints]:
    fields = len(GameLog.HAND_FIELDS)
    try:
        seat, bet, stake, cards, last_move, situation, insurance = _numbers(log, fields)
    except struct.error:  # a bet beyond 64 bits
        capped = [float(min(number, LARGEST_BET)) for number in log]
        columns = np.array(capped).reshape(-1, fields).T
        bet, stake = columns[1:3]
        seat, cards, last_move, situation, insurance = columns[[0, 3, 4, 5, 6]].astype(np.int64)
    bet, stake = bet.astype(np.float64), stake.astype(np.float64)
    return seat, bet, stake, cards, last_move, situation, insurance


def _check_whole(table: Table, rounds_logged: int, cards_unlogged: int) -> None:
    unsettled = 0 if table.hole_turned else table.cards_on_table()
    if rounds_logged != table.rounds_settled or cards_unlogged != unsettled:
        raise ValueError("scoring needs the whole log of all that was dealt from the shoe")
