"""How often a player made each move in each position, and what its habits cost. Needs no numpy."""

import struct
import zlib
from collections.abc import Collection
from functools import cache
from itertools import compress, product
from math import floor, log10
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from blackjack.game.moves import DOUBLE, HIT, NO, SPLIT, STAND, SURRENDER, YES, Move, RuleSet
from blackjack.odds.positions import HANDS, RANKS, Position, positions_of
from blackjack.odds.values import Mix, best_values
from blackjack.text import counted

LETTERS = {HIT: "H", STAND: "S", DOUBLE: "D", SURRENDER: "R", SPLIT: "P", YES: "Y", NO: "N"}
"""Each move's letter in a printed chart."""

FIRST_LESSON, LESSON_GROWTH = 1000, 4
"""A player's chart is learnt after this many hands, and again whenever they have grown so much."""

COUNTER_NOTE = "Costs compare with the best chart. A card counter can do better than the chart."

_MOVES = tuple(Move)  # quicker to go through than the class
_CLOSE = 0.01  # bets; a move that loses less each time is nearly as good as the best
_WIDTH = 4  # bytes in a count
_FEWEST_MOVES = 4
_FEWEST_CELLS = _FEWEST_MOVES * len(HANDS) * len(RANKS)  # all that release 0.1 counted
_VERBS = {
    STAND: "stands on",
    HIT: "hits",
    DOUBLE: "doubles",
    SURRENDER: "surrenders",
    SPLIT: "splits",
    YES: "takes",
    NO: "declines",
}
_UP_CARDS = ("an ace", "a 2", "a 3", "a 4", "a 5", "a 6", "a 7", "an 8", "a 9", "a ten")


@cache
def cells_for(rules: RuleSet) -> int:
    """Return the number of counts. They are ordered by move, then by position, then by up card."""
    positions = positions_of(rules).all
    moves = max(_FEWEST_MOVES, *(-move for position in positions for move in position.moves))
    return moves * len(positions) * len(RANKS)


