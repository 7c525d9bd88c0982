"""Plays matches in worker processes on this machine, and replaces one that dies or freezes.

Tells a frozen worker from a slow one. A live worker speaks several times a second.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Protocol

import anyio
from anyio.abc import TaskGroup

from blackjack.errors import HostError
from blackjack.execution.jobs import Job, Record
from blackjack.execution.table_view import TableView
from blackjack.execution.wire import (
    Failed,
    Finished,
    TableViews,
    Wire,
    WorkerMessage,
    start_subprocess,
    stop_subprocess,
)
from blackjack.process import host
from blackjack.process.diagnosis import describe_exit
from blackjack.process.event_loop import task_group

TABLES_PER_WORKER = 8

_ATTEMPTS = 8  # at one match, each ended by a worker's death
OVERLOAD_WARNING = (
    "the host is overloaded, so players wait for a CPU. They are not charged for that, but a slow "
    "one takes longer to time out. Fewer --tables may help"
)
TICK = 0.4

_LEAST_LIMIT = 10.0  # a worker is silent while it loads its libraries


class Observer(Protocol):
    def see(self, table: TableView) -> None: ...

    def warn(self, warning: str) -> None: ...


@asynccontextmanager
async def open_pool(
    observer: Observer, workers: int | None = None, tables: int | None = None
) -> AsyncIterator["Pool"]:
    """On leaving, every worker has ended, and with it every player."""
    workers = workers or host.usable_cores()
    async with task_group() as tasks:
        yield Pool(tasks, observer, workers, tables or workers * TABLES_PER_WORKER)
        tasks.cancel_scope.cancel()


class Pool:
    """A worker is started only when there is a match for it and all the others have one."""

    def __init__(self, tasks: TaskGroup, observer: Observer, workers: int, tables: int) -> None:
        self.tables = tables
        self._tasks = tasks
        self._observer = observer
        self._slots: list[_WorkerHandle | None] = [None] * workers
        self._cpus = host.allowed_cpus()

    async def play(self, job: Job) -> Record:
        for _ in range(_ATTEMPTS):
            worker = self._least_busy(job.timeouts.host)
            if record := await worker.play(job):
                return record
        players = " and ".join(job.pairing.players)
        raise HostError(
            f"{_ATTEMPTS} workers in a row died during match {job.pairing.id} ({players}). "
            f"The last {worker.cause_of_death}"
        )

    def _least_busy(self, longest_silence: float) -> "_WorkerHandle":
        def load(slot: int) -> float:
            worker = self._slots[slot]
            return len(worker.pending) if worker and not worker.cause_of_death else 0.5

        slot = min(range(len(self._slots)), key=load)
        worker = self._slots[slot]
        if worker is None or worker.cause_of_death:
            worker = self._slots[slot] = _WorkerHandle(self._observer)
            cpu = self._cpus[slot % len(self._cpus)] if self._cpus else None
            self._tasks.start_soon(worker.run, cpu, longest_silence)
        return worker


class _WorkerHandle:
    """The main process's side of one worker."""

    def __init__(self, observer: Observer) -> None:
        self.pending: dict[int, asyncio.Future[Finished | Failed | None]] = {}
        self.cause_of_death = ""
        self._observer = observer
        self._started = anyio.Event()
        self._silence = SilenceTimer()
        self._froze = ""

    async def play(self, job: Job) -> Record | None:
        """None if the worker died first."""
        ending = self.pending[job.pairing.id] = asyncio.get_running_loop().create_future()
        try:
            await self._started.wait()
            self._wire.send(job)
            report = await ending
        finally:
            del self.pending[job.pairing.id]
        if isinstance(report, Failed):
            raise HostError(f"match {report.match} could not be played: {report.reason}")
        return report.record if report else None

    async def run(self, cpu: int | None, longest_silence: float) -> None:
        with anyio.CancelScope(shield=True):
            arguments = [] if cpu is None else [str(cpu)]
            process, ours = await start_subprocess("blackjack.execution.worker", *arguments)
            self._wire = await Wire.over(ours)
        self._started.set()
        try:
            async with task_group() as watch:
                watch.start_soon(self._kill_if_frozen, process, longest_silence)
                async for report in self._wire.messages(WorkerMessage):
                    self._silence.end()
                    self._take(report)
                watch.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                self._wire.close()
                last_words = await stop_subprocess(process)
        how = self._froze or describe_exit(process.returncode or 0)
        self.cause_of_death = f"{how}\n{last_words}".strip()
        self._observer.warn(f"a worker {how}; its matches are played again")
        for match in self.pending:
            self._end(match, None)

    async def _kill_if_frozen(self, process: asyncio.subprocess.Process, limit: float) -> None:
        """Its socket then closes, as after any other death. An idle worker has nothing to say."""
        while not (self.pending and self._silence.tick(limit)):
            await anyio.sleep(TICK)
        self._froze = f"{self._silence}, and was killed"
        with suppress(ProcessLookupError):
            process.kill()

    def _take(self, report: WorkerMessage) -> None:
        if isinstance(report, Finished):
            self._end(report.record.pairing.id, report)
        elif isinstance(report, Failed):
            self._end(report.match, report)
        elif isinstance(report, TableViews):
            for table in report.tables:
                self._observer.see(table)
        else:
            self._observer.warn(OVERLOAD_WARNING)

    def _end(self, match: int, report: Finished | Failed | None) -> None:
        if (ending := self.pending.get(match)) and not ending.done():
            ending.set_result(report)


class SilenceTimer:
    """How long a worker has said nothing.

    It is counted in ticks and not by the clock, so time in which we were suspended is left out.
    """

    def __init__(self) -> None:
        self.seconds = 0.0

    def end(self) -> None:
        self.seconds = 0.0

    def tick(self, limit: float) -> bool:
        """Count one more `TICK`, and return whether the worker is now taken for frozen."""
        self.seconds += TICK
        return self.seconds >= max(limit, _LEAST_LIMIT)

    def __str__(self) -> str:
        return f"has not answered for {self.seconds:.0f} s"
