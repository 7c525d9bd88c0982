"""One started program, with its pipes, from spawn to reaping."""

import asyncio
import fcntl
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import anyio

from blackjack.errors import HostError
from blackjack.text import quoted
from blackjack.transport import poller, strays
from blackjack.transport.program import (
    PROGRAMS_OWN_ERRORS,
    CannotStart,
    Program,
    check_first_line,
    explain_exec_error,
)

DESCRIPTORS_PER_CHILD = 8
"""Three pipes, a lifeline and a pidfd, and its share of those that are open during a spawn."""

STDERR_TAIL = 2000
_PIPE_SIZE = 1 << 16
_RETRY_PAUSES = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8)


class Child:
    """Our ends of its pipes do not block. Its stderr is drained, and the tail kept.

    The pipes are our own and not asyncio's, whose `wait()` hangs while a grandchild holds one.
    """

    def __init__(
        self,
        process: asyncio.subprocess.Process,
        pipes: Sequence[int],
        on_stderr: Callable[[bytes], None] | None,
    ) -> None:
        self._process = process
        self.pid = process.pid
        self.stdin, self.stdout, self._stderr, *self._lifeline = pipes
        self.stderr_tail = b""
        self.status: int | None = None  # as it ended; negative for a signal
        self.on_exit: Callable[[], None] = lambda: None
        self._on_stderr = on_stderr
        self._reaped = asyncio.ensure_future(self._reap())
        poller.watch(self._stderr, self.drain_stderr)

    @classmethod
    async def start(
        cls,
        program: Program,
        arguments: Sequence[str] = (),
        on_stderr: Callable[[bytes], None] | None = None,
    ) -> "Child":
        """Raises CannotStart if the program is to blame. The host gets time to recover."""
        if program.failure:
            raise CannotStart(program.failure.reason)
        if program.limits.confine:
            raise HostError("this release cannot enforce confine = true")
        check_first_line(program)
        pauses = iter(_RETRY_PAUSES)
        while True:
            try:
                with anyio.CancelScope(shield=True):
                    return cls(*await _spawn(program, arguments), on_stderr)
            except OSError as error:
                if error.errno in PROGRAMS_OWN_ERRORS and error.filename is not None:
                    raise CannotStart(explain_exec_error(program, error)) from None
                if (pause := next(pauses, None)) is None:
                    what = quoted(program.argv[0], 200)
                    raise HostError(f"the host could not start {what}: {error.strerror}") from None
                await anyio.sleep(pause)

    def send_signal(self, number: int) -> None:
        """To the process alone, not its group."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def close_stdin(self) -> None:
        if self.stdin >= 0:
            os.close(self.stdin)
            self.stdin = -1

    def drain_stderr(self) -> int:
        """Returns how many bytes were waiting."""
        try:
            data = os.read(self._stderr, _PIPE_SIZE)
        except BlockingIOError:
            return 0
        if not data:
            poller.unwatch(self._stderr)
        elif self._on_stderr:
            self._on_stderr(data)
        self.stderr_tail = (self.stderr_tail + data[-STDERR_TAIL:])[-STDERR_TAIL:]
        return len(data)

    async def ends_within(self, seconds: float) -> bool:
        if not self._reaped.done():
            await asyncio.wait([self._reaped], timeout=seconds)
        return self._reaped.done()

    async def destroy(self) -> None:
        """Leave no process, zombie or descriptor. Call it once; cancellation waits for it."""
        with anyio.CancelScope(shield=True):
            if not self._reaped.done():
                self._kill_group()
            await self._reaped
            await strays.sweep(self.pid)
        self.drain_stderr()
        self.close_stdin()
        for fd in (self.stdout, self._stderr):
            poller.unwatch(fd)
        for fd in (self.stdout, self._stderr, *self._lifeline):
            os.close(fd)

    async def _reap(self) -> None:
        self.status = await self._process.wait()
        self._kill_group()  # now, while its number cannot yet mean another group
        self.on_exit()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)


async def _spawn(
    program: Program, arguments: Sequence[str]
) -> tuple[asyncio.subprocess.Process, list[int]]:
    with ExitStack() as theirs, ExitStack() as ours, strays.starting() as mark:

        def pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
            ends = os.pipe()
            reader.callback(os.close, ends[0])
            writer.callback(os.close, ends[1])
            return ends

        its_stdin, stdin = pipe(theirs, ours)
        stdout, its_stdout = pipe(ours, theirs)
        stderr, its_stderr = pipe(ours, theirs)
        lifeline = pipe(ours, ours)
        process = await asyncio.create_subprocess_exec(
            *program.argv,
            *arguments,
            stdin=its_stdin,
            stdout=its_stdout,
            stderr=its_stderr,
            cwd=program.dir,
            env=program.environment() | {strays.MARK: mark},
            start_new_session=True,
        )
        strays.spare(process.pid, mark)
        ours.pop_all()
    _tie_to_this_process(lifeline, process.pid)
    for fd in (stdin, stdout, stderr):
        os.set_blocking(fd, False)
    return process, [stdin, stdout, stderr, *lifeline]


def _tie_to_this_process(lifeline: Sequence[int], group: int) -> None:
    """Have the kernel kill `group` when we die, even of SIGKILL.

    We hold both ends of an idle pipe. Whichever closes first, the other's "I/O is possible" signal
    goes out, and we choose which signal that is and who gets it.
    """
    if sys.platform == "linux":
        with suppress(OSError):  # it has ended already
            for fd in lifeline:
                fcntl.fcntl(fd, fcntl.F_SETOWN, -group)
                fcntl.fcntl(fd, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(fd, fcntl.F_SETFL, os.O_ASYNC)
