"""The results document: results.json, `--json`, and what the Python API returns.

Outside scripts read it, so keys are only ever added. It holds no timings, so a seed gives the same
bytes every time. A `seed`, a `stage` or a fault's `match` is None only in an anonymous report.
"""

from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct

from blackjack.config.settings import DecideBy
from blackjack.faults import FaultKind
from blackjack.game.callbacks import Corrections
from blackjack.game.rules import Game
from blackjack.odds.best_possible import best_bet_gain, best_edge
from blackjack.odds.decisions import Habit
from blackjack.odds.estimates import Estimate, Method, Skill, distinguishable
from blackjack.runs.bench_schedule import BenchSchedule, StoppedBy
from blackjack.runs.gates import Gate, judge
from blackjack.runs.state import RunState
from blackjack.runs.storage.folder import ANSWER_TIMES_FILE, RESULTS_FILE, write_whole
from blackjack.tournament.matches import DecidedBy, Offence
from blackjack.tournament.standings import Standing


class FaultResult(Struct, frozen=True):
    match: int | None
    round: int
    kind: FaultKind
    message: str
    stderr: str
    transcript: tuple[str, ...]


class StandingResult(Struct, frozen=True, kw_only=True):
    rank: int
    name: str
    wins: int
    losses: int
    filler: bool
    disqualified: bool
    hands: int
    edge: Estimate | None
    chips_per_hand: Estimate | None
    faults: list[FaultResult]


class MatchResult(Struct, frozen=True, gc=False):
    id: int
    stage: int | None
    players: tuple[str | None, ...]
    rounds: int
    chips: tuple[int, ...] | None
    winner: str | None
    decided_by: DecidedBy


class RunResults(Struct, frozen=True, kw_only=True):
    """The keys that the document of every format begins with."""

    format: int = 1
    kind: str
    seed: str | None
    finished: bool
    game: Game
    method: Method

    def to_json(self) -> bytes:
        return as_json(self)


class Results(RunResults, frozen=True, kw_only=True):
    """A tournament's results. An unfinished run has the matches decided so far, and no winners."""

    decide_by: DecideBy
    winners: list[str]
    standings: list[StandingResult]
    matches: list[MatchResult]
    is_seeded: bool = False


class HabitResult(Struct, frozen=True):
    """One habit. Like the edge, its `cost` is an average over all hands played."""

    action: str
    times: int
    cost: float
    text: str

    @classmethod
    def of(cls, habit: Habit) -> "HabitResult":
        return cls(habit.action, habit.times, round(habit.cost, 7), str(habit))


class BenchStanding(Struct, frozen=True, kw_only=True):
    """One entrant's row in a bench.

    `stopped_by` and `gate` are None while it has games to play. Without gates, `gate` stays None.
    It is no subclass of `StandingResult`, whose keys are stored in another order.
    """

    rank: int
    name: str
    filler: bool
    disqualified: bool
    hands: int
    edge: Estimate | None
    chips_per_hand: Estimate | None
    bet_gain: Estimate | None
    too_close_to_next: bool
    games: int
    shoes: int
    restarts: int
    corrections: Corrections = Corrections()
    stopped_by: StoppedBy | None
    habits: list[HabitResult]
    gate: Gate | None
    faults: list[FaultResult]


class BenchResults(RunResults, frozen=True, kw_only=True):
    """A bench's results. `passed` is None without gates, and until the run is finished."""

    precision: float
    max_rounds: int
    min_edge: float | None
    min_bet_gain: float | None
    best_edge: float
    best_bet_gain: float | None
    passed: bool | None
    winners: list[str]
    standings: list[BenchStanding]


