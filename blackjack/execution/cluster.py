"""Plays matches on the workers of a Dask cluster, which may join and leave at any time.

Each match is a task that is tied to one worker, since only workers that passed our checks may play.
So we retry a lost match ourselves, and Dask's own limit on retries never ends a run.
"""

import concurrent.futures
import itertools
import logging
import os
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio
import dask
import msgspec
from anyio.abc import TaskGroup
from distributed import Client, KilledWorker, Security
from distributed.comm.addressing import get_address_host, get_address_host_port, parse_address

from blackjack.config.settings import Settings
from blackjack.errors import HostError, InputError
from blackjack.execution import dask_worker
from blackjack.execution.jobs import Job, Record
from blackjack.execution.pool import TABLES_PER_WORKER, TICK, SilenceTimer
from blackjack.execution.table_view import News, Observer
from blackjack.process.event_loop import task_group
from blackjack.text import quoted

_TIME_TO_CONNECT = 10
_TIME_TO_ANSWER = 120
_TIME_TO_CLOSE = 5
_ATTEMPTS = 20  # how often a match is tried, if its worker is lost each time
_TLS_SETTINGS = (
    "Dask's settings distributed.comm.tls.ca-file, distributed.comm.tls.client.cert and "
    "distributed.comm.tls.client.key"
)


def check_address(address: str) -> None:
    """Raise InputError unless this could be the address of a Dask scheduler."""
    with suppress(ValueError, NotImplementedError, ImportError):
        host, port = get_address_host_port(address)
        if host and 0 < port < 1 << 16 and parse_address(address)[0] != "inproc":
            return
    raise InputError(
        f"--cluster needs a Dask scheduler's address, as in tcp://HOST:8786, not {quoted(address)}"
    )


def check_certificates(address: str) -> None:
    """Raise InputError unless Dask's own settings give what a `tls://` address needs."""
    if not _uses_tls(address) or dask.config.get("distributed.client.security-loader"):
        return
    security: Any = Security  # it is untyped
    try:
        context = security().get_connection_args("client")["ssl_context"]
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"cannot load the certificates for {address}. {_TLS_SETTINGS} must name readable PEM "
            f"files, and the key must belong to the certificate. The error was: {error}"
        ) from None
    if context is None:
        raise InputError(
            f"{address} needs certificates. Name their files in {_TLS_SETTINGS}, or in "
            "variables such as DASK_DISTRIBUTED__COMM__TLS__CA_FILE"
        )


def _uses_tls(address: str) -> bool:
    return parse_address(address)[0] == "tls"


@asynccontextmanager
async def open_cluster(
    observer: Observer, settings: Settings, address: str, tables: int
) -> AsyncIterator["Cluster"]:
    """Connect to a cluster. On leaving, end the run's players on every worker that answers."""
    with _dask_silenced():
        async with _connect(address) as client:
            cluster = Cluster(client, address, observer, settings, tables)
            try:
                async with task_group() as tasks:
                    tasks.start_soon(cluster.follow_workers, tasks)
                    tasks.start_soon(cluster.watch_scheduler)
                    yield cluster
                    tasks.cancel_scope.cancel()
            finally:
                with anyio.move_on_after(_TIME_TO_CLOSE, shield=True):
                    await cluster.close_pools()


class _Node:
    """One Dask worker, for as long as one pool of ours runs on it."""

    def __init__(self, address: str, cores: list[int]) -> None:
        self.address = address
        self.cores = cores
        self.key = uuid.uuid4().hex
        self.ready = False
        self.problem = ""  # why it is left out
        self.watching = anyio.CancelScope()
        self.matches: set[anyio.CancelScope] = set()

    @property
    def load(self) -> float:
        return len(self.matches) / (len(self.cores) * TABLES_PER_WORKER)


