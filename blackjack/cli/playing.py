"""Plays a run for a command: shows its progress, heeds signals, and prints how it ended."""

import shlex
import sys
from contextlib import AbstractContextManager
from dataclasses import asdict

import anyio
import typer

from blackjack.cli.app import STOP_SIGNALS, Status, emit, exit_by_signal, say
from blackjack.cli.options import ExecutionOptions, OutputOptions
from blackjack.errors import HostError
from blackjack.reports.watch import final_report, watch
from blackjack.runs.bench.results import BenchResults
from blackjack.runs.document import Document
from blackjack.runs.execution import Execution
from blackjack.runs.folder import RESULTS_FILE
from blackjack.runs.run import Run
from blackjack.text import counted, visible
from blackjack.transport.loop import stop_signals, task_group


def play(
    opening: AbstractContextManager[Run], options: ExecutionOptions, output: OutputOptions
) -> None:
    execution = Execution(**asdict(options))
    with opening as run:
        to_resume = f"To go on: bj-tourney resume {shlex.quote(str(run.folder))}"
        try:
            ending = anyio.run(_play_until_stopped, run, execution)
        except HostError as error:
            error.add_note(f"Finished matches are kept. {to_resume}")
            raise
    if isinstance(ending, int):
        kept = counted(len(run.state.schedule.played), "match", "matches")
        say(f"Stopped, with {kept} finished and kept. {to_resume}")
        exit_by_signal(ending)

    if output.json:
        emit(ending.to_json())
        if sys.stderr.isatty():
            emit(final_report(run.progress, sys.stderr), sys.stderr)
    else:
        emit(final_report(run.progress, sys.stdout))
    say(f"Results: {run.folder / RESULTS_FILE}")
    failures = _failed_gates(ending)
    if output.fail_on_fault and (offences := run.state.schedule.offences):
        failures.append(f"Failed, as --fail-on-fault asks: {counted(len(offences), 'fault')}.")
    if failures:
        say("\n".join(failures))
        raise typer.Exit(Status.GATE_FAILED)


def _failed_gates(document: Document) -> list[str]:
    rows = document.standings if isinstance(document, BenchResults) else []
    failed = [(row.name, row.gate.reason) for row in rows if row.gate and not row.gate.passed]
    return [visible(f"Failed: {name} {reason}") for name, reason in failed]


async def _play_until_stopped(run: Run, execution: Execution) -> Document | int:
    """The results, or the signal that came first."""
    results = None
    async with stop_signals(*STOP_SIGNALS) as stop, task_group() as tasks:
        tasks.start_soon(watch, run.progress, run.folder)
        results = await run.play(execution)
        tasks.cancel_scope.cancel()
    ending = results or stop.signal
    assert ending is not None
    return ending
