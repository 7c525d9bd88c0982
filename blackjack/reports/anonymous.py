"""`--anonymous`: a run under pseudonyms.

The report and the dashboard are drawn from renamed records, so they cannot show what they were
never given. Three things are removed besides the names: all that the players wrote, their commands,
and the order of play, which follows from the seed and from the order of the players file.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from blackjack.config.settings import Entrant, Settings
from blackjack.execution.jobs import Record
from blackjack.execution.table_view import TableView
from blackjack.faults import Fault, FaultKind
from blackjack.process.program import Program
from blackjack.reports.pseudonyms import name_hider, pseudonyms_of
from blackjack.reports.report import Report, profiles_of
from blackjack.runs.results import Document, Results, document_of
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.tournament.formats import Layout
from blackjack.tournament.matches import Outcome, Pairing, Verdict
from blackjack.tournament.schedule import Schedule
from blackjack.tournament.standings import Standing, offences_by_name

_WHAT_HAPPENED = {
    FaultKind.NO_START: "could not be started",
    FaultKind.EXITED: "crashed or exited in round {}",
    FaultKind.TIMEOUT: "timed out in round {}",
    FaultKind.MALFORMED: "gave a malformed answer in round {}",
    FaultKind.ILLEGAL: "made an illegal bet or move in round {}",
    FaultKind.OUT_OF_TURN: "answered out of turn in round {}",
}


def read_anonymous_report(folder: Path, any_fault_fails: bool = False) -> Report:
    with closing(Store(folder)) as store:
        real = RunState(store.settings)
        state = AnonymousState(real, pseudonyms_of(folder, store))
        records = [state.add_real(real.add_stored(record)) for record in store.records()]
    if not state.numbers_matches:
        state.schedule.offences.sort(key=lambda offence: offence.name)
        # A player's first few games are plotted, and their scores would give the order away.
        records.sort(key=lambda record: record.pairing.players)
    return _AnonymousReport(state, profiles_of(state, records), any_fault_fails)


def anonymous_copy(real: RunState, folder: Path, store: Store) -> "AnonymousState":
    """Return a copy under pseudonyms of `real`, which was restored from this store."""
    state = AnonymousState(real, pseudonyms_of(folder, store))
    for record in store.records():
        state.add_real(record)
    return state


def follow_anonymously(real: RunState, folder: Path) -> "AnonymousState":
    """Return a copy under pseudonyms of a run that is about to be played, and keep it up to date.

    The run then starts its matches in the order of the pseudonyms. Otherwise the first tables on
    the screen would be those of the first entrants in the players file.
    """
    with closing(Store(folder)) as store:
        state = anonymous_copy(real, folder, store)
    real.on_record, real.play_order = state.add_real, state.order_of
    return state


class AnonymousState(RunState):
    """The state of the run `real` under pseudonyms. Give `add_real` each record of that run."""

    def __init__(self, real: RunState, pseudonym_of: Mapping[str, str]) -> None:
        super().__init__(_renamed_settings(real.settings, pseudonym_of))
        self.pseudonym_of = pseudonym_of
        self.without_names = name_hider(real.settings.entrants)
        run_format = self.settings.format
        self.numbers_matches = run_format.layout is Layout.BRACKET
        self._new_ids = {}
        if self.numbers_matches:
            self._new_ids = _ids_in_sorted_bracket(real.schedule, pseudonym_of)
        if run_format.has_matches:
            self.schedule = _RenamedSchedule(real, pseudonym_of, self._new_ids)

    @property
    def shown_seed(self) -> None:
        return None

    def add_real(self, record: Record) -> Record:
        """Add a record of the real run, and return it renamed."""
        offences, known = self.schedule.offences, len(self.schedule.offences)
        match_id = self._new_ids.get(record.pairing.id, record.pairing.id)
        renamed = self.add_stored(_renamed(record, self.pseudonym_of, match_id))
        if not self.numbers_matches:
            offences[known:] = [replace(offence, match=0) for offence in offences[known:]]
        return renamed

    def renamed_tables(self, tables: Iterable[TableView]) -> list[TableView]:
        """Rename the real run's tables in play. Tables and seats are sorted by pseudonym."""

        def renamed(table: TableView) -> TableView:
            seats = (replace(s, name=self.pseudonym_of.get(s.name, s.name)) for s in table.seats)
            match_id = self._new_ids.get(table.match, table.match)
            return replace(table, match=match_id, seats=tuple(sorted(seats, key=lambda s: s.name)))

        return sorted(map(renamed, tables), key=lambda table: table.seats[0].name)

    def order_of(self, pairing: Pairing) -> tuple[object, ...]:
        """Return a sort key for a real match that does not depend on the real names."""
        names = sorted(self.pseudonym_of.get(name, name) for name in pairing.players)
        return pairing.stage, self._new_ids.get(pairing.id, 0), names


class _AnonymousReport(Report):
    @cached_property
    def document(self) -> Document:
        document = replace(document_of(self.state), seed=None)
        if not isinstance(document, Results) or self.format.layout is Layout.BRACKET:
            return document
        by_players = sorted(document.matches, key=lambda match: sorted(map(str, match.players)))
        matches = [replace(match, id=n, stage=None) for n, match in enumerate(by_players, start=1)]
        return replace(document, matches=matches)


