"""Building the entrants that have a `build` or a C `strategy`. A failure affects one entrant."""

import atexit
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from time import monotonic

import anyio
from msgspec.structs import replace

from blackjack import process
from blackjack.builds import host_checks
from blackjack.builds.control import compiler_of, control_build
from blackjack.builds.output import Completed, run_to_end
from blackjack.builds.program_locks import ProgramWatch
from blackjack.config import commands
from blackjack.config.settings import Entrant
from blackjack.config.strategies import ADAPTERS, BINARY
from blackjack.config.text_file import without_bom
from blackjack.errors import HostError
from blackjack.game.callbacks import SIGNATURES
from blackjack.process import host, orphans
from blackjack.process.event_loop import Stop, stop_signals, task_group
from blackjack.process.executable import check_present, read_start
from blackjack.process.program import MIB, CannotStart, Failure, Program
from blackjack.process.retry import RetryReason, run_with_retries
from blackjack.process.sandbox.installed import is_runtime
from blackjack.process.user import account_for, share
from blackjack.terminal.lines import FAINT, Line, bar
from blackjack.terminal.look import in_foreground, is_screen
from blackjack.terminal.status_line import StatusLine
from blackjack.text import counted, duration

LOGS_FOLDER = "builds"

_PROGRESS_INTERVAL = 5.0
_BAR_WIDTH = 30
# An undefined function, as GNU ld, lld and Apple's linker report it.
_UNDEFINED = re.compile(r'undefined (?:reference to .|symbol: )(\w+)|"_(\w+)", referenced from')


def build_entrants(
    entrants: Sequence[Entrant],
    logs: Path | None = None,
    say: Callable[[str], None] | None = None,
    noun: str = "entrant",
) -> tuple[Entrant, ...]:
    """Return the entrants, ready to play. If a build failed, `program.failure` says how.

    Logs are kept in the folder `logs`. `say` gets lines of progress, which a command on a terminal
    draws as one line instead. They name no entrant and quote no compiler: the screen may be public.

    Call it outside any event loop, and under `lock_programs`. A signal stops every build, and
    raises KeyboardInterrupt or SystemExit.
    Raises InputError if entrants are to be confined, and this host cannot do that.
    Raises HostError if a build fails, and a correct program fails in the same place too.
    """
    host_checks.check_host(entrants)
    if not any(entrant.build for entrant in entrants):
        return tuple(entrants)
    builds = _Builds(entrants, logs, say, noun)
    watch = ProgramWatch(entrants)
    with orphans.adopting() if process.is_a_command else nullcontext():
        stopped_by = anyio.run(builds.run)
    if stopped_by:
        builds.say("Stopped while building. Nothing was played.")
        raise KeyboardInterrupt if stopped_by == signal.SIGINT else SystemExit(128 + stopped_by)
    # A build may change the files of another entrant that shares them.
    watch.check((entrant.name for entrant in entrants), may_change=True)
    return tuple(builds.entrants)


def unless_removed(dealer: Entrant) -> Entrant:
    """Return a built dealer, with a failure if the later build of its player has removed it."""
    program = dealer.program
    if program.failure or os.path.exists(program.argv[0]):
        return dealer
    failure = Failure("the build of the player removed it. Let each build keep the other's program")
    return replace(dealer, program=replace(program, failure=failure))


def _strategy_folder(entrant: Entrant, logs: Path | None) -> Path:
    """Choose where C strategies are built: in the run's folder, unless another user runs them."""
    limits = entrant.program.limits
    if not account_for(limits):
        return logs or temporary_folder()
    folder = Path(f"{logs.resolve().parent}-strategies") if logs else temporary_folder()
    folder.mkdir(exist_ok=True)
    share(folder, limits, 0o710)
    return folder


