"""Turns a finished game into its record. It loads numpy, so only workers import it."""

from collections.abc import Sequence

from blackjack.execution.jobs import Job, Packer, Record, SeatRecord, pack_curve
from blackjack.faults import Fault
from blackjack.game.corrections import Corrections
from blackjack.game.table import Table
from blackjack.odds.luck import ScoredGame
from blackjack.odds.summary import Skill
from blackjack.process.clock import TimeUsed
from blackjack.tournament.matches import DecidedBy, Outcome, lost_by_fault
from blackjack.tournament.seeds import coin

_CURVE_POINTS = 41
_HANDS_AT_ONCE = 4000  # enough for numpy to be quick, in a megabyte or two
_EDGE_DIGITS = 7  # as edges are reported; a smaller lead is the arithmetic's, not a player's


class Recording:
    """Scores and packs a table's log whenever it has grown long, so that memory stays flat."""

    def __init__(self, table: Table) -> None:
        self.scored = ScoredGame(table, in_parts=True)
        self.moves = Packer()
        table.drain_log(self.add_log, _HANDS_AT_ONCE)

    def add_log(self, table: Table) -> None:
        self.scored.add_log(table)
        self.moves.add(table.log.answers)


def record_of(
    job: Job,
    table: Table,
    faults: Sequence[Fault | None],
    spent: Sequence[TimeUsed],
    restarts: int,
    corrections: Sequence[Corrections] = (),
    recording: Recording | None = None,
) -> Record:
    """Make the record of a finished game, from its whole log or from its `recording`."""
    recording = recording or Recording(table)
    recording.add_log(table)
    scored = recording.scored
    skills = scored.skills()
    curves = [pack_curve(scored.chips_curve(place.seat, _CURVE_POINTS)) for place in table.places]
    corrections = corrections or [Corrections()] * len(skills)
    seats = tuple(map(SeatRecord, skills, scored.decisions(), curves, spent, corrections))
    outcome = decide(job, table, faults, skills)
    return Record(job.pairing, outcome, seats, recording.moves.finish(), restarts)


def decide(
    job: Job, table: Table, faults: Sequence[Fault | None], skills: Sequence[Skill]
) -> Outcome:
    """A fault loses. Else the first measure that differs decides, and at last a coin."""
    chips = tuple(place.chips for place in table.places)
    if any(faults):
        return lost_by_fault(faults, table.rounds_settled, chips)
    if job.is_solo:
        return Outcome(None, DecidedBy.PLAY, tuple(faults), table.rounds_settled, chips)
    survival = DecidedBy.SURVIVAL, [place.broke_in or table.round + 1 for place in table.places]
    measures: list[tuple[DecidedBy, Sequence[float]]] = [(DecidedBy.CHIPS, chips), survival]
    if job.decide_by == "edge":
        edges = [round(skill.mean_edge or 0.0, _EDGE_DIGITS) for skill in skills]
        measures = [survival, (DecidedBy.EDGE, edges)]
    winner, decided_by = coin(job.pairing.seed, "winner"), DecidedBy.COIN
    for measure, (first, second) in measures:
        if first != second:
            winner, decided_by = int(second > first), measure
            break
    return Outcome(winner, decided_by, tuple(faults), table.rounds_settled, chips)
