"""Plays one match in this process."""

from collections.abc import Sequence

from blackjack.bots.filler import Filler
from blackjack.dealer.bot_seat import BotSeat
from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import Listeners, PipeSeat
from blackjack.dealer.seat import Seat
from blackjack.faults import Fault
from blackjack.game.table import Table
from blackjack.runs.jobs import Job, Record, pack_moves, table_for
from blackjack.runs.settings import Entrant
from blackjack.runs.views import TableView, view_of
from blackjack.tournament.matches import DecidedBy, Outcome, lost_by_fault
from blackjack.tournament.seeds import coin, derive_seed


class Match:
    def __init__(self, job: Job, listeners: Listeners = Listeners()) -> None:  # noqa: B008
        self._job = job
        self._listeners = listeners
        self._table = table_for(job.pairing, job.game)

    async def play(self) -> Record:
        job, table = self._job, self._table
        faults = await deal(table, [self._seat_for(entrant) for entrant in job.entrants])
        outcome = decide(table, faults, job.pairing.seed)
        return Record(job.pairing, outcome, table.hands_settled, pack_moves(table.log.answers))

    def view(self) -> TableView:
        return view_of(self._job.pairing, self._table)

    def _seat_for(self, entrant: Entrant | None) -> Seat:
        if entrant is None:
            return BotSeat(Filler(derive_seed(self._job.pairing.seed, "filler")))
        return PipeSeat(
            entrant.program,
            self._job.timeouts,
            shuffle_signal=entrant.shuffle_signal,
            listeners=self._listeners,
        )


def decide(table: Table, faults: Sequence[Fault | None], seed: int) -> Outcome:
    """A fault loses. Else more chips win, then going broke later, then a coin."""
    chips = tuple(place.chips for place in table.places)
    if any(faults):
        return lost_by_fault(faults, table.rounds_settled, chips)
    broke_in = tuple(place.broke_in or 0 for place in table.places)
    winner, decided_by = coin(seed, "winner"), DecidedBy.COIN
    for measure, (first, second) in ((DecidedBy.CHIPS, chips), (DecidedBy.SURVIVAL, broke_in)):
        if first != second:
            winner, decided_by = int(second > first), measure
            break
    return Outcome(winner, decided_by, tuple(faults), table.rounds_settled, chips)
