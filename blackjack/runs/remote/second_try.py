"""Plays a match over, after a local player's fault that may be the host's doing.

The remote player has seen the cards, so it is not asked twice. Its answers are given again from
memory, and once they run out it is asked as if nothing had happened.
"""

import asyncio

import msgspec

from blackjack.dealer.messages import BetRequest, MoveRequest
from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.remote_seat import Channel, OnAnswer
from blackjack.errors import HostError
from blackjack.faults import Fault
from blackjack.game.table import STAND
from blackjack.runs.jobs import Job, Record
from blackjack.runs.remote.match import RemoteMatch
from blackjack.text import quoted
from blackjack.transport.doubt import Doubt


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
