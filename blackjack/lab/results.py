"""The results document of a game at the lab's table."""

from msgspec import Struct

from blackjack.game.corrections import Corrections
from blackjack.lab.session import STUDENT, Session
from blackjack.odds.decisions import habits
from blackjack.odds.luck import ScoredGame
from blackjack.odds.values import best_edge
from blackjack.runs.results import HabitResult, MatchResult, Results, StandingResult, fault_result
from blackjack.tournament.matches import DecidedBy, Offence
from blackjack.tournament.standings import shared_ranks

_CURVE_POINTS = 400


class LabStanding(StandingResult, frozen=True, kw_only=True):
    chips: int
    habits: list[HabitResult]
    corrections: Corrections


class LabResults(Results, frozen=True, kw_only=True):
    """The student is the first of `standings`, whatever its rank. Ranks go by edge."""

    best_edge: float


class Scored(Struct, frozen=True):
    """The document, its row for the student, and the student's chips as (hand, chips)."""

    document: LabResults
    student: LabStanding
    curve: list[tuple[int, int]]


def score(session: Session) -> Scored:
    table, names, fault = session.table, session.names, session.fault
    scored = ScoredGame(table)
    skills, decisions = scored.skills(), scored.decisions()
    records = {
        seat: (bool(fault and seat == STUDENT), not skill.hands, -round(skill.mean_edge or 0, 7))
        for seat, skill in enumerate(skills)
    }
    ranks = shared_ranks(records)
    is_decided = session.finished and table.rounds_settled > 0
    winners = [names[seat] for seat, rank in ranks.items() if rank == 1 and is_decided]

    def standing(seat: int) -> LabStanding:
        skill, name = skills[seat], names[seat]
        offences = [Offence(name, 1, fault, True)] if fault and seat == STUDENT else []
        # A habit's cost is a share of the edge, and means as little until that is known.
        costliest = habits(decisions[seat], skill.hands, "lab") if skill.edge else []
        return LabStanding(
            rank=ranks[seat],
            name=name,
            wins=int(name in winners),
            losses=int(is_decided and name not in winners),
            filler=False,
            disqualified=bool(offences),
            hands=skill.hands,
            edge=skill.edge,
            chips_per_hand=skill.chips_per_hand,
            faults=[fault_result(offence) for offence in offences],
            chips=table.places[seat].chips,
            habits=[HabitResult.of(habit) for habit in costliest],
            corrections=session.corrections if seat == STUDENT else Corrections(),
        )

    student = standing(STUDENT)
    match = MatchResult(
        id=1,
        stage=1,
        players=tuple(names),
        rounds=table.rounds_settled,
        chips=tuple(place.chips for place in table.places),
        winner=winners[0] if len(winners) == 1 else None,
        decided_by=DecidedBy.FAULT if fault else DecidedBy.EDGE,
    )
    document = LabResults(
        kind="lab",
        seed=str(session.seed),
        finished=session.finished,
        winners=winners,
        standings=[student, *map(standing, sorted(range(STUDENT), key=ranks.__getitem__))],
        matches=[match],
        game=session.game,
        decide_by="edge",
        best_edge=best_edge(session.game),
    )
    return Scored(document, student, scored.chips_curve(STUDENT, _CURVE_POINTS))
