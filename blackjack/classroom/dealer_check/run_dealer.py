"""Runs the dealer for one game, under a player's limits and clock, with logging players."""

import asyncio
import os
import shlex
import shutil
import signal
import sys
import tempfile
from collections.abc import Collection
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from blackjack.builds.build import temporary_folder
from blackjack.classroom.dealer_check import logging_player
from blackjack.classroom.dealer_check.dealer_game import PLAIN_FILE, PLAYER, DealerGame, GamePlan
from blackjack.classroom.dealer_check.player_logs import LogPipe
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import HostError
from blackjack.game.rules import Game
from blackjack.process import host, orphans, procfs, user
from blackjack.process.child import Child
from blackjack.process.clock import Allowance, Clock, Limit, Timed, wait_until
from blackjack.process.executable import compile_our_own
from blackjack.process.program import CannotStart, Program
from blackjack.process.retry import RetryReason, retry_reason_for
from blackjack.process.suspected_limits import SuspectedLimit, suspected_limit
from blackjack.text import visible

_FIRST_OUTPUT, _MOST_OUTPUT = 1 << 10, 1 << 16
_POLL_INTERVAL = 0.01
_LOG = "log"
# A shell is the dealer's parent, as in a terminal: a session's leader could not make a process
# group. It waits until we close its input, outlives a signal to the group, and says nothing itself.
_PARENT = (
    "read go; trap : HUP INT TERM USR2; trap {} USR1; exec 3>&2 2>&-; "
    '(exec "$@" </dev/null 2>&3 3>&-); exit'
)
_KILLED = 128  # the shell's status is this plus the signal's number


async def run_dealer(
    dealer: Program, plan: GamePlan, timeouts: Timeouts
) -> tuple[DealerGame, RetryReason]:
    """Play one game. The dealer may keep all its players waiting for `timeouts.start` at a time."""
    in_all = max(timeouts.allowance(Game(rounds=plan.rounds)).game, 2 * timeouts.start)
    allowance = Allowance(timeouts.start, timeouts.start, in_all, timeouts.host)
    with tempfile.TemporaryDirectory(prefix="bj-check-") as scratch:
        folder = Path(scratch).resolve()
        with closing(LogPipe(folder / _LOG, len(plan.seats))) as pipe:
            files = _write_players(folder, plan, dealer)
            own = (*dealer.access.own, *map(str, files))
            access = replace(dealer.access, own=own, players_log=str(folder / _LOG))
            words = [str(folder / w) if w.startswith("./") else w for w in plan.arguments()]
            parent = ("/bin/sh", "-c", _PARENT.format("''" if plan.ignores_sigusr1 else ":"), "sh")
            child = await Child.start(replace(dealer, access=access), words, parent=parent)
            try:
                with host.on_one_cpu(child.pid):
                    child.close_stdin()
                    game = await _Watch(child, pipe).game(plan, allowance)
                is_usual = game.status == 0 and len(game.logs) == len(plan.seats)
                retry_reason = RetryReason.NONE if is_usual else retry_reason_for(child)
            finally:
                await child.destroy()
    game.stdout = game.stdout.replace(str(folder), ".")
    game.stderr = visible(child.stderr_tail, keep="\n\t").replace(str(folder), ".")
    if excess := child.monitor.kill_reason:
        game.suspect = SuspectedLimit("its limit on memory or processes", f"It {excess}")
    elif game.status and plan.words is None:  # with bad arguments, a failing status is right
        game.suspect = suspected_limit(dealer, game.status, game.stderr)
    return game, retry_reason


