"""A child process with its pipes and limits, from its start until it is reaped.

Python can set limits between fork and exec only with `preexec_fn`, which makes a spawn many times
slower. So a launcher sets them on itself and becomes the program: `sh`, or under `confine` our own.
"""

import asyncio
import errno
import fcntl
import os
import resource
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

import anyio

from blackjack.errors import HostError
from blackjack.process import orphans, user
from blackjack.process.executable import check_startable
from blackjack.process.monitor import COUNTS_TASKS, Monitor
from blackjack.process.program import MIB, CannotStart, Program
from blackjack.process.sandbox import confine
from blackjack.text import quoted

DESCRIPTORS_PER_CHILD = 8
"""Three pipes, both ends of the kill pipe, a pidfd, and some more during the spawn."""

STDERR_TAIL = 2000
_PIPE_SIZE = 1 << 16
_RETRY_PAUSES = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8)


class Child:
    """A running program. Our ends of its pipes do not block, and we keep the end of its stderr.

    The pipes are our own and not asyncio's, whose `wait()` hangs while a grandchild holds one.
    """

    def __init__(
        self,
        process: asyncio.subprocess.Process,
        pipes: Sequence[int],
        on_stderr: Callable[[bytes], None] | None,
        monitor: Monitor,
        scratch_folder: str | None,
        spares_group: bool,
    ) -> None:
        self._spares_group = spares_group
        self.monitor = monitor
        monitor.start(process.pid)
        self._scratch = scratch_folder
        self._process = process
        self.pid = process.pid
        self.stdin, self.stdout, self._stderr, *self._kill_pipe = pipes
        self.stderr_tail = b""
        self.status: int | None = None  # the exit status, which is negative for a signal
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
        parent: Sequence[str] = (),
    ) -> "Child":
        """Start a program, with retries if the host fails. Raises CannotStart or HostError.

        `parent` is a command of ours that runs the rest of its command line. With one, the
        program's descendants are not killed at its exit, but only by `destroy`.
        """
        check_startable(program)
        pauses = iter(_RETRY_PAUSES)
        while True:
            try:
                with anyio.CancelScope(shield=True), ExitStack() as undo:
                    folder = None
                    if _gets_a_scratch_folder(program):
                        folder = confine.make_scratch(orphans.our_mark())
                        undo.callback(confine.remove_tree, folder)
                        user.share(folder, program.limits, 0o770)
                    monitor = Monitor(program)
                    argv, env = _launch_command(program, arguments, monitor.task_ceiling, folder)
                    process, pipes = await _spawn([*parent, *argv], env, program)
                    undo.pop_all()
                    return cls(process, pipes, on_stderr, monitor, folder, bool(parent))
            except OSError as error:
                check_startable(program)  # it may have gone meanwhile
                what = quoted(program.argv[0], 200)
                if error.errno == errno.E2BIG:
                    raise CannotStart(f"{what}: {error.strerror}") from None
                if (pause := next(pauses, None)) is None or error.filename == program.dir:
                    raise HostError(f"the host could not start {what}: {error.strerror}") from None
                await anyio.sleep(pause)

    def send_signal(self, number: int) -> None:
        """Signal the process alone, and not its process group."""
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def close_stdin(self) -> None:
        if self.stdin >= 0:
            os.close(self.stdin)
            self.stdin = -1

    def drain_stderr(self) -> int:
        """Read what is waiting on stderr, and return the number of bytes."""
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
        """Kill the child and free all that it had. Call it once. It cannot be cancelled."""
        with anyio.CancelScope(shield=True):
            if self._spares_group or not self._reaped.done():
                self._kill_group()
            await self._reaped
            self.monitor.stop()
            await orphans.kill_leftovers(self.pid)
            if self._scratch and not confine.remove_if_empty(self._scratch):
                await anyio.to_thread.run_sync(confine.remove_tree, self._scratch)
        self.drain_stderr()
        self.close_stdin()
        for fd in (self.stdout, self._stderr):
            asyncio.get_running_loop().remove_reader(fd)
        for fd in (self.stdout, self._stderr, *self._kill_pipe):
            os.close(fd)

    async def _reap(self) -> None:
        self.status = await self._process.wait()
        self.monitor.is_reaped = True
        if not self._spares_group:
            self._kill_group()  # now, before another group can get the same number
        self.on_exit()

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)


