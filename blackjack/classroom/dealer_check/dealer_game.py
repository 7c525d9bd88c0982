"""Runs the dealer for one game with logging players, and collects their logs and its output."""

import asyncio
import fcntl
import os
import shlex
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from blackjack.classroom.checklist import Finding
from blackjack.classroom.dealer_check import logging_player, subreaper
from blackjack.config.commands import PACKAGE_PARENT
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import HostError
from blackjack.game.cards import is_natural, natural_payout, parse_cards
from blackjack.game.table import TIE, WIN, Result
from blackjack.process import procfs
from blackjack.process.child import Child
from blackjack.process.clock import wait_until
from blackjack.process.program import Program
from blackjack.text import visible

PLAYER, PLAIN_FILE = "./player", "./plain-file"
"""Names in the dealer's arguments for the files that `run_dealer` makes."""

_FIRST_OUTPUT, _MOST_OUTPUT = 1 << 10, 1 << 16
_LOGS = f"*{logging_player.LOG_SUFFIX}"
_HOST_TIMEOUT = Timeouts().host


class PlayerPlan(NamedTuple):
    stand_on: int = 17
    quirk: str = "none"


class GamePlan(NamedTuple):
    seats: Sequence[PlayerPlan]
    rounds: int
    decks: int = 2
    chips: int = 30_000
    seed: int | None = 7
    one_path: bool = False
    """True if the first player's file is given for every seat."""
    ignores_sigusr1: bool = False
    """True if the dealer starts with SIGUSR1 ignored. Its players inherit that."""
    words: Sequence[str] | None = None
    """Arguments to give the dealer, instead of those that follow from the other fields."""

    def arguments(self) -> list[str]:
        if self.words is not None:
            return list(self.words)
        seed = [] if self.seed is None else ["-s", str(self.seed)]
        numbers = [1 if self.one_path else seat + 1 for seat in range(len(self.seats))]
        players = [f"{PLAYER}{number}" for number in numbers]
        return [*seed, str(self.rounds), str(self.decks), str(self.chips), *players]


class SeenHand(NamedTuple):
    round: int
    bet: int
    cards: bytes
    up: int
    result: Result
    dealer: bytes
    lines: tuple[str, ...]

    @property
    def gain(self) -> int:
        """The chips won by the result that the dealer announced. Negative for a loss."""
        if self.result is WIN:
            return natural_payout(self.bet) if is_natural(self.cards) else self.bet
        return 0 if self.result is TIE else -self.bet


@dataclass
class PlayerLog:
    """The events that one logging player recorded."""

    seat: int
    arguments: list[str] = field(default_factory=list)
    hands: list[SeenHand] = field(default_factory=list)
    signals: list[int] = field(default_factory=list)
    """The number of deals that the player had read before each SIGUSR1."""
    notes: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    """The lines since its last whole hand."""
    waiting_for: str = ""
    """The kind of line that the player was waiting for at the end, if it never came."""
    partial_line: str = ""
    """The last text that came without a newline, unless a note came after it."""

    @property
    def bad_line(self) -> str | None:
        """The line that made the player exit because it broke the protocol, if there was one."""
        last = self.unfinished[-1] if self.unfinished else ""
        refused = self.waiting_for and self.exited and logging_player.END_OF_FILE not in self.notes
        return last[2:] if refused else None

    @property
    def exited(self) -> bool:
        return logging_player.EXITED in self.notes

    @property
    def last_lines(self) -> tuple[str, ...]:
        return (*(self.hands[-1].lines if self.hands else ()), *self.unfinished)

    @property
    def gain(self) -> int:
        return sum(hand.gain for hand in self.hands)


@dataclass
class DealerGame:
    plan: GamePlan
    status: int | None
    """The dealer's exit status. Negative for a signal, and None if the dealer hung."""
    was_idle: bool
    stdout: str
    """The dealer's output. If it is long, only its start and its end are kept."""
    stderr: str
    logs: list[PlayerLog]
    running: Sequence[int] = ()
    """The seats whose players still ran when the dealer had ended."""
    zombies: Sequence[int] = ()
    """The seats whose players had ended, but the dealer had not waited for them."""
    other_leftovers: int = 0

    @property
    def has_stack_trace(self) -> bool:
        return "Traceback (most recent" in self.stderr or "Exception in thread" in self.stderr

    @property
    def exited_by_itself(self) -> bool:
        """True if the dealer exited, with any status, and neither hung nor crashed."""
        return self.status == 0 or ((self.status or 0) > 0 and not self.has_stack_trace)

    def killed_in_last_round(self, log: PlayerLog) -> bool:
        """Return whether the dealer killed a player before it read its last result, as it may."""
        return len(log.hands) == self.plan.rounds - 1 and self.exited_by_itself and not log.exited

    def finding(
        self, check: str, diagnosis: str, message: str, cause: str = "", lines: Sequence[str] = ()
    ) -> Finding:
        command = " ".join(["$ DEALER", *self.plan.arguments()])
        return Finding(check, diagnosis, message, cause, (command, *lines), self.stderr)


