"""Plays one match in this process."""

from functools import reduce
from operator import or_

import numpy as np

from blackjack.bots.filler import Filler
from blackjack.builds.control import control_start, needs_a_control
from blackjack.config.settings import Entrant
from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import Listeners, PipeSeat
from blackjack.dealer.seat import BotSeat, Seat
from blackjack.dealer.strategy_seat import StrategySeat
from blackjack.execution.jobs import Job, Record, restart_if_broke, table_for
from blackjack.execution.scoring import Recording, record_of
from blackjack.execution.table_view import TableView, view_of
from blackjack.game.corrections import Corrections
from blackjack.game.table import Table
from blackjack.process.clock import TimeUsed
from blackjack.process.link import LINGER
from blackjack.process.retry import Doubt, retry_while_in_doubt
from blackjack.tournament.seeds import derive_seed

_PATIENCE = 3
"""A restarted player that has had to be killed this often in a row is no longer waited for."""


def sort_with_numpy(keys: bytearray) -> bytes:
    """A shuffle takes a fifth of the time, in a process that loads numpy anyway, for scoring."""
    return np.sort(np.frombuffer(keys, "<u8")).tobytes()


def table_to_play(job: Job) -> Table:
    return table_for(job.pairing, job.game, sort_with_numpy)


class Match:
    def __init__(self, job: Job, listeners: Listeners = Listeners()) -> None:  # noqa: B008
        self._job = job
        self._listeners = listeners
        self._linger = LINGER
        self._table = table_to_play(job)
        self._is_dealt = False

    async def play(self) -> Record:
        """Play it. Raises HostError if a player fails where a correct one would too."""
        record = await retry_while_in_doubt(self._play_once)
        for entrant, fault in zip(self._job.entrants, record.outcome.faults, strict=True):
            if entrant and needs_a_control(fault):
                await control_start(entrant, self._job.timeouts.start)
        return record

    async def _play_once(self) -> tuple[Record, Doubt]:
        """A fault in a crowd is let go if it stands beside a sure one, the culprit's."""
        if self._is_dealt:
            self._table = table_to_play(self._job)
        self._is_dealt = True
        job, table = self._job, self._table
        recording = Recording(table)
        spent, restarts, outstayed = [TimeUsed()] * len(job.entrants), 0, 0
        corrected = [Corrections()] * len(job.entrants)
        while True:
            self._linger = LINGER if outstayed < _PATIENCE else 0
            seats = [self._seat_for(entrant) for entrant in job.entrants]
            faults = await deal(table, seats)
            spent = [before + seat.spent for before, seat in zip(spent, seats, strict=True)]
            corrected = [n + seat.corrections for n, seat in zip(corrected, seats, strict=True)]
            if not restart_if_broke(job, table):
                sure = [
                    None if Doubt.CROWDED_OUT in seat.doubt else fault
                    for seat, fault in zip(seats, faults, strict=True)
                ]
                doubt = reduce(or_, (seat.doubt for seat in seats))
                if any(sure):
                    faults, doubt = sure, doubt & ~Doubt.CROWDED_OUT
                return record_of(job, table, faults, spent, restarts, corrected, recording), doubt
            restarts += 1
            outstayed = outstayed + 1 if seats[0].outstayed else 0

    def view(self) -> TableView:
        return view_of(self._job.pairing, self._table)

    def _seat_for(self, entrant: Entrant | None) -> Seat:
        if entrant is None:
            return BotSeat(Filler(derive_seed(self._job.pairing.seed, "filler")))
        return (StrategySeat if entrant.strategy else PipeSeat)(
            entrant.program,
            self._job.timeouts,
            shuffle_signal=entrant.shuffle_signal,
            listeners=self._listeners,
            linger=self._linger,
        )
