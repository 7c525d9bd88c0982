"""What a worker tells the main process, one JSON value a line. It is sent `Job`s the same way.

Starts and stops a process of our own that starts players, such as a worker.
"""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, TypeAlias

import anyio
import msgspec
from msgspec import Struct

from blackjack.config.commands import PACKAGE_PARENT
from blackjack.errors import HostError
from blackjack.execution.jobs import Record
from blackjack.execution.table_view import TableView
from blackjack.process import orphans
from blackjack.process.limits import MIB
from blackjack.process.orphans import clean_up_after

_LONGEST_LINE = 1 << 30  # a record grows with the rounds
_TIME_TO_CLEAN_UP = 15.0
# Imports leave no garbage, so looking for it only delays the first hand.
_RUN_MAIN = "import gc; gc.disable(); from {} import main; gc.freeze(); gc.enable(); main()"


class Finished(Struct, tag=True):
    record: Record


class Failed(Struct, tag=True):
    """The host or the engine failed in this match."""

    match: int
    reason: str


class TableViews(Struct, tag=True):
    tables: list[TableView]


class Overloaded(Struct, tag=True):
    pass


WorkerMessage: TypeAlias = Finished | Failed | TableViews | Overloaded


class Wire:
    """One end. When the other is gone, sending does nothing and `messages` ends."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def over(cls, end: socket.socket) -> "Wire":
        return cls(*await asyncio.open_unix_connection(sock=end, limit=_LONGEST_LINE))

    @property
    def is_backed_up(self) -> bool:
        return self._writer.transport.get_write_buffer_size() > 0

    def send(self, message: Struct) -> None:
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode(message) + b"\n")

    async def messages(self, kinds: Any) -> AsyncIterator[Any]:
        decoder = msgspec.json.Decoder(kinds)
        with suppress(ConnectionError):
            while (line := await self._reader.readline()).endswith(b"\n"):
                yield decoder.decode(line)

    def close(self) -> None:
        self._writer.transport.abort()


async def start_subprocess(
    module: str, *arguments: str
) -> tuple[asyncio.subprocess.Process, socket.socket]:
    """Runs the module's `main`. Returns the process, and a socket to its stdin.

    It stays in our group, so Ctrl-Z stops it too.
    """
    search_path = filter(None, [os.environ.get("PYTHONPATH"), PACKAGE_PARENT])
    environment = os.environ | {
        **orphans.worker_environment(),
        "PYTHONPATH": os.pathsep.join(search_path),
        "OPENBLAS_NUM_THREADS": "1",  # numpy would start a thread for each core
        # Or glibc gives scoring's arrays back after each match, and faults them in for the next.
        "MALLOC_MMAP_THRESHOLD_": str(4 * MIB),
        "MALLOC_TRIM_THRESHOLD_": str(16 * MIB),
    }
    try:
        ours, theirs = socket.socketpair()
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-c", _RUN_MAIN.format(module), *arguments),
                stdin=theirs.fileno(),
                stdout=asyncio.subprocess.DEVNULL,
                stderr=asyncio.subprocess.PIPE,
                env=environment,
            )
    except OSError as error:
        raise HostError(f"the host could not start a worker: {error.strerror}") from None
    return process, ours


async def stop_subprocess(process: asyncio.subprocess.Process) -> str:
    """Close its socket first, which tells it to end. Returns the end of its stderr."""
    stderr = b""
    with anyio.move_on_after(_TIME_TO_CLEAN_UP):
        _, stderr = await process.communicate()
    if process.returncode is None:
        with suppress(ProcessLookupError):
            process.kill()
    if await process.wait() != 0:
        clean_up_after(orphans.worker_mark(process.pid))
    return stderr[-2000:].decode(errors="replace")