def results_of(state: RunState) -> Results:
    schedule = state.schedule
    matches = [
        MatchResult(
            verdict.id,
            verdict.stage,
            verdict.players,
            verdict.outcome.rounds if verdict.outcome else 0,
            verdict.outcome.scores if verdict.outcome else None,
            verdict.winner,
            verdict.decided_by,
        )
        for verdict in schedule.decided()
        if verdict.decided_by is not None
    ]
    return Results(
        kind=state.settings.kind,
        seed=str(state.settings.seed),
        finished=schedule.finished,
        game=state.settings.game,
        method=state.settings.method,
        decide_by=state.settings.decide_by,
        winners=schedule.winners(),
        standings=[
            StandingResult(
                wins=row.wins, losses=row.losses, **shared_fields(row, state.skills[row.name])
            )
            for row in schedule.standings()
        ],
        matches=matches,
        is_seeded=state.settings.is_seeded,
    )


def shared_fields(row: Standing, skill: Skill) -> dict[str, Any]:
    """Return the fields that the standings of a tournament, a bench and the lab all have."""
    return {
        "rank": row.rank,
        "name": row.name,
        "filler": row.filler,
        "disqualified": row.disqualified,
        "hands": skill.hands,
        "edge": skill.edge,
        "chips_per_hand": skill.chips_per_hand,
        "faults": [fault_result(offence) for offence in row.offences],
    }


def fault_result(offence: Offence) -> FaultResult:
    fault = offence.fault
    match = offence.match or None  # matches count from 1
    return FaultResult(
        match, fault.round, fault.kind, fault.message, fault.stderr, fault.transcript
    )


def bench_results_of(state: RunState) -> BenchResults:
    schedule = state.bench
    assert schedule, "only a bench has this document"
    plan, rows = schedule.plan, schedule.standings()
    edges = [None if row.disqualified else state.skills[row.name].edge for row in rows]
    too_close = [bool(a and b and not distinguishable(a, b)) for a, b in pairwise([*edges, None])]
    standings = [_bench_standing(schedule, *each) for each in zip(rows, too_close, strict=True)]
    is_judged = plan.has_gates and schedule.finished
    return BenchResults(
        kind=schedule.kind,
        seed=str(schedule.seed),
        finished=schedule.finished,
        game=state.settings.game,
        method=state.settings.method,
        precision=plan.precision,
        max_rounds=plan.max_rounds,
        min_edge=plan.min_edge,
        min_bet_gain=plan.min_bet_gain,
        best_edge=best_edge(state.settings.game, state.settings.method),
        best_bet_gain=best_bet_gain(state.settings.game),
        passed=all(row.gate and row.gate.passed for row in standings) if is_judged else None,
        winners=schedule.winners(),
        standings=standings,
    )


def _bench_standing(
    schedule: BenchSchedule, row: Standing, too_close_to_next: bool
) -> BenchStanding:
    entrant = schedule.entrants[row.name]
    profile, skill = entrant.profile, entrant.profile.skill
    return BenchStanding(
        **shared_fields(row, skill),
        bet_gain=skill.bet_gain,
        too_close_to_next=too_close_to_next,
        games=profile.games,
        shoes=skill.shoes,
        restarts=profile.restarts,
        corrections=profile.corrections,
        stopped_by=entrant.stopped_by,
        habits=[HabitResult.of(habit) for habit in profile.habits()],
        gate=judge(schedule.plan, row.name, skill, row.offences) if entrant.stopped_by else None,
    )


Document: TypeAlias = Results | BenchResults


def document_of(state: RunState) -> Document:
    return bench_results_of(state) if state.bench else results_of(state)


def failed_gates(document: Document) -> dict[str, str]:
    """Map each entrant that failed a gate to the reason."""
    rows = document.standings if isinstance(document, BenchResults) else []
    return {row.name: row.gate.reason for row in rows if row.gate and not row.gate.passed}


def write_results(state: RunState, folder: Path) -> Document:
    """Write the results into the run's folder. Timings vary, so they get a file of their own."""
    if state.bench:
        times = {
            name: entrant.profile.answer_times() for name, entrant in state.bench.entrants.items()
        }
        write_whole(folder / ANSWER_TIMES_FILE, as_json(times))
    document = document_of(state)
    write_whole(folder / RESULTS_FILE, document.to_json())
    return document


def as_json(value: object) -> bytes:
    """Encode any document that we print or store, always with the same layout."""
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"
