"""Takes a class through the steps of grading: builds, checks, the bench, and the files."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio
import msgspec
from msgspec.structs import replace

from blackjack.classroom.check.run import CheckResults, check_in_subprocess, check_players
from blackjack.classroom.checklist import CheckReport
from blackjack.classroom.grading.course import Course, stored_course
from blackjack.classroom.grading.gradebook import GradeResults, grade_results, write_files
from blackjack.classroom.grading.grades import Grade, grades_of
from blackjack.classroom.grading.gradescope import Autograder
from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.execution.options import Execution
from blackjack.process.event_loop import task_group
from blackjack.remote.hosting import Hosting
from blackjack.reports.report import read_report
from blackjack.runs.play import Frontend, play_run
from blackjack.runs.run import Run, new_run, resumed_run
from blackjack.runs.storage.folder import CHECKS_FILE, write_whole
from blackjack.text import counted, quoted

_SAVE_INTERVAL = 5.0


class Grading(NamedTuple):
    """A finished grading, whose files are in `folder`."""

    grades: list[Grade]
    folder: Path

    def results(self) -> GradeResults:
        return grade_results(self.grades)


def grade_class(
    settings: Settings,
    course: Course,
    out: Path | None,
    reuse: Path | None,
    execution: Execution,
    frontend: Frontend,
    autograder: Autograder | None = None,
) -> Grading:
    """Grade a class in a new run. An `autograder` limits the time, and gets each new result."""
    settings = autograder.fit(settings) if autograder else settings
    opening = new_run(settings, out, reuse, frontend.say, is_a_grading=True)
    return _finish(opening, course, execution, frontend, autograder)


def resume_grading(folder: Path, force: bool, execution: Execution, frontend: Frontend) -> Grading:
    opening = resumed_run(folder, force, frontend.say)
    return _finish(opening, stored_course(folder), execution, frontend)


def _finish(
    opening: AbstractContextManager[Run],
    course: Course,
    execution: Execution,
    frontend: Frontend,
    autograder: Autograder | None = None,
) -> Grading:
    with opening as run:
        course.store(run.folder)
        seconds = autograder.time_for_checks if autograder else None
        checking = partial(_check_entrants, run, frontend, execution.tables, seconds)
        checks = frontend.wait_for(checking, run, as_parent=frontend.owns_process)
        if autograder:
            autograder.report_checks(grades_of(course, read_report(run.folder), checks)[0])
        if not run.state.schedule.finished:
            play_run(
                run, execution, Hosting(), frontend, autograder.time_left if autograder else None
            )
        grades = grades_of(course, read_report(run.folder), checks)
        if autograder:
            autograder.report(grades[0], run.state.schedule.finished)
        frontend.say("Writing the gradebook and the feedback")
        write_files(grades, course.rubric, run.state.settings.game, run.folder)
    return Grading(grades, run.folder)


async def _check_entrants(
    run: Run, frontend: Frontend, at_once: int | None, seconds_each: float | None
) -> dict[str, CheckReport]:
    """Check the entrants that have no report yet, and return all reports by name.

    Lab strategies are not checked. However this ends, the finished reports are saved.
    """
    settings, path, say = run.state.settings, run.folder / CHECKS_FILE, frontend.say
    programs = [entrant for entrant in settings.entrants if not entrant.strategy]
    reports = _reused_checks(run) | _read_checks(path)
    if len(reports) < len(programs) and not run.is_of_this_release:
        reports = {}  # another release made them, and all students must get the same checks
    rest = tuple(entrant for entrant in programs if entrant.name not in reports)

    def save() -> None:
        finished = [reports[each.name] for each in programs if each.name in reports]
        write_whole(path, CheckResults(finished).to_json())

    def keep(report: CheckReport) -> None:
        reports[report.name] = report
        if report.failures:
            say(f"  {quoted(report.name)} failed {', '.join(c.id for c in report.failures)}")

    async def save_regularly() -> None:
        while True:
            await anyio.sleep(_SAVE_INTERVAL)
            save()
            say(f"  {len(reports):,} of {len(programs):,} checked")

    if reports:
        say(f"Keeping the checks of {counted(len(reports), 'entrant')}")
    try:
        if rest:
            say(f"Checking {counted(len(rest), 'entrant')}")
            check = check_players if frontend.owns_process else check_in_subprocess
            async with task_group() as tasks:
                tasks.start_soon(save_regularly)
                unchecked = replace(settings, entrants=rest)
                await check(unchecked, at_once=at_once, on_report=keep, within=seconds_each)
                tasks.cancel_scope.cancel()
    finally:
        save()
    return reports


def _reused_checks(run: Run) -> dict[str, CheckReport]:
    """Return the earlier run's reports of the programs that have not changed.

    A program is unchanged if its first game is reused. If it were checked again, one with a race
    condition could gain or lose points because a classmate was regraded.
    """
    bench = run.state.bench
    assert bench
    earlier = _read_checks(run.checks_from / CHECKS_FILE) if run.checks_from else {}
    return {
        name: earlier[name]
        for first_game, name in enumerate(bench.names, start=1)
        if name in earlier
        and run.can_reuse(bench.pairing(first_game))
        and not earlier[name].ran_out_of_time
    }


def _read_checks(path: Path) -> dict[str, CheckReport]:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=CheckResults)
    except FileNotFoundError:
        return {}
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"cannot read {path}: {error}. Delete it, to check again") from None
    return {report.name: report for report in stored.programs}
