"""Takes `bj-tourney grade` through its stages: builds, checks, the bench, and the files."""

import os
import shlex
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio
import typer

from blackjack.classroom.grading.checking import check_the_rest
from blackjack.classroom.grading.course import Course, load_course, stored_course
from blackjack.classroom.grading.gradebook import grades_json, summary, write_files
from blackjack.classroom.grading.grades import grades_of
from blackjack.classroom.grading.gradescope import Autograder
from blackjack.cli.app import emit, say, until_stopped
from blackjack.cli.options import ExecutionOptions, NewRunOptions
from blackjack.cli.overwriting import refuse_to_overwrite_inputs
from blackjack.config import fields
from blackjack.config.settings import Entrant
from blackjack.errors import HostError, InputError
from blackjack.execution.executor import Execution
from blackjack.process.event_loop import run_as_parent, task_group
from blackjack.reports.files import is_a_runs_own
from blackjack.reports.report import read_report
from blackjack.reports.watch import watch
from blackjack.runs.run import Run, new_run, resumed_run
from blackjack.runs.run_settings import with_seed_of

T = TypeVar("T")

_GRADESCOPE_SECONDS = 480  # of its 600: the rest is for starting and ending on half a CPU


def grade_class(players: str, new: NewRunOptions, where: ExecutionOptions, json: bool) -> None:
    _grade(players, new, where, json, None)


def grade_for_gradescope(
    players: str,
    new: NewRunOptions,
    where: ExecutionOptions,
    json: bool,
    file: Path,
    time_limit: float | None,
) -> None:
    seconds = fields.argument("--time-limit", time_limit, fields.number(1, 1_000_000))
    if os.path.isfile(file):
        entrants: Sequence[Entrant] = ()
        with suppress(InputError):  # it is raised again below, where the student is told of it
            entrants = load_course(players)[0].entrants
        refuse_to_overwrite_inputs({"gradescope": file}, entrants)
    if is_a_runs_own(Path(os.path.realpath(file))):
        raise InputError(f"--gradescope would overwrite a run's own {file}. Name another file")
    autograder = Autograder(file, seconds or _GRADESCOPE_SECONDS)
    with autograder.telling_of_errors(but=typer.Exit):
        # The service shows all of its host's cores, and grants half of one.
        _grade(players, new, replace(where, tables=where.tables or 1), json, autograder)


def estimate_grading(players: str, new: NewRunOptions, where: ExecutionOptions, json: bool) -> None:
    from blackjack.cli.dry_run import dry_run

    settings, _ = load_course(players, seed=new.seed, rounds=new.rounds)
    settings = with_seed_of(new.reuse, settings, new.seed is not None)
    dry_run(settings, new.reuse, where, json, ["the time leaves out the builds and the checks"])


def resume_grading(folder: Path, where: ExecutionOptions, json: bool, force: bool) -> None:
    _finish(resumed_run(folder, force, say), stored_course(folder), where, json)


def _grade(
    players: str,
    new: NewRunOptions,
    where: ExecutionOptions,
    json: bool,
    autograder: Autograder | None,
) -> None:
    settings, course = load_course(players, seed=new.seed, rounds=new.rounds)
    settings = autograder.fit(settings) if autograder else settings
    settings = with_seed_of(new.reuse, settings, new.seed is not None)
    opening = new_run(settings, new.out, new.reuse, say, whole_folders=True)
    _finish(opening, course, where, json, autograder)


def _finish(
    opening: AbstractContextManager[Run],
    course: Course,
    where: ExecutionOptions,
    json: bool,
    autograder: Autograder | None = None,
) -> None:
    execution = Execution(**asdict(where))
    with opening as run:
        folder = run.folder
        course.store(folder)
        within = autograder.time_for_checks if autograder else None
        checking = partial(check_the_rest, run, say, where.tables, within)
        checks = run_as_parent(partial(_until_stopped, checking, folder))
        if autograder:
            autograder.report_checks(grades_of(course, read_report(folder), checks)[0])
        if not run.state.schedule.finished:
            run.progress.restart_clock()
            playing = partial(_play, run, execution, autograder.time_left if autograder else None)
            anyio.run(_until_stopped, playing, folder)
        grades = grades_of(course, read_report(folder), checks)
        if autograder:
            autograder.report(grades[0], run.state.schedule.finished)
        say("Writing the gradebook and the feedback")
        write_files(grades, course.rubric, run.state.settings.game, folder)
    emit(grades_json(grades) if json else summary(grades, folder))


async def _play(run: Run, execution: Execution, within: float | None) -> None:
    async with task_group() as tasks:
        tasks.start_soon(watch, run.progress, run.folder)
        with anyio.move_on_after(within):
            await run.play(execution)
        tasks.cancel_scope.cancel()


async def _until_stopped(work: Callable[[], Awaitable[T]], folder: Path) -> T:
    go_on = f"To go on: bj-tourney resume {shlex.quote(str(folder))}"
    kept = f"Finished checks and games are kept. {go_on}"
    try:
        return await until_stopped(work)
    except HostError as error:
        error.add_note(kept)
        raise
    except typer.Exit:
        say(f"Stopped. {kept}")
        raise
