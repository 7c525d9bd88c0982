"""The race of one match in a show: the hands that it slows down for, and its timing."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from blackjack.reports.html.match_course import MatchCourse, course_of, largest
from blackjack.reports.html.match_page import Round, ViewedMatch, viewed_match
from blackjack.runs.replay import StoredMatch

SECONDS = 20.0
MOST_ROUNDS = 1000
"""The rounds that a show holds of each closing match."""

_HANDS = 3
_SECONDS_FOR_A_STEP = 1.8  # a decisive hand shows two
_SLOWEST_ROUND = 1.0  # seconds
_APART = 0.08  # of the game, between two decisive hands
_CANDIDATES = 200
_ALONE = 0.1  # the time for a round after one player is broke, against that for another


class Leg(Struct):
    """A run up to `round` that takes `seconds`, and then the steps of it that are held."""

    round: int
    seconds: float
    steps: list[int]


class Race(Struct):
    names: list[str]
    match: ViewedMatch
    legs: list[Leg]
    hold: float = _SECONDS_FOR_A_STEP


def race_of(match: StoredMatch, names: list[str]) -> Race:
    course = course_of(match)
    hands = _decisive_rounds(match, course)
    viewed = viewed_match(match, course, names, MOST_ROUNDS, [*hands, *(r - 1 for r in hands)])
    by_edge = match.job.decide_by == "edge"
    held = {r.number: _steps_to_hold(r, by_edge) for r in viewed.rounds if r.number in hands}
    ends = sorted({*hands, course.last_round})
    together = course.broke_in or course.last_round
    marks = [min(end, together) + _ALONE * max(end - together, 0) for end in (0, *ends)]
    seconds = SECONDS - _SECONDS_FOR_A_STEP * sum(map(len, held.values()))
    pace = min(seconds / marks[-1], _SLOWEST_ROUND)
    legs = [
        Leg(end, round(pace * (stop - start), 2), held.get(end, []))
        for end, (start, stop) in zip(ends, pairwise(marks), strict=True)
    ]
    return Race(names, viewed, legs)


def _decisive_rounds(match: StoredMatch, course: MatchCourse) -> list[int]:
    """Choose a fault, a ruin, the last change of the lead, and then the weightiest rounds.

    The weightiest count whichever player they help, so that they do not give the winner away.
    """
    last, apart = course.last_round, _APART * course.last_round
    chosen = [last] * any(match.record.outcome.faults)
    chosen += [course.broke_in] if course.broke_in else []
    behind = (course.leads * course.leads[-1] < 0).nonzero()[0]
    candidates = [int(round_) + 1 for round_ in behind[-1:] if round_ > apart]
    if match.job.decide_by == "edge":
        candidates += largest(np.asarray(abs(course.costs[0] - course.costs[1])), _CANDIDATES)
        candidates += largest(abs(np.diff(course.ahead, prepend=0)), _CANDIDATES)
    else:
        candidates += largest(course.swings, _CANDIDATES)
    for round_ in candidates:
        is_open = round_ < (course.broke_in or last + 1)
        if len(chosen) < _HANDS and is_open and all(abs(round_ - r) > apart for r in chosen):
            chosen.append(round_)
    return chosen


def _steps_to_hold(played: Round, by_edge: bool) -> list[int]:
    """Return the deal, or in a match by edge the first mistake, and then the round's end."""
    mistakes = (index for index, step in enumerate(played.steps) if step.mistake and by_edge)
    return sorted({next(mistakes, 0), len(played.steps) - 1})
