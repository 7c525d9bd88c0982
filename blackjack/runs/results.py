"""The results document. Outside scripts read it, so keys are only ever added.

A `seed`, a `stage` or a fault's `match` is None only where an anonymous report withholds it.
"""

from msgspec import Struct

from blackjack.faults import FaultKind
from blackjack.game.rules import Game
from blackjack.odds.summary import Estimate, Skill
from blackjack.runs.json_file import as_json
from blackjack.runs.settings import DecideBy
from blackjack.runs.state import RunState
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
    """How the document of every kind of run begins."""

    format: int = 1
    kind: str
    seed: str | None
    finished: bool
    game: Game

    def to_json(self) -> bytes:
        return as_json(self)


class Results(RunResults, frozen=True, kw_only=True):
    """Of an unfinished run, it holds the matches decided so far, and no winners."""

    decide_by: DecideBy
    winners: list[str]
    standings: list[StandingResult]
    matches: list[MatchResult]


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
        decide_by=state.settings.decide_by,
        winners=schedule.winners(),
        standings=[_standing(row, state.skills[row.name]) for row in schedule.standings()],
        matches=matches,
    )


def _standing(row: Standing, skill: Skill) -> StandingResult:
    return StandingResult(
        rank=row.rank,
        name=row.name,
        wins=row.wins,
        losses=row.losses,
        filler=row.filler,
        disqualified=row.disqualified,
        hands=skill.hands,
        edge=skill.edge,
        chips_per_hand=skill.chips_per_hand,
        faults=[fault_result(offence) for offence in row.offences],
    )


def fault_result(offence: Offence) -> FaultResult:
    fault = offence.fault
    match = offence.match or None  # matches count from 1
    return FaultResult(
        match, fault.round, fault.kind, fault.message, fault.stderr, fault.transcript
    )
