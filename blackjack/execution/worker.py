"""A worker process: plays the matches that it is sent, until the main process is gone.

Its stdin is a socket to the main process, and its argument, if it has one, is the CPU to stay on.
"""

import signal
import socket
import sys
import traceback

import anyio

from blackjack.dealer.pipe_seat import Listeners
from blackjack.errors import HostError
from blackjack.execution.jobs import Job
from blackjack.execution.match import Match
from blackjack.execution.table_view import VIEW_INTERVAL
from blackjack.execution.wire import Failed, Finished, Overloaded, TableViews, Wire
from blackjack.process import host
from blackjack.process.event_loop import run_as_parent, stop_signals, task_group


class _Worker:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._in_play: set[Match] = set()
        self._room = anyio.Semaphore(max(1, host.make_room_for_children() // 2))
        self._overloaded = False

    async def serve(self) -> None:
        async with stop_signals(signal.SIGTERM, signal.SIGHUP), task_group() as tasks:
            tasks.start_soon(self._send_glances)
            async for job in self._wire.messages(Job):
                tasks.start_soon(self._play, job)
            tasks.cancel_scope.cancel()

    async def _play(self, job: Job) -> None:
        async with self._room:
            match = Match(job, Listeners(on_overload=self._note_overload))
            self._in_play.add(match)
            try:
                self._wire.send(Finished(await match.play()))
            except (HostError, OSError, MemoryError) as error:
                self._wire.send(Failed(job.pairing.id, str(error) or "out of memory"))
            except Exception:
                self._wire.send(Failed(job.pairing.id, f"a bug of ours\n{traceback.format_exc()}"))
            finally:
                self._in_play.remove(match)

    async def _send_glances(self) -> None:
        while True:
            await anyio.sleep(VIEW_INTERVAL)
            if self._in_play and not self._wire.is_backed_up:
                self._wire.send(TableViews([match.view() for match in self._in_play]))

    def _note_overload(self) -> None:
        if not self._overloaded:
            self._overloaded = True
            self._wire.send(Overloaded())


async def _serve() -> None:
    await _Worker(await Wire.over(socket.socket(fileno=0))).serve()


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the main process to act on
    if len(sys.argv) > 1:
        host.pin_to(int(sys.argv[1]))
    run_as_parent(_serve)
