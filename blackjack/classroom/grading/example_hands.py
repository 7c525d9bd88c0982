"""Finds the hands for a feedback page: one of each costly habit, and the one with the fault.

A grading's games have one seat each, so a hand holds nothing of any other student.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from blackjack.classroom.grading.grades import Grade
from blackjack.errors import InputError
from blackjack.game.table import MOVE
from blackjack.odds.decisions import Habit, has_habit
from blackjack.reports.html.steps import Step, compare_move, steps_of
from blackjack.runs.replay import StoredMatch, stored_match
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.tournament.matches import Verdict

_HABITS = 3


class ExampleHand(NamedTuple):
    """A round of a habit, or of the fault if there is no `habit`. It opens at the step `at`."""

    match: int
    round: int
    steps: list[Step]
    at: int
    habit: Habit | None = None


def example_hands(folder: Path, grades: Sequence[Grade]) -> dict[str, list[ExampleHand]]:
    """Return each entrant's hands, by its name."""
    with closing(Store(folder)) as store:
        state = RunState.restore(store)
        games: dict[str | None, list[Verdict]] = {grade.name: [] for grade in grades}
        for verdict in state.schedule.verdicts():
            games[verdict.players[0]].append(verdict)

        def hands_of(grade: Grade) -> Iterator[ExampleHand]:
            own = games[grade.name]
            with suppress(InputError):  # a game that does not replay must not hold up the grades
                if grade.offence:  # which ends a player's last game
                    yield from _fault(stored_match(store, state, own[-1]))
                for habit in (h for h in grade.player.profile.habits(_HABITS) if not h.is_close):
                    matches = (stored_match(store, state, verdict) for verdict in own)
                    found = (hand for match in matches for hand in _hands_with(habit, match))
                    yield from islice(found, 1)

        return {grade.name: list(hands_of(grade)) for grade in grades}


def _fault(match: StoredMatch) -> Iterator[ExampleHand]:
    """Yield the fault with the round before it, where its cause often is, unless no card came."""
    last = match.last_round
    steps = [step for each in steps_of(match, (last - 1, last)).values() for step in each]
    if len(steps) > 1:
        yield ExampleHand(match.verdict.id, last, steps, len(steps) - 1)


def _hands_with(habit: Habit, match: StoredMatch) -> Iterator[ExampleHand]:
    """Yield the rounds with this habit. The game is dealt only if its counts of moves have it."""
    if not has_habit(match.record.seats[0].decisions, habit, match.job.game.rule_set):
        return
    table, moves = match.new_table(), Counter[int]()
    for event, seat, answer in match.events(table):
        if event is not MOVE or not answer:
            continue
        moves[table.round] += 1  # a round's steps are the deal, and then each move
        if answer == habit.move and compare_move(table, seat, answer).kind == habit.kind:
            (steps,) = steps_of(match, [table.round]).values()
            yield ExampleHand(match.verdict.id, table.round, steps, moves[table.round], habit)
