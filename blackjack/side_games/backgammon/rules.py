"""The rules of backgammon without the cube, and without I/O.

Here each side numbers the points in its own direction. A checker's place is its distance from home,
from 25 on the bar to 0 when it is borne off. So one side's point `n` is the other's `25 - n`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple, TypeAlias

HOME, BAR = 0, 25
CHECKERS = 15

_HOME_BOARD = 6

Side: TypeAlias = tuple[int, ...]
"""The number of checkers at each place."""

Step: TypeAlias = tuple[int, int]
Turn: TypeAlias = tuple[Step, ...]
Dice: TypeAlias = tuple[int, ...]


def side_of(places: Sequence[int]) -> Side:
    return tuple(places.count(place) for place in range(BAR + 1))


class Position(NamedTuple):
    """The board. `mover` is the side whose turn it is."""

    mover: Side
    other: Side

    @property
    def is_won(self) -> bool:
        return self.mover[HOME] == CHECKERS

    def turned(self) -> "Position":
        return Position(self.other, self.mover)

    def steps(self, die: int) -> list[Step]:
        """Return every way to play one die."""
        mover, other = self
        starts = [BAR] if mover[BAR] else [place for place in range(24, 0, -1) if mover[place]]
        steps = []
        for start in starts:
            if start > die:
                if other[BAR - (start - die)] < 2:
                    steps.append((start, start - die))
            elif starts[0] <= _HOME_BOARD and start in (die, starts[0]):
                steps.append((start, HOME))
        return steps

    def after(self, *steps: Step) -> "Position":
        mover, other = list(self.mover), list(self.other)
        for start, end in steps:
            mover[start] -= 1
            mover[end] += 1
            if end != HOME and other[BAR - end]:
                other[BAR - end] = 0
                other[BAR] += 1
        return Position(tuple(mover), tuple(other))


_STARTING_SIDE = side_of([6] * 5 + [8] * 3 + [13] * 5 + [24] * 2)
START = Position(_STARTING_SIDE, _STARTING_SIDE)

_Choose: TypeAlias = Callable[[list[Step], int], Iterable[Step]]
"""A function that picks and orders the steps to try, given how many are played already."""


def legal_turns(
    position: Position, dice: Dice, choose: _Choose = lambda steps, _: steps
) -> Iterator[Turn]:
    """Yield the legal turns, once for each order of dice. A double can have tens of thousands."""
    for order in _playable_orders(position, dice):
        yield from _turns(position, order, choose)


def random_turn(position: Position, dice: Dice, random: Random) -> Turn:
    def shuffled(steps: list[Step], _: int) -> list[Step]:
        return sorted(steps, key=lambda _: random.random())

    orders = _playable_orders(position, dice)
    return next(_turns(position, orders[int(random.random() * len(orders))], shuffled))


def why_illegal(position: Position, dice: Dice, turn: Turn) -> str:
    """Return why the rules forbid `turn`, or an empty string if they allow it."""

    def as_played(steps: list[Step], played: int) -> list[Step]:
        return [step for step in turn[played : played + 1] if step in steps]

    if turn in legal_turns(position, dice, as_played):
        return ""
    if len(turn) > len(dice):
        return f"it has more moves than the {len(dice)} dice"
    for count in range(1, len(turn) + 1):
        if not any(any(_turns(position, order[:count], as_played)) for order in _orders(dice)):
            return f"move {count} {_objection(position.after(*turn[: count - 1]), turn[count - 1])}"
    playable = len(_playable_orders(position, dice)[0])
    if len(turn) < playable:
        even = ", even to bear off the last checker" if position.after(*turn).is_won else ""
        return f"{playable} of the dice can be played, so that many must be played{even}"
    return "only one die can be played, so it must be the larger one"


def _objection(position: Position, step: Step) -> str:
    start, end = step
    if start == HOME or not position.mover[start]:
        return "starts where it has no checker to move"
    if position.mover[BAR] and start != BAR:
        return "leaves a checker waiting on the bar"
    if end >= start:
        return "does not go forward"
    if end == HOME and any(position.mover[_HOME_BOARD + 1 :]):
        return "bears off before all its checkers are in the home board"
    if end == HOME:
        return "needs the exact die, or a larger one with no checker farther back"
    if position.other[BAR - end] > 1:
        return "lands on a blocked point"
    return "fits no die that is left"


def _orders(dice: Dice) -> list[Dice]:
    """Return the orders in which the dice can be played, starting with the larger die first."""
    return sorted({dice, dice[::-1]}, reverse=True)


def _playable_orders(position: Position, dice: Dice) -> list[Dice]:
    """Return each sequence of dice that a legal turn may use."""
    for count in range(len(dice), 0, -1):
        orders = [
            order[:count]
            for order in _orders(dice)
            if any(_turns(position, order[:count], lambda steps, _: steps))
        ]
        if orders:
            return orders[:1] if count == 1 else orders
    return [()]


def _turns(position: Position, order: Dice, choose: _Choose, played: Turn = ()) -> Iterator[Turn]:
    """Yield the turns that use all the dice of `order`."""
    if len(played) == len(order):
        yield played
        return
    for step in choose(position.steps(order[len(played)]), len(played)):
        yield from _turns(position.after(step), order, choose, (*played, step))