def _write_players(folder: Path, plan: GamePlan, dealer: Program) -> list[Path]:
    """Write a script for each seat. Return the files that the dealer needs, to start them."""
    files, player = {PLAIN_FILE: b"not a program\n"}, player_command()
    for number, seat in enumerate(plan.seats, start=1):
        words = map(str, (*player, folder / _LOG, number, plan.rounds, plan.chips, *seat))
        files[f"{PLAYER}{number}"] = os.fsencode(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    for name, content in files.items():
        (folder / name).write_bytes(content)
        user.share(folder / name, dealer.limits, 0o550 if content.startswith(b"#!") else 0o440)
    user.share(folder / _LOG, dealer.limits, 0o620)
    user.share(folder, dealer.limits, 0o710)
    return [Path(player[-1]), *(folder / name for name in files)]


@cache
def player_command() -> tuple[str, ...]:
    """Return the command of the logging player, which every user can run.

    A class starts it 10,000 times, so it is the one in C wherever that can be compiled.
    """
    source, folder = Path(logging_player.__file__), temporary_folder().resolve()
    try:
        compile_our_own(source.with_suffix(".c"), path := folder / "player")
        command: tuple[str, ...] = (str(path),)
    except (CannotStart, HostError):
        shutil.copy(source, path := folder / source.name)
        command = (os.path.realpath(sys.executable), "-I", "-S", str(path))
    for each in (folder, path):
        each.chmod(0o755)
    return command


class _Watch(Timed):
    """Follows a running dealer. For its clock, each report from a player counts as an answer."""

    def __init__(self, child: Child, pipe: LogPipe) -> None:
        self._child, self._pipe = child, pipe
        self._stdout = bytearray()
        self._exceeded: Limit | None = None
        self._error: Exception | None = None

    async def game(self, plan: GamePlan, allowance: Allowance) -> DealerGame:
        child = self._child
        asyncio.get_running_loop().add_reader(child.stdout, self._read_stdout)
        with orphans.noting_adopted() as adopted:
            with closing(Clock(allowance, self, lambda: None, self._fail)) as self._clock:
                self._clock.start()
                while not (self._exceeded or await child.ends_within(_POLL_INTERVAL)):
                    if self._error:
                        raise self._error
                    self.look_again()
            was_idle = procfs.AVAILABLE and self.activity().asleep
            game = DealerGame(plan, _status(child.status), was_idle, "", "", [])
            self._pipe.read()
            if game.status is not None:
                await self._find_leftovers(game, adopted(), allowance.host)
        self._read_stdout()
        game.stdout = self._stdout.decode(errors="replace")
        game.logs, game.is_forged = self._pipe.logs, self._pipe.is_forged
        if game.status is None and self._exceeded is Limit.GAME:
            limit = f"its limit of {allowance.game:g} s for a game of {plan.rounds:,} rounds"
            game.was_idle = False
            game.suspect = SuspectedLimit(limit, "Do not sleep in each round, or at each shuffle")
        return game

    def activity(self) -> procfs.Activity:
        return procfs.activity(self._child.pid)

    def look_again(self) -> None:
        if self._pipe.read():
            self._clock.stop()
            self._clock.start()

    def time_is_up(self, limit: Limit) -> None:
        self._exceeded = limit

    def _fail(self, error: Exception) -> None:
        self._error = error

    def _read_stdout(self) -> None:
        with suppress(BlockingIOError):
            if not (data := os.read(self._child.stdout, _MOST_OUTPUT)):
                asyncio.get_running_loop().remove_reader(self._child.stdout)
            self._stdout += data
            del self._stdout[_FIRST_OUTPUT:-_MOST_OUTPUT]

    async def _find_leftovers(
        self, game: DealerGame, adopted: Collection[int], for_host: float
    ) -> None:
        """Note what the dealer left behind, and give its players time to finish their logs."""

        def is_over(pid: int) -> bool:
            self._pipe.read()
            return procfs.has_ended(pid) if procfs.AVAILABLE else not self._pipe.has_writers

        running = {log.pid for log in self._pipe.logs if _is_running(log.pid, adopted)}
        others = orphans.of_player(self._child.pid) if adopted else []
        for pid in running:
            await wait_until(partial(is_over, pid), pid, 2.0, for_host)
        for pid in others:
            await wait_until(partial(is_over, pid), pid, 0.3, for_host)
        self._pipe.read()
        logs = self._pipe.logs
        game.running = [log.seat for log in logs if log.pid in running]
        game.zombies = [log.seat for log in logs if log.pid in adopted and log.pid not in running]
        game.other_leftovers = sum(not procfs.has_ended(pid) for pid in others)


def _status(of_parent: int | None) -> int | None:
    """Return the dealer's exit status, which is negative for a signal, from that of its shell."""
    if of_parent is not None and _KILLED < of_parent <= _KILLED + signal.SIGSYS:
        return _KILLED - of_parent
    return of_parent


def _is_running(pid: int, adopted: Collection[int]) -> bool:
    if procfs.AVAILABLE:
        return pid in adopted and not procfs.has_ended(pid)
    with suppress(OSError):
        os.kill(pid, 0)
        return True
    return False
