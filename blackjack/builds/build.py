"""Builds the entrants that have a `build`. One that fails is that entrant's fault, and no more."""

import os
import re
import signal
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from time import monotonic

import anyio
from msgspec.structs import replace

from blackjack import process
from blackjack.builds import host_checks, workshop
from blackjack.builds.control import compiler_of, control_build
from blackjack.builds.output import Completed, run_to_end
from blackjack.builds.program_locks import ProgramWatch
from blackjack.config import commands
from blackjack.config.settings import Entrant
from blackjack.errors import HostError
from blackjack.process import host, orphans
from blackjack.process.event_loop import Stop, stop_signals, task_group
from blackjack.process.executable import check_present
from blackjack.process.program import CannotStart, Failure, Program
from blackjack.process.retry import Doubt, retry_while_in_doubt
from blackjack.text import counted, duration, quoted

LOGS_FOLDER = "builds"

_TELL_INTERVAL = 5.0


def build_entrants(
    entrants: Sequence[Entrant],
    logs: Path | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> tuple[Entrant, ...]:
    """The entrants, ready to play. If a build failed, `program.failure` says how.

    Logs are kept in the folder `logs`, and `tell` gets lines of progress. Call it outside any event
    loop, and under `lock_programs`. A signal stops every build, and comes out as KeyboardInterrupt
    or SystemExit. Raises InputError if entrants are to be confined, and this host cannot do that.
    Raises HostError if a build fails where a correct program's would too.
    """
    host_checks.check_host(entrants)
    if not any(entrant.build for entrant in entrants):
        return tuple(entrants)
    builds = _Builds(entrants, logs, tell)
    ready = ProgramWatch(entrants)
    with orphans.adopting() if process.is_a_command else nullcontext():
        stopped_by = anyio.run(builds.run)
    if stopped_by:
        tell("Stopped while building. Nothing was played.")
        raise KeyboardInterrupt if stopped_by == signal.SIGINT else SystemExit(128 + stopped_by)
    ready.check((entrant.name for entrant in entrants), may_change=True)  # as by a shared build
    return tuple(builds.entrants)


class _Builds:
    def __init__(
        self, entrants: Sequence[Entrant], logs: Path | None, tell: Callable[[str], None]
    ) -> None:
        self.entrants = list(entrants)
        self._logs = logs
        self._tell = tell
        self._total = sum(1 for entrant in entrants if entrant.build)
        self._done = self._failed = 0
        self._under_way: list[str] = []
        self._outputs: dict[object, Completed] = {}
        self._unbuilt = tuple(entrants)
        self._workshops = logs or (
            workshop.temporary_workshops() if any(each.strategy for each in entrants) else None
        )

    async def run(self) -> int | None:
        """The signal that stopped it, if one did."""
        began = monotonic()
        self._tell(f"Building {counted(self._total, 'entrant')}")
        heeding = (
            stop_signals(signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
            if threading.current_thread() is threading.main_thread()
            else nullcontext(Stop())
        )
        async with heeding as stop, task_group() as tasks:
            tasks.start_soon(self._tell_regularly)
            cores = anyio.Semaphore(host.usable_cores())
            async with task_group() as builds:
                for queue in self._queues():
                    builds.start_soon(self._build_in_turn, queue, cores)
            await self._confirm_failures()
            tasks.cancel_scope.cancel()
        if not stop.signal:
            built = f"{self._total - self._failed:,} of {self._total:,}"
            logs = f". Logs: {self._logs}" if self._logs else ""
            self._tell(f"Built {built} in {duration(monotonic() - began)}{logs}")
        return stop.signal

    def _queues(self) -> list[list[int]]:
        """Builds for one folder take turns, since they may write the same files."""
        queues: defaultdict[object, list[int]] = defaultdict(list)
        queue_of: dict[object, object] = {}
        for index, entrant in enumerate(self.entrants):
            if entrant.build:
                folder = Path(entrant.program.argv[0]).parent
                turn = (
                    index if entrant.strategy else queue_of.setdefault(_identity(entrant), folder)
                )
                queues[turn].append(index)
        return list(queues.values())

    async def _build_in_turn(self, queue: list[int], cores: anyio.Semaphore) -> None:
        for index in queue:
            async with cores:
                await self._build(index, _run)
            self._done += 1

    async def _confirm_failures(self) -> None:
        """Try each failed build's control, and then that build again, with nothing beside it.

        The host may have been short of something only while several builds ran.
        """
        first_tries, self._outputs = self._outputs, {}

        async def run_again(entrant: Entrant) -> Completed:
            first = first_tries[_identity(entrant)]
            await control_build(entrant, _builder_of(entrant), first.output.lines())
            return first if first.was_stopped else await _run_until_sure(entrant)

        failed = [
            index
            for index, entrant in enumerate(self.entrants)
            if self._unbuilt[index].build and entrant.program.failure
        ]
        self._done -= len(failed)
        for index in failed:
            await self._build(index, run_again)
            self._done += 1
            if failure := self.entrants[index].program.failure:
                self._failed += 1
                self._tell(f"  {quoted(self.entrants[index].name)}: {failure.reason}")

    async def _build(self, index: int, run: Callable[[Entrant], Awaitable[Completed]]) -> None:
        entrant = placed = self._unbuilt[index]
        label = _label(index + 1, entrant)
        if entrant.strategy:
            assert self._workshops
            placed = workshop.in_workshop(entrant, self._workshops / label)
        if (key := _identity(placed)) not in self._outputs:
            self._under_way.append(entrant.name)
            self._outputs[key] = await run(placed)
            self._under_way.remove(entrant.name)
        ran = self._outputs[key]
        self._keep_log(label, placed, ran)
        program = replace(_program_of(placed, ran), dir=entrant.program.dir)
        is_in_place = not (entrant.strategy or program.failure)
        compiler = compiler_of(_builder_of(entrant), ran.output.lines()) if is_in_place else ""
        self.entrants[index] = replace(entrant, program=program, build=None, compiler=compiler)

    def _keep_log(self, label: str, entrant: Entrant, ran: Completed) -> None:
        if self._logs is None:
            return
        assert entrant.build
        path = self._logs / f"{label}.log"
        try:
            self._logs.mkdir(parents=True, exist_ok=True)
            path.write_text(ran.output.log(entrant.build.words, ran.ending), encoding="utf-8")
        except OSError as error:
            raise HostError(f"cannot write {path}: {error.strerror}") from None

    async def _tell_regularly(self) -> None:
        while True:
            await anyio.sleep(_TELL_INTERVAL)
            names = ", ".join(map(quoted, self._under_way[:3]))
            self._tell(f"  {self._done:,} of {self._total:,} done, now building {names}")


def _program_of(entrant: Entrant, ran: Completed) -> Program:
    """Return what the build has made, or a program whose `failure` says why there is none."""
    assert entrant.build
    if not ran.ending:
        try:
            return commands.resolve_built(entrant.build.command, entrant.program)
        except CannotStart as missing:
            reason = f"its build succeeded, but {missing}"
    elif entrant.strategy and (reason := workshop.missing_callbacks(ran.output.lines())):
        return replace(entrant.program, failure=Failure(reason))
    else:
        reason = ran.failure("its build")
    failure = Failure(reason, "\n".join(ran.output.telling_lines()), ran.exit_status)
    return replace(entrant.program, failure=failure)


def _label(number: int, entrant: Entrant) -> str:
    safe_name = re.sub(r"[^\w-]+", "_", entrant.name)[:50]
    return f"{number}-{safe_name}"


def _identity(entrant: Entrant) -> object:
    """Entrants with the same build in the same folder share one run of it."""
    assert entrant.build
    return entrant.build.words, entrant.program.dir, tuple(sorted(entrant.program.env.items()))


def _builder_of(entrant: Entrant) -> Program:
    assert entrant.build
    return commands.builder_for(entrant.build.words, entrant.program)


async def _run_until_sure(entrant: Entrant) -> Completed:
    async def attempt() -> tuple[Completed, Doubt]:
        ran = await _run(entrant)
        return ran, ran.doubt

    return await retry_while_in_doubt(attempt)


async def _run(entrant: Entrant) -> Completed:
    builder = _builder_of(entrant)
    check_present(builder.dir)
    mode = os.stat(builder.dir).st_mode
    ran = await run_to_end(builder, builder.limits.build_time)
    with suppress(OSError):  # a build that locked its folder would make the control stop the run
        if os.stat(builder.dir).st_mode != mode:
            os.chmod(builder.dir, mode)
    return ran
