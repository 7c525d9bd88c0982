"""Takes a class through the steps of grading: builds, checks, the bench, and the files."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from blackjack.classroom.grading.changes import GradeChange, changes_between
from blackjack.classroom.grading.checking import check_class, read_checks
from blackjack.classroom.grading.course import Course, stored_course
from blackjack.classroom.grading.example_hands import example_hands
from blackjack.classroom.grading.gradebook import Grading, write_files
from blackjack.classroom.grading.grades import Grade, grades_of
from blackjack.classroom.grading.gradescope import Autograder
from blackjack.classroom.grading.students import Student, students_of
from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.execution.options import Execution
from blackjack.remote.hosting import Hosting
from blackjack.reports.report import read_report
from blackjack.runs.play import Frontend, play_run
from blackjack.runs.run import Run, new_run, resumed_run
from blackjack.runs.storage.folder import (
    CHECKS_FILE,
    DEALER_CHECKS_FILE,
    GRADEBOOK_FILE,
    holds_a_grading,
)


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
    for note in course.notes(settings):
        frontend.say(note)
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
        has_dealers = bool(run.state.settings.dealers)
        for of_dealers in (False, True) if has_dealers else (False,):
            dealer_follows = has_dealers and not of_dealers
            seconds = autograder.time_for_checks(dealer_follows) if autograder else None
            checking = partial(check_class, run, frontend, execution.tables, seconds, of_dealers)
            frontend.wait_for(checking, run, as_parent=frontend.owns_process)
        if autograder:
            autograder.report_checks(students_of(course, _grades_in(run.folder, course))[0])
        if not run.state.schedule.finished:
            play_run(
                run, execution, Hosting(), frontend, autograder.time_left if autograder else None
            )
        frontend.say("Writing the gradebook and the feedback")
        grades = _grades_in(run.folder, course)
        students = students_of(course, grades)
        if autograder:
            autograder.report(students[0], run.state.schedule.finished)
        changes = _changes_since(run.reuses, course, students, frontend)
        settings, examples = run.state.settings, example_hands(run.folder, grades)
        grading = Grading(run.folder, course, settings, grades, students, changes, examples)
        write_files(grading)
    return grading


def _grades_in(folder: Path, course: Course) -> list[Grade]:
    players, dealers = (read_checks(folder / n).by_name for n in (CHECKS_FILE, DEALER_CHECKS_FILE))
    return grades_of(course, read_report(folder), players, dealers)


def _changes_since(
    earlier: Path | None, course: Course, students: list[Student], frontend: Frontend
) -> list[GradeChange] | None:
    """Compare with the grading in `earlier`. Return None if there is none that was finished."""
    if not (earlier and holds_a_grading(earlier) and (earlier / GRADEBOOK_FILE).exists()):
        return None
    try:
        old = stored_course(earlier)
        dropped = {
            "--adjust": old.adjustments and not course.adjustments,
            "--roster": old.roster and not course.roster,
        }
        for option in filter(dropped.get, dropped):
            frontend.say(
                f"Warning: {earlier} was graded with {option}, and these grades are without it. "
                f"--reuse does not repeat it, so to keep it, grade again with {option}"
            )
        return changes_between(students_of(old, _grades_in(earlier, old)), students)
    except InputError as error:
        frontend.say(f"Warning: the changes in grades cannot be listed: {error}")
        return None
