"""What a run keeps inside each Dask worker: a `Pool` of its own, on a thread of its own.

Dask's process starts no player. It is not ours to pin or to make a subreaper, and when it is killed
the pool's workers see their socket close and clean up, as they do after a local run.
"""

import asyncio
import concurrent.futures
import hashlib
import os
import shutil
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from time import monotonic
from typing import Any

import anyio
import msgspec
from anyio.from_thread import BlockingPortal
from msgspec import Struct
from msgspec.structs import replace

from blackjack.config.program_files import hash_files, named_files
from blackjack.config.settings import Entrant
from blackjack.errors import HostError
from blackjack.execution.jobs import Job, Record
from blackjack.execution.pool import open_pool
from blackjack.execution.table_view import TableView
from blackjack.process.executable import interpreter_from_path
from blackjack.text import quoted
from blackjack.version import VERSION

LEASE = 10.0
"""Seconds without a call for news, after which the run is taken for dead and its players end."""

_FAULT_PROBATION = 1.0
_PRESENT = "present"

_pools: dict[str, "_WorkerPool"] = {}


class News(Struct):
    tables: list[TableView]
    warnings: list[str]


@cache
def release() -> str:
    """Two checkouts can bear one version number, so the code is hashed as well."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return f"{VERSION} (code {digest.hexdigest()[:8]})"


def survey(entrants: Sequence[Entrant]) -> dict[str, str]:
    """The players' folders and files, as this machine sees them."""
    seen = {e.program.dir: _PRESENT for e in entrants if os.path.isdir(e.program.dir)}
    for files in hash_files(entrants, named_files).values():
        seen |= {path: digest for path, digest in files.items() if os.path.exists(path)}
    for path in {entrant.program.argv[0] for entrant in entrants}:
        if not os.access(path, os.X_OK):
            seen.pop(path, None)
    interpreters = filter(None, (interpreter_from_path(e.program) for e in entrants))
    return dict.fromkeys(interpreters, _PRESENT) | seen


def with_our_path(entrant: Entrant) -> Entrant:
    """On another PATH, `#!/usr/bin/env python3` would be another player, or one that crashes."""
    env = {"PATH": os.environ.get("PATH", os.defpath)} | entrant.program.env
    return replace(entrant, program=replace(entrant.program, env=env))


def demands(entrants: Sequence[Entrant]) -> dict[str, str]:
    """What a worker's survey must agree with.

    An interpreter need only be there: the nodes of a cluster seldom have the same build of it.
    """
    seen = survey(entrants)
    for path in {entrant.program.argv[0] for entrant in entrants} & seen.keys():
        if path in (sys.executable, shutil.which(os.path.basename(path))):
            seen[path] = _PRESENT
    return seen


# The rest is called through Dask. Values travel as JSON, as they do to a local worker.


async def establish(key: str, entrants: bytes, demanded: dict[str, str], cores: list[int]) -> None:
    """Raises HostError if players would not be the same here. `cores` index the allowed CPUs."""
    seen = await asyncio.to_thread(survey, msgspec.json.decode(entrants, type=list[Entrant]))
    for path, digest in demanded.items():
        if path not in seen:
            raise HostError(_cannot_see(path))
        if digest not in (_PRESENT, seen[path]):
            raise HostError(f"it sees other contents in {quoted(path, 200)} than this machine does")
    outpost = _WorkerPool(key, demanded, cores)
    threading.Thread(target=anyio.run, args=[outpost.serve], daemon=True).start()
    await asyncio.wrap_future(outpost.opened)


def play(key: str, job: bytes) -> bytes | None:
    """A Dask task. None if the outpost closed first."""
    from distributed import secede

    if (outpost := _pools.get(key)) is None:
        return None
    # This thread only waits, so Dask may start the next table.
    secede()  # type: ignore[no-untyped-call]
    try:
        playing = outpost.portal.start_task_soon(outpost.play, msgspec.json.decode(job, type=Job))
    except RuntimeError:
        return None
    with suppress(concurrent.futures.CancelledError):
        return msgspec.json.encode(playing.result())
    return None


def answer_of(task: str, dask_worker: Any) -> bytes | None:
    """Return what a finished `play` returned. Dask passes its worker to a parameter so named."""
    answer: bytes | None = dask_worker.data.get(task)
    return answer


def news(key: str) -> bytes | None:
    """Renews the lease. None if it is too late for that."""
    outpost = _pools.get(key)
    return msgspec.json.encode(outpost.news()) if outpost else None


async def close(keys: list[str]) -> None:
    """Returns when their players have ended."""
    for outpost in filter(None, map(_pools.get, keys)):
        outpost.dismissed = True
        await asyncio.wrap_future(outpost.closed)


class _WorkerPool:
    def __init__(self, key: str, demanded: dict[str, str], cores: list[int]) -> None:
        self.opened = concurrent.futures.Future[None]()
        self.closed = concurrent.futures.Future[None]()
        self.dismissed = False
        self._key = key
        self._demanded = demanded
        self._cores = cores
        self._last_asked = monotonic()
        self._tables: dict[int, TableView] = {}
        self._warnings: list[str] = []

    async def serve(self) -> None:
        _keep_thread_to(self._cores)
        try:
            async with (
                open_pool(self, len(self._cores)) as self._pool,
                BlockingPortal() as self.portal,
            ):
                _pools[self._key] = self
                self.opened.set_result(None)
                while not self.dismissed and monotonic() - self._last_asked < LEASE:
                    await anyio.sleep(0.1)
                await self.portal.stop(cancel_remaining=True)
        except HostError as error:
            self.warn(str(error))
            self._last_asked = monotonic()
            await anyio.sleep(LEASE / 5)  # for the run to hear why
        finally:
            _pools.pop(self._key, None)
            self.closed.set_result(None)

    async def play(self, job: Job) -> Record:
        """A fault stands only if the host is still sound a moment later.

        A batch system ends a job by signalling all its processes, and a player may go first.
        """
        while True:
            upsets = len(self._warnings)
            record = await self._pool.play(job)
            if not any(record.outcome.faults):
                return record
            await anyio.sleep(_FAULT_PROBATION)
            for entrant in filter(None, job.entrants):
                for path in (entrant.program.dir, entrant.program.argv[0]):
                    if path in self._demanded and not os.path.exists(path):
                        raise HostError(_cannot_see(path))
            if len(self._warnings) == upsets:
                return record

    def see(self, table: TableView) -> None:
        self._tables[table.match] = table

    def warn(self, warning: str) -> None:
        self._warnings.append(warning)

    def news(self) -> News:
        self._last_asked = monotonic()
        tables, self._tables = self._tables, {}
        return News(list(tables.values()), list(dict.fromkeys(self._warnings)))


def _keep_thread_to(cores: list[int]) -> None:
    """A pool pins its workers within its thread's CPUs, so a machine's pools do not collide."""
    if sys.platform == "linux":
        allowed = sorted(os.sched_getaffinity(0))
        with suppress(OSError):
            os.sched_setaffinity(0, {allowed[core % len(allowed)] for core in cores})


def _cannot_see(path: str) -> str:
    return f"it cannot use {quoted(path, 200)}. Workers need the players at the same paths"
