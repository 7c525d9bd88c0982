"""Plays one match with a remote seat in this process.

Plays a match over, after a local player's fault that may be the host's doing.

The remote player has seen the cards, so it is not asked twice. Its answers are given again from
memory, and once they run out it is asked as if nothing had happened.
"""

import asyncio
from collections.abc import Callable, Mapping

import anyio
import msgspec
from msgspec import Struct

from blackjack.config.settings import Entrant
from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.seat import Seat
from blackjack.errors import HostError
from blackjack.execution.jobs import Job, Record
from blackjack.execution.match import Match
from blackjack.execution.table_view import VIEW_INTERVAL, TableView
from blackjack.faults import Fault
from blackjack.game.table import STAND
from blackjack.process.event_loop import task_group
from blackjack.process.retry import Doubt
from blackjack.remote.messages import BetRequest, MoveRequest, SettledRound
from blackjack.remote.remote_seat import Channel, OnAnswer, RemoteSeat
from blackjack.text import quoted


class Played(Struct, tag=True):
    """`untold` holds, by name, the last hand of each remote player that is still to hear it."""

    record: Record
    untold: dict[str, SettledRound | None]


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
        self._untold: dict[str, SettledRound | None] = {}

    async def play_watched(self, see: Callable[[TableView], None]) -> Played:
        async def glance() -> None:
            while True:
                await anyio.sleep(VIEW_INTERVAL)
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


class _Remembered:
    """A `Channel`. Once a question differs from before, it bets 1 and stands to the end."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._answers: list[tuple[int, int | None]] = []  # each with its question's hash
        self._fault: Fault | None = None
        self.rewind()

    def rewind(self) -> None:
        self._given = 0
        self._has_strayed = False

    @property
    def is_in_step(self) -> bool:
        """Whether the game so far is the one that the remote player has seen."""
        return not self._has_strayed and self._given == len(self._answers)

    def ask(self, request: BetRequest | MoveRequest, on_answer: OnAnswer) -> bool:
        question = hash(msgspec.json.encode(request))

        def remember(answer: int | None) -> None:
            self._answers.append((question, answer))
            self._given += 1
            on_answer(answer)

        if self.is_in_step:
            return self._channel.ask(request, remember)
        asked, answer = self._answers[self._given]
        self._has_strayed |= asked != question
        if self._has_strayed:
            answer = 1 if isinstance(request, BetRequest) else STAND
        else:
            self._given += 1
        asyncio.get_running_loop().call_soon(on_answer, answer)
        return True

    async def explain(self, round_number: int, foul: str) -> Fault:
        self._fault = self._fault or await self._channel.explain(round_number, foul)
        return self._fault


class MixedMatch(RemoteMatch):
    """Between a local and a remote entrant."""

    _seen: Record  # the game that the remote player took part in

    def __init__(self, job: Job, channel: Channel, listeners: Listeners) -> None:
        names = {bool(entrant.remote): entrant.name for entrant in job.entrants if entrant}
        self._local_name = names[False]
        self._channel = _Remembered(channel)
        super().__init__(job, {names[True]: self._channel}, listeners)

    async def _play_once(self) -> tuple[Record, Doubt]:
        """A player that plays at random changes the game, which then shows only if it faults."""
        self._channel.rewind()
        untold = self._untold
        record, doubt = await super()._play_once()
        if self._channel.is_in_step:
            self._seen = record
        elif any(record.outcome.faults):
            self._untold = untold
        else:
            raise HostError(
                f"{quoted(self._local_name)} was killed or could not fork, and did not fail when "
                "it was tried again. The host may be short of memory or processes"
            )
        return self._seen, doubt