def temporary_folder() -> Path:
    """Make a folder for builds that belong to no run. It is removed when this process ends."""
    folder = tempfile.mkdtemp(prefix="bj-built-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


class _Builds:
    def __init__(
        self,
        entrants: Sequence[Entrant],
        logs: Path | None,
        say: Callable[[str], None] | None,
        noun: str,
    ) -> None:
        self._noun = noun
        self.entrants = list(entrants)
        self._logs = logs
        self.say = say or (lambda _: None)
        is_watched = say is not None and process.is_a_command
        self._draws = is_watched and is_screen(sys.stderr) and in_foreground(sys.stderr)
        self._total = sum(1 for entrant in entrants if entrant.build)
        self._done = self._failed = 0
        self._began = monotonic()
        self._outputs: dict[object, Completed] = {}
        self._unbuilt = tuple(entrants)
        has_strategies = any(each.strategy for each in entrants)
        self._strategy_folder = _strategy_folder(entrants[0], logs) if has_strategies else None

    async def run(self) -> int | None:
        """Run every build, and return the signal that stopped them, if any."""
        if not self._draws:
            self.say(f"Building {counted(self._total, self._noun)}")
        signals = (
            stop_signals(signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
            if threading.current_thread() is threading.main_thread()
            else nullcontext(Stop())
        )
        async with signals as stop, task_group() as tasks:
            tasks.start_soon(StatusLine(self._draw).run if self._draws else self._report_progress)
            cores = anyio.Semaphore(host.usable_cores())
            async with task_group() as builds:
                for queue in self._queues():
                    builds.start_soon(self._build_in_turn, queue, cores)
            await self._confirm_failures()
            tasks.cancel_scope.cancel()
        if not stop.signal:
            self.say(self._summary())
        return stop.signal

    def _summary(self) -> str:
        failed = self._failed
        built = f"Built {self._total - failed:,} of {self._total:,} in {self._time_taken()}"
        if not failed:
            return built + (f". Logs: {self._logs}" if self._logs else "")
        where = f" The logs in {self._logs} say why." if self._logs else ""
        return f"{built}. {counted(failed, 'build')} failed.{where}"

    def _queues(self) -> list[list[int]]:
        """Group the builds by folder. Those of one folder take turns, since they share files."""
        queues: defaultdict[object, list[int]] = defaultdict(list)
        queue_of: dict[object, object] = {}
        for index, entrant in enumerate(self.entrants):
            if entrant.build:
                first = entrant.program.argv[0]  # for Java, it is the same for a whole class
                folder = entrant.program.dir if is_runtime(first) else os.path.dirname(first)
                key = _build_key(entrant)
                queue = index if entrant.strategy else queue_of.setdefault(key, folder)
                queues[queue].append(index)
        return list(queues.values())

    async def _build_in_turn(self, queue: list[int], cores: anyio.Semaphore) -> None:
        for index in queue:
            async with cores:
                await self._build(index, _run)
            self._done += not self.entrants[index].program.failure  # a failure is tried again

    async def _confirm_failures(self) -> None:
        """Run each failed build's control, and then that build again, one at a time.

        The host may have been short of something only while several builds ran.
        """
        first_tries, self._outputs = self._outputs, {}

        async def attempt(entrant: Entrant) -> tuple[Completed, RetryReason]:
            result = await _run(entrant)
            return result, result.retry_reason

        async def run_again(entrant: Entrant) -> Completed:
            first = first_tries[_build_key(entrant)]
            await control_build(entrant, _builder_of(entrant), first.output.lines())
            return first if first.was_stopped else await run_with_retries(lambda: attempt(entrant))

        failed = [
            index
            for index, entrant in enumerate(self.entrants)
            if self._unbuilt[index].build and entrant.program.failure
        ]
        for index in failed:
            await self._build(index, run_again)
            self._done += 1
            self._failed += bool(self.entrants[index].program.failure)

    async def _build(self, index: int, run: Callable[[Entrant], Awaitable[Completed]]) -> None:
        entrant = placed = self._unbuilt[index]
        label = _label(index + 1, entrant)
        if entrant.strategy:
            assert self._strategy_folder
            placed = _strategy_build(entrant, self._strategy_folder / label)
        if (key := _build_key(placed)) not in self._outputs:
            self._outputs[key] = await run(placed)
        result = self._outputs[key]
        self._keep_log(label, placed, result)
        program = replace(_program_of(placed, result), dir=entrant.program.dir)
        is_in_place = not (entrant.strategy or program.failure)
        compiler = compiler_of(_builder_of(entrant), result.output.lines()) if is_in_place else ""
        self.entrants[index] = replace(entrant, program=program, build=None, compiler=compiler)

    def _keep_log(self, label: str, entrant: Entrant, result: Completed) -> None:
        if self._logs is None:
            return
        assert entrant.build
        path = self._logs / f"{label}.log"
        try:
            self._logs.mkdir(parents=True, exist_ok=True)
            path.write_text(result.output.log(entrant.build.words, result.ending), encoding="utf-8")
        except OSError as error:
            raise HostError(f"cannot write {path}: {error.strerror}") from None

    async def _report_progress(self) -> None:
        while True:
            await anyio.sleep(_PROGRESS_INTERVAL)
            self.say(f"[{self._time_taken()}] {self._count()}")

    def _draw(self, width: int) -> Line:
        meter = bar(self._done / self._total, min(_BAR_WIDTH, width // 3))
        return meter + f" {self._count()}" + Line(f"  {self._time_taken()}", FAINT)

    def _count(self) -> str:
        return f"Building {min(self._done + 1, self._total):,} of {self._total:,}"

    def _time_taken(self) -> str:
        return duration(monotonic() - self._began)


def _program_of(entrant: Entrant, result: Completed) -> Program:
    """Return what the build has made, or a program whose `failure` says why there is none."""
    assert entrant.build
    if not result.ending:
        try:
            return commands.resolve_built(entrant.build.command, entrant.program)
        except CannotStart as missing:
            reason = f"its build succeeded, but {missing}"
    elif entrant.strategy and (reason := _missing_callbacks(result.output.lines())):
        return replace(entrant.program, failure=Failure(reason))
    else:
        reason = result.failure("its build")
    failure = Failure(reason, "\n".join(result.output.excerpt()), result.exit_status)
    return replace(entrant.program, failure=failure)


def _label(number: int, entrant: Entrant) -> str:
    safe_name = re.sub(r"[^\w-]+", "_", entrant.name)[:50]
    return f"{number}-{safe_name}"


def _build_key(entrant: Entrant) -> object:
    """Return a key that is equal for entrants that share one run of a build."""
    assert entrant.build
    return entrant.build.words, entrant.program.dir, tuple(sorted(entrant.program.env.items()))


def _builder_of(entrant: Entrant) -> Program:
    assert entrant.build
    return commands.builder_for(entrant.build.words, entrant.program)


async def _run(entrant: Entrant) -> Completed:
    builder = _builder_of(entrant)
    check_present(builder.dir)
    mode = os.stat(builder.dir).st_mode
    result = await run_to_end(builder, builder.limits.build_time)
    with suppress(OSError):  # if a build made its folder read-only, the control would fail
        if os.stat(builder.dir).st_mode != mode:
            os.chmod(builder.dir, mode)
    return result


def _strategy_build(entrant: Entrant, folder: Path) -> Entrant:
    """Turn a C strategy into an entrant with an ordinary build in `folder`.

    Nothing is written beside the source. The source is linked into `folder`, since a compiler would
    prefer a card.h beside the source to ours.
    """
    assert entrant.build and entrant.strategy
    source, program = Path(entrant.strategy), entrant.program
    folder = folder.resolve()
    files = {path.name: path for path in source.parent.glob("*.h")}
    files |= {"card.h": ADAPTERS / "card.h", source.name: source}
    try:
        shutil.rmtree(folder, ignore_errors=True)  # left by a run that was stopped
        folder.mkdir(parents=True)
        for name, target in files.items():
            _link_or_convert(target, folder / name)
    except OSError as error:
        raise HostError(f"cannot write in {folder}: {error.strerror}") from None
    # Keep this folder's name out of the binary: --reuse needs the same binary for the same source.
    words = (*entrant.build.words, f"-fdebug-prefix-map={folder}={source.parent}")
    access = replace(program.access, own=(*program.access.own, str(folder)))
    program = replace(program, argv=(str(folder / BINARY),), dir=str(folder), access=access)
    return replace(entrant, program=program, build=replace(entrant.build, words=words))


def _missing_callbacks(build_lines: Sequence[str]) -> str:
    """Return a message if the linker's output shows undefined callbacks, or an empty string."""
    undefined = {a or b for line in build_lines for a, b in _UNDEFINED.findall(line)}
    missing = [name for name in SIGNATURES if name in undefined]
    if not missing:
        return ""
    signatures = " and ".join(f"`{SIGNATURES[name]}`" for name in missing)
    return f"it lacks {', '.join(missing)}. Define {signatures}, without static"


def _link_or_convert(source: Path, place: Path) -> None:
    """Link `place` to `source`, or write a UTF-8 copy if a compiler could not read the source."""
    # Never copy through a link, which may lead to a file that a confined build must not see.
    start = b"" if source.is_symlink() else read_start(source, MIB) or b""
    if len(start) < MIB and (plain := without_bom(start)) != start:
        place.write_bytes(plain)
    else:
        place.symlink_to(source)
