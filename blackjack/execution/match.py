"""Plays one match in this process, and turns it into its record.

This module loads numpy, so the main process of a run imports it only for remote matches.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np

from blackjack.bots.filler import Filler
from blackjack.builds.control import control_start, needs_a_control
from blackjack.config.settings import Entrant
from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.prompted_seat import SEAT_FOR
from blackjack.dealer.seat import BotSeat, Seat
from blackjack.dealer.strategy_seat import StrategySeat
from blackjack.execution.jobs import (
    Job,
    Packer,
    Record,
    SeatRecord,
    pack_curve,
    restart_if_broke,
    table_for,
)
from blackjack.execution.table_view import TableView, view_of
from blackjack.faults import Fault
from blackjack.game.callbacks import Corrections
from blackjack.game.table import Table
from blackjack.odds.estimates import Skill
from blackjack.odds.scoring import ScoredGame
from blackjack.process.clock import TimeUsed
from blackjack.process.link import LINGER
from blackjack.process.retry import RetryReason, run_with_retries
from blackjack.tournament.matches import DecidedBy, Outcome, lost_by_fault
from blackjack.tournament.seeds import coin, derive_seed

_MOST_KILLS = 3  # after this many kills in a row, we stop waiting for a restarted player to exit
_CURVE_POINTS = 41
HANDS_AT_ONCE = 4000  # enough for numpy to be quick, in a megabyte or two


class Match:
    """One job in play: it seats the players, deals, and tries again if the host was to blame."""

    def __init__(self, job: Job, listeners: Listeners = Listeners()) -> None:  # noqa: B008
        self._job = job
        self._listeners = listeners
        self._linger = LINGER
        self._table = table_to_play(job)
        self._is_dealt = False

    async def play(self) -> Record:
        """Play the match. Raise HostError if a player fails where a correct one would fail too."""
        record = await run_with_retries(self._play_once)
        for entrant, fault in zip(self._job.entrants, record.outcome.faults, strict=True):
            if entrant and needs_a_control(fault):
                await control_start(entrant, self._job.timeouts.start)
        return record

    def view(self) -> TableView:
        return view_of(self._job.pairing, self._table)

    async def _play_once(self) -> tuple[Record, RetryReason]:
        """Play the match once.

        If one player used up the process limit, ignore the fault that this caused in its opponent.
        """
        if self._is_dealt:
            self._table = table_to_play(self._job)
        self._is_dealt = True
        job, table = self._job, self._table
        recorder, kills = Recorder(job, table), 0
        while True:
            self._linger = LINGER if kills < _MOST_KILLS else 0
            seats = [self._seat_for(entrant) for entrant in job.entrants]
            faults = await deal(table, seats)
            recorder.add_seats(seats)
            if not restart_if_broke(job, table):
                break
            recorder.restarts += 1
            kills = kills + 1 if seats[0].had_to_be_killed else 0
        own_faults = [
            None if RetryReason.HOST_OUT_OF_PROCESSES in seat.retry_reason else fault
            for seat, fault in zip(seats, faults, strict=True)
        ]
        retry_reason = reduce(or_, (seat.retry_reason for seat in seats))
        if any(own_faults):
            faults = own_faults
            retry_reason &= ~RetryReason.HOST_OUT_OF_PROCESSES
        return recorder.finish(faults), retry_reason

    def _seat_for(self, entrant: Entrant | None) -> Seat:
        if entrant is None:
            return BotSeat(Filler(derive_seed(self._job.pairing.seed, "filler")))
        kind = StrategySeat if entrant.strategy else SEAT_FOR[entrant.protocol_in(self._job.game)]
        seat = kind(
            entrant.program,
            self._job.timeouts,
            shuffle_signal=entrant.shuffle_signal,
            listeners=self._listeners,
            linger=self._linger,
        )
        if isinstance(seat, StrategySeat):
            seat.brief = entrant.has_old_adapter
        return seat


def table_to_play(job: Job) -> Table:
    return table_for(job.pairing, job.game, sort_with_numpy)


def sort_with_numpy(keys: bytearray) -> bytes:
    """Sort a shuffle's keys with numpy, which makes the shuffle five times as fast."""
    return np.sort(np.frombuffer(keys, "<u8")).tobytes()


class Recorder:
    """The maker of a match's record. It scores a long game in parts, so that memory stays flat."""

    def __init__(self, job: Job, table: Table) -> None:
        self.restarts = 0
        self.spent = [TimeUsed()] * len(table.places)
        self._corrections = [Corrections()] * len(table.places)
        self._job = job
        self._table = table
        self._scored = ScoredGame(
            table, job.method, job.learnt, with_bets=job.is_solo, in_parts=True
        )
        self._moves = Packer()
        table.drain_log(self._add_log, HANDS_AT_ONCE)

    def add_seats(self, seats: Sequence[Seat]) -> None:
        """Add the time and the corrections of seats that have left the table."""
        for number, seat in enumerate(seats):
            self.spent[number] += seat.spent
            self._corrections[number] += seat.corrections

    def finish(self, faults: Sequence[Fault | None]) -> Record:
        job, table, scored = self._job, self._table, self._scored.seats
        self._add_log(table)
        skills, decisions = [each.skill() for each in scored], [each.decisions() for each in scored]
        curves = [pack_curve(each.chips_curve(_CURVE_POINTS)) for each in scored]
        seats = tuple(map(SeatRecord, skills, decisions, curves, self.spent, self._corrections))
        outcome = decide(job, table, faults, skills)
        return Record(job.pairing, outcome, seats, self._moves.finish(), self.restarts)

    def _add_log(self, table: Table) -> None:
        self._scored.add_log(table)
        self._moves.add(table.log.answers)


def decide(
    job: Job, table: Table, faults: Sequence[Fault | None], skills: Sequence[Skill]
) -> Outcome:
    """Find the winner: by a fault, else by the first measure that differs, else by a coin."""
    chips = tuple(place.chips for place in table.places)
    if any(faults):
        return lost_by_fault(faults, table.rounds_settled, chips)
    if job.is_solo:
        return Outcome(None, DecidedBy.PLAY, tuple(faults), table.rounds_settled, chips)
    survival = DecidedBy.SURVIVAL, [place.broke_in or table.round + 1 for place in table.places]
    measures: list[tuple[DecidedBy, Sequence[float]]] = [(DecidedBy.CHIPS, chips), survival]
    if job.decide_by == "edge":
        edges = [skill.compared_edge for skill in skills]
        measures = [survival, (DecidedBy.EDGE, edges)]
    winner, decided_by = coin(job.pairing.seed, "winner"), DecidedBy.COIN
    for measure, (first, second) in measures:
        if first != second:
            winner, decided_by = int(second > first), measure
            break
    return Outcome(winner, decided_by, tuple(faults), table.rounds_settled, chips)
