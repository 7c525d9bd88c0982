"""Plays a run for a command: shows its progress, stops at a signal, and prints how it ended."""

import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer
from msgspec.structs import replace

from blackjack.cli import outputs
from blackjack.cli.app import emit, run_until_stopped, say
from blackjack.cli.options import ExecutionOptions, LobbyOptions, NewRunOptions, OutputOptions
from blackjack.config.settings import Entrant, Settings
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import HostError, InputError
from blackjack.execution.options import Execution
from blackjack.remote.hosting import Hosting
from blackjack.reports.anonymous import AnonymousState, follow_anonymously
from blackjack.reports.files import STDOUT
from blackjack.reports.pseudonyms import name_hider
from blackjack.reports.report import Report
from blackjack.reports.terminal.lobby_view import show_lobby
from blackjack.reports.terminal.watch import final_report, stored_report, watch
from blackjack.runs.play import Frontend, play_run, what_is_kept
from blackjack.runs.results import Document, as_json, failed_gates
from blackjack.runs.run import Run, new_run
from blackjack.runs.storage.folder import RESULTS_FILE
from blackjack.tournament.matches import Offence

if TYPE_CHECKING:
    from blackjack.runs.forecast import Forecast

T = TypeVar("T")

_HOW_TO_SEE_NAMES = "To see the hidden names and paths, run the command without --anonymous."


class CommandFrontend(Frontend):
    """Shows a run on stderr, and stops it at Ctrl-C, SIGTERM or SIGHUP."""

    owns_process = True

    def __init__(
        self, anonymous: AnonymousState | None = None, output: OutputOptions | None = None
    ) -> None:
        self._anonymous = anonymous
        self._output = output
        self.show_lobby = partial(
            show_lobby, pseudonym_of=anonymous.pseudonym_of if anonymous else None
        )

    def say(self, text: str) -> None:
        say(text)

    async def watch(self, run: Run) -> None:
        await watch(run.progress, run.folder, self._anonymous or run.state)

    def wait_for(self, work: Callable[[], Awaitable[T]], run: Run, as_parent: bool = False) -> T:
        again = outputs.command_on(run.folder, "resume", self._output)
        advice = f"{what_is_kept(run)} To continue: {again}"
        try:
            return run_until_stopped(work, as_parent=as_parent)
        except HostError as error:
            error.add_note(advice)
            raise
        except typer.Exit:
            say(f"Stopped. {advice}")
            raise


def start(
    settings: Settings,
    new: NewRunOptions,
    execution: ExecutionOptions,
    output: OutputOptions,
    dry: bool,
    lobby: LobbyOptions = LobbyOptions(),  # noqa: B008
) -> None:
    """Play a new run, or with `dry` only forecast it."""
    if dry and settings.has_remote_entrants:
        raise InputError("--dry-run cannot time remote entrants. Leave them out of the file")
    Hosting(**asdict(lobby)).check(settings)
    with hiding_names(settings.entrants if output.anonymous else ()) as say_safely:
        outputs.refuse_to_overwrite_inputs(output.files, settings.entrants)
        if dry:
            _dry_run(settings, new.reuse, execution, output, say_safely)
        else:
            opening = new_run(settings, new.out, new.reuse, say_safely)
            play_and_report(opening, execution, output, lobby, new.out)


@contextmanager
def hiding_names(entrants: Sequence[Entrant]) -> Iterator[Callable[[str], None]]:
    """Take these entrants' names and paths out of any error, and yield a `say` that does so too."""
    if not entrants:
        yield say
        return
    without_names = name_hider(entrants)
    try:
        yield lambda text: say(without_names(text))
    except (InputError, HostError, OSError) as error:
        if (message := without_names(str(error))) == str(error):
            raise
        hidden = InputError(message) if isinstance(error, InputError) else HostError(message)
        for note in (_HOW_TO_SEE_NAMES, *getattr(error, "__notes__", [])):
            hidden.add_note(note)
        raise hidden from None


def play_and_report(
    opening: AbstractContextManager[Run],
    options: ExecutionOptions,
    output: OutputOptions,
    lobby: LobbyOptions,
    new_folder: Path | None = None,
) -> None:
    """Open a run, play it, and write its outputs.

    `new_folder` is the folder that `opening` is about to make. A report may be put in it.
    """
    execution, hosting = Execution(**asdict(options)), Hosting(**asdict(lobby))
    outputs.check_output(output, new_folder)
    with opening as run:
        shown = None
        if output.anonymous:
            outputs.prepare_pseudonyms(run.folder)
            shown = follow_anonymously(run.state, run.folder)
        document = play_run(run, execution, hosting, CommandFrontend(shown, output))
    report = outputs.report_of(run.folder, output) if output.files or output.anonymous else None
    anonymous = report if output.anonymous else None
    document = anonymous.document if anonymous else document
    _print_results(run, document, anonymous, output)
    say(f"Results: {run.folder / RESULTS_FILE}")
    if (offences := run.state.schedule.offences) and not anonymous:
        _say_what_to_do(min(offences, key=lambda offence: offence.match), run)
    if report:
        outputs.write_reports(report, run.folder, output)
    outputs.exit_if_failed(run.state, output, failed_gates(document))


def _say_what_to_do(offence: Offence, run: Run) -> None:
    """Give the commands that show this fault and find its cause."""
    from blackjack.classroom.checklist import check_command

    settings, when = run.state.settings, offence.fault.round
    only = f" --round {when}" if when > 1 else ""
    say(f"To see a fault again: {outputs.command_on(run.folder, 'replay')} {offence.match}{only}")
    for entrant in settings.local_entrants:
        if entrant.name == offence.name and not entrant.strategy:
            command = check_command(settings.game, entrant.protocol_in(settings.game))
            for key in ("start", "move", "game"):
                if (limit := getattr(settings.timeouts, key)) != getattr(Timeouts(), key):
                    command += f" --{key}-timeout {limit:g}"
            say(f"To find its cause: {command}")


def _print_results(
    run: Run, document: Document, anonymous: Report | None, output: OutputOptions
) -> None:
    if output.json:
        emit(document.to_json())
    stream = sys.stderr if output.json or STDOUT in output.files.values() else sys.stdout
    if stream is sys.stdout or stream.isatty():
        if anonymous:
            emit(stored_report(anonymous.state, stream), stream)
        else:
            emit(final_report(run.progress, stream), stream)


def _dry_run(
    settings: Settings,
    reuse: Path | None,
    options: ExecutionOptions,
    output: OutputOptions,
    say: Callable[[str], None],
) -> None:
    from blackjack.runs.forecast import build_sample, forecast

    execution = Execution(**asdict(options))
    with build_sample(settings, say) as built:
        if any(each.program.build_errors for each in built.local_entrants):
            say("To see why a build failed, use `bj-tourney check`.")
        found = run_until_stopped(partial(forecast, built, execution, reuse, output.anonymous))
    if output.anonymous:
        found = replace(found, warnings=list(map(name_hider(built.entrants), found.warnings)))
    print_forecast(found, output.json)


def print_forecast(found: "Forecast", json: bool) -> None:
    """Print how large a run would be, and how long it would take."""
    for warning in found.warnings:
        say(f"Warning: {warning}")
    emit(as_json(found) if json else found.describe())
