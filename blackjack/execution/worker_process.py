"""Starts one of our own modules as a process, and exchanges messages with it.

Each message is one line of JSON, on a socket that is the process's stdin.
"""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import anyio
import msgspec
from msgspec import Struct

from blackjack.config.commands import PACKAGE_PARENT
from blackjack.errors import HostError
from blackjack.process import orphans
from blackjack.process.program import MIB

_LONGEST_LINE = 1 << 30  # a record grows with the rounds
_TIME_TO_CLEAN_UP = 15.0
# Imports leave no garbage, so looking for it only delays the first hand.
_RUN_MAIN = "import gc; gc.disable(); from {} import main; gc.freeze(); gc.enable(); main()"


class Wire:
    """One end of a worker's socket. When the other end is gone, `messages` ends."""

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


async def start_worker(module: str, *arguments: str) -> tuple[asyncio.subprocess.Process, Wire]:
    """Run the module's `main` in a new process. It stays in our group, so Ctrl-Z stops it too."""
    search_path = filter(None, [os.environ.get("PYTHONPATH"), PACKAGE_PARENT])
    environment = os.environ | {
        **orphans.worker_environment(),
        "PYTHONPATH": os.pathsep.join(search_path),
        "OPENBLAS_NUM_THREADS": "1",  # numpy would start a thread for each core
        # Without these, glibc unmaps the scoring arrays after each match, and maps them again.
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
    return process, await Wire.over(ours)


async def wait_for_exit(process: asyncio.subprocess.Process) -> str:
    """Wait for a worker to end, or else kill it and its players. Return the end of its stderr."""
    stderr = b""
    with anyio.move_on_after(_TIME_TO_CLEAN_UP):
        _, stderr = await process.communicate()
    if process.returncode is None:
        with suppress(ProcessLookupError):
            process.kill()
    if await process.wait() != 0:
        orphans.clean_up_after(orphans.worker_mark(process.pid))
    return stderr[-2000:].decode(errors="replace")
