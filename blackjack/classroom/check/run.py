"""Checks all the players or dealers of a file or a command line, several at a time."""

import math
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
from blackjack.classroom.dealer_check.dealer_checker import Demands, check_dealer, control_players
from blackjack.config import fields
from blackjack.config.file_access import hide_runs
from blackjack.config.settings import Entrant, Settings
from blackjack.errors import HostError
from blackjack.execution.worker_process import Wire, start_worker, wait_for_exit
from blackjack.game.rules import Game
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
    settings: Settings,
    say: Callable[[str], None],
    warn: Callable[[str], None],
    noun: str = "entrant",
) -> Iterator[Settings]:
    """Build the entrants, and keep their folders locked while they are checked."""
    with lock_programs(settings.entrants, say):
        entrants = build_entrants(hide_runs(settings.entrants), None, say, noun)
        for warning in warnings_about_limits(settings.local_entrants):
            warn(warning)
        yield replace(settings, entrants=entrants)


async def check_entrants(
    settings: Settings,
    at_once: int | None = None,
    on_report: Callable[[CheckReport], None] = lambda _: None,
    within: float | None = None,
    as_dealers: Demands | None = None,
) -> list[CheckReport]:
    """Check each built entrant, as a player or `as_dealers`, and return the reports in order.

    `on_report` gets each report as soon as it is ready, and `within` limits the seconds for each.
    Run this under `run_as_parent`, which finds the processes that a player leaves behind. Raises
    HostError if the host may have caused a failure.
    """
    at_once = at_once or min(_AT_ONCE_PER_CORE * host.usable_cores(), _MOST_AT_ONCE)
    at_once = max(1, min(at_once, host.make_room_for_children()))
    # A dealer plays several games at once, so fewer dealers fill the tables.
    room = anyio.Semaphore(math.ceil(at_once / 2) if as_dealers else at_once)
    tables = anyio.CapacityLimiter(at_once)
    reports: dict[str, CheckReport] = {}
    programs = ProgramWatch(settings.local_entrants)
    rules = (Game() if as_dealers else settings.game).rules_and_decks  # dealers deal one fixed game
    first_sign_of_life = "starts" if as_dealers else "first-bet"

    async def check_one(entrant: Entrant) -> None:
        async with room:
            if as_dealers:
                report = await check_dealer(entrant, settings.timeouts, as_dealers, tables, within)
            else:
                report = await check_player(entrant, settings, within)
            report = replace(report, rules=rules)
            programs.check([entrant.name])
            if report.failures:
                await control_start(entrant, settings.timeouts.start)
            if report.failures and as_dealers and not entrant.program.failure:
                await control_players(entrant, settings.timeouts)
            if any(check.id == first_sign_of_life for check in report.failures):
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
    as_dealers: Demands | None


async def check_in_subprocess(
    settings: Settings,
    at_once: int | None = None,
    on_report: Callable[[CheckReport], None] = lambda _: None,
    within: float | None = None,
    as_dealers: Demands | None = None,
) -> list[CheckReport]:
    """Run `check_entrants` in a new process, for a caller whose own process we may not change.

    Players inherit their parent's signal settings, and those would change some verdicts.
    """
    reports: dict[str, CheckReport] = {}
    with anyio.CancelScope(shield=True):
        process, wire = await start_worker(__name__)
    try:
        wire.send(_Request(settings, at_once, within, as_dealers))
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
            arguments = asked.settings, asked.at_once, wire.send, asked.within, asked.as_dealers
            tasks.start_soon(check_entrants, *arguments)
        tasks.cancel_scope.cancel()
