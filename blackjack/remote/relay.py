"""The relay: a worker that deals one match between a local and a remote entrant.

A local player's parent must adopt and kill orphans. The main process cannot do that, because it has
workers or belongs to the API's caller. But it holds the connection, so the relay sends it the
remote seat's requests.

If the local player's fault may be the host's doing, the match is played again. The remote player
has seen the cards, so it is not asked twice: its answers are repeated from memory, and when they
run out it is asked as if nothing had happened.
"""

import asyncio
from typing import Any

import msgspec
from msgspec import Struct

from blackjack.dealer.pipe_seat import Listeners
from blackjack.errors import HostError
from blackjack.execution.jobs import Job, Record
from blackjack.execution.match import Match
from blackjack.execution.pool import WorkerHandle
from blackjack.execution.table_view import Observer
from blackjack.execution.worker import Worker
from blackjack.faults import Fault
from blackjack.game.moves import NO, STAND, Move
from blackjack.game.rules import Game
from blackjack.process.event_loop import task_group
from blackjack.process.retry import RetryReason
from blackjack.remote.messages import BetRequest, MoveRequest
from blackjack.remote.remote_match import Channel, LastRounds, OnAnswer, RemoteMatch
from blackjack.text import quoted


class _AskBet(Struct, tag=True):
    request: BetRequest


class _AskMove(Struct, tag=True):
    request: MoveRequest


class _Answer(Struct, tag=True):
    answer: int | None


class _Explain(Struct, tag=True):
    round: int
    why_illegal: str


class _Explanation(Struct, tag=True):
    fault: Fault


class _Unsent(Struct, tag=True):
    last_rounds: LastRounds


class RelayHandle(WorkerHandle):
    """The main process's side of a relay, which passes its requests on to the remote player."""

    module = __name__
    accepts = WorkerHandle.accepts | _AskBet | _AskMove | _Explain | _Unsent
    last_rounds: LastRounds

    def __init__(self, remote: Channel, observer: Observer) -> None:
        super().__init__(observer)
        self._remote = remote

    async def start_and_play(self, job: Job) -> Record:
        """Play the match. Raise HostError if the relay dies, since the match cannot start over."""
        async with task_group() as tasks:
            tasks.start_soon(self.run, job.timeouts.host)
            record = await self.play(job)
            tasks.cancel_scope.cancel()
        if record is None:
            raise HostError(
                f"match {job.pairing.id} could not be played: the process that dealt it "
                f"{self.cause_of_death}\n{self.stderr}".strip()
            )
        return record

    async def _handle(self, message: Any) -> None:
        if isinstance(message, _AskBet | _AskMove):
            if not self._remote.ask(message.request, self._send_answer):
                self._send_answer(None)
        elif isinstance(message, _Explain):
            self._wire.send(
                _Explanation(await self._remote.explain(message.round, message.why_illegal))
            )
        elif isinstance(message, _Unsent):
            self.last_rounds = message.last_rounds
        else:
            await super()._handle(message)

    def _send_answer(self, answer: int | None) -> None:
        self._wire.send(_Answer(answer))


class _Relay(Worker):
    """The relay process. It is also the remote seat's `Channel`."""

    accepts = Worker.accepts | _Answer | _Explanation

    def ask(self, request: BetRequest | MoveRequest, on_answer: OnAnswer) -> bool:
        self._on_answer, self._expects_move = on_answer, isinstance(request, MoveRequest)
        self._wire.send(_AskBet(request) if isinstance(request, BetRequest) else _AskMove(request))
        return True

    async def explain(self, round_number: int, why_illegal: str) -> Fault:
        self._fault: asyncio.Future[Fault] = asyncio.get_running_loop().create_future()
        self._wire.send(_Explain(round_number, why_illegal))
        return await self._fault

    def _handle(self, message: Any) -> None:
        if isinstance(message, _Answer):
            answer = message.answer
            self._on_answer(Move(answer) if self._expects_move and answer is not None else answer)
        elif isinstance(message, _Explanation):
            self._fault.set_result(message.fault)
        else:
            super()._handle(message)

    def _new_match(self, job: Job) -> Match:
        self._match = _MixedMatch(job, self, self._listeners)
        return self._match

    def _finish(self, record: Record) -> None:
        self._wire.send(_Unsent(self._match.last_rounds))
        super()._finish(record)


class _MixedMatch(RemoteMatch):
    """A match between a local and a remote entrant."""

    _seen: Record  # the game that the remote player took part in

    def __init__(self, job: Job, channel: Channel, listeners: Listeners) -> None:
        names = {bool(entrant.remote): entrant.name for entrant in job.entrants if entrant}
        self._local_name = names[False]
        self._channel = _RepeatingChannel(channel, job.game)
        super().__init__(job, {names[True]: self._channel}, listeners)

    async def _play_once(self) -> tuple[Record, RetryReason]:
        """Play the match once, and return the game that the remote player saw.

        A local player that plays at random makes a retry differ from that game. Such a retry only
        shows whether the fault happens again.
        """
        self._channel.rewind()
        last_rounds = self.last_rounds
        record, retry_reason = await super()._play_once()
        if self._channel.is_in_step:
            self._seen = record
        elif any(record.outcome.faults):
            self.last_rounds = last_rounds
        else:
            raise HostError(
                f"{quoted(self._local_name)} was killed or could not fork, and did not fail when "
                "it was tried again. The host may be short of memory or processes"
            )
        return self._seen, retry_reason


class _RepeatingChannel:
    """A `Channel` that repeats earlier answers.

    Once a request differs, it gives answers that are always legal: the least bet, NO and STAND.
    """

    def __init__(self, channel: Channel, game: Game) -> None:
        self._channel = channel
        self._least_bet = game.min_bet
        self._answers: list[tuple[int, int | None]] = []  # each with its question's hash
        self._fault: Fault | None = None
        self.rewind()

    def rewind(self) -> None:
        self._given = 0
        self._has_diverged = False

    @property
    def is_in_step(self) -> bool:
        """True if the game so far is the one that the remote player has seen."""
        return not self._has_diverged and self._given == len(self._answers)

    def ask(self, request: BetRequest | MoveRequest, on_answer: OnAnswer) -> bool:
        question = hash(msgspec.json.encode(request))

        def remember(answer: int | None) -> None:
            self._answers.append((question, answer))
            self._given += 1
            on_answer(answer)

        if self.is_in_step:
            return self._channel.ask(request, remember)
        asked, answer = self._answers[self._given]
        self._has_diverged |= asked != question
        if not self._has_diverged:
            self._given += 1
        elif isinstance(request, BetRequest):
            answer = self._least_bet
        else:
            answer = NO if request.is_insurance else STAND
        asyncio.get_running_loop().call_soon(on_answer, answer)
        return True

    async def explain(self, round_number: int, why_illegal: str) -> Fault:
        self._fault = self._fault or await self._channel.explain(round_number, why_illegal)
        return self._fault


main = _Relay.main
