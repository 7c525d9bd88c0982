"""Runs the dealer once, with instrumented players, and gathers what happened."""

import asyncio
import fcntl
import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from blackjack.classroom.dealer_check import probe, reaper
from blackjack.classroom.dealer_check.diary import Diary, read_diary
from blackjack.config.commands import PACKAGE_PARENT
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import HostError
from blackjack.process import procfs
from blackjack.process.child import Child
from blackjack.process.clock import wait_until
from blackjack.process.program import Program
from blackjack.text import visible

PLAYER, PLAIN_FILE = "./player", "./plain-file"
"""In a command line, these stand for files that the session makes."""

_FIRST_OUTPUT, _MOST_OUTPUT = 1 << 10, 1 << 16
_HOST = Timeouts().host


class ProbePlan(NamedTuple):
    stand_on: int = 17
    quirk: str = "none"


class Plan(NamedTuple):
    seats: Sequence[ProbePlan]
    rounds: int
    decks: int = 2
    chips: int = 30_000
    seed: int | None = 7
    one_path: bool = False
    """Every seat is the same file, the first."""
    spares_players: bool = False
    """The dealer starts with SIGUSR1 ignored, which its players inherit."""
    words: Sequence[str] | None = None
    """The dealer's arguments, in place of those that the rest calls for."""

    def arguments(self) -> list[str]:
        if self.words is not None:
            return list(self.words)
        seed = [] if self.seed is None else ["-s", str(self.seed)]
        numbers = [1 if self.one_path else seat + 1 for seat in range(len(self.seats))]
        players = [f"{PLAYER}{number}" for number in numbers]
        return [*seed, str(self.rounds), str(self.decks), str(self.chips), *players]


@dataclass
class DealerGame:
    plan: Plan
    status: int | None
    """Negative for a signal, and None if the dealer hung."""
    was_idle: bool
    stdout: str
    """Without its middle, if it is long."""
    stderr: str
    diaries: list[Diary]
    running: Sequence[int] = ()
    """The seats whose players still ran when the dealer had ended."""
    zombies: Sequence[int] = ()
    """The seats whose players had ended then, and had not been waited for."""
    other_leftovers: int = 0

    @property
    def has_stack_trace(self) -> bool:
        return "Traceback (most recent" in self.stderr or "Exception in thread" in self.stderr

    @property
    def ended_itself(self) -> bool:
        """Whether it exited, with any status, and neither hung nor crashed."""
        return self.status == 0 or ((self.status or 0) > 0 and not self.has_stack_trace)


async def run_dealer(dealer: Program, plan: Plan, patience: float) -> DealerGame:
    """The dealer has hung once no player has had a line for `patience` seconds of its own time."""
    with tempfile.TemporaryDirectory(prefix="bj-check-") as scratch:
        folder = Path(scratch)
        _lay_out(folder, plan)
        status_file = folder / probe.STATUS_FILE
        sigusr1 = reaper.INHERIT_IGNORED if plan.spares_players else reaper.DEFAULT
        argv = (sys.executable, "-I", "-S", reaper.__file__, str(status_file), sigusr1)
        words = [str(folder / w) if w.startswith("./") else w for w in plan.arguments()]
        child = await Child.start(replace(dealer, argv=argv), [*dealer.argv, *words])
        stdout = bytearray()

        def read_stdout() -> None:
            with suppress(BlockingIOError):
                if not (data := os.read(child.stdout, _MOST_OUTPUT)):
                    asyncio.get_running_loop().remove_reader(child.stdout)
                stdout.extend(data)
                del stdout[_FIRST_OUTPUT:-_MOST_OUTPUT]

        try:
            asyncio.get_running_loop().add_reader(child.stdout, read_stdout)
            await _await_its_end(child, folder, patience)
            was_idle = procfs.AVAILABLE and procfs.activity(child.pid).asleep
            status = _status(status_file, child)
            left = ([], [], 0) if status is None else await _leftovers(child, folder)
            read_stdout()
            diaries = [
                read_diary(int(path.name.partition(".")[0]), path.read_text(errors="replace"))
                for path in sorted(folder.glob("*.diary"))
            ]
        finally:
            await child.destroy()
    stderr = visible(child.stderr_tail, keep="\n\t").replace(scratch, ".")
    printed = stdout.decode(errors="replace").replace(scratch, ".")
    return DealerGame(plan, status, was_idle, printed, stderr, diaries, *left)


def _lay_out(folder: Path, plan: Plan) -> None:
    (folder / probe.SETUP_FILE).write_text(f"{plan.rounds} {plan.chips}")
    (folder / PLAIN_FILE).write_text("not a program\n")
    for number, seat in enumerate(plan.seats, start=1):
        words = (sys.executable, "-P", "-S", "-m", probe.__name__, folder, number, *seat)
        path = folder / f"{PLAYER}{number}"
        path.write_text(
            f"#!/bin/sh\nexport PYTHONPATH={shlex.quote(PACKAGE_PARENT)}\n"
            f'exec {shlex.join(map(str, words))} "$@"\n'
        )
        path.chmod(0o755)


async def _await_its_end(child: Child, folder: Path, patience: float) -> None:
    written = 0

    def is_over() -> bool:
        return child.status is not None or (folder / probe.STATUS_FILE).exists()

    def has_moved() -> bool:
        nonlocal written
        before, written = written, sum(path.stat().st_size for path in folder.glob("*.diary"))
        return written != before

    while not is_over():
        if not await wait_until(lambda: is_over() or has_moved(), child.pid, patience, _HOST):
            return
        await child.ends_within(0.01)


async def _leftovers(parent: Child, folder: Path) -> tuple[list[int], list[int], int]:
    """Return the seats that run, those that are zombies, and how many other processes are left.

    The players are given time to finish their diaries.
    """
    players = {path: [*map(int, path.name.split(".")[:2])] for path in folder.glob("*.diary")}
    running = sorted(seat for path, (seat, _) in players.items() if _is_locked(path))
    orphans = procfs.children(parent.pid)
    zombies = sorted({seat for seat, pid in players.values() if pid in orphans} - {*running})
    for path, (_, pid) in players.items():
        await wait_until(lambda: not _is_locked(path), pid, 2.0, _HOST)  # noqa: B023
    for pid in orphans:
        await wait_until(lambda: procfs.has_ended(pid), pid, 0.3, _HOST)  # noqa: B023
    return running, zombies, sum(not procfs.has_ended(pid) for pid in orphans)


def _is_locked(path: Path) -> bool:
    with open(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _status(file: Path, parent: Child) -> int | None:
    if file.exists():
        return int(file.read_text())
    if parent.status is not None and parent.status > 0:
        parent.drain_stderr()
        why = visible(parent.stderr_tail.strip().rpartition(b"\n")[2])
        raise HostError(f"the host could not run the dealer: {why}")
    return parent.status  # a dealer that kills its whole group takes its parent along
