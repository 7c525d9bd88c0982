"""Checks the options that name output files, and writes the reports that they ask for."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

import typer

from blackjack.cli.app import Status, emit, say
from blackjack.cli.options import OutputOptions, words_of
from blackjack.config.file_access import own_folders
from blackjack.config.program_files import SOURCES, files_played_by
from blackjack.config.settings import Entrant
from blackjack.errors import HostError, InputError
from blackjack.reports.anonymous import read_anonymous_report
from blackjack.reports.files import STDOUT, check_targets, rendered
from blackjack.reports.pseudonyms import LIST_FILE, pseudonyms_of, write_list
from blackjack.reports.report import Report, read_report
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.text import counted, quoted, visible
from blackjack.tournament.seeds import GUESSABLE_SEEDS


def check_output(output: OutputOptions, new_folder: Path | None = None) -> None:
    """Raise InputError before any play if a report could not be written."""
    if output.json and STDOUT in output.files.values():
        raise InputError("stdout can hold --json or one report, not both. Give the report a file")
    check_targets(output.files, new_folder)


def prepare_pseudonyms(folder: Path) -> None:
    with closing(Store(folder)) as store:
        seed = store.settings.seed
        write_list(folder, pseudonyms_of(folder, store))
    say(f"Real names and their pseudonyms (keep this file private): {folder / LIST_FILE}")
    if seed < GUESSABLE_SEEDS:
        say(
            "Warning: this run's seed is easy to guess. Someone who guesses it could use the "
            "pairings and cards to find the real names. For a safe seed, start a run without one."
        )


def report_of(folder: Path, output: OutputOptions) -> Report:
    if output.anonymous:
        return read_anonymous_report(folder, output.fail_on_fault)
    return read_report(folder, output.fail_on_fault)


def write_reports(report: Report, folder: Path, output: OutputOptions) -> None:
    """Write each report that was asked for. If one fails, the others are still written."""
    errors = []
    for form, path in output.files.items():
        try:
            write_output(path, rendered(report, form))
            if path != STDOUT:
                say(f"Report: {path}")
        except HostError as error:
            errors.append(f"{error}.")
    if errors:
        again = command_on(folder, "report", OutputOptions(anonymous=output.anonymous))
        raise HostError("\n".join([*errors, f"The run is kept. To try again, use: {again}"]))


def write_page(path: Path, folder: Path, make: Callable[[], bytes]) -> None:
    """Write a page of the run in `folder` for `--html`. The file is checked before the work."""
    check_targets({"html": path})
    refuse_to_overwrite_inputs({"html": path}, folder)
    write_output(path, make())
    if path != STDOUT:
        say(f"Open this page in a browser: {path}")


def command_on(folder: Path, command: str, output: OutputOptions | None = None) -> str:
    """Return a command for the user to copy, with these options, which a run does not store."""
    return shlex.join(["bj-tourney", command, str(folder), *(words_of(output) if output else ())])


def write_output(path: Path, content: bytes) -> None:
    """Write to stdout or to a file. It is written in place, because it may be a link or a pipe."""
    if path == STDOUT:
        emit(content)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise HostError(f"cannot write {path}: {error.strerror}") from None


def exit_if_failed(state: RunState, output: OutputOptions, gates: Mapping[str, str]) -> None:
    """Exit with status 1 if a gate has failed. `gates` maps each failed entrant to the reason."""
    failures = [visible(f"Failed: {name} {reason}") for name, reason in gates.items()]
    if output.fail_on_fault and (offences := state.schedule.offences):
        failures.append(f"Failed, as --fail-on-fault asks: {counted(len(offences), 'fault')}.")
    if failures:
        say("\n".join(failures))
        raise typer.Exit(Status.GATE_FAILED)


def refuse_to_overwrite_inputs(
    targets: Mapping[str, Path], source: Sequence[Entrant] | Path
) -> None:
    """Raise InputError if an output would overwrite a file that the command may read.

    `targets` maps each option's name to its file.
    `source` is the entrants, or the folder of the run that holds them.
    """
    existing = {option: path for option, path in targets.items() if os.path.isfile(path)}
    if not existing:
        return
    if isinstance(source, Path):
        with closing(Store(source)) as stored:
            source = stored.settings.entrants
    for option, path in existing.items():
        if what := next(_uses_of(Path(os.path.realpath(path)), source), None):
            raise InputError(
                f"--{option} would overwrite {path}, which is {what}. Name another file"
            )


def _uses_of(file: Path, entrants: Sequence[Entrant]) -> Iterator[str]:
    """Yield each reason to keep this file, as words that follow "which is"."""
    typed = (word.partition("=")[2] if word.startswith("--") else word for word in sys.argv[1:])
    if sum(_is_same(file, word) for word in typed) > 1:
        yield "an input of this command too"
    if file.name.lower().endswith(SOURCES):
        yield "source code or a settings file"
    local = [entrant for entrant in entrants if not entrant.remote]
    folders = own_folders(local)
    for entrant in local:
        program = entrant.program
        built_from = (
            (Path(program.dir, word) for word in entrant.build.words) if entrant.build else ()
        )
        inputs = [*files_played_by(program), *program.limits.read, *built_from]
        home = os.path.realpath(program.dir)
        is_in_its_folder = home in folders[entrant.name] and file.is_relative_to(home)
        may_be_its_data = is_in_its_folder and file.suffix not in (".html", ".xml")
        if may_be_its_data or any(_is_same(file, path) for path in inputs):
            yield f"a file of {quoted(entrant.name)}"


def _is_same(file: Path, other: str | Path) -> bool:
    with suppress(OSError, ValueError):
        return file.samefile(other)
    return False
