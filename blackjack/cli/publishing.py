"""Prints a stored run and writes its reports, for `report` and for the commands that play."""

import shlex
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import typer

from blackjack.cli.app import Status, emit, say
from blackjack.cli.options import OutputOptions
from blackjack.errors import HostError, InputError
from blackjack.reports.anonymous import pseudonyms_of, read_anonymous_report
from blackjack.reports.files import STDOUT, check_targets, rendered, write_file
from blackjack.reports.pseudonyms import LIST_FILE, write_list
from blackjack.reports.report import Report, read_report
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.text import counted, visible
from blackjack.tournament.seeds import GUESSABLE_SEEDS


def check_output(output: OutputOptions, coming: Path | None = None) -> None:
    if output.json and STDOUT in output.files.values():
        raise InputError("stdout can hold --json or one report, not both. Give the report a file")
    check_targets(output.files, coming)


def prepare_pseudonyms(folder: Path) -> None:
    with closing(Store(folder)) as store:
        seed = store.settings.seed
        write_list(folder, pseudonyms_of(folder, store))
    say(f"Who is who, not to be posted: {folder / LIST_FILE}")
    if seed < GUESSABLE_SEEDS:
        say(
            "Warning: this run's seed can be guessed, and its draw and cards would then be clues "
            "to who is who. A run without a seed of your own gets one that cannot."
        )


def report_of(folder: Path, output: OutputOptions) -> Report:
    if output.anonymous:
        return read_anonymous_report(folder, output.fail_on_fault)
    return read_report(folder, output.fail_on_fault)


def write_reports(report: Report, folder: Path, output: OutputOptions) -> None:
    """A file that cannot be written does not keep the others from being."""
    troubles = []
    for form, path in output.files.items():
        content = rendered(report, form)
        if path == STDOUT:
            emit(content, sys.stdout)
            continue
        try:
            write_file(path, content)
            say(f"Report: {path}")
        except OSError as error:
            troubles.append(f"cannot write {path}: {error.strerror}.")
    if troubles:
        again = f"bj-tourney report {shlex.quote(str(folder))}"
        raise HostError("\n".join([*troubles, f"The run is kept. To try again, use: {again}"]))


def exit_if_failed(state: RunState, output: OutputOptions, gates: Mapping[str, str]) -> None:
    """`gates` holds the reasons of those who failed one, by name."""
    failures = [visible(f"Failed: {name} {reason}") for name, reason in gates.items()]
    if output.fail_on_fault and (offences := state.schedule.offences):
        failures.append(f"Failed, as --fail-on-fault asks: {counted(len(offences), 'fault')}.")
    if failures:
        say("\n".join(failures))
        raise typer.Exit(Status.GATE_FAILED)
