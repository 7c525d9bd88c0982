"""Takes `bj-tourney grade` through its stages: builds, checks, the bench, and the files."""

import shlex
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio
import typer

from blackjack.classroom.grading.checking import check_the_rest
from blackjack.classroom.grading.course import Course, load_course
from blackjack.classroom.grading.gradebook import grades_json, summary, write_files
from blackjack.classroom.grading.grades import grades_of
from blackjack.classroom.grading.gradescope import Autograder
from blackjack.cli.app import emit, say, until_stopped
from blackjack.cli.grade import GradeOptions
from blackjack.cli.options import ExecutionOptions, NewRunOptions
from blackjack.errors import HostError, InputError
from blackjack.reports.report import read_report
from blackjack.reports.watch import watch
from blackjack.runs import fields
from blackjack.runs.execution import Execution
from blackjack.runs.run import Run, new_run, resumed_run, with_seed_of
from blackjack.text import quoted, visible
from blackjack.transport.loop import run_as_parent, task_group

T = TypeVar("T")

_GRADESCOPE_SECONDS = 480  # of its 600: the rest is for starting and ending on half a CPU


def run_grading(
    players: str, options: GradeOptions, new: NewRunOptions, where: ExecutionOptions
) -> None:
    if options.resume and new != NewRunOptions():
        raise InputError("--resume keeps its run's folder and cards. Leave out --out and the like")
    seconds = fields.argument("--time-limit", options.time_limit, fields.number(1, 1_000_000))
    if options.gradescope is None:
        if seconds:
            raise InputError("--time-limit goes with --gradescope. A class is given all it needs")
        _grade(players, options, new, where, None)
        return
    autograder = Autograder(options.gradescope, seconds or _GRADESCOPE_SECONDS)
    try:
        # The service shows all of its host's cores, and grants half of one.
        _grade(players, options, new, replace(where, tables=where.tables or 1), autograder)
    except InputError as error:
        autograder.give_up(
            f"The submission could not be graded: {visible(str(error), keep=chr(10))}"
        )
        raise


def _grade(
    players: str,
    options: GradeOptions,
    new: NewRunOptions,
    where: ExecutionOptions,
    autograder: Autograder | None,
) -> None:
    execution = Execution(**asdict(where))
    course = load_course(players, seed=new.seed, rounds=new.rounds)
    with _open(course, options.resume, new, autograder) as run:
        folder, settings = run.folder, run.state.settings
        _check_is_the_same_class(run, course)
        go_on = f"To go on: {shlex.join(['bj-tourney', 'grade', players, '--resume', str(folder)])}"
        within = autograder.time_for_checks if autograder else None
        checking = partial(check_the_rest, settings, folder, say, where.tables, within)
        checks = run_as_parent(partial(_until_stopped, checking, go_on))
    if autograder:
        autograder.report(grades_of(course, read_report(folder), checks)[0], finished=False)
    # Opened afresh, so that its rates and its forecast leave out the time of the checks.
    with resumed_run(folder, force=True) as run:
        if run.state.schedule.finished:
            say(f"Scoring the games in {folder}. For programs that have changed, use --reuse.")
        else:
            playing = partial(_play, run, execution, autograder.time_left if autograder else None)
            anyio.run(_until_stopped, playing, go_on)
        grades = grades_of(course, read_report(folder), checks)
        if autograder:
            autograder.report(grades[0], run.state.schedule.finished)
        say("Writing the gradebook and the feedback")
        write_files(grades, course.rubric, settings.game, folder)
    emit(grades_json(grades) if options.json else summary(grades, folder))


def _open(
    course: Course, resume: Path | None, new: NewRunOptions, autograder: Autograder | None
) -> AbstractContextManager[Run]:
    settings = autograder.fit(course.settings) if autograder else course.settings
    if resume:
        return resumed_run(resume)
    settings = with_seed_of(new.reuse, settings, new.seed is not None)
    return new_run(settings, new.out, new.reuse, say)


def _check_is_the_same_class(run: Run, course: Course) -> None:
    if run.state.bench is None:
        raise InputError(f"{run.folder} holds a tournament, and no grading. Leave out --resume")
    stored = {entrant.name for entrant in run.state.settings.entrants}
    if others := stored ^ course.authors.keys():
        raise InputError(
            f"{quoted(min(others))} is not in both the file and {run.folder}. To grade a class "
            "that has changed, give --reuse in place of --resume"
        )


async def _play(run: Run, execution: Execution, within: float | None) -> None:
    async with task_group() as tasks:
        tasks.start_soon(watch, run.progress, run.folder)
        with anyio.move_on_after(within):
            await run.play(execution)
        tasks.cancel_scope.cancel()


async def _until_stopped(work: Callable[[], Awaitable[T]], go_on: str) -> T:
    kept = f"Finished checks and games are kept. {go_on}"
    try:
        return await until_stopped(work)
    except HostError as error:
        error.add_note(kept)
        raise
    except typer.Exit:
        say(f"Stopped. {kept}")
        raise