class Decisions(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A player's counts of moves, packed into a few hundred bytes. `Decisions()` is all zeros."""

    packed: bytes = b""
    cells: Annotated[int, Meta(ge=_FEWEST_CELLS, le=100_000)] = _FEWEST_CELLS

    @classmethod
    def pack(cls, counts: bytes) -> "Decisions":
        """Pack counts that are given as little-endian 32-bit numbers."""
        # The low bytes come first, so that the high ones are mostly a tail of zeros to drop.
        planes, cells = [counts[byte::_WIDTH] for byte in range(_WIDTH)], len(counts) // _WIDTH
        while planes and planes[-1] == bytes(cells):
            planes.pop()
        if not planes:
            return cls()
        packer = zlib.compressobj(1, wbits=-9, memLevel=4, strategy=zlib.Z_RLE)
        return cls(packer.compress(b"".join(planes)) + packer.flush(), cells)

    @classmethod
    def total(cls, many: Collection["Decisions"]) -> "Decisions":
        """Add up the counts of many games, all under the same rules."""
        # Read as one long number, all of the counts are added at once.
        number = sum(int.from_bytes(each._unpack(), "little") for each in many)
        cells = max((each.cells for each in many), default=0)
        return cls.pack(number.to_bytes(cells * _WIDTH, "little"))

    def counts(self) -> tuple[int, ...]:
        return struct.unpack(f"<{self.cells}I", self._unpack())

    def are_legal(self, rules: RuleSet) -> bool:
        """Return whether the rules allow every counted move in its position."""
        return not any(compress(self.counts(), _illegal_cells(rules)))

    def _unpack(self) -> bytearray:
        planes, cells = zlib.decompress(self.packed, wbits=-9) if self.packed else b"", self.cells
        counts = bytearray(cells * _WIDTH)
        for byte in range(len(planes) // cells):
            counts[byte::_WIDTH] = planes[byte * cells : (byte + 1) * cells]
        return counts


@cache
def _illegal_cells(rules: RuleSet) -> list[bool]:
    cells = product(Move, positions_of(rules).all, RANKS)
    return [move not in position.moves for move, position, _ in cells]


class Square(Struct, frozen=True):
    """One position of a player's strategy chart."""

    position: Position
    up: int  # the up card's rank: 0 is the ace, 9 a ten
    best: Move
    made: dict[Move, int]  # how often each move was made, if it ever was
    lost: dict[Move, float]  # the total cost of each mistaken move, in bets

    @property
    def usual(self) -> Move | None:
        """The move made most often, or None if this position never came up."""
        return max(self.made, key=self.made.__getitem__, default=None)


class Habit(Struct, frozen=True):
    """A move that differs from the best chart, and its cost. `str()` describes it in words."""

    position: Position
    up: int
    move: Move
    best: Move
    times: int
    cost: float  # in bets per hand played, like an edge: 0.002 is 0.2%
    is_close: bool = False  # the chart is for an endless shoe, and a real one may reverse this

    @property
    def action(self) -> str:
        return f"{_VERBS[self.move]} {self.position} against {_UP_CARDS[self.up]}"

    @property
    def kind(self) -> tuple[str, int, Move, Move]:
        """What makes two habits one: a total is the same on two cards as on three."""
        return str(self.position), self.up, self.move, self.best

    @property
    def cost_text(self) -> str:
        percent = 100 * self.cost
        if percent < 0.001:
            return "under 0.001%"
        return f"{round(percent, min(3, 1 - floor(log10(percent)))):g}%"

    @property
    def caveat(self) -> str:
        """A sentence that says when the move is no mistake after all, or ""."""
        if self.move is YES:
            return (
                "That cost is for a full shoe: a counter gains by insurance when over a third of "
                "the unseen cards are tens"
            )
        return "This choice is so close that a real shoe can reverse it" * self.is_close

    def __str__(self) -> str:
        times = counted(self.times, "time")
        text = f"{self.action}: {times}, costs {self.cost_text} of a bet per hand"
        if self.caveat:
            return f"{text}. {self.caveat}"
        is_obvious = {self.move, self.best} == {HIT, STAND}
        return text if is_obvious else f"{text}; better to {self.best.name.lower()}"


def compare_with_chart(move: Move, position: Position, up: int, rules: RuleSet) -> Habit:
    """Compare one move with the best chart's. The result is a habit that was seen once."""
    values = best_values(rules)
    returns, best = (
        values.moves[up][values.positions.index[position]],
        values.best_move(position, up),
    )
    return Habit(position, up, move, best, 1, returns[best] - returns[move])


def has_habit(decisions: Decisions, habit: Habit, rules: RuleSet) -> bool:
    """Return whether these moves include the habit. This is much quicker than `habits`."""
    positions, move, up = positions_of(rules).all, habit.move, habit.up
    counts = decisions.counts()[_MOVES.index(move) * len(positions) * len(RANKS) + up :: len(RANKS)]
    made = compress(positions, counts)
    return any(
        compare_with_chart(move, position, up, rules).kind == habit.kind for position in made
    )


def played_chart(decisions: Decisions, rules: RuleSet) -> dict[Position, list[Square]]:
    """Return what the player did in each position, against each up card from the ace to the ten."""
    values, counts = best_values(rules), decisions.counts() if decisions.packed else ()
    positions = values.positions.all

    def square(index: int, up: int) -> Square:
        returns, (best,) = values.moves[up][index], values.mix[up][index]
        times = counts[index * len(RANKS) + up :: len(positions) * len(RANKS)]
        made = {move: n for move, n in zip(_MOVES, times, strict=False) if n}
        lost = {m: n * (returns[best] - returns[m]) for m, n in made.items() if m is not best}
        return Square(positions[index], up, best, made, lost)

    return {each: [square(index, up) for up in RANKS] for index, each in enumerate(positions)}


def mix_of(decisions: Decisions, rules: RuleSet) -> Mix:
    """Return each move's share in each position. One that never came up gets the best move."""

    def shares(square: Square) -> dict[Move, float]:
        times = sum(square.made.values())
        return {move: n / times for move, n in square.made.items()} or {square.best: 1.0}

    rows = played_chart(decisions, rules).values()
    return [[shares(row[up]) for row in rows] for up in RANKS]


def habits(decisions: Decisions, hands: int, rules: RuleSet, limit: int | None = 3) -> list[Habit]:
    """Return a player's costliest habits, the worst first. `hands` is how many it played."""
    found: dict[object, Habit] = {}
    for position, row in played_chart(decisions, rules).items():
        for square in row:
            for move, lost in square.lost.items():
                new = Habit(position, square.up, move, square.best, 0, 0.0, is_close=True)
                habit = found.get(new.kind, new)
                times, cost = habit.times + square.made[move], habit.cost + lost / hands
                is_close = habit.is_close and lost < _CLOSE * square.made[move]
                found[new.kind] = replace(habit, times=times, cost=cost, is_close=is_close)
    return sorted(found.values(), key=lambda habit: -habit.cost)[:limit]
