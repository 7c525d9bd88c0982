"""Plays a logged game again, without its players."""

from collections.abc import Iterable, Iterator

from blackjack.game.table import BET, MOVE, NO_ANSWER, Event, Move, Table


def replay(table: Table, answers: Iterable[int]) -> Iterator[tuple[Event, int]]:
    """Drive a fresh `table` with a log's answers, and yield each event before it is answered."""
    remaining = iter(answers)
    steps = table.play()
    answer: int | None = None
    while True:
        try:
            event, seat = steps.send(answer)
        except StopIteration:
            return
        yield event, seat
        answer = None
        if event in (BET, MOVE):
            logged = next(remaining, None)
            if logged is None:
                raise ValueError("the log ends before the game does")
            if logged != NO_ANSWER:
                answer = logged if event is BET else Move(logged)
