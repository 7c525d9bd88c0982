"""Plays one game: passes the table's questions to the seats, and their answers back."""

import asyncio
from collections.abc import Sequence
from time import monotonic

import anyio

from blackjack.dealer.seat import LATER, DealerCallbacks, Seat
from blackjack.faults import Fault
from blackjack.game.table import BET, MOVE, SETTLED, Table
from blackjack.process.event_loop import task_group

_TIME_SLICE = 0.025
"""Seconds that are shared among all tables in play. A table whose seats answer at once uses its
whole share before it lets the event loop run. That is faster than switching after each answer,
because the few processes of one table stay in the CPU's caches."""

_in_play: set[object] = set()


async def deal(table: Table, seats: Sequence[Seat]) -> list[Fault | None]:
    """Play the table's game to its end, and return each seat's fault.

    Read the result from `table`. Every seat is closed, even after an error or a cancellation.
    """
    return await _Dealer(table, seats).run()


class _Dealer:
    """One game in play. Callbacks bring the answers and advance it. Tasks only close the seats."""

    def __init__(self, table: Table, seats: Sequence[Seat]) -> None:
        self._table = table
        self._seats = seats
        self._steps = table.play()
        self._faults: list[Fault | None] = [None] * len(seats)
        self._released = [anyio.Event() for _ in seats]
        self._over = anyio.Event()
        self._stopped = False
        self._error: Exception | None = None

    async def run(self) -> list[Fault | None]:
        dealer = DealerCallbacks(self._advance, self._fail)
        async with task_group() as tasks:
            try:
                for seat, place in zip(self._seats, self._table.places, strict=True):
                    await seat.sit(self._table, place, dealer)
                    tasks.start_soon(self._close_when_released, place.seat)
                _in_play.add(self)
                self._advance(None)
                await self._over.wait()
            finally:
                self._stopped = True
                _in_play.discard(self)
            if self._error:
                raise self._error
            for released in self._released:
                released.set()
        return self._faults

    async def _close_when_released(self, index: int) -> None:
        seat = self._seats[index]
        try:
            await self._released[index].wait()
            self._faults[index] = await seat.leave()
        finally:
            with anyio.CancelScope(shield=True):
                await seat.close()

    def _advance(self, answer: int | None) -> None:
        """Give the table an answer, and go on until a seat makes us wait."""
        if self._stopped:
            return
        turn_ends = monotonic() + _TIME_SLICE / len(_in_play)
        step, seats = self._steps.send, self._seats
        try:
            while True:
                event, index = step(answer)
                if event is MOVE:
                    reply = seats[index].move()
                elif event is BET:
                    reply = seats[index].bet()
                else:
                    seat = seats[index]
                    if event is SETTLED:
                        seat.settle()
                    if not seat.place.playing:
                        self._released[index].set()
                    if monotonic() > turn_ends:
                        break
                    continue
                if reply is LATER:
                    return
                answer = reply
            asyncio.get_running_loop().call_soon(self._advance, None)
        except StopIteration:
            self._over.set()
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._stopped = True
        self._error = self._error or error
        self._over.set()
