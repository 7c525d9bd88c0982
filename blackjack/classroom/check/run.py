"""Checks all the entrants of a file or a command line, several at a time."""

import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import anyio
from msgspec import Struct
from msgspec.structs import replace

from blackjack.builds.build import build_entrants
from blackjack.builds.control import control_compiler, control_start
from blackjack.builds.host_checks import warnings_about_limits
from blackjack.builds.program_locks import ProgramWatch, lock_programs
from blackjack.classroom.check.player_checker import check_player
from blackjack.classroom.check_output import checks_json
from blackjack.classroom.checklist import CheckReport
from blackjack.config import fields
from blackjack.config.file_access import hide_runs
from blackjack.config.settings import Entrant, Settings
from blackjack.errors import HostError
from blackjack.execution.worker_process import Wire, start_worker, wait_for_exit
from blackjack.process import host
from blackjack.process.event_loop import run_as_parent, stop_signals, task_group

_AT_ONCE_PER_CORE, _MOST_AT_ONCE = 8, 32


class CheckResults(Struct, frozen=True):
    """What `blackjack.check` returns: a report for each entrant."""

    programs: list[CheckReport]

    @property
    def passed(self) -> bool:
        return all(report.passed for report in self.programs)

    def to_json(self) -> bytes:
        return checks_json("check", self.programs)


def checked_tables(tables: int | None) -> int | None:
    """Return the value of `--tables`, or raise InputError if it is out of range."""
    checked: int | None = fields.argument("--tables", tables, fields.whole(1, 10_000))
    return checked


@contextmanager
def built_for_checks(
    settings: Settings, say: Callable[[str], None], warn: Callable[[str], None]
) -> Iterator[Settings]:
    """Build the entrants, and keep their folders locked while they are checked."""
    with lock_programs(settings.entrants, say):
        entrants = build_entrants(hide_runs(settings.entrants), None, say)
        for warning in warnings_about_limits(settings.local_entrants):
            warn(warning)
        yield replace(settings, entrants=entrants)


async def check_players(
    settings: Settings,
    at_once: int | None = None,
    on_report: Callable[[CheckReport], None] = lambda _: None,
    within: float | None = None,
) -> list[CheckReport]:
    """Check each built entrant, and return the reports in the entrants' order.

    `on_report` gets each report as soon as it is ready, and `within` limits the seconds for each.
    Run this under `run_as_parent`, which finds the processes that a player leaves behind. Raises
    HostError if the host may have caused a failure.
    """
    at_once = at_once or min(_AT_ONCE_PER_CORE * host.usable_cores(), _MOST_AT_ONCE)
    room = anyio.Semaphore(max(1, min(at_once, host.make_room_for_children())))
    reports: dict[str, CheckReport] = {}
    programs = ProgramWatch(settings.local_entrants)

    async def check_one(entrant: Entrant) -> None:
        async with room:
            report = await check_player(entrant, settings, within)
            programs.check([entrant.name])
            if report.failures:
                await control_start(entrant, settings.timeouts.start)
            if any(check.id == "first-bet" for check in report.failures):
                await control_compiler(entrant)
            reports[entrant.name] = report
        on_report(report)

    async with task_group() as tasks:
        for entrant in settings.entrants:
            tasks.start_soon(check_one, entrant)
    return [reports[entrant.name] for entrant in settings.entrants]


class _Request(Struct):
    """The arguments that `check_in_subprocess` sends to its process."""

    settings: Settings
    at_once: int | None
    within: float | None


async def check_in_subprocess(
    settings: Settings,
    at_once: int | None = None,
    on_report: Callable[[CheckReport], None] = lambda _: None,
    within: float | None = None,
) -> list[CheckReport]:
    """Run `check_players` in a new process, for a caller whose own process we may not change.

    Players inherit their parent's signal settings, and those would change some verdicts.
    """
    reports: dict[str, CheckReport] = {}
    with anyio.CancelScope(shield=True):
        process, wire = await start_worker(__name__)
    try:
        wire.send(_Request(settings, at_once, within))
        async for report in wire.messages(CheckReport):
            reports[report.name] = report
            on_report(report)
            if len(reports) == len(settings.entrants):
                return [reports[entrant.name] for entrant in settings.entrants]
    finally:
        with anyio.CancelScope(shield=True):
            wire.close()
            last_words = await wait_for_exit(process)
    raise HostError(last_words.strip() or "the process that ran the checks was killed")


def main() -> None:
    """Run the process that `check_in_subprocess` starts. It reports a HostError on stderr."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the caller to handle
    try:
        run_as_parent(_answer_request)
    except HostError as error:
        sys.exit(str(error))


async def _answer_request() -> None:
    """Check the players and send each report, until the caller closes the connection."""
    wire = await Wire.over(socket.socket(fileno=0))
    async with stop_signals(signal.SIGTERM, signal.SIGHUP), task_group() as tasks:
        async for asked in wire.messages(_Request):
            tasks.start_soon(check_players, asked.settings, asked.at_once, wire.send, asked.within)
        tasks.cancel_scope.cancel()
