"""Report files: which kinds there are, and where each may be written."""

import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path

from blackjack.errors import InputError
from blackjack.reports.pseudonyms import KEY_FILE, LIST_FILE
from blackjack.reports.report import Report
from blackjack.reports.spreadsheet import csv_report
from blackjack.runs.storage.folder import ANSWER_TIMES_FILE, RESULTS_FILE, is_grading_data_file
from blackjack.runs.storage.store import FILE_NAME

STDOUT = Path("-")

_NEVER_OVERWRITTEN = {FILE_NAME, RESULTS_FILE, ANSWER_TIMES_FILE, KEY_FILE, LIST_FILE}


def rendered(report: Report, form: str) -> bytes:
    """Return the report as a file's bytes. Imports are late, so that a plain run starts fast."""
    if form == "html":
        from blackjack.reports.html.run_page import html_report

        return html_report(report)
    from blackjack.reports.junit import junit_report
    from blackjack.reports.markdown import markdown_report

    return {"junit": junit_report, "csv": csv_report, "markdown": markdown_report}[form](report)


def check_targets(targets: Mapping[str, Path], new_folder: Path | None = None) -> None:
    """Raise InputError unless each report's file can be written. Nothing on disk is changed.

    `new_folder` does not exist yet, but will exist when the files are written.
    """
    taken: dict[str, str] = {}
    for form, path in targets.items():
        first = taken.setdefault(os.path.realpath(path), form)
        if first != form and str(path) != os.devnull:
            raise InputError(f"--{first} and --{form} both name {path}. Give each its own file")
        if path != STDOUT and (obstacle := _obstacle(path, new_folder)):
            raise InputError(f"--{form} cannot write {path}: {obstacle}")


def is_run_data_file(path: Path) -> bool:
    """Return True for a file in which a run or a grading keeps its own data."""
    is_in_a_run = os.path.exists(path.with_name(FILE_NAME)) if path.name else False
    return (is_in_a_run and path.name in _NEVER_OVERWRITTEN) or is_grading_data_file(path)


def _obstacle(path: Path, new_folder: Path | None) -> str | None:
    """Return the reason why `path` cannot be written, or None."""
    real = Path(os.path.realpath(path))
    to_be_made = Path(os.path.realpath(new_folder)) if new_folder else None
    if real.name in _NEVER_OVERWRITTEN or real.suffix == ".toml":
        return "such names are reserved for settings and for a run's own files. Choose another name"
    if is_grading_data_file(real):
        return "a grading keeps its own files there. Choose another name"
    if os.path.isdir(path) or (to_be_made and to_be_made.is_relative_to(real)):
        return "it is a folder. Name a file in it"
    try:
        if stat.S_ISREG(path.stat().st_mode):
            path.open("ab").close()
        elif not os.access(path, os.W_OK):  # opening a pipe would end its reader's input
            return "Permission denied"
    except FileNotFoundError:
        return _obstacle_in(next(filter(os.path.isdir, real.parents)))
    except OSError as error:
        return error.strerror
    return None


def _obstacle_in(folder: Path) -> str | None:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return f"no file can be made in its folder ({error.strerror})"
    return None
