"""The moves, and the rules that decide which of them are legal and what they win.

The house player loads this file without site-packages, so it must import no library.
"""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from blackjack.game.cards import ACE_POINTS, POINTS, total_of_points

NaturalPays = Literal["3:2", "6:5", "1:1", "2:1"]
Double = Literal["never", "any-time", "two-cards", "9-11", "10-11"]
Surrender = Literal["never", "any-time", "late"]


class Move(IntEnum):
    """A player's move. The numbers are negative, so that a log can hold bets and moves together."""

    STAND = -1
    HIT = -2
    DOUBLE = -3
    SURRENDER = -4
    SPLIT = -5
    YES = -6  # to insurance
    NO = -7


# A member is slow to look up on its class, and these are used on every move.
STAND, HIT, DOUBLE, SURRENDER, SPLIT, YES, NO = Move

Moves: TypeAlias = tuple[Move, ...]

INSURANCE: Moves = (YES, NO)
"""The legal answers when insurance is offered."""

_TOTALS_TO_DOUBLE = {"two-cards": range(21), "9-11": range(9, 12), "10-11": range(10, 12)}


class RuleSet(NamedTuple):
    """The keys of `[game]` that decide the moves and the odds. docs/rules.md explains each."""

    natural_pays: NaturalPays = "3:2"
    hit_soft_17: bool = False
    double: Double = "never"
    surrender: Surrender = "never"
    peek: bool = False
    insurance: bool = False
    split_hands: int = 1
    double_after_split: bool = True
    resplit_aces: bool = False
    hit_on_21: bool = False

    def legal_moves(
        self, total: int, points: tuple[int, ...] = (), hands: int = 1, can_pay: bool = True
    ) -> Moves:
        """Return the moves that are allowed on a hand of this total. STAND always is.

        `points` are those of its cards, if it has only two. `hands` is how many hands the seat has,
        and `can_pay` whether it can afford one more bet.

        Only this method decides that. The table, the seats, the odds and the messages all ask it.
        """
        is_pair = bool(points) and points[0] == points[1]
        may_split = is_pair and can_pay and hands < self.split_hands
        if hands > 1 and points[:1] == (ACE_POINTS,):
            return (STAND, SPLIT) if may_split and self.resplit_aces else (STAND,)
        if total >= 21:
            return (STAND, HIT) if self.hit_on_21 else (STAND,)
        may_double = self.double == "any-time" or (
            bool(points) and can_pay and total in _TOTALS_TO_DOUBLE.get(self.double, ())
        )
        is_late = self.surrender == "late" and bool(points) and hands == 1
        allowed = {
            DOUBLE: may_double and (hands == 1 or self.double_after_split),
            SURRENDER: self.surrender == "any-time" or is_late,
            SPLIT: may_split,
        }
        return (STAND, HIT, *(move for move, is_allowed in allowed.items() if is_allowed))

    def moves_on(self, cards: bytes | bytearray, hands: int = 1, can_pay: bool = True) -> Moves:
        """Return `legal_moves` for a hand of these cards."""
        points = tuple(cards.translate(POINTS))
        opening = points if len(points) == 2 else ()
        return self.legal_moves(total_of_points(points), opening, hands, can_pay)

    @property
    def moves(self) -> Moves:
        """Every move that a hand can make in this game. Any other word is malformed."""
        return self.legal_moves(10, (5, 5))

    @property
    def natural_odds(self) -> tuple[int, int]:
        """What a natural wins, and for what stake: (3, 2) for 3:2."""
        wins, stake = self.natural_pays.split(":")
        return int(wins), int(stake)

    @property
    def needs_prompts(self) -> bool:
        """True if the classic protocol has no lines for these rules."""
        return self.peek or self.insurance or self.split_hands > 1


def situation_of(hands: int, can_pay: bool) -> int:
    """Return one number for all that decides a hand's moves besides its cards."""
    return 2 * (hands - 1) + (not can_pay)


@cache
def opening_moves(rules: RuleSet) -> list[list[list[Moves]]]:
    """Return the legal moves on two cards, by `situation_of` and then by each card's points."""
    points = range(11)
    return [
        [
            [rules.legal_moves(total_of_points((a, b)), (a, b), hands, can_pay) for b in points]
            for a in points
        ]
        for hands in range(1, rules.split_hands + 1)
        for can_pay in (True, False)
    ]


def move_names(moves: Iterable[Move], conjunction: str) -> str:
    """Name some moves for a message, as in `HIT or STAND`."""
    from blackjack.text import listed  # it is slow to import, and the house player never asks

    return listed(sorted(move.name for move in moves), conjunction)
