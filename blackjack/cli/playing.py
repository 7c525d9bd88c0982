"""Plays a run for a command: shows its progress, heeds signals, and prints how it ended."""

import shlex
import sys
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import partial
from pathlib import Path

import anyio

from blackjack.cli import publishing
from blackjack.cli.app import STOP_SIGNALS, emit, exit_by_signal, say
from blackjack.cli.options import ExecutionOptions, LobbyOptions, OutputOptions
from blackjack.errors import HostError
from blackjack.execution.executor import Execution
from blackjack.process.event_loop import stop_signals, task_group
from blackjack.remote.hosting import Hosting
from blackjack.remote.lobby import remote_entrants
from blackjack.reports.files import STDOUT
from blackjack.reports.report import Report
from blackjack.reports.terminal.lobby import show_lobby
from blackjack.reports.watch import final_report, stored_report, watch, watch_without_names
from blackjack.runs.results import Document, failed_gates
from blackjack.runs.run import Run
from blackjack.runs.storage.folder import RESULTS_FILE
from blackjack.text import counted


def play(
    opening: AbstractContextManager[Run],
    options: ExecutionOptions,
    output: OutputOptions,
    out: Path | None = None,
    lobby: LobbyOptions = LobbyOptions(),  # noqa: B008
) -> None:
    """`out` is the folder that `opening` is about to make, so a report may be put in it."""
    execution, hosting = Execution(**asdict(options)), Hosting(**asdict(lobby))
    publishing.check_output(output, out)
    with opening as run:
        if output.anonymous:
            publishing.prepare_pseudonyms(run.folder)
        to_resume = f"To go on: bj-tourney resume {shlex.quote(str(run.folder))}"
        try:
            ending = anyio.run(_play_until_stopped, run, execution, hosting, output.anonymous)
        except HostError as error:
            error.add_note(f"Finished matches are kept. {to_resume}")
            raise
    if isinstance(ending, int):
        nouns = ("game", "games") if run.state.bench else ("match", "matches")
        kept = counted(len(run.state.schedule.played), *nouns)
        say(f"Stopped, with {kept} finished and kept. {to_resume}")
        exit_by_signal(ending)

    report = publishing.report_of(run.folder, output) if output.files or output.anonymous else None
    _print_ending(run, report, ending, output)
    say(f"Results: {run.folder / RESULTS_FILE}")
    if (offences := run.state.schedule.offences) and not output.anonymous:
        first = min(offence.match for offence in offences)
        say(f"To see a fault again: bj-tourney replay {shlex.quote(str(run.folder))} {first}")
    if report:
        publishing.write_reports(report, run.folder, output)
    gates = failed_gates(report.document if report and output.anonymous else ending)
    publishing.exit_if_failed(run.state, output, gates)


def _print_ending(run: Run, report: Report | None, ending: Document, output: OutputOptions) -> None:
    anonymous = report if output.anonymous else None
    if output.json:
        emit((anonymous.document if anonymous else ending).to_json())
    stream = sys.stderr if output.json or STDOUT in output.files.values() else sys.stdout
    if stream is sys.stdout or stream.isatty():
        if anonymous:
            emit(stored_report(anonymous.state, None, stream), stream)
        else:
            emit(final_report(run.progress, stream), stream)


async def _play_until_stopped(
    run: Run, execution: Execution, hosting: Hosting, anonymous: bool
) -> Document | int:
    """The results, or the signal that came first."""
    results = None
    async with (
        stop_signals(*STOP_SIGNALS) as stop,
        remote_entrants(
            run.state.settings,
            run.state.schedule,
            hosting,
            partial(show_lobby, anonymous=anonymous),
        ) as peers,
        task_group() as tasks,
    ):
        if anonymous:
            tasks.start_soon(watch_without_names, run.progress)
        else:
            tasks.start_soon(watch, run.progress, run.folder)
        results = await run.play(execution, peers)
        tasks.cancel_scope.cancel()
    ending = results or stop.signal
    assert ending is not None
    return ending
