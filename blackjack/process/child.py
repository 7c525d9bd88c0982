"""One started program, with its pipes, from spawn to reaping."""

import asyncio
import errno
import fcntl
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import anyio

from blackjack.errors import HostError
from blackjack.process import orphans
from blackjack.process.executable import check_startable
from blackjack.process.launch import Launch, launch_for
from blackjack.process.monitor import Monitor
from blackjack.process.program import CannotStart, Program
from blackjack.process.sandbox import scratch
from blackjack.text import quoted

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
        monitor: Monitor,
        scratch_folder: str | None,
    ) -> None:
        self.monitor = monitor
        monitor.admit(process.pid)
        self._scratch = scratch_folder
        self._process = process
        self.pid = process.pid
        self.stdin, self.stdout, self._stderr, *self._lifeline = pipes
        self.stderr_tail = b""
        self.status: int | None = None  # as it ended; negative for a signal
        self.on_exit: Callable[[], None] = lambda: None
        self._on_stderr = on_stderr
        self._reaped = asyncio.ensure_future(self._reap())
        asyncio.get_running_loop().add_reader(self._stderr, self.drain_stderr)

    @classmethod
    async def start(
        cls,
        program: Program,
        arguments: Sequence[str] = (),
        on_stderr: Callable[[bytes], None] | None = None,
    ) -> "Child":
        """Raises CannotStart if the program is to blame. The host gets time to recover."""
        check_startable(program)
        pauses = iter(_RETRY_PAUSES)
        while True:
            try:
                with anyio.CancelScope(shield=True), ExitStack() as undo:
                    folder = scratch.make(orphans.our_mark()) if program.limits.confine else None
                    if folder:
                        undo.callback(scratch.remove, folder)
                    monitor = Monitor(program)
                    launch = launch_for(program, arguments, monitor.task_ceiling, folder)
                    process, pipes = await _spawn(launch, program.dir)
                    undo.pop_all()
                    return cls(process, pipes, on_stderr, monitor, folder)
            except OSError as error:
                check_startable(program)  # it may have gone meanwhile
                if error.errno == errno.E2BIG:
                    raise CannotStart(f"{quoted(program.argv[0], 200)}: {error.strerror}") from None
                if (pause := next(pauses, None)) is None or error.filename == program.dir:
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
            asyncio.get_running_loop().remove_reader(self._stderr)
        elif self._on_stderr:
            self._on_stderr(data)
        self.stderr_tail = (self.stderr_tail + data[-STDERR_TAIL:])[-STDERR_TAIL:]
        return len(data)

    async def ends_within(self, seconds: float) -> bool:
        if not self._reaped.done():
            await asyncio.wait([self._reaped], timeout=seconds)
        return self._reaped.done()

    async def destroy(self) -> None:
        """Leave no process, zombie, descriptor or file. Call it once; cancellation waits for it."""
        with anyio.CancelScope(shield=True):
            if not self._reaped.done():
                self._kill_group()
            await self._reaped
            self.monitor.release()
            await orphans.sweep(self.pid)
            if self._scratch and not scratch.remove_if_empty(self._scratch):
                await anyio.to_thread.run_sync(scratch.remove, self._scratch)
        self.drain_stderr()
        self.close_stdin()
        for fd in (self.stdout, self._stderr):
            asyncio.get_running_loop().remove_reader(fd)
        for fd in (self.stdout, self._stderr, *self._lifeline):
            os.close(fd)

    async def _reap(self) -> None:
        self.status = await self._process.wait()
        self.monitor.is_reaped = True
        self._kill_group()  # now, while its number cannot yet mean another group
        self.on_exit()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)


async def _spawn(launch: Launch, folder: str) -> tuple[asyncio.subprocess.Process, list[int]]:
    with ExitStack() as theirs, ExitStack() as ours, orphans.starting() as mark:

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
            *launch.argv,
            stdin=its_stdin,
            stdout=its_stdout,
            stderr=its_stderr,
            cwd=folder,
            env=launch.env | {orphans.MARK_VARIABLE: mark},
            start_new_session=True,
        )
        orphans.spare(process.pid, mark)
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
