"""Plays matches in worker processes on this machine, and replaces a worker that dies or freezes.

This is the main process's side, and worker.py is the other.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.abc import TaskGroup
from msgspec import Struct

from blackjack.errors import HostError
from blackjack.execution.jobs import Job, Record
from blackjack.execution.table_view import News, Observer
from blackjack.execution.worker_process import start_worker, wait_for_exit
from blackjack.process import host
from blackjack.process.diagnosis import describe_exit
from blackjack.process.event_loop import task_group

TABLES_PER_WORKER = 8
TICK = 0.4

_ATTEMPTS = 8  # how often a match is tried, if its worker dies each time
_LEAST_LIMIT = 10.0  # seconds of silence: a worker sends nothing while it loads its libraries


@asynccontextmanager
async def open_pool(
    observer: Observer, workers: int | None = None, tables: int | None = None
) -> AsyncIterator["Pool"]:
    """Open a pool. On leaving, every worker has ended, and with it every player."""
    workers = workers or host.usable_cores()
    async with task_group() as tasks:
        yield Pool(tasks, observer, workers, tables or workers * TABLES_PER_WORKER)
        tasks.cancel_scope.cancel()


class Pool:
    """An `Executor` that starts a worker only when a match comes and all the others are busy."""

    def __init__(self, tasks: TaskGroup, observer: Observer, workers: int, tables: int) -> None:
        self.tables = tables
        self._tasks = tasks
        self._observer = observer
        self._slots: list[WorkerHandle | None] = [None] * workers
        self._cpus = host.allowed_cpus()

    async def play(self, job: Job) -> Record:
        for _ in range(_ATTEMPTS):
            worker = self._least_busy(job.timeouts.host)
            if record := await worker.play(job):
                return record
        players = " and ".join(job.pairing.players)
        raise HostError(
            f"{_ATTEMPTS} workers in a row died during match {job.pairing.id} ({players}). "
            f"The last one {worker.cause_of_death}\n{worker.stderr}".strip()
        )

    def _least_busy(self, longest_silence: float) -> "WorkerHandle":
        def load(slot: int) -> float:
            worker = self._slots[slot]
            return len(worker.pending) if worker and not worker.cause_of_death else 0.5

        slot = min(range(len(self._slots)), key=load)
        worker = self._slots[slot]
        if worker is None or worker.cause_of_death:
            worker = self._slots[slot] = WorkerHandle(self._observer)
            cpu = [str(self._cpus[slot % len(self._cpus)])] if self._cpus else []
            self._tasks.start_soon(self._run, worker, longest_silence, cpu)
        return worker

    async def _run(self, worker: "WorkerHandle", longest_silence: float, cpu: list[str]) -> None:
        await worker.run(longest_silence, *cpu)
        self._observer.warn(f"a worker {worker.cause_of_death}; its matches are played again")


class Play(Struct, tag=True):
    job: Job


class Finished(Struct, tag=True):
    record: Record


class Failed(Struct, tag=True):
    """A match in which the host or the engine failed."""

    match: int
    reason: str


class WorkerHandle:
    """The main process's side of one worker. `play` works while `run` is running."""

    module = "blackjack.execution.worker"  # whose `main` the process runs
    accepts: Any = Finished | Failed | News

    def __init__(self, observer: Observer) -> None:
        self.pending: dict[int, asyncio.Future[Finished | Failed | None]] = {}
        self.cause_of_death = ""
        self.stderr = ""  # its last part, once the worker has died
        self._observer = observer
        self._started = anyio.Event()
        self._silence = SilenceTimer()
        self._froze = ""

    async def play(self, job: Job) -> Record | None:
        """Play a match in this worker. Return None if the worker dies first."""
        ending = self.pending[job.pairing.id] = asyncio.get_running_loop().create_future()
        try:
            await self._started.wait()
            self._wire.send(Play(job))
            report = await ending
        finally:
            del self.pending[job.pairing.id]
        if isinstance(report, Failed):
            raise HostError(f"match {report.match} could not be played: {report.reason}")
        return report.record if report else None

    async def run(self, longest_silence: float, *arguments: str) -> None:
        """Start the worker, and handle its messages until it dies. Cancel this to stop it."""
        with anyio.CancelScope(shield=True):
            process, self._wire = await start_worker(self.module, *arguments)
        self._started.set()
        try:
            async with task_group() as watch:
                watch.start_soon(self._kill_if_frozen, process, longest_silence)
                async for message in self._wire.messages(self.accepts):
                    self._silence.reset()
                    await self._handle(message)
                watch.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                self._wire.close()  # which tells it to end
                self.stderr = await wait_for_exit(process)
        self.cause_of_death = self._froze or describe_exit(process.returncode or 0)
        for match in self.pending:
            self._end(match, None)

    async def _kill_if_frozen(self, process: asyncio.subprocess.Process, limit: float) -> None:
        """Kill the worker if it is silent for too long while it has a match to play."""
        while not (self.pending and self._silence.tick(limit)):
            await anyio.sleep(TICK)
        self._froze = f"{self._silence}, and was killed"
        with suppress(ProcessLookupError):
            process.kill()

    async def _handle(self, message: Any) -> None:
        if isinstance(message, News):
            message.pass_to(self._observer)
        elif isinstance(message, Finished):
            self._end(message.record.pairing.id, message)
        else:
            self._end(message.match, message)

    def _end(self, match: int, report: Finished | Failed | None) -> None:
        if (ending := self.pending.get(match)) and not ending.done():
            ending.set_result(report)


class SilenceTimer:
    """The time for which a worker has sent nothing. A busy one sends several messages a second.

    It is counted in ticks and not by the clock, so time in which we were suspended is left out.
    """

    seconds = 0.0

    def reset(self) -> None:
        self.seconds = 0.0

    def tick(self, limit: float) -> bool:
        """Count one more `TICK`, and return True if the worker counts as frozen."""
        self.seconds += TICK
        return self.seconds >= max(limit, _LEAST_LIMIT)

    def __str__(self) -> str:
        return f"has not answered for {self.seconds:.0f} s"
