"""The part of a run that lives in each Dask worker: a `Pool`, on a thread of its own.

Dask's own process starts no player, since we may not pin it to a CPU or make it a subreaper. If it
is killed, the pool's workers see their socket close and clean up, as they do after a local run.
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
from msgspec.structs import replace

from blackjack.config.program_files import hash_files, named_files
from blackjack.config.settings import Entrant
from blackjack.errors import HostError
from blackjack.execution.jobs import Job, Record
from blackjack.execution.pool import open_pool
from blackjack.execution.table_view import News, TableView
from blackjack.process import host
from blackjack.process.executable import interpreter_from_path
from blackjack.text import quoted
from blackjack.version import VERSION

_LONGEST_SILENCE = 10.0  # seconds without a call of `news`, after which the run's players are ended
_WAIT_AFTER_FAULT = 1.0
_PRESENT = "present"

_pools: dict[str, "_WorkerPool"] = {}


@cache
def release() -> str:
    """Return the version and a hash of the code, since two checkouts can share a version."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return f"{VERSION} (code {digest.hexdigest()[:8]})"


def visible_files(entrants: Sequence[Entrant]) -> dict[str, str]:
    """Return the players' folders and files that this machine sees, with each file's hash."""
    seen = {e.program.dir: _PRESENT for e in entrants if os.path.isdir(e.program.dir)}
    for files in hash_files(entrants, named_files).values():
        seen |= {path: digest for path, digest in files.items() if os.path.exists(path)}
    for path in {entrant.program.argv[0] for entrant in entrants}:
        if not os.access(path, os.X_OK):
            seen.pop(path, None)
    interpreters = filter(None, (interpreter_from_path(e.program) for e in entrants))
    return dict.fromkeys(interpreters, _PRESENT) | seen


def with_our_path(entrant: Entrant) -> Entrant:
    """Give the entrant our PATH, so that `#!/usr/bin/env python3` finds the same interpreter."""
    env = {"PATH": os.environ.get("PATH", os.defpath)} | entrant.program.env
    return replace(entrant, program=replace(entrant.program, env=env))


def required_files(entrants: Sequence[Entrant]) -> dict[str, str]:
    """Return the folders and files that a Dask worker must see, as `visible_files` does.

    An interpreter only has to exist: the nodes of a cluster seldom have the same build of it.
    """
    seen = visible_files(entrants)
    for path in {entrant.program.argv[0] for entrant in entrants} & seen.keys():
        if path in (sys.executable, shutil.which(os.path.basename(path))):
            seen[path] = _PRESENT
    return seen


# The functions below are called through Dask. Values travel as JSON, as they do to a local worker.


async def start(key: str, entrants: bytes, required: dict[str, str], cores: list[int]) -> None:
    """Start a pool, or raise HostError if the players differ here. `cores` index allowed CPUs."""
    seen = await asyncio.to_thread(visible_files, msgspec.json.decode(entrants, type=list[Entrant]))
    for path, digest in required.items():
        if path not in seen:
            raise HostError(_cannot_see(path))
        if digest not in (_PRESENT, seen[path]):
            raise HostError(f"its copy of {quoted(path, 200)} differs from this machine's")
    pool = _WorkerPool(key, required, cores)
    threading.Thread(target=anyio.run, args=[pool.serve], daemon=True).start()
    await asyncio.wrap_future(pool.opened)


def play(key: str, job: bytes) -> bytes | None:
    """Play one match, as a Dask task. Return None if the pool closed first."""
    from distributed import secede

    if (pool := _pools.get(key)) is None:
        return None
    # This thread only waits, so Dask may start the next table.
    secede()  # type: ignore[no-untyped-call]
    try:
        playing = pool.portal.start_task_soon(pool.play, msgspec.json.decode(job, type=Job))
    except RuntimeError:
        return None
    with suppress(concurrent.futures.CancelledError):
        return msgspec.json.encode(playing.result())
    return None


def answer_of(task: str, dask_worker: Any) -> bytes | None:
    """Return what a finished `play` returned. Dask passes its worker as `dask_worker`."""
    answer: bytes | None = dask_worker.data.get(task)
    return answer


def news(key: str) -> bytes | None:
    """Return the pool's news, or None if it has closed. Each call keeps it open for longer."""
    pool = _pools.get(key)
    return msgspec.json.encode(pool.news()) if pool else None


async def close(keys: list[str]) -> None:
    """Close these pools, and wait until their players have ended."""
    for pool in filter(None, map(_pools.get, keys)):
        pool.should_close = True
        await asyncio.wrap_future(pool.closed)


class _WorkerPool:
    def __init__(self, key: str, required: dict[str, str], cores: list[int]) -> None:
        self.opened = concurrent.futures.Future[None]()
        self.closed = concurrent.futures.Future[None]()
        self.should_close = False
        self._key = key
        self._required = required
        self._cores = cores
        self._last_asked = monotonic()
        self._tables: dict[int, TableView] = {}
        self._warnings: list[str] = []

    async def serve(self) -> None:
        if allowed := sorted(host.allowed_cpus()):  # so that the pools of one machine share none
            host.pin_to(*(allowed[core % len(allowed)] for core in self._cores))
        try:
            async with (
                open_pool(self, len(self._cores)) as self._pool,
                BlockingPortal() as self.portal,
            ):
                _pools[self._key] = self
                self.opened.set_result(None)
                while not self.should_close and monotonic() - self._last_asked < _LONGEST_SILENCE:
                    await anyio.sleep(0.1)
                await self.portal.stop(cancel_remaining=True)
        except HostError as error:
            self.warn(str(error))
            self._last_asked = monotonic()
            await anyio.sleep(_LONGEST_SILENCE / 5)  # so that the run can fetch this warning
        finally:
            _pools.pop(self._key, None)
            self.closed.set_result(None)

    async def play(self, job: Job) -> Record:
        """Play a match. Accept a fault only if this machine still works a moment later.

        A batch system ends a job by signalling all its processes, and a player may die first.
        """
        while True:
            warnings_before = len(self._warnings)
            record = await self._pool.play(job)
            if not any(record.outcome.faults):
                return record
            await anyio.sleep(_WAIT_AFTER_FAULT)
            for entrant in filter(None, job.entrants):
                for path in (entrant.program.dir, entrant.program.argv[0]):
                    if path in self._required and not os.path.exists(path):
                        raise HostError(_cannot_see(path))
            if len(self._warnings) == warnings_before:
                return record

    def see(self, table: TableView) -> None:
        self._tables[table.match] = table

    def warn(self, warning: str) -> None:
        self._warnings.append(warning)

    def news(self) -> News:
        self._last_asked = monotonic()
        tables, self._tables = self._tables, {}
        return News(list(tables.values()), list(dict.fromkeys(self._warnings)))


def _cannot_see(path: str) -> str:
    return f"it cannot use {quoted(path, 200)}. Workers need the players at the same paths"
