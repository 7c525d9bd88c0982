"""A process that deals one match between a local and a remote entrant.

The main process has workers, or is the caller's own, so it cannot adopt and kill strays as a
player's parent must. An annex is set up as a worker is, and the main process relays the remote
seat's questions. Its stdin is a socket to the main process.
"""

import asyncio
import signal
import socket
import sys
from typing import TypeAlias

import anyio
from msgspec import Struct

from blackjack.dealer.pipe_seat import Listeners
from blackjack.errors import HostError
from blackjack.execution.jobs import Job
from blackjack.execution.pool import OVERLOAD_WARNING, Observer
from blackjack.execution.wire import Overloaded, TableViews, Wire, start_subprocess, stop_subprocess
from blackjack.faults import Fault
from blackjack.game.table import Move
from blackjack.process.diagnosis import describe_exit
from blackjack.process.event_loop import run_as_parent, stop_signals, task_group
from blackjack.remote.messages import BetRequest, MoveRequest
from blackjack.remote.remote_match import MixedMatch, Played
from blackjack.remote.remote_seat import Channel, OnAnswer


class _Begin(Struct, tag=True):
    job: Job


class _AskBet(Struct, tag=True):
    request: BetRequest


class _AskMove(Struct, tag=True):
    request: MoveRequest


class _Answer(Struct, tag=True):
    answer: int | None


class _Explain(Struct, tag=True):
    round: int
    foul: str


class _Explanation(Struct, tag=True):
    fault: Fault


_FromRelay: TypeAlias = _AskBet | _AskMove | _Explain | TableViews | Overloaded | Played
_ToRelay: TypeAlias = _Begin | _Answer | _Explanation


async def play_through_relay(job: Job, remote: Channel, observer: Observer) -> Played:
    """An annex that dies is a HostError: unlike a worker's, its match cannot start over."""
    with anyio.CancelScope(shield=True):
        process, ours = await start_subprocess(__name__)
        wire = await Wire.over(ours)

    def pass_on(answer: int | None) -> None:
        wire.send(_Answer(answer))

    try:
        wire.send(_Begin(job))
        async for message in wire.messages(_FromRelay):
            if isinstance(message, _AskBet | _AskMove):
                if not remote.ask(message.request, pass_on):
                    pass_on(None)
            elif isinstance(message, _Explain):
                wire.send(_Explanation(await remote.explain(message.round, message.foul)))
            elif isinstance(message, TableViews):
                observer.see(*message.tables)
            elif isinstance(message, Played):
                return message
            else:
                observer.warn(OVERLOAD_WARNING)
    finally:
        with anyio.CancelScope(shield=True):
            wire.close()
            last_words = await stop_subprocess(process)
    raise HostError(
        f"match {job.pairing.id} could not be played: the process that dealt it "
        f"{describe_exit(process.returncode or 0)}\n{last_words}".strip()
    )


class _Relay:
    """Also the remote seat's `Channel`."""

    _on_answer: OnAnswer
    _move_is_due: bool

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._fault: asyncio.Future[Fault] = asyncio.get_running_loop().create_future()

    def ask(self, request: BetRequest | MoveRequest, on_answer: OnAnswer) -> bool:
        self._on_answer, self._move_is_due = on_answer, isinstance(request, MoveRequest)
        self._wire.send(_AskBet(request) if isinstance(request, BetRequest) else _AskMove(request))
        return True

    async def explain(self, round_number: int, foul: str) -> Fault:
        self._wire.send(_Explain(round_number, foul))
        return await self._fault

    async def serve(self) -> None:
        async with stop_signals(signal.SIGTERM, signal.SIGHUP), task_group() as tasks:
            async for message in self._wire.messages(_ToRelay):
                if isinstance(message, _Begin):
                    tasks.start_soon(self._play, message.job)
                elif isinstance(message, _Explanation):
                    self._fault.set_result(message.fault)
                elif self._move_is_due and message.answer is not None:
                    self._on_answer(Move(message.answer))
                else:
                    self._on_answer(message.answer)
            tasks.cancel_scope.cancel()

    async def _play(self, job: Job) -> None:
        send = self._wire.send
        match = MixedMatch(job, self, Listeners(on_overload=lambda: send(Overloaded())))
        send(await match.play_watched(lambda table: send(TableViews([table]))))


async def _serve() -> None:
    await _Relay(await Wire.over(socket.socket(fileno=0))).serve()


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the main process to act on
    try:
        run_as_parent(_serve)
    except HostError as error:
        sys.exit(str(error))
