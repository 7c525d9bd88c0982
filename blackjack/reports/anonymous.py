"""A run under pseudonyms.

The run is rebuilt from renamed records, so no format can show what it was never given. Three
things go besides the names: all that players wrote, their commands, and the order of play, which
follows from the order of the file and from the seed.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from blackjack.config.settings import Entrant, Settings
from blackjack.execution.jobs import Record
from blackjack.faults import Fault, FaultKind
from blackjack.process.program import Program
from blackjack.reports.pseudonyms import key_for, pseudonyms
from blackjack.reports.report import Report, profiles_of
from blackjack.runs.results import Document, Results, document_of
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.tournament.bracket import Bracket

_WHAT_HAPPENED = {
    FaultKind.NO_START: "could not be started",
    FaultKind.EXITED: "crashed or exited in round {}",
    FaultKind.TIMEOUT: "timed out in round {}",
    FaultKind.MALFORMED: "gave a malformed answer in round {}",
    FaultKind.ILLEGAL: "made an illegal bet or move in round {}",
    FaultKind.OUT_OF_TURN: "answered out of turn in round {}",
}


class AnonymousReport(Report):
    @property
    def seed(self) -> None:
        return None

    @cached_property
    def document(self) -> Document:
        document = replace(document_of(self.state), seed=None)
        if not isinstance(document, Results) or isinstance(self.state.schedule, Bracket):
            return document
        by_players = sorted(document.matches, key=lambda match: sorted(map(str, match.players)))
        matches = [replace(match, id=n, stage=None) for n, match in enumerate(by_players, start=1)]
        return replace(document, matches=matches)


def pseudonyms_of(folder: Path, store: Store) -> dict[str, str]:
    """By name, in the order of the entrants."""
    key = key_for(folder, store.settings.seed, store.reuses)
    return pseudonyms([entrant.name for entrant in store.settings.entrants], key)


def read_anonymous_report(folder: Path, any_fault_fails: bool = False) -> Report:
    with closing(Store(folder)) as store:
        real, pseudonym_of = store.settings, pseudonyms_of(folder, store)
        records = [_renamed(record, pseudonym_of) for record in store.records()]
    state = RunState(_renamed_settings(real, pseudonym_of))
    is_bracket = isinstance(state.schedule, Bracket)
    if is_bracket:
        state.schedule, new_ids = _redrawn(real, pseudonym_of)
        records = [
            replace(r, pairing=replace(r.pairing, id=new_ids[r.pairing.id])) for r in records
        ]
    for record in records:
        state.take(record)
    if not is_bracket:
        offences = sorted(state.schedule.offences, key=lambda offence: offence.name)
        state.schedule.offences = [replace(offence, match=0) for offence in offences]
        # A player's first few games are plotted, and their scores would give the order away.
        records.sort(key=lambda record: record.pairing.players)
    return AnonymousReport(state, profiles_of(state, records), any_fault_fails)


def _renamed_settings(real: Settings, pseudonym_of: Mapping[str, str]) -> Settings:
    entrants = tuple(Entrant(pseudonym, Program((), "")) for pseudonym in pseudonym_of.values())
    plan = real.bench
    if plan and plan.baseline:
        plan = replace(plan, baseline={pseudonym_of[n]: e for n, e in plan.baseline.items()})
    return replace(real, seed=0, entrants=entrants, bench=plan)


def _renamed(record: Record, pseudonym_of: Mapping[str, str]) -> Record:
    """Seats go in the order of the pseudonyms, since the real order follows from the names."""
    names = [pseudonym_of.get(name, name) for name in record.pairing.players]
    seats = sorted(range(len(names)), key=names.__getitem__)
    outcome = record.outcome
    return replace(
        record,
        pairing=replace(record.pairing, players=tuple(sorted(names)), seed=0),
        outcome=replace(
            outcome,
            winner=None if outcome.winner is None else seats.index(outcome.winner),
            faults=tuple(_redacted(outcome.faults[seat]) for seat in seats),
            scores=outcome.scores and tuple(outcome.scores[seat] for seat in seats),
        ),
        seats=tuple(record.seats[seat] for seat in seats),
        moves=b"",
    )


def _redacted(fault: Fault | None) -> Fault | None:
    """A name can be spelt in endless ways, so the message is written anew, not searched."""
    if fault is None:
        return None
    message = _WHAT_HAPPENED.get(fault.kind, "faulted in round {}").format(fault.round)
    return Fault(fault.kind, fault.round, message, forgivable=fault.forgivable)


def _redrawn(real: Settings, pseudonym_of: Mapping[str, str]) -> tuple[Bracket, dict[int, int]]:
    """The same bracket with its branches in order of pseudonym, and its matches' new numbers."""
    pairs = [
        (pseudonym_of[first], pseudonym_of.get(second, second))
        for first, second in Bracket(list(pseudonym_of), real.seed).first_stage
    ]
    entrants = set(pseudonym_of.values())
    order = _sorted_branches(range(len(pairs)), [min(entrants & set(pair)) for pair in pairs])
    new_ids: dict[int, int] = {}
    for stage in range(len(pairs).bit_length()):
        first = len(new_ids) + 1
        new_ids |= {first + (old >> stage): first + (new >> stage) for new, old in enumerate(order)}
    redrawn = [pairs[index] for index in order]
    return Bracket(list(pseudonym_of.values()), real.seed, real.forgive, redrawn), new_ids


def _sorted_branches(leaves: range, labels: Sequence[str]) -> list[int]:
    if len(leaves) == 1:
        return list(leaves)
    middle = len(leaves) // 2
    halves = [_sorted_branches(half, labels) for half in (leaves[:middle], leaves[middle:])]
    first, second = sorted(halves, key=lambda half: labels[half[0]])
    return first + second
