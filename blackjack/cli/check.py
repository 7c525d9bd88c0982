"""`bj-tourney check` and `check-dealer`."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from typer import Argument, Option

from blackjack.cli.app import Status, emit, say, until_stopped
from blackjack.cli.options import Json, OutputOptions, Players, seconds_option, whole_option
from blackjack.errors import HostError, InputError

if TYPE_CHECKING:
    from blackjack.classroom.checklist import CheckReport
    from blackjack.config.settings import Settings
    from blackjack.terminal.status_line import Waiting

T = TypeVar("T")


@dataclass(frozen=True)
class CheckOutput:
    json: Json = False
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Write JUnit XML, a test case for each check.")
    ] = None

    @property
    def junit_on_stdout(self) -> bool:
        if self.junit is None:
            return False
        from blackjack.reports.files import STDOUT

        return self.junit == STDOUT

    @property
    def has_text(self) -> bool:
        """Whether stdout is left for people to read."""
        return not (self.json or self.junit_on_stdout)


def check(
    players: Players,
    output: CheckOutput,
    tables: Annotated[
        int | None, whole_option(help="Games at once, one for each player. By default 8 a core.")
    ] = None,
) -> None:
    """Check players against the protocol, and say what is wrong."""
    from msgspec.structs import replace

    from blackjack.builds.build import build_entrants
    from blackjack.builds.host_checks import warnings_about_limits
    from blackjack.builds.program_locks import lock_programs
    from blackjack.classroom.check.run import check_players
    from blackjack.classroom.check_output import as_text, summary
    from blackjack.cli.stale import warn_of_stale
    from blackjack.config import fields
    from blackjack.config.arguments import settings_for
    from blackjack.config.file_access import hide_runs
    from blackjack.terminal.look import Look
    from blackjack.terminal.status_line import Waiting

    at_once = fields.argument("--tables", tables, fields.whole(1, 10_000))
    settings = settings_for(players, "check")
    warn_of_stale(players)
    _check_output(output, settings)
    alone = len(settings.entrants) == 1
    look, waiting = Look.of(sys.stdout), Waiting("Checking. A silent player gets its full time")

    def show(report: "CheckReport") -> None:
        if output.has_text:
            waiting.print_above("")
            emit(as_text(report, look, every_check=alone))

    with lock_programs(settings.entrants, say):
        built = replace(settings, entrants=build_entrants(hide_runs(settings.entrants), tell=say))
        for warning in warnings_about_limits(settings.local_entrants):
            say(f"Warning: {warning}")
        reports = _as_parent(waiting, lambda: check_players(built, at_once=at_once, on_report=show))
    if not alone and output.has_text:
        emit(f"\n{summary(reports, look)}")
    _finish("check", reports, output)


def check_dealer(
    dealer: Annotated[
        str, Argument(metavar="DEALER", help="A program that deals, as bjdealer does.")
    ],
    output: CheckOutput,
    timeout: Annotated[
        float, seconds_option("How long it may leave all its players waiting. By default 10.")
    ] = 10.0,
    only: Annotated[
        list[str] | None,
        Option(metavar="ID", help="After the first game, play only for this check. Repeatable."),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Demand all that bjdealer does, not only the assignment.")
    ] = False,
) -> None:
    """Check a dealer against the rules and the protocol."""
    from blackjack.builds.control import control_start
    from blackjack.builds.host_checks import check_host
    from blackjack.classroom.check_output import as_text
    from blackjack.classroom.dealer_check import examiner
    from blackjack.classroom.dealer_check.catalogue import CHECKS
    from blackjack.cli.stale import warn_of_stale
    from blackjack.config import fields
    from blackjack.config.arguments import is_players_file, settings_for
    from blackjack.config.commands import is_lab_strategy
    from blackjack.terminal.look import Look
    from blackjack.terminal.status_line import Waiting

    asked = [fields.argument("--only", name, fields.one_of(*CHECKS)) for name in only or CHECKS]
    patience = fields.argument("--timeout", timeout, fields.seconds)
    if is_players_file(dealer) or is_lab_strategy(Path(dealer)):
        raise InputError(f"{dealer} is no program. Name the dealer itself")
    settings = settings_for([dealer], "check")
    (entrant,) = settings.entrants
    warn_of_stale([dealer])
    _check_output(output, settings)
    check_host([entrant])

    async def examine() -> "CheckReport":
        report = await examiner.check_dealer(entrant, patience, asked, strict)
        if report.failures:
            await control_start(entrant, settings.timeouts.start)
        return report

    waiting = Waiting("Checking, in twenty to forty games")
    report = _as_parent(waiting, examine)
    if output.has_text:
        emit(as_text(report, Look.of(sys.stdout), every_check=True))
    _finish("check-dealer", [report], output)


def _as_parent(waiting: "Waiting", work: Callable[[], Awaitable[T]]) -> T:
    from blackjack.process.event_loop import run_as_parent

    return run_as_parent(lambda: until_stopped(lambda: waiting.during(work)))


def _check_output(output: CheckOutput, settings: "Settings") -> None:
    if output.junit:
        from blackjack.cli.overwriting import refuse_to_overwrite_inputs
        from blackjack.cli.publishing import check_output

        check_output(OutputOptions(json=output.json, junit=output.junit))
        refuse_to_overwrite_inputs({"junit": output.junit}, settings.entrants)


def _finish(kind: str, reports: Sequence["CheckReport"], output: CheckOutput) -> None:
    from blackjack.classroom.check_output import as_junit, checks_json

    if output.json:
        emit(checks_json(kind, reports))
    if output.junit_on_stdout:
        emit(as_junit(reports))
    elif output.junit:
        from blackjack.reports.files import write_file

        try:
            write_file(output.junit, as_junit(reports))
        except OSError as error:
            raise HostError(f"cannot write {output.junit}: {error.strerror}") from None
    if any(report.failures for report in reports):
        raise typer.Exit(Status.GATE_FAILED)
