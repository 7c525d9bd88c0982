"""The commands as Python calls. They print nothing, and raise InputError or HostError."""

import asyncio
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast

import anyio

from blackjack.config.players_file import PlayerArguments, StrPath, settings_for
from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.execution.options import Execution
from blackjack.remote.hosting import Hosting, check_unattended
from blackjack.runs.play import Frontend, play_run
from blackjack.runs.progress import LOG
from blackjack.runs.qualifiers import Qualifying
from blackjack.runs.results import BenchResults, Document, Results
from blackjack.runs.run import new_run, resumed_run
from blackjack.runs.run_settings import bench_settings, tournament_settings
from blackjack.runs.storage.folder import holds_a_grading
from blackjack.tournament.formats import ELIMINATION, ROUND_ROBIN, Format

if TYPE_CHECKING:  # classroom/ is loaded only by the calls that need it
    from blackjack.classroom.check.run import CheckResults
    from blackjack.classroom.grading.gradebook import GradeResults


class ExecutionOptions(TypedDict, total=False):
    tables: int | None
    workers: int | None
    cluster: str | None


class PlayOptions(ExecutionOptions, total=False):
    listen: str | None
    wait: float | None
    tls_cert: StrPath | None
    tls_key: StrPath | None


class GameOptions(TypedDict, total=False):
    rules: str | None
    set: Mapping[str, str | int | bool] | None
    decks: int | None
    min_bet: int | None
    max_bet: int | None
    protocol: str | None


class BenchOptions(GameOptions, ExecutionOptions, total=False):
    rounds: int | None


class TournamentOptions(BenchOptions, PlayOptions, total=False):
    seed: int | str | None
    out: StrPath | None
    reuse: StrPath | None
    decide_by: str | None
    from_run: StrPath | None
    top: int | None


def round_robin(
    players: PlayerArguments | None = None, **options: Unpack[TournamentOptions]
) -> Results:
    """Play a round robin of a players.toml, of these programs, or of the `top` of `from_run`."""
    return _tournament(players, ROUND_ROBIN, **options)


def elimination(
    players: PlayerArguments | None = None, **options: Unpack[TournamentOptions]
) -> Results:
    """Play a bracket of a players.toml, of these programs, or of the `top` of `from_run`."""
    return _tournament(players, ELIMINATION, **options)


def bench(
    players: PlayerArguments,
    *,
    precision: float | None = None,
    max_rounds: int | None = None,
    min_edge: float | None = None,
    min_bet_gain: float | None = None,
    baseline: StrPath | None = None,
    seed: int | str | None = None,
    out: StrPath | None = None,
    reuse: StrPath | None = None,
    **options: Unpack[BenchOptions],
) -> BenchResults:
    """Measure the edge of each entrant of a players.toml, or of each of these programs.

    A failed gate raises nothing: see `passed` in the results.
    """
    game, others = _split_game(options)
    execution = Execution(**others)
    settings = bench_settings(
        players,
        seed=seed,
        game=game,
        reuse=_path(reuse),
        precision=precision,
        max_rounds=max_rounds,
        min_edge=min_edge,
        min_bet_gain=min_bet_gain,
        baseline=baseline,
    )
    return cast(BenchResults, _play_new_run(settings, out, reuse, execution, Hosting()))


def check(
    players: PlayerArguments,
    *,
    tables: int | None = None,
    **options: Unpack[GameOptions],
) -> "CheckResults":
    """Check the entrants of a players.toml, or these programs, against the protocol.

    A failed check raises nothing: see `passed` in the results.
    """
    from blackjack.classroom.check import run

    _refuse_a_running_loop()
    at_once = run.checked_tables(tables)
    if unknown := options.keys() - GameOptions.__optional_keys__:
        raise TypeError(f"check() got an unexpected keyword argument {min(unknown)!r}")
    settings = settings_for(players, "check", game=_split_game(options)[0])
    with run.built_for_checks(settings, LOG.info, LOG.warning) as built:
        reports = anyio.run(partial(run.check_in_subprocess, built, at_once=at_once))
    return run.CheckResults(reports)


