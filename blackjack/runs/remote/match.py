"""Plays one match with a remote seat in this process."""

from collections.abc import Callable, Mapping

import anyio
from msgspec import Struct

from blackjack.dealer.messages import Hand
from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.remote_seat import Channel, RemoteSeat
from blackjack.dealer.seat import Seat
from blackjack.runs.jobs import Job, Record
from blackjack.runs.playing.match import Match
from blackjack.runs.settings import Entrant
from blackjack.runs.views import GLANCE_INTERVAL, TableView
from blackjack.transport.doubt import Doubt
from blackjack.transport.loop import task_group


class Played(Struct, tag=True):
    """`untold` holds, by name, the last hand of each remote player that is still to hear it."""

    record: Record
    untold: dict[str, Hand | None]


class RemoteMatch(Match):
    def __init__(
        self,
        job: Job,
        channels: Mapping[str, Channel],
        listeners: Listeners = Listeners(),  # noqa: B008
    ) -> None:
        super().__init__(job, listeners)
        self._channels = channels
        self._remote: dict[str, RemoteSeat] = {}
        self._untold: dict[str, Hand | None] = {}

    async def play_watched(self, see: Callable[[TableView], None]) -> Played:
        async def glance() -> None:
            while True:
                await anyio.sleep(GLANCE_INTERVAL)
                see(self.view())

        async with task_group() as tasks:
            tasks.start_soon(glance)
            record = await self.play()
            tasks.cancel_scope.cancel()
        return Played(record, self._untold)

    async def _play_once(self) -> tuple[Record, Doubt]:
        self._remote = {name: RemoteSeat(channel) for name, channel in self._channels.items()}
        played = await super()._play_once()
        self._untold = {name: seat.untold for name, seat in self._remote.items()}
        return played

    def _seat_for(self, entrant: Entrant | None) -> Seat:
        if entrant and entrant.remote:
            return self._remote[entrant.name]
        return super()._seat_for(entrant)
