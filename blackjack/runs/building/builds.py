"""Builds the entrants that have a `build`. One that fails is that entrant's fault, and no more."""

import asyncio
import math
import re
import signal
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import anyio
from msgspec.structs import replace

from blackjack.errors import HostError
from blackjack.runs.building import strategies
from blackjack.runs.building.build_output import BuildOutput
from blackjack.runs.inputs import commands, safeguards
from blackjack.runs.settings import Build, Entrant
from blackjack.text import counted, duration, quoted
from blackjack.transport import host, strays
from blackjack.transport.child import Child
from blackjack.transport.diagnosis import describe_exit
from blackjack.transport.doubt import Doubt, doubt_about, until_sure
from blackjack.transport.loop import Stop, stop_signals, task_group
from blackjack.transport.patience import comes_true
from blackjack.transport.program import CannotStart, Failure, Program

LOGS_FOLDER = "builds"

_TELL_INTERVAL = 5.0


class _Ran(NamedTuple):
    ending: str
    """How it failed, or nothing if it did not."""
    output: BuildOutput


def build_entrants(
    entrants: Sequence[Entrant],
    logs: Path | None = None,
    tell: Callable[[str], None] = lambda _: None,
) -> tuple[Entrant, ...]:
    """The entrants, ready to play. If a build failed, `program.failure` says how.

    Logs are kept in the folder `logs`, and `tell` gets lines of progress. Call it outside any event
    loop. A signal stops every build, and comes out as KeyboardInterrupt or SystemExit. Raises
    InputError if entrants are to be confined, and this host cannot do that.
    """
    safeguards.check_host(entrants)
    if not any(entrant.build for entrant in entrants):
        return tuple(entrants)
    builds = _Builds(entrants, logs, tell)
    with strays.adopting():
        stopped_by = anyio.run(builds.run)
    if stopped_by:
        tell("Stopped while building. Nothing was played.")
        raise KeyboardInterrupt if stopped_by == signal.SIGINT else SystemExit(128 + stopped_by)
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
        self._outputs: dict[object, _Ran] = {}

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
            entrant = self.entrants[index]
            build = self._build_strategy if entrant.strategy else self._build
            async with cores:
                self._under_way.append(entrant.name)
                program = await build(index + 1, entrant)
                self._under_way.remove(entrant.name)
            self.entrants[index] = replace(entrant, program=program, build=None)
            self._done += 1
            if program.failure:
                self._failed += 1
                self._tell(f"  {quoted(entrant.name)}: {program.failure.reason}")

    async def _build_strategy(self, number: int, entrant: Entrant) -> Program:
        workshops = self._logs or strategies.temporary_workshops()
        moved = strategies.in_workshop(entrant, workshops / _label(number, entrant))
        program = replace(await self._build(number, moved), dir=entrant.program.dir)
        _, output = self._outputs[_identity(moved)]
        if program.failure and (reason := strategies.missing_callbacks(output.lines())):
            return replace(program, failure=Failure(reason))
        return program

    async def _build(self, number: int, entrant: Entrant) -> Program:
        assert entrant.build
        if (key := _identity(entrant)) not in self._outputs:
            self._outputs[key] = await until_sure(partial(_run, entrant.build, entrant.program))
        ending, output = self._outputs[key]
        self._keep_log(number, entrant, output, ending)
        lines = output.telling_lines()
        if ending:
            reason = f"its build {ending}" + (f": {output.headline()}" if lines else "")
        else:
            try:
                return commands.resolve_built(entrant.build.command, entrant.program)
            except CannotStart as missing:
                reason = f"its build succeeded, but {missing}"
        return replace(entrant.program, failure=Failure(reason, "\n".join(lines)))

    def _keep_log(self, number: int, entrant: Entrant, output: BuildOutput, ending: str) -> None:
        if self._logs is None:
            return
        assert entrant.build
        path = self._logs / f"{_label(number, entrant)}.log"
        try:
            self._logs.mkdir(parents=True, exist_ok=True)
            path.write_text(output.log(entrant.build.words, ending), encoding="utf-8")
        except OSError as error:
            raise HostError(f"cannot write {path}: {error.strerror}") from None

    async def _tell_regularly(self) -> None:
        while True:
            await anyio.sleep(_TELL_INTERVAL)
            names = ", ".join(map(quoted, self._under_way[:3]))
            self._tell(f"  {self._done:,} of {self._total:,} done, now building {names}")


def _label(number: int, entrant: Entrant) -> str:
    safe_name = re.sub(r"[^\w-]+", "_", entrant.name)[:50]
    return f"{number}-{safe_name}"


def _identity(entrant: Entrant) -> object:
    """Entrants with the same build in the same folder share one run of it."""
    assert entrant.build
    return entrant.build.words, entrant.program.dir, tuple(sorted(entrant.program.env.items()))


async def _run(build: Build, target: Program) -> tuple[_Ran, Doubt]:
    output = BuildOutput()
    try:
        child = await Child.start(commands.resolve_build(build.words, target), (), output.add)
    except CannotStart as reason:
        return _Ran(f"could not be started: {reason}", output), Doubt.NONE
    try:
        child.close_stdin()
        asyncio.get_running_loop().add_reader(child.stdout, lambda: output.read_from(child.stdout))
        seconds = target.limits.build_time
        ended = await comes_true(lambda: child.status is not None, child.pid, seconds, math.inf)
        output.read_from(child.stdout)
    finally:
        await child.destroy()
    if excess := child.ward.overstepped:
        return _Ran(f"was killed because it {excess}", output), Doubt.NONE
    if not ended:
        return _Ran(f"was stopped after {seconds:g} s, its time limit", output), Doubt.NONE
    if not child.status:
        return _Ran("", output), Doubt.NONE
    return _Ran(describe_exit(child.status), output), doubt_about(child, output.tells_of_a_kill())
