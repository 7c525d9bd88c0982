"""Plays matches in worker processes on this machine, and replaces a worker that dies."""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Protocol

import anyio
from anyio.abc import TaskGroup

from blackjack.errors import HostError
from blackjack.runs.commands import PACKAGE_PARENT
from blackjack.runs.jobs import Job, Record
from blackjack.runs.views import TableView
from blackjack.runs.wire import Failed, Finished, Glance, Report, Wire
from blackjack.transport import host, strays
from blackjack.transport.diagnosis import describe_exit
from blackjack.transport.loop import task_group

TABLES_PER_WORKER = 8

_ATTEMPTS = 8  # at one match, each ended by a worker's death
_TIME_TO_CLEAN_UP = 15.0
_OVERLOAD_WARNING = (
    "the host is overloaded, so players wait for a CPU. They are not charged for that, but a slow "
    "one takes longer to time out. Fewer --tables may help"
)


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
        self._slots: list[_Worker | None] = [None] * workers
        self._cpus = host.allowed_cpus()

    async def play(self, job: Job) -> Record:
        for _ in range(_ATTEMPTS):
            worker = self._least_busy()
            if record := await worker.play(job):
                return record
        players = " and ".join(job.pairing.players)
        raise HostError(
            f"{_ATTEMPTS} workers in a row died during match {job.pairing.id} ({players}). "
            f"The last {worker.cause_of_death}"
        )

    def _least_busy(self) -> "_Worker":
        def load(slot: int) -> float:
            worker = self._slots[slot]
            return len(worker.pending) if worker and not worker.cause_of_death else 0.5

        slot = min(range(len(self._slots)), key=load)
        worker = self._slots[slot]
        if worker is None or worker.cause_of_death:
            worker = self._slots[slot] = _Worker(self._observer)
            cpu = self._cpus[slot % len(self._cpus)] if self._cpus else None
            self._tasks.start_soon(worker.run, cpu)
        return worker


class _Worker:
    """The main process's side of one worker."""

    def __init__(self, observer: Observer) -> None:
        self.pending: dict[int, asyncio.Future[Finished | Failed | None]] = {}
        self.cause_of_death = ""
        self._observer = observer
        self._started = anyio.Event()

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

    async def run(self, cpu: int | None) -> None:
        with anyio.CancelScope(shield=True):
            process, self._wire = await _start_worker(cpu)
        self._started.set()
        try:
            async for report in self._wire.messages(Report):
                self._take(report)
        finally:
            with anyio.CancelScope(shield=True):
                last_words = await self._stop(process)
        self.cause_of_death = f"{describe_exit(process.returncode or 0)}\n{last_words}".strip()
        self._observer.warn(
            f"a worker {describe_exit(process.returncode or 0)}; its matches are played again"
        )
        for match in self.pending:
            self._end(match, None)

    def _take(self, report: Report) -> None:
        if isinstance(report, Finished):
            self._end(report.record.pairing.id, report)
        elif isinstance(report, Failed):
            self._end(report.match, report)
        elif isinstance(report, Glance):
            for table in report.tables:
                self._observer.see(table)
        else:
            self._observer.warn(_OVERLOAD_WARNING)

    def _end(self, match: int, report: Finished | Failed | None) -> None:
        if (ending := self.pending.get(match)) and not ending.done():
            ending.set_result(report)

    async def _stop(self, process: asyncio.subprocess.Process) -> str:
        """Returns the end of what it wrote to stderr."""
        self._wire.close()
        stderr = b""
        with anyio.move_on_after(_TIME_TO_CLEAN_UP):
            _, stderr = await process.communicate()
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        if await process.wait() != 0:
            strays.kill_descendants_of(process.pid)
        return stderr[-2000:].decode(errors="replace")


async def _start_worker(cpu: int | None) -> tuple[asyncio.subprocess.Process, Wire]:
    """It stays in our process group, so that Ctrl-Z stops it too."""
    search_path = filter(None, [os.environ.get("PYTHONPATH"), PACKAGE_PARENT])
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(search_path),
        "OPENBLAS_NUM_THREADS": "1",  # numpy would start a thread for each core
    }
    try:
        ours, theirs = socket.socketpair()
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "blackjack.runs.worker"),
                *([] if cpu is None else [str(cpu)]),
                stdin=theirs.fileno(),
                stdout=asyncio.subprocess.DEVNULL,
                stderr=asyncio.subprocess.PIPE,
                env=environment,
            )
    except OSError as error:
        raise HostError(f"the host could not start a worker: {error.strerror}") from None
    return process, await Wire.over(ours)