async def run_dealer(dealer: Program, plan: GamePlan, patience: float) -> DealerGame:
    """Play one game. Give up after `patience` seconds of the dealer's time without a line."""
    with tempfile.TemporaryDirectory(prefix="bj-check-") as scratch:
        folder = Path(scratch)
        _write_players(folder, plan)
        status_file = folder / logging_player.STATUS_FILE
        sigusr1 = subreaper.INHERIT_IGNORED if plan.ignores_sigusr1 else subreaper.DEFAULT
        argv = (sys.executable, "-I", "-S", subreaper.__file__, str(status_file), sigusr1)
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
            await _wait_for_end(child, folder, patience)
            was_idle = procfs.AVAILABLE and procfs.activity(child.pid).asleep
            status = _status(status_file, child)
            left = ([], [], 0) if status is None else await _leftovers(child, folder)
            read_stdout()
            logs = [
                read_log(int(path.name.partition(".")[0]), path.read_text(errors="replace"))
                for path in sorted(folder.glob(_LOGS))
            ]
        finally:
            await child.destroy()
    stderr = visible(child.stderr_tail, keep="\n\t").replace(scratch, ".")
    printed = stdout.decode(errors="replace").replace(scratch, ".")
    return DealerGame(plan, status, was_idle, printed, stderr, logs, *left)


def read_log(seat: int, text: str) -> PlayerLog:
    log, deals = PlayerLog(seat), 0
    for line in text.split("\n")[:-1]:
        mark, content = line[:1], line[2:]
        if mark in (logging_player.HEARD, logging_player.SAID):
            log.unfinished.append(line)
            deals += mark == logging_player.HEARD and log.waiting_for == logging_player.DEAL
        elif mark == logging_player.WAITING_FOR:
            log.waiting_for = content
        elif mark == logging_player.HAND:
            bet, own, up, result, dealer = content.split()
            cards = parse_cards(own), parse_cards(up)[0], Result(result), parse_cards(dealer)
            log.hands.append(SeenHand(len(log.hands) + 1, int(bet), *cards, (*log.unfinished,)))
            log.unfinished = []
        elif mark == logging_player.SIGNAL:
            log.signals.append(deals)
        elif mark == logging_player.ARGUMENT:
            log.arguments.append(content)
        elif mark == logging_player.PARTIAL_LINE:
            log.partial_line = content
        else:
            log.notes.append(content)
            log.partial_line = ""
            if content in (logging_player.END_OF_FILE, logging_player.DIES):
                log.unfinished.append(f"  ({content})")
    return log


def _write_players(folder: Path, plan: GamePlan) -> None:
    (folder / logging_player.SETUP_FILE).write_text(f"{plan.rounds} {plan.chips}")
    (folder / PLAIN_FILE).write_text("not a program\n")
    for number, seat in enumerate(plan.seats, start=1):
        words = (sys.executable, "-P", "-S", "-m", logging_player.__name__, folder, number, *seat)
        path = folder / f"{PLAYER}{number}"
        path.write_text(
            f"#!/bin/sh\nexport PYTHONPATH={shlex.quote(PACKAGE_PARENT)}\n"
            f'exec {shlex.join(map(str, words))} "$@"\n'
        )
        path.chmod(0o755)


async def _wait_for_end(child: Child, folder: Path, patience: float) -> None:
    written = 0

    def is_over() -> bool:
        return child.status is not None or (folder / logging_player.STATUS_FILE).exists()

    def logs_grew() -> bool:
        nonlocal written
        before, written = written, sum(path.stat().st_size for path in folder.glob(_LOGS))
        return written != before

    while not is_over():
        if not await wait_until(
            lambda: is_over() or logs_grew(), child.pid, patience, _HOST_TIMEOUT
        ):
            return
        await child.ends_within(0.01)


async def _leftovers(parent: Child, folder: Path) -> tuple[list[int], list[int], int]:
    """Return the seats that still run, the seats that are zombies, and the count of other orphans.

    The players then get time to finish their logs. A player locks its log while it runs.
    """
    players = {path: [*map(int, path.name.split(".")[:2])] for path in folder.glob(_LOGS)}
    running = sorted(seat for path, (seat, _) in players.items() if _is_locked(path))
    orphans = procfs.children(parent.pid)
    zombies = sorted({seat for seat, pid in players.values() if pid in orphans} - {*running})
    for path, (_, pid) in players.items():
        await wait_until(lambda: not _is_locked(path), pid, 2.0, _HOST_TIMEOUT)  # noqa: B023
    for pid in orphans:
        await wait_until(lambda: procfs.has_ended(pid), pid, 0.3, _HOST_TIMEOUT)  # noqa: B023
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
    return parent.status  # a dealer that kills its whole process group also kills the subreaper
