"""The viewer: one stored match as a page, with a card table and a chart."""

from collections.abc import Iterable, Sequence
from math import isnan

import numpy as np
from msgspec import Struct

from blackjack.execution.match import sort_with_numpy
from blackjack.reports.html.match_history import MatchHistory, history_of, largest
from blackjack.reports.html.page import environment
from blackjack.reports.html.steps import BROKE, FAULTED, Step, steps_of
from blackjack.reports.wording import MATCH_DIGITS
from blackjack.runs.replay import StoredMatch
from blackjack.text import counted, visible

MOST_ROUNDS = 5000
"""The rounds that a page holds. A longer game is cut down to these."""

_SWINGS = 10
_AROUND_A_ROUND = 50


class Round(Struct):
    """One round, and each seat's figures after it. Edges are in percent, and `leader` is a seat."""

    number: int
    steps: list[Step]
    chips: list[float]
    edges: list[float | None]
    ahead: list[float | None]
    out: list[str]
    """Why a seat has left the game, or "" while it plays."""
    leader: int | None


class Jump(Struct):
    round: int
    says: str


class ViewedMatch(Struct):
    """All that the viewer draws of one match."""

    names: list[str]
    chips: int
    rounds: list[Round]
    swings: list[Jump]
    cut: str
    """How the game was cut down, or "" if every round is there."""


def html_match(match: StoredMatch, first_round: int | None = None) -> bytes:
    """Return the page. It opens at `first_round`, and has the rounds around it."""
    around = range(0)
    if first_round:
        around = range(first_round - _AROUND_A_ROUND, first_round + _AROUND_A_ROUND + 1)
    names = match.job.pairing.players
    viewed = viewed_match(match, history_of(match), names, MOST_ROUNDS, around)
    page = environment().get_template("match.html")
    return page.render(match=match, viewed=viewed, first_round=first_round or 1).encode()


def viewed_match(
    match: StoredMatch,
    history: MatchHistory,
    names: Sequence[str],
    most: int,
    wanted: Iterable[int],
) -> ViewedMatch:
    """Describe a match in at most `most` rounds, which include the `wanted` ones."""
    swings = history.swings
    biggest = largest(swings, _SWINGS)
    kept = _kept_rounds(history, most, {*wanted, *biggest})
    rounds = [
        _round(match, history, *each) for each in steps_of(match, kept, sort_with_numpy).items()
    ]
    jumps = [
        Jump(round_, f"Swing {rank} of {len(biggest)}: {counted(int(swings[round_]), 'chip')}.")
        for rank, round_ in enumerate(biggest, start=1)
    ]
    cut = (
        f"This page holds {len(rounds):,} of the game’s {history.last_round:,} rounds: the first "
        "and the last, the costliest mistakes, the biggest swings, and an even sample of the rest. "
        "The chips and edges count every round."
    )
    return ViewedMatch(
        list(map(visible, names)),
        match.job.game.chips,
        rounds,
        jumps,
        cut * (history.last_round > most),
    )


def _kept_rounds(history: MatchHistory, most: int, wanted: set[int]) -> set[int]:
    last, tenth = history.last_round, most // 10
    if last <= most:
        return set(range(1, last + 1))
    kept = {round_ for round_ in wanted if 1 <= round_ <= last}
    kept |= {*range(1, tenth + 1), *range(last - tenth + 1, last + 1)}
    for costs in history.costs:
        kept.update(largest(costs, tenth))
    return kept | set(np.linspace(tenth, last - tenth, most - len(kept), dtype=int).tolist())


def _round(match: StoredMatch, history: MatchHistory, number: int, steps: list[Step]) -> Round:
    edges = [
        None if isnan(e) else round(100 * e, MATCH_DIGITS)
        for e in history.edges[:, number].tolist()
    ]
    lead, chips = history.leads[number], history.chips[:, number].tolist()
    leader = int(lead < 0) if lead and not steps[-1].is_fault else None
    ahead: list[float | None] = [None, None]
    if number < len(history.ahead):
        ahead = [round(sign * float(history.ahead[number]), MATCH_DIGITS) for sign in (1, -1)]
    out = [
        FAULTED if fault and steps[-1].is_fault else BROKE * (left < match.job.game.min_bet)
        for fault, left in zip(match.record.outcome.faults, chips, strict=True)
    ]
    return Round(number, steps, chips, edges, ahead, out, leader)
