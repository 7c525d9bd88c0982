"""The commands as Python calls. They print nothing, and raise InputError or HostError."""

import asyncio
import shlex
from pathlib import Path
from typing import TypedDict, Unpack, cast

import anyio

from blackjack.config.arguments import PlayerArguments, StrPath, settings_for
from blackjack.config.settings import Settings
from blackjack.errors import HostError, InputError
from blackjack.execution.executor import Execution
from blackjack.remote.hosting import Hosting
from blackjack.remote.lobby import check_unattended, remote_entrants
from blackjack.runs.progress import LOG
from blackjack.runs.results import BenchResults, Document, Results
from blackjack.runs.run import Run, new_run, resumed_run
from blackjack.runs.run_settings import bench_settings, with_seed_of
from blackjack.runs.storage.folder import holds_a_grading


class ExecutionOptions(TypedDict, total=False):
    tables: int | None
    workers: int | None
    cluster: str | None


class PlayOptions(ExecutionOptions, total=False):
    listen: str | None
    wait: float | None
    tls_cert: StrPath | None
    tls_key: StrPath | None


class TournamentOptions(PlayOptions, total=False):
    seed: int | str | None
    rounds: int | None
    out: StrPath | None
    reuse: StrPath | None


def round_robin(players: PlayerArguments, **options: Unpack[TournamentOptions]) -> Results:
    """Every entrant of a `.toml` file, or each of these programs, meets every other once."""
    return _tournament(players, "round-robin", **options)


def elimination(players: PlayerArguments, **options: Unpack[TournamentOptions]) -> Results:
    """A knockout bracket of a `.toml` file's entrants or of these programs, padded with Fillers."""
    return _tournament(players, "elimination", **options)


def bench(
    players: PlayerArguments,
    *,
    precision: float | None = None,
    max_rounds: int | None = None,
    min_edge: float | None = None,
    baseline: StrPath | None = None,
    seed: int | str | None = None,
    rounds: int | None = None,
    out: StrPath | None = None,
    reuse: StrPath | None = None,
    **options: Unpack[ExecutionOptions],
) -> BenchResults:
    """Each player of a `.toml` file, or each of these programs, plays until its edge is known.

    A failed gate raises nothing: see `passed` in the results.
    """
    execution = Execution(**options)
    earlier = None if reuse is None else Path(reuse)
    settings = bench_settings(
        players,
        seed=seed,
        rounds=rounds,
        reuse=earlier,
        precision=precision,
        max_rounds=max_rounds,
        min_edge=min_edge,
        baseline=baseline,
    )
    return cast(BenchResults, _play_anew(settings, out, earlier, execution, Hosting()))


def resume(
    folder: StrPath, *, force: bool = False, **options: Unpack[PlayOptions]
) -> Results | BenchResults:
    """Finish the run in `folder`; with `force`, even if players' files have changed."""
    execution, hosting = _divide(**options)
    _refuse_a_running_loop()
    if holds_a_grading(Path(folder)):
        raise InputError(
            f"{folder} holds a grading, whose checks and gradebook this call would leave out. "
            f"Run `bj-tourney resume {shlex.quote(str(folder))}`"
        )
    with resumed_run(Path(folder), force, LOG.info) as run:
        return _finish(run, execution, hosting)


def _tournament(
    players: PlayerArguments,
    kind: str,
    *,
    seed: int | str | None = None,
    rounds: int | None = None,
    out: StrPath | None = None,
    reuse: StrPath | None = None,
    **options: Unpack[PlayOptions],
) -> Results:
    execution, hosting = _divide(**options)
    earlier = None if reuse is None else Path(reuse)
    settings = settings_for(players, kind, seed=seed, rounds=rounds)
    settings = with_seed_of(earlier, settings, seed is not None)
    check_unattended(settings, hosting)
    hosting.check(settings)
    return cast(Results, _play_anew(settings, out, earlier, execution, hosting))


def _play_anew(
    settings: Settings,
    out: StrPath | None,
    earlier: Path | None,
    execution: Execution,
    hosting: Hosting,
) -> Document:
    _refuse_a_running_loop()
    with new_run(settings, None if out is None else Path(out), earlier, LOG.info) as run:
        return _finish(run, execution, hosting)


def _refuse_a_running_loop() -> None:
    """Before a folder is made, which would then stand in the way of the second try."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return
    raise InputError(
        "this call blocks, and cannot run inside an event loop such as a notebook's. "
        "Write `await asyncio.to_thread(blackjack.round_robin, ...)`, or the like"
    )


def _finish(run: Run, execution: Execution, hosting: Hosting) -> Document:
    async def play() -> Document:
        async with remote_entrants(run.state.settings, run.state.schedule, hosting) as peers:
            return await run.play(execution, peers)

    LOG.info("the run is in %s", run.folder)
    try:
        return anyio.run(play)
    except (HostError, KeyboardInterrupt) as stop:
        stop.add_note(f"Finished matches are kept. To go on: blackjack.resume({str(run.folder)!r})")
        raise


def _divide(
    *,
    listen: str | None = None,
    wait: float | None = None,
    tls_cert: StrPath | None = None,
    tls_key: StrPath | None = None,
    **options: Unpack[ExecutionOptions],
) -> tuple[Execution, Hosting]:
    hosting = Hosting(listen=listen, wait=wait, tls_cert=tls_cert, tls_key=tls_key)
    return Execution(**options), hosting
