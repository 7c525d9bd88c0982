"""A worker process, which plays the matches that it is sent until the main process is gone.

Its stdin is a socket to the main process. Its argument, if it has one, is the CPU to stay on.
"""

import signal
import socket
import sys
import traceback
from typing import Any

import anyio

from blackjack.dealer.pipe_seat import Listeners
from blackjack.errors import HostError
from blackjack.execution.jobs import Job, Record
from blackjack.execution.match import Match
from blackjack.execution.pool import Failed, Finished, Play
from blackjack.execution.table_view import VIEW_INTERVAL, News
from blackjack.execution.worker_process import Wire
from blackjack.process import host
from blackjack.process.event_loop import run_as_parent, stop_signals, task_group

_OVERLOAD_WARNING = (
    "the host is overloaded, so players wait for a CPU. That time is not counted against them, but "
    "a slow player takes longer to time out. Fewer --tables may help"
)


class Worker:
    """The worker process: it plays several matches at once, and sends back views and records."""

    accepts: Any = Play

    def __init__(self) -> None:
        self._in_play: set[Match] = set()
        self._room = anyio.Semaphore(max(1, host.make_room_for_children() // 2))
        self._listeners = Listeners(on_overload=self._warn_of_overload)
        self._has_warned = False

    @classmethod
    def main(cls) -> None:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the main process to handle
        if len(sys.argv) > 1:
            host.pin_to(int(sys.argv[1]))
        run_as_parent(lambda: cls()._serve())

    async def _serve(self) -> None:
        self._wire = await Wire.over(socket.socket(fileno=0))
        async with stop_signals(signal.SIGTERM, signal.SIGHUP), task_group() as self._tasks:
            self._tasks.start_soon(self._send_views)
            async for message in self._wire.messages(self.accepts):
                self._handle(message)
            self._tasks.cancel_scope.cancel()

    def _handle(self, message: Any) -> None:
        self._tasks.start_soon(self._play, message.job)

    def _new_match(self, job: Job) -> Match:
        return Match(job, self._listeners)

    async def _play(self, job: Job) -> None:
        async with self._room:
            match = self._new_match(job)
            self._in_play.add(match)
            try:
                self._finish(await match.play())
            except (HostError, OSError, MemoryError) as error:
                self._wire.send(Failed(job.pairing.id, str(error) or "out of memory"))
            except Exception:
                reason = "this is a bug in bj-tourney, and no player is to blame"
                self._wire.send(Failed(job.pairing.id, f"{reason}\n{traceback.format_exc()}"))
            finally:
                self._in_play.remove(match)

    def _finish(self, record: Record) -> None:
        self._wire.send(Finished(record))

    async def _send_views(self) -> None:
        while True:
            await anyio.sleep(VIEW_INTERVAL)
            if self._in_play and not self._wire.is_backed_up:
                self._wire.send(News([match.view() for match in self._in_play], []))

    def _warn_of_overload(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._wire.send(News([], [_OVERLOAD_WARNING]))


main = Worker.main
