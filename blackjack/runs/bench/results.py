"""A bench's results document. Outside scripts read it, so keys are only ever added."""

from itertools import pairwise

from msgspec import Struct

from blackjack.game.corrections import Corrections
from blackjack.odds.decisions import Habit
from blackjack.odds.summary import Estimate, distinguishable
from blackjack.odds.values import best_edge
from blackjack.runs.bench.gates import Gate, judge
from blackjack.runs.bench.schedule import BenchSchedule, StoppedBy
from blackjack.runs.results import FaultResult, RunResults, fault_result
from blackjack.runs.state import RunState
from blackjack.tournament.standings import Standing


class HabitResult(Struct, frozen=True):
    """`cost` is per hand played, as the edge is."""

    action: str
    times: int
    cost: float
    text: str

    @classmethod
    def of(cls, habit: Habit) -> "HabitResult":
        return cls(habit.action, habit.times, round(habit.cost, 7), str(habit))


class BenchStanding(Struct, frozen=True, kw_only=True):
    """`stopped_by` and `gate` are None while it has games to play; `gate` also without gates."""

    rank: int
    name: str
    filler: bool = False
    disqualified: bool
    hands: int
    edge: Estimate | None
    chips_per_hand: Estimate | None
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
    """It holds no timings, so a seed gives the same bytes every time.

    `passed` is None without gates, and until the run is finished.
    """

    precision: float
    max_rounds: int
    min_edge: float | None
    best_edge: float
    passed: bool | None
    winners: list[str]
    standings: list[BenchStanding]


def bench_results_of(state: RunState) -> BenchResults:
    schedule = state.bench
    assert schedule, "only a bench has this document"
    plan, rows = schedule.plan, schedule.standings()
    edges = [None if row.disqualified else state.skills[row.name].edge for row in rows]
    too_close = [bool(a and b and not distinguishable(a, b)) for a, b in pairwise([*edges, None])]
    standings = [_standing(schedule, *each) for each in zip(rows, too_close, strict=True)]
    is_judged = plan.has_gates and schedule.finished
    return BenchResults(
        kind=schedule.kind,
        seed=str(schedule.seed),
        finished=schedule.finished,
        game=state.settings.game,
        precision=plan.precision,
        max_rounds=plan.max_rounds,
        min_edge=plan.min_edge,
        best_edge=best_edge(state.settings.game),
        passed=all(row.gate and row.gate.passed for row in standings) if is_judged else None,
        winners=schedule.winners(),
        standings=standings,
    )


def _standing(schedule: BenchSchedule, row: Standing, too_close_to_next: bool) -> BenchStanding:
    lane = schedule.lanes[row.name]
    profile, skill = lane.profile, lane.profile.skill
    return BenchStanding(
        rank=row.rank,
        name=row.name,
        disqualified=row.disqualified,
        hands=skill.hands,
        edge=skill.edge,
        chips_per_hand=skill.chips_per_hand,
        too_close_to_next=too_close_to_next,
        games=profile.games,
        shoes=skill.shoes,
        restarts=profile.restarts,
        corrections=profile.corrections,
        stopped_by=lane.stopped_by,
        habits=[HabitResult.of(habit) for habit in profile.habits()],
        gate=judge(schedule.plan, row.name, skill.edge, row.offences) if lane.stopped_by else None,
        faults=[fault_result(offence) for offence in row.offences],
    )
