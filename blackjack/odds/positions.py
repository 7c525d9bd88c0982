"""Numbers for hands and for the decisions that they face. The house player loads this file.

Every hand, a player's or the dealer's, is one of 41 *states*. A *position* is a player's state
together with its legal moves, so the rules decide how many there are.
"""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from blackjack.game.cards import POINTS
from blackjack.game.moves import INSURANCE, SPLIT, Moves, RuleSet, opening_moves, situation_of

if TYPE_CHECKING:
    from blackjack.game.place import Place

RANKS = range(10)
"""A rank is a card's points minus one: 0 is the ace, and 9 any ten-point card."""

ACE_RANK, TEN_RANK = RANKS[0], RANKS[-1]

RANK_OF = bytes(max(points - 1, 0) for points in POINTS)
"""Each card's rank, as a table for `bytes.translate`."""

PER_DECK = (4,) * 9 + (16,)


class HandState(NamedTuple):
    """A hand of two or more cards, reduced to what matters for its value."""

    total: int
    soft: bool = False
    natural: bool = False

    def __str__(self) -> str:
        return "a natural" if self.natural else f"{'soft' if self.soft else 'hard'} {self.total}"


HANDS = (
    *(HandState(total) for total in range(4, 22)),
    *(HandState(total, soft=True) for total in range(12, 22)),
    HandState(21, soft=True, natural=True),
)
"""The hands that a player decides on. Each one's index is its state."""

NATURAL = len(HANDS) - 1
BUSTED = NATURAL + 1
EMPTY = BUSTED + 1
ONE_CARD = EMPTY + 1  # plus the card's rank
STATES = range(ONE_CARD + len(RANKS))

_STATE_OF_HAND = {hand: state for state, hand in enumerate(HANDS)}


def state_with(cards: int, hard: int, has_ace: bool) -> int:
    """Return the state of this many cards, whose total is `hard` when every ace counts 1."""
    if cards < 2:
        return EMPTY + min(hard, len(RANKS))
    soft = has_ace and hard < 12
    total = hard + 10 * soft
    return _STATE_OF_HAND.get(HandState(total, soft, total == 21 and cards == 2), BUSTED)


def _after(state: int, rank: int) -> int:
    if state == BUSTED:
        return BUSTED
    if state >= EMPTY:
        cards, hard, has_ace = min(state - EMPTY, 1), state - EMPTY, state == ONE_CARD
    else:
        total, has_ace, _ = HANDS[state]
        cards, hard = 2, total - 10 * has_ace
    return state_with(cards + 1, hard + rank + 1, has_ace or rank == 0)


AFTER = tuple(tuple(_after(state, rank) for rank in RANKS) for state in STATES)
"""The state that one more card leads to, as `AFTER[state][rank]`."""


def state_of(cards: bytes | bytearray) -> int:
    state = EMPTY
    for card in cards:
        state = AFTER[state][RANK_OF[card]]
    return state


def state_of_two(one: int, two: int, is_split: bool) -> int:
    """Return the state of two cards of these ranks. After a split, their 21 is no natural."""
    return state_with(3 if is_split else 2, one + two + 2, ACE_RANK in (one, two))


def dealer_draws(state: int, rules: RuleSet) -> bool:
    if state >= NATURAL:
        return state >= EMPTY
    hand = HANDS[state]
    return hand.total < 17 + (hand.soft and rules.hit_soft_17)


def ruled_out_by_peek(up: int, rules: RuleSet) -> int | None:
    """Return the rank that the hole card cannot be once play goes on, if the dealer peeks."""
    return {ACE_RANK: TEN_RANK, TEN_RANK: ACE_RANK}.get(up) if rules.peek else None


class Position(NamedTuple):
    """A decision. For an offer of insurance the hand does not matter, and `state` is EMPTY."""

    state: int
    moves: Moves

    @property
    def hand(self) -> HandState:
        return HANDS[self.state]

    @property
    def pair(self) -> int | None:
        """The rank of the two cards, if they may be split."""
        if SPLIT not in self.moves:
            return None
        return ACE_RANK if self.hand.soft else self.hand.total // 2 - 1

    def __str__(self) -> str:
        if (rank := self.pair) is None:
            return "insurance" if self.moves == INSURANCE else str(self.hand)
        return f"a pair of {({ACE_RANK: 'ace', TEN_RANK: 'ten'}).get(rank, rank + 1)}s"


class Positions:
    """All positions under some rules. Stored counts of moves rely on their order.

    `later[is_split][state]`                  the index for a hand of three cards or more
    `opening[situation][rank][second_rank]`   the index for a hand of two
    `after_split`                             the indexes that only a split leads to
    """

    def __init__(self, rules: RuleSet) -> None:
        self.index: dict[Position, int] = {}
        self.after_split: set[int] = set()
        self.later = [
            [
                self._add(state, rules.legal_moves(hand.total, hands=hands), hands > 1)
                for state, hand in enumerate(HANDS)
            ]
            for hands in (1, min(2, rules.split_hands))
        ]
        self.opening = [
            [[self._add_opening(rules, situation, one, two) for two in RANKS] for one in RANKS]
            for situation in range(len(opening_moves(rules)))
        ]
        self.insurance = self._add(EMPTY, INSURANCE, False) if rules.insurance else None
        self.all = list(self.index)

    def _add_opening(self, rules: RuleSet, situation: int, one: int, two: int) -> int:
        is_split = situation >= FIRST_SPLIT
        state = state_of_two(one, two, is_split)
        return self._add(state, opening_moves(rules)[situation][one + 1][two + 1], is_split)

    def _add(self, state: int, moves: Moves, is_split: bool) -> int:
        if is_split and Position(state, moves) not in self.index:
            self.after_split.add(len(self.index))
        return self.index.setdefault(Position(state, moves), len(self.index))


FIRST_SPLIT = situation_of(hands=2, can_pay=True)
"""The lowest situation of a hand that comes from a split."""

positions_of = cache(Positions)


def position_of(cards: bytes | bytearray, legal: Moves, is_split: bool = False) -> Position:
    """Return the position of a hand at the table."""
    if legal == INSURANCE:
        return Position(EMPTY, legal)
    state = state_of(cards)
    return Position(state - (state == NATURAL and is_split), legal)


def position_at(place: "Place") -> Position:
    """Return the position of the seat whose turn it is."""
    return position_of(place.cards, place.legal, is_split=place.hand_count > 1)


def chart_rows(rules: RuleSet) -> dict[str, dict[str, list[Position]]]:
    """Lay out a strategy chart: its parts `Hard`, `Soft` and `Pairs`, each with its labelled rows.

    A row has every position of one hand that offers a choice, the one with the most moves first.
    """
    parts: dict[str, dict[str, list[Position]]] = {"Hard": {}, "Soft": {}, "Pairs": {}}
    hands = (each for each in positions_of(rules).all if each.state < NATURAL)
    for position in sorted(hands, key=lambda each: (each.state, -len(each.moves))):
        part, label = "Soft" if position.hand.soft else "Hard", str(position.hand.total)
        if (rank := position.pair) is not None:
            part, label = "Pairs", ",".join(2 * "A23456789T"[rank])
        if len(position.moves) > 1:
            parts[part].setdefault(label, []).append(position)
    return {part: rows for part, rows in parts.items() if rows}
