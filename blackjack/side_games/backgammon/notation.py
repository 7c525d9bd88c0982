"""Boards and turns as the messages write them, where both colours number the points alike."""

from typing import Any

from blackjack.net.peer import only
from blackjack.side_games.backgammon.rules import BAR, CHECKERS, HOME, Position, Side, Turn, side_of

COLOURS = ("black", "white")

_WRITTEN: dict[str, list[int | str]] = {
    "black": ["home", *range(1, 25), "bar"],
    "white": ["home", *range(24, 0, -1), "bar"],
}
_LISTED = {"black": [BAR, *range(1, 25), HOME], "white": [BAR, *range(24, 0, -1), HOME]}


def opposite(colour: str) -> str:
    return COLOURS[colour == "black"]


def write_board(position: Position, mover: str) -> dict[str, list[int | str]]:
    sides = {mover: position.mover, opposite(mover): position.other}
    return {colour: _write_side(sides[colour], colour) for colour in COLOURS}


def read_board(board: Any, mover: str) -> Position | None:
    """Return the position on a message's board, or None if it is not a board."""
    if not isinstance(board, dict):
        return None
    sides = [
        _read_places(board.get(colour), colour, CHECKERS) for colour in (mover, opposite(mover))
    ]
    return Position(side_of(sides[0]), side_of(sides[1])) if sides[0] and sides[1] else None


def write_turn(turn: Turn, colour: str) -> list[list[int | str]]:
    return [[_WRITTEN[colour][place] for place in step] for step in turn]


def read_turn(reply: Any, colour: str) -> Turn | None:
    """Return the turn in `{"turn": [[from, to], ...]}`, legal or not. Return None otherwise."""
    pairs = only(reply, "turn")
    if not isinstance(pairs, list):
        return None
    steps = [_read_places(pair, colour, 2) for pair in pairs]
    turn = tuple((step[0], step[1]) for step in steps if step)
    return turn if len(turn) == len(pairs) else None


def _write_side(side: Side, colour: str) -> list[int | str]:
    return [_WRITTEN[colour][place] for place in _LISTED[colour] for _ in range(side[place])]


def _read_places(places: Any, colour: str, count: int) -> list[int] | None:
    written = _WRITTEN[colour]
    if not isinstance(places, list) or len(places) != count:
        return None
    if not all(type(place) in (int, str) and place in written for place in places):
        return None  # Python takes both true and 1.0 for 1
    return [written.index(place) for place in places]
