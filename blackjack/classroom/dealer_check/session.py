"""Runs the dealer once, with instrumented players, and gathers what happened."""

import asyncio
import fcntl
import os
import shlex
import signal
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from blackjack.classroom.dealer_check import probe
from blackjack.classroom.dealer_check.diary import Diary, read_diary
from blackjack.dealer.timeouts import Timeouts
from blackjack.runs.inputs.commands import PACKAGE_PARENT
from blackjack.text import visible
from blackjack.transport import procfs
from blackjack.transport.child import Child
from blackjack.transport.patience import comes_true
from blackjack.transport.program import Program

PLAYER, PLAIN_FILE = "./player", "./plain-file"
"""In a command line, these stand for files that the session makes."""

_MOST_OUTPUT = 1 << 16
_HOST = Timeouts().host
# The shell outlives the dealer. Else its group would be killed with it, and the evidence lost.
_SHELL = (
    'trap : USR1 TERM; out=$1; shift; "$@" </dev/null; '
    'echo $? >"$out.new"; mv "$out.new" "$out"; read _'
)


class Seat(NamedTuple):
    stand_on: int = 17
    quirk: str = "none"


class Plan(NamedTuple):
    seats: Sequence[Seat]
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
class Session:
    plan: Plan
    status: int | None
    """Negative for a signal, and None if the dealer hung."""
    was_idle: bool
    stdout: str
    stderr: str
    diaries: list[Diary]
    other_leftovers: int


async def run_dealer(dealer: Program, plan: Plan, patience: float) -> Session:
    """The dealer has hung once no player has had a line for `patience` seconds of its own time."""
    with tempfile.TemporaryDirectory(prefix="bj-check-") as scratch:
        folder = Path(scratch)
        _lay_out(folder, plan)
        status_file = folder / probe.STATUS_FILE
        script = _SHELL.replace("trap :", "trap ''") if plan.spares_players else _SHELL
        shell = replace(dealer, argv=("/bin/sh", "-c", script, "sh", str(status_file)))
        words = [str(folder / w) if w.startswith("./") else w for w in plan.arguments()]
        child = await Child.start(shell, [*dealer.argv, *words])
        stdout = bytearray()

        def read_stdout() -> None:
            with suppress(BlockingIOError):
                if not (data := os.read(child.stdout, _MOST_OUTPUT)):
                    asyncio.get_running_loop().remove_reader(child.stdout)
                stdout.extend(data[: _MOST_OUTPUT - len(stdout)])

        try:
            asyncio.get_running_loop().add_reader(child.stdout, read_stdout)
            await _await_its_end(child, folder, patience)
            was_idle = procfs.AVAILABLE and procfs.activity(child.pid).asleep
            status = _status(status_file, child)
            others = 0 if status is None else await _await_the_rest(child, folder)
            read_stdout()
            diaries = [
                read_diary(int(path.name.partition(".")[0]), path.read_text(errors="replace"))
                for path in sorted(folder.glob("*.diary"))
            ]
        finally:
            await child.destroy()
    stderr = visible(child.stderr_tail, keep="\n\t").replace(scratch, ".")
    return Session(plan, status, was_idle, stdout.decode(errors="replace"), stderr, diaries, others)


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
        if not await comes_true(lambda: is_over() or has_moved(), child.pid, patience, _HOST):
            return
        await child.ends_within(0.01)


async def _await_the_rest(child: Child, folder: Path) -> int:
    """Let the players finish their diaries. Returns how many other processes are left."""
    for path in folder.glob("*.diary"):
        pid = int(path.name.split(".")[1])
        await comes_true(lambda: not _is_locked(path), pid, 2.0, _HOST)  # noqa: B023

    def others() -> list[int]:
        orphans = procfs.children(os.getpid())
        mine = [pid for pid in orphans if pid != child.pid and procfs.session(pid) == child.pid]
        return [pid for pid in mine if not procfs.has_ended(pid)]

    for pid in others():
        await comes_true(lambda: procfs.has_ended(pid), pid, 0.3, _HOST)  # noqa: B023
    return len(others())


def _is_locked(path: Path) -> bool:
    with open(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _status(file: Path, shell: Child) -> int | None:
    if not file.exists():
        return shell.status  # a dealer that kills its whole group takes the shell along
    status = int(file.read_text())
    return 128 - status if 128 < status < 128 + signal.NSIG else status
