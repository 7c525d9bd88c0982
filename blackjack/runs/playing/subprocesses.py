"""Starts and stops a process of our own that starts players, such as a worker."""

import asyncio
import os
import socket
import sys
from contextlib import suppress

import anyio

from blackjack.errors import HostError
from blackjack.runs.inputs.commands import PACKAGE_PARENT
from blackjack.transport import marks
from blackjack.transport.limits import MIB
from blackjack.transport.remains import clear_up_after

_TIME_TO_CLEAN_UP = 15.0
# Imports leave no garbage, so looking for it only delays the first hand.
_RUN_MAIN = "import gc; gc.disable(); from {} import main; gc.freeze(); gc.enable(); main()"


async def start_subprocess(
    module: str, *arguments: str
) -> tuple[asyncio.subprocess.Process, socket.socket]:
    """Runs the module's `main`. Returns the process, and a socket to its stdin.

    It stays in our group, so Ctrl-Z stops it too.
    """
    search_path = filter(None, [os.environ.get("PYTHONPATH"), PACKAGE_PARENT])
    environment = os.environ | {
        **marks.handed_down(),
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
        clear_up_after(marks.of_worker(process.pid))
    return stderr[-2000:].decode(errors="replace")
