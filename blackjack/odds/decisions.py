"""How often a player made each move in each position, and what its habits cost. Needs no numpy."""

import struct
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import compress, product
from math import floor, log10

from msgspec import Struct

from blackjack.game.rules import DOUBLE, HIT, STAND, SURRENDER, Game, Move, RuleSet
from blackjack.odds.values import HANDS, RANKS, HandState, Mix, best_values, chart_moves
from blackjack.text import counted

LETTERS = {HIT: "H", STAND: "S", DOUBLE: "D", SURRENDER: "R"}
"""Each move's letter in a printed chart."""

CELLS = len(Move) * len(HANDS) * len(RANKS)
"""The number of counts. They are ordered by move, then by hand, then by up card."""

FIRST_LESSON, LESSON_GROWTH = 1000, 4
"""A player's chart is learnt after this many hands, and again whenever they have grown so much."""

COUNTER_NOTE = "Costs compare with the best chart. A card counter can do better than the chart."

_MOVES = tuple(Move)  # quicker to go through than the class
_WIDTH = 4  # bytes in a count
_ZEROS = bytes(CELLS)
_VERBS = {STAND: "stands on", HIT: "hits", DOUBLE: "doubles", SURRENDER: "surrenders"}
_UP_CARDS = ("an ace", "a 2", "a 3", "a 4", "a 5", "a 6", "a 7", "an 8", "a 9", "a ten")


class Decisions(Struct, frozen=True, array_like=True, gc=False):
    """A player's counts of moves, packed into a few hundred bytes. `Decisions()` is all zeros."""

    packed: bytes = b""

    @classmethod
    def pack(cls, counts: bytes) -> "Decisions":
        """Pack `CELLS` counts, given as little-endian 32-bit numbers."""
        # The low bytes come first, so that the high ones are mostly a tail of zeros to drop.
        planes = [counts[byte::_WIDTH] for byte in range(_WIDTH)]
        while planes and planes[-1] == _ZEROS:
            planes.pop()
        if not planes:
            return cls()
        packer = zlib.compressobj(1, wbits=-9, memLevel=4, strategy=zlib.Z_RLE)
        return cls(packer.compress(b"".join(planes)) + packer.flush())

    @classmethod
    def total(cls, many: Iterable["Decisions"]) -> "Decisions":
        """Add up the counts of many games."""
        # Read as one long number, all of the counts are added at once.
        number = sum(int.from_bytes(each._unpack(), "little") for each in many)
        return cls.pack(number.to_bytes(CELLS * _WIDTH, "little"))

    def counts(self) -> tuple[int, ...]:
        return struct.unpack(f"<{CELLS}I", self._unpack())

    def are_legal(self, game: Game) -> bool:
        """Return whether the game allows every counted move in its position."""
        return not any(compress(self.counts(), _illegal_cells(game)))

    def _unpack(self) -> bytearray:
        planes = zlib.decompress(self.packed, wbits=-9) if self.packed else b""
        counts = bytearray(CELLS * _WIDTH)
        for byte in range(len(planes) // CELLS):
            counts[byte::_WIDTH] = planes[byte * CELLS : (byte + 1) * CELLS]
        return counts


@cache
def _illegal_cells(game: Game) -> list[bool]:
    cells = product(Move, HANDS, RANKS)
    return [move not in game.legal_moves(hand.total) for move, hand, _ in cells]


class Square(Struct, frozen=True):
    """One position of a player's strategy chart."""

    hand: HandState
    up: int  # the up card's rank: 0 is the ace, 9 a ten
    choices: tuple[Move, ...]  # the legal moves, as `chart_moves` gives them
    best: Move
    made: dict[Move, int]  # how often each move was made, if it ever was
    lost: dict[Move, float]  # the total cost of each mistaken move, in bets

    @property
    def usual(self) -> Move | None:
        """The move made most often, or None if this position never came up."""
        return max(self.made, key=self.made.__getitem__, default=None)


class Habit(Struct, frozen=True):
    """A move that differs from the best chart, and its cost. `str()` describes it in words."""

    hand: HandState
    up: int
    move: Move
    best: Move
    times: int
    cost: float  # in bets per hand played, like an edge: 0.002 is 0.2%

    @property
    def action(self) -> str:
        return f"{_VERBS[self.move]} {self.hand} against {_UP_CARDS[self.up]}"

    def __str__(self) -> str:
        percent = 100 * self.cost
        if percent < 0.001:
            share = "under 0.001"
        else:
            share = f"{round(percent, min(3, 1 - floor(log10(percent)))):g}"
        times = counted(self.times, "time")
        text = f"{self.action}: {times}, costs {share}% of a bet per hand"
        is_obvious = {self.move, self.best} == {HIT, STAND}
        return text if is_obvious else f"{text}; better to {self.best.name.lower()}"


def played_chart(decisions: Decisions, rules: RuleSet) -> dict[HandState, list[Square]]:
    """Return the rows and columns of `best_chart`, with what the player did in each square."""
    values, counts = best_values(rules), decisions.counts()

    def square(state: int, up: int) -> Square:
        best, returns = values.best_move(state, up), values.moves[up][state]
        times = counts[state * len(RANKS) + up :: len(HANDS) * len(RANKS)]
        made = {move: n for move, n in zip(_MOVES, times, strict=True) if n}
        lost = {m: n * (returns[best] - returns[m]) for m, n in made.items() if m is not best}
        return Square(HANDS[state], up, chart_moves(rules, state), best, made, lost)

    return {hand: [square(state, up) for up in RANKS] for state, hand in enumerate(HANDS)}


def mix_of(decisions: Decisions, rules: RuleSet) -> Mix:
    """Return each move's share in each position. One that never came up gets the best move."""

    def shares(square: Square) -> dict[Move, float]:
        times = sum(square.made.values())
        return {move: n / times for move, n in square.made.items()} or {square.best: 1.0}

    rows = played_chart(decisions, rules).values()
    return [[shares(row[up]) for row in rows] for up in RANKS]


def habits(decisions: Decisions, hands: int, rules: RuleSet, limit: int | None = 3) -> list[Habit]:
    """Return a player's costliest habits, the worst first. `hands` is how many it played."""
    found = [
        Habit(square.hand, square.up, move, square.best, square.made[move], lost / hands)
        for row in played_chart(decisions, rules).values()
        for square in row
        for move, lost in square.lost.items()
    ]
    return sorted(found, key=lambda habit: -habit.cost)[:limit]
