"""The race of one match in a show: the hands that it slows down for, and its timing."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from blackjack.reports.html.match_history import MatchHistory, history_of, largest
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
_SECONDS_ALONE = 1.5  # for all the rounds after one player is broke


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
    history = history_of(match)
    hands = _decisive_rounds(match, history)
    viewed = viewed_match(match, history, names, MOST_ROUNDS, [*hands, *(r - 1 for r in hands)])
    by_edge = match.job.decide_by == "edge"
    held = {r.number: _steps_to_hold(r, by_edge) for r in viewed.rounds if r.number in hands}
    ends = sorted({*hands, history.last_round})
    together = history.rounds_together
    alone = _SECONDS_ALONE * (together < history.last_round)
    seconds = SECONDS - alone - _SECONDS_FOR_A_STEP * sum(map(len, held.values()))
    pace = min(seconds / together, _SLOWEST_ROUND)
    legs = [
        Leg(end, round(pace * (end - start), 2) if end <= together else alone, held.get(end, []))
        for start, end in pairwise([0, *ends])
    ]
    return Race(names, viewed, legs)


def _decisive_rounds(match: StoredMatch, history: MatchHistory) -> list[int]:
    """Choose a fault, a ruin, the last change of the lead, and then the weightiest rounds.

    The weightiest count whichever player they help, so that they do not give the winner away.
    """
    together = history.rounds_together
    apart = _APART * together
    chosen = [history.last_round] * any(match.record.outcome.faults)
    chosen += [history.broke_in] if history.broke_in else []
    behind = (history.leads * history.leads[-1] < 0).nonzero()[0]
    candidates = [int(round_) + 1 for round_ in behind[-1:] if round_ > apart]
    if match.job.decide_by == "edge":
        candidates += largest(np.asarray(abs(history.costs[0] - history.costs[1])), _CANDIDATES)
        candidates += largest(abs(np.diff(history.ahead, prepend=0)), _CANDIDATES)
    else:
        candidates += largest(history.swings, _CANDIDATES)
    for round_ in candidates:
        is_open = round_ <= together
        if len(chosen) < _HANDS and is_open and all(abs(round_ - r) > apart for r in chosen):
            chosen.append(round_)
    return chosen


def _steps_to_hold(played: Round, by_edge: bool) -> list[int]:
    """Return the deal, or in a match by edge the first mistake, and then the round's end."""
    mistakes = (index for index, step in enumerate(played.steps) if step.mistake and by_edge)
    return sorted({next(mistakes, 0), len(played.steps) - 1})