def grade(
    players: StrPath,
    *,
    seed: int | str | None = None,
    out: StrPath | None = None,
    reuse: StrPath | None = None,
    rubric: StrPath | None = None,
    roster: StrPath | None = None,
    column: str | None = None,
    id_column: str | None = None,
    adjust: StrPath | None = None,
    **options: Unpack[BenchOptions],
) -> "GradeResults":
    """Grade the class of a players.toml, or one program, and write the gradebook and feedback."""
    from blackjack.classroom.grading.course import load_course
    from blackjack.classroom.grading.pipeline import grade_class

    _refuse_a_running_loop()
    game, others = _split_game(options)
    execution = Execution(**others)
    if not isinstance(players, str | os.PathLike):
        raise InputError(f"grade takes one players.toml or one program, but got {players!r:.60}")
    settings, course = load_course(
        os.fspath(players), seed=seed, game=game, reuse=_path(reuse), rubric=_path(rubric)
    )
    course = course.with_sheets(roster, column, id_column, adjust)
    return grade_class(settings, course, _path(out), _path(reuse), execution, Frontend()).results()


def resume(
    folder: StrPath, *, force: bool = False, **options: Unpack[PlayOptions]
) -> "Results | BenchResults | GradeResults":
    """Finish the run in `folder`. With `force`, do so even if players' files have changed."""
    _refuse_a_running_loop()
    execution, hosting = _split_options(**options)
    if holds_a_grading(Path(folder)):
        from blackjack.classroom.grading.pipeline import resume_grading

        if hosting != Hosting():
            raise InputError(
                f"{folder} holds a grading, which has no remote entrants. Resume it without "
                "`listen`, `wait`, `tls_cert` and `tls_key`"
            )
        return resume_grading(Path(folder), force, execution, Frontend()).results()
    with resumed_run(Path(folder), force, LOG.info) as run:
        return play_run(run, execution, hosting, Frontend())


def _tournament(
    players: PlayerArguments | None,
    run_format: Format,
    *,
    seed: int | str | None = None,
    out: StrPath | None = None,
    reuse: StrPath | None = None,
    decide_by: str | None = None,
    from_run: StrPath | None = None,
    top: int | None = None,
    **options: Any,
) -> Results:
    game, others = _split_game(options)
    execution, hosting = _split_options(**others)
    qualifying = Qualifying(_path(from_run), top, LOG.info, LOG.warning)
    settings = tournament_settings(
        players, run_format, seed, game, _path(reuse), decide_by, qualifying
    )
    check_unattended(settings, hosting)
    hosting.check(settings)
    return cast(Results, _play_new_run(settings, out, reuse, execution, hosting))


def _split_game(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the options that describe the game, as a command gives them, and the others."""
    others = dict(options)
    game = {key: others.pop(key, None) for key in (*GameOptions.__annotations__, "rounds")}
    if not isinstance(changes := game["set"] or {}, Mapping):
        raise InputError(f'`set` takes a dict, as {{"peek": False}}, but got {changes!r:.60}')
    return game | {"set": [f"{key}={value}" for key, value in changes.items()]}, others


def _play_new_run(
    settings: Settings,
    out: StrPath | None,
    reuse: StrPath | None,
    execution: Execution,
    hosting: Hosting,
) -> Document:
    _refuse_a_running_loop()
    with new_run(settings, _path(out), _path(reuse), LOG.info) as run:
        return play_run(run, execution, hosting, Frontend())


def _refuse_a_running_loop() -> None:
    """Raise InputError in async code, before a folder is made that would block a second try."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise InputError(
        "this call blocks, so it cannot run inside an event loop such as a notebook's. "
        "Call it in a thread, as in `await asyncio.to_thread(blackjack.round_robin, ...)`"
    )


def _split_options(
    *,
    listen: str | None = None,
    wait: float | None = None,
    tls_cert: StrPath | None = None,
    tls_key: StrPath | None = None,
    **options: Unpack[ExecutionOptions],
) -> tuple[Execution, Hosting]:
    hosting = Hosting(listen=listen, wait=wait, tls_cert=tls_cert, tls_key=tls_key)
    return Execution(**options), hosting


def _path(given: StrPath | None) -> Path | None:
    return None if given is None else Path(given)
