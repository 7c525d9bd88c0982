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
from blackjack.classroom.grading.course import Course, load_course, stored_course
from blackjack.classroom.grading.gradebook import grades_json, summary, write_files
from blackjack.classroom.grading.grades import grades_of
from blackjack.classroom.grading.gradescope import Autograder
from blackjack.cli.app import emit, say, until_stopped
from blackjack.cli.grade import GradeOptions
from blackjack.cli.options import ExecutionOptions, NewRunOptions
from blackjack.errors import HostError, InputError
from blackjack.reports.report import read_report
from blackjack.reports.watch import watch
from blackjack.runs.inputs import fields
from blackjack.runs.playing.execution import Execution
from blackjack.runs.run import Run, new_run, resumed_run, with_seed_of
from blackjack.text import visible
from blackjack.transport.loop import run_as_parent, task_group

T = TypeVar("T")

_GRADESCOPE_SECONDS = 480  # of its 600: the rest is for starting and ending on half a CPU


def run_grading(
    players: str, options: GradeOptions, new: NewRunOptions, where: ExecutionOptions
) -> None:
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


def resume_grading(folder: Path, where: ExecutionOptions, json: bool, force: bool) -> None:
    _finish(resumed_run(folder, force), stored_course(folder), where, json)


def _grade(
    players: str,
    options: GradeOptions,
    new: NewRunOptions,
    where: ExecutionOptions,
    autograder: Autograder | None,
) -> None:
    settings, course = load_course(players, seed=new.seed, rounds=new.rounds)
    settings = autograder.fit(settings) if autograder else settings
    settings = with_seed_of(new.reuse, settings, new.seed is not None)
    _finish(new_run(settings, new.out, new.reuse, say), course, where, options.json, autograder)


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
            autograder.report(grades_of(course, read_report(folder), checks)[0], finished=False)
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