class Cluster:
    """An `Executor` that takes every ready match, and holds it until a worker has a free table."""

    def __init__(
        self, client: Any, address: str, observer: Observer, settings: Settings, tables: int
    ) -> None:
        self.tables = tables
        self._client = client
        self._address = address
        self._observer = observer
        self._settings = settings
        self._nodes: dict[str, _Node] = {}
        self._silences = defaultdict[str, SilenceTimer](SilenceTimer)  # kept if a node is retried
        self._table_freed = anyio.Condition()

    async def play(self, job: Job) -> Record:
        for _ in range(_ATTEMPTS):
            node = await self._node_with_room()
            with anyio.CancelScope() as match:
                node.matches.add(match)
                try:
                    if record := await self._play_on(node, job):
                        return record
                    self._drop(node)
                finally:
                    node.matches.remove(match)
                    with anyio.CancelScope(shield=True):
                        await self._offer_tables(1)
        raise HostError(f"{_ATTEMPTS} Dask workers in a row left during match {job.pairing.id}")

    async def follow_workers(self, tasks: TaskGroup) -> None:
        while True:
            try:
                with anyio.fail_after(_TIME_TO_ANSWER):
                    threads: dict[str, int] = await self._client.nthreads()
            except OSError:
                raise self._scheduler_lost() from None
            for address in self._nodes.keys() - threads.keys():
                self._drop(self._nodes[address])
            for address in self._silences.keys() - threads.keys():
                del self._silences[address]
            self._leave_out_frozen()
            if newcomers := sorted(threads.keys() - self._nodes.keys()):
                entrants = self._settings.local_entrants
                required = await anyio.to_thread.run_sync(dask_worker.required_files, entrants)
                for address in newcomers:
                    cores = self._free_cores(address, threads[address])
                    node = self._nodes[address] = _Node(address, cores)
                    tasks.start_soon(self._watch_worker, node, required)
            if not self._nodes:
                self._observer.warn(f"the cluster at {self._address} has no workers; waiting")
            elif all(node.problem for node in self._nodes.values()):
                node = next(iter(self._nodes.values()))
                raise HostError(f"no Dask worker can play. One is {node.address}: {node.problem}")
            await anyio.sleep(TICK)

    async def watch_scheduler(self) -> None:
        """Stop the run if the scheduler is lost. One that comes back knows none of our tasks."""
        while self._client.status == "running":
            await anyio.sleep(TICK)
        raise self._scheduler_lost()

    async def close_pools(self) -> None:
        """Close our pool on each worker. A pool that misses this soon closes by itself."""
        nodes = [node for node in self._nodes.values() if not node.problem]
        if nodes and self._client.status == "running":
            keys, addresses = [node.key for node in nodes], [node.address for node in nodes]
            with suppress(OSError):
                await self._client.run(
                    dask_worker.close, keys, workers=addresses, on_error="ignore"
                )

    async def _node_with_room(self) -> _Node:
        while not (node := self._least_busy()):
            async with self._table_freed:
                if not self._least_busy():
                    await self._table_freed.wait()
        return node

    def _least_busy(self) -> _Node | None:
        """Return the least busy worker that has a free table."""
        ready = (node for node in self._nodes.values() if node.ready and node.load < 1)
        return min(ready, key=lambda node: node.load, default=None)

    async def _offer_tables(self, count: int) -> None:
        async with self._table_freed:
            self._table_freed.notify(count)

    async def _play_on(self, node: _Node, job: Job) -> Record | None:
        """Play a match on this worker. Return None if the worker or our pool on it ends first."""
        if self._client.status != "running":
            raise self._scheduler_lost()
        entrants = tuple(each and dask_worker.with_our_path(each) for each in job.entrants)
        task = self._client.submit(
            dask_worker.play,
            node.key,
            msgspec.json.encode(msgspec.structs.replace(job, entrants=entrants)),
            key=f"match-{uuid.uuid4().hex}",
            workers=[node.address],
        )
        try:
            if failure := await task.exception():
                raise failure
            # Dask would fetch answers in batches, where one frozen worker blocks all the others.
            answer = task.status == "finished" and await self._fetch(node, task.key)
        except (KilledWorker, concurrent.futures.CancelledError):
            return None
        except Exception as error:
            if self._client.status != "running":
                raise self._scheduler_lost() from None
            raise HostError(
                f"the Dask worker {node.address} failed in match {job.pairing.id}: {error}"
            ) from None
        finally:
            task.release()  # without this, the scheduler keeps every match of the run
        return msgspec.json.decode(answer, type=Record) if answer else None

    async def _fetch(self, node: _Node, task: str) -> Any:
        with suppress(OSError):
            return await self._call(node, dask_worker.answer_of, task)

    async def _watch_worker(self, node: _Node, required: dict[str, str]) -> None:
        """Check a new worker, and then pass on its news until it leaves."""
        with node.watching:
            try:
                async with task_group() as checking:
                    checking.start_soon(self._ping, node)
                    await self._start_pool(node, required)
                    checking.cancel_scope.cancel()
                node.ready = True
                await self._offer_tables(len(node.cores) * TABLES_PER_WORKER)
                while encoded := await self._call(node, dask_worker.news, node.key):
                    news = msgspec.json.decode(encoded, type=News)
                    news.pass_to(self._observer, f"on {get_address_host(node.address)}, ")
                    await anyio.sleep(TICK)
            except OSError:
                pass  # if the scheduler still lists it, it is tried again
            except Exception as error:
                if node.ready:
                    raise HostError(f"the Dask worker {node.address} failed: {error}") from None
                self._leave_out(node, str(error))
                return
            self._drop(node)

    async def _ping(self, node: _Node) -> None:
        """Check that a worker is alive while it reads the players' files, which may take long."""
        while True:
            await anyio.sleep(TICK)
            await self._call(node, os.getpid)

    async def _start_pool(self, node: _Node, required: dict[str, str]) -> None:
        ours = dask_worker.release()
        try:
            theirs = await self._call(node, dask_worker.release)
        except OSError:
            raise
        except Exception as error:  # Dask keeps only the text of a failure to unpickle
            raise HostError(f"it cannot load bj-tourney ({error}). Install it there") from None
        if theirs != ours:
            raise HostError(f"it has bj-tourney {theirs}, but we have {ours}. Install the same")
        local = self._settings.local_entrants
        entrants = msgspec.json.encode([dask_worker.with_our_path(entrant) for entrant in local])
        await self._call(node, dask_worker.start, node.key, entrants, required, node.cores)

    async def _call(self, node: _Node, function: Callable[..., Any], *arguments: object) -> Any:
        if self._client.status != "running":
            raise ConnectionError
        answers = await self._client.run(function, *arguments, workers=[node.address])
        self._silences[node.address].reset()
        return answers[node.address]

    def _leave_out_frozen(self) -> None:
        """Leave out silent workers. Call this only after an answer shows the scheduler is alive."""
        limit = self._settings.timeouts.host
        for node in self._nodes.values():
            silence = self._silences[node.address]
            if not node.problem and silence.tick(limit):
                self._leave_out(node, f"it {silence}")

    def _leave_out(self, node: _Node, reason: str) -> None:
        """Stop using a worker. If it wakes, its pool no longer hears from us, and closes."""
        node.problem, node.ready = reason, False
        self._observer.warn(f"the Dask worker {node.address} is left out: {reason}")
        self._take_matches_from(node)

    def _drop(self, node: _Node) -> None:
        if self._nodes.get(node.address) is node:
            del self._nodes[node.address]
            self._take_matches_from(node)

    def _take_matches_from(self, node: _Node) -> None:
        node.watching.cancel()
        for match in node.matches:
            match.cancel()
        if node.matches:
            self._observer.warn("a Dask worker was lost; its matches are played again")

    def _free_cores(self, address: str, count: int) -> list[int]:
        """Return the lowest core numbers that no other worker on the same machine uses."""
        host = get_address_host(address)
        neighbours = (n for n in self._nodes.values() if get_address_host(n.address) == host)
        taken = {core for node in neighbours for core in node.cores}
        return list(itertools.islice((n for n in itertools.count() if n not in taken), count))

    def _scheduler_lost(self) -> HostError:
        return HostError(f"the connection to the Dask scheduler at {self._address} was lost")


@asynccontextmanager
async def _connect(address: str) -> AsyncIterator[Any]:
    connect: Any = Client  # Dask's client is untyped
    client = None
    try:
        try:
            client = connect(
                address, asynchronous=True, set_as_default=False, timeout=_TIME_TO_CONNECT
            )
            with anyio.fail_after(2 * _TIME_TO_CONNECT):
                await client
        except Exception as error:
            cause = str(error.__cause__ or error) or "no answer"
            tls = f" Do {_TLS_SETTINGS} name this cluster's certificates?" * _uses_tls(address)
            raise HostError(
                f"cannot reach a Dask scheduler at {address}. Is it running, and is that the "
                f"address that it printed?{tls} Dask says: {cause}"
            ) from None
        yield client
    finally:
        if client is not None:
            with anyio.move_on_after(_TIME_TO_CLOSE, shield=True), suppress(OSError):
                await client.close()


@contextmanager
def _dask_silenced() -> Iterator[None]:
    """Turn off Dask's log, which has a traceback for each failure that we explain ourselves."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