class _RenamedSchedule(Schedule):
    """A tournament's verdicts and standings under pseudonyms.

    They are translated from the real schedule. Playing the records again under other names would
    not work, because a format may choose its pairs by name or by the seed.
    """

    def __init__(
        self, run: RunState, pseudonym_of: Mapping[str, str], new_ids: Mapping[int, int]
    ) -> None:
        super().__init__(list(pseudonym_of.values()), 0, run.settings.forgive)
        self._real = real = run.schedule
        self.total, self.fillers = real.total, real.fillers
        self._name_for = {name: name for name in real.fillers} | dict(pseudonym_of)
        self._new_ids = new_ids
        self._old_ids = {new: old for old, new in new_ids.items()}

    @property
    def undecided(self) -> int:
        return self._real.undecided

    def verdicts(self) -> Iterator[Verdict]:
        return iter(sorted(map(self._renamed, self._real.verdicts()), key=lambda each: each.id))

    def decided(self) -> Iterator[Verdict]:
        return iter(sorted(map(self._renamed, self._real.decided()), key=lambda each: each.id))

    def verdict(self, match_id: int) -> Verdict | None:
        verdict = self._real.verdict(self._old_ids.get(match_id, match_id))
        return verdict and self._renamed(verdict)

    def standings(self) -> list[Standing]:
        offences = offences_by_name(self.offences)
        renamed = ((self._name_for[row.name], row) for row in self._real.standings())
        rows = [replace(row, name=name, offences=tuple(offences[name])) for name, row in renamed]
        return sorted(rows, key=lambda row: (row.rank, row.filler, row.name))

    def winners(self) -> list[str]:
        return sorted(self._name_for[name] for name in self._real.winners())

    def _move_on(self, pairing: Pairing, outcome: Outcome) -> None:
        """Offer no match: this schedule is only read."""

    def _renamed(self, verdict: Verdict) -> Verdict:
        match_id = self._new_ids.get(verdict.id, verdict.id)
        names = sorted(self._name_for[name] for name in verdict.players if name)
        return replace(
            verdict,
            id=match_id,
            players=(*names, *[None] * verdict.players.count(None)),
            winner=verdict.winner and self._name_for[verdict.winner],
            outcome=verdict.outcome and self.played[match_id][1],
        )


def _renamed_settings(real: Settings, pseudonym_of: Mapping[str, str]) -> Settings:
    entrants = tuple(Entrant(pseudonym, Program((), "")) for pseudonym in pseudonym_of.values())
    plan = real.bench
    if plan and plan.baseline:
        plan = replace(plan, baseline={pseudonym_of[n]: e for n, e in plan.baseline.items()})
    return replace(real, seed=0, entrants=entrants, bench=plan)


def _renamed(record: Record, pseudonym_of: Mapping[str, str], match_id: int) -> Record:
    """Rename a record's players, and seat them by pseudonym: the real order follows the names."""
    names = [pseudonym_of.get(name, name) for name in record.pairing.players]
    seats = sorted(range(len(names)), key=names.__getitem__)
    outcome = record.outcome
    return replace(
        record,
        pairing=replace(record.pairing, id=match_id, players=tuple(sorted(names)), seed=0),
        outcome=replace(
            outcome,
            winner=None if outcome.winner is None else seats.index(outcome.winner),
            faults=tuple(redacted(outcome.faults[seat]) for seat in seats),
            scores=outcome.scores and tuple(outcome.scores[seat] for seat in seats),
        ),
        seats=tuple(record.seats[seat] for seat in seats),
        moves=b"",
    )


def redacted(fault: Fault | None) -> Fault | None:
    """Replace a fault's message. Searching it for names would miss their other spellings."""
    if fault is None:
        return None
    message = _WHAT_HAPPENED.get(fault.kind, "faulted in round {}").format(fault.round)
    return Fault(fault.kind, fault.round, message, forgivable=fault.forgivable)


def _ids_in_sorted_bracket(real: Schedule, pseudonym_of: Mapping[str, str]) -> dict[int, int]:
    """Return each match's new number, once the bracket's branches are sorted by pseudonym."""
    labels = [
        min(pseudonym_of[name] for name in pseudonym_of.keys() & verdict.players)
        for verdict in real.verdicts()
        if verdict.stage == 1
    ]
    order = _sorted_branches(range(len(labels)), labels)
    new_ids: dict[int, int] = {}
    for stage in range(len(labels).bit_length()):
        first = len(new_ids) + 1
        new_ids |= {first + (old >> stage): first + (new >> stage) for new, old in enumerate(order)}
    return new_ids


def _sorted_branches(leaves: range, labels: Sequence[str]) -> list[int]:
    if len(leaves) == 1:
        return list(leaves)
    middle = len(leaves) // 2
    halves = [_sorted_branches(half, labels) for half in (leaves[:middle], leaves[middle:])]
    first, second = sorted(halves, key=lambda half: labels[half[0]])
    return first + second