async def _spawn(
    argv: list[str], env: dict[str, str], program: Program
) -> tuple[asyncio.subprocess.Process, list[int]]:
    with ExitStack() as theirs, ExitStack() as ours, orphans.starting() as mark:

        def pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
            ends = os.pipe()
            reader.callback(os.close, ends[0])
            writer.callback(os.close, ends[1])
            return ends

        its_stdin, stdin = pipe(theirs, ours)
        stdout, its_stdout = pipe(ours, theirs)
        stderr, its_stderr = pipe(ours, theirs)
        kill_pipe = pipe(ours, ours)
        process = await asyncio.create_subprocess_exec(
            *argv,
            stdin=its_stdin,
            stdout=its_stdout,
            # On one pipe, a build's lines keep their order, so the same error reads the same.
            stderr=its_stdout if program.access.building else its_stderr,
            cwd=program.dir,
            env=env | {orphans.MARK_VARIABLE: mark},
            start_new_session=True,
            **user.spawn_options(program.limits),
        )
        orphans.register(process.pid, mark)
        ours.pop_all()
    _tie_to_this_process(kill_pipe, process.pid)
    for fd in (stdin, stdout, stderr):
        os.set_blocking(fd, False)
    return process, [stdin, stdout, stderr, *kill_pipe]


def _tie_to_this_process(kill_pipe: Sequence[int], group: int) -> None:
    """Have the kernel kill `group` when we die, even from SIGKILL.

    We hold both ends of an idle pipe. When either end closes, the kernel sends the other end's "I/O
    is possible" signal. We set that signal to SIGKILL, and its receiver to the group.
    """
    if sys.platform == "linux":
        with suppress(OSError):  # it has ended already
            for fd in kill_pipe:
                fcntl.fcntl(fd, fcntl.F_SETOWN, -group)
                fcntl.fcntl(fd, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(fd, fcntl.F_SETFL, os.O_ASYNC)


def _gets_a_scratch_folder(program: Program) -> bool:
    """Return True if it may be unable to write elsewhere, or plays several games at once."""
    limits = program.limits
    return bool(limits.confine or program.access.players_log or user.account_for(limits))


def _launch_command(
    program: Program, arguments: Sequence[str], task_ceiling: int, scratch: str | None
) -> tuple[list[str], dict[str, str]]:
    """Return the command line and the environment that start a program under its limits."""
    argv = [program.argv[0], *_java_options(program, scratch), *program.argv[1:], *arguments]
    limits = _kernel_limits(program, task_ceiling)
    if scratch and program.limits.confine:
        return confine.command(program, argv, limits, scratch)
    env = program.environment()
    if scratch:
        moved = ("TMPDIR", "HOME") if user.account_for(program.limits) else ("TMPDIR",)
        env |= dict.fromkeys(moved, scratch) | program.env
    # A shell passes on only the variables whose names it accepts, so `env` adds the others.
    odd = [f"{key}={env[key]}" for key in env if not (key.isascii() and key.isidentifier())]
    restore = ["/usr/bin/env", "--", *odd] if odd else []
    return ["/bin/sh", "-c", _ulimit_script(limits), "sh", *restore, *argv], env


def _ulimit_script(limits: dict[int, int]) -> str:
    """Write the launcher's script. The program's words are arguments, so `sh` never parses them."""
    steps = ["ulimit -c 0", f"ulimit -f {limits[resource.RLIMIT_FSIZE] // 512}"]
    if tasks := limits.get(resource.RLIMIT_NPROC):
        steps.append(f"{{ ulimit -u {tasks} || ulimit -p {tasks}; }} 2>&-")  # bash, then dash
    return "; ".join([*steps, "unset PWD", 'exec "$@"'])


def _kernel_limits(program: Program, task_ceiling: int) -> dict[int, int]:
    """Choose the kernel's limits. The one on processes is higher than the monitor's.

    There is none on memory. It would make malloc return NULL, and nothing would show afterwards
    that our limit caused the crash.
    """
    limits = {resource.RLIMIT_FSIZE: program.limits.file_size * MIB}
    if COUNTS_TASKS:
        limits[resource.RLIMIT_NPROC] = task_ceiling
    for which, wanted in limits.items():
        ours = resource.getrlimit(which)[0]
        limits[which] = wanted if ours == resource.RLIM_INFINITY else min(wanted, ours)
    return limits


def _java_options(program: Program, scratch: str | None) -> list[str]:
    """Limit a JVM's heap. By default it sizes the heap by the host, and lets garbage fill it."""
    if os.path.basename(program.argv[0]) != "java":
        return []
    options = [] if scratch is None else confine.java_options(scratch)
    if not any(word.startswith(("-Xms", "-Xmx", "-XX:Max")) for word in program.argv):
        options.append(f"-Xmx{program.limits.memory * 2 // 3}m")
    return options
