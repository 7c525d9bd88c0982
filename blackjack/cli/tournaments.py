"""`bj-tourney round-robin`, `elimination` and `resume`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from blackjack.cli.app import say
from blackjack.cli.options import (
    DryRun,
    ExecutionOptions,
    LobbyOptions,
    NewRunOptions,
    OutputOptions,
    PlayersFile,
    RunFolder,
)
from blackjack.errors import InputError

if TYPE_CHECKING:
    from blackjack.runs.settings import Settings


def round_robin(
    players: PlayersFile,
    new: NewRunOptions,
    execution: ExecutionOptions,
    output: OutputOptions,
    lobby: LobbyOptions,
    dry: DryRun = False,
) -> None:
    """Play a round robin: every entrant meets every other once."""
    _tournament("round-robin", players, new, execution, output, lobby, dry)


def elimination(
    players: PlayersFile,
    new: NewRunOptions,
    execution: ExecutionOptions,
    output: OutputOptions,
    lobby: LobbyOptions,
    dry: DryRun = False,
) -> None:
    """Play a knockout bracket, padded with Fillers."""
    _tournament("elimination", players, new, execution, output, lobby, dry)


def resume(
    folder: RunFolder,
    execution: ExecutionOptions,
    output: OutputOptions,
    lobby: LobbyOptions,
    force: Annotated[
        bool, Option("--force", help="Go on even if players' files have changed.")
    ] = False,
) -> None:
    """Finish a tournament, a bench or a grading that was stopped."""
    from blackjack.cli.playing import play
    from blackjack.runs.folder import COURSE_FILE
    from blackjack.runs.run import resumed_run

    if not os.path.exists(folder / COURSE_FILE):
        play(resumed_run(folder, force), execution, output, lobby=lobby)
    elif output == OutputOptions(json=output.json) and lobby == LobbyOptions():
        from blackjack.cli.grading import resume_grading

        resume_grading(folder, execution, output.json, force)
    else:
        raise InputError(
            f"{folder} holds a grading, which has no lobby and writes its own files. Resume it "
            "without those options. `bj-tourney report` can then write the others"
        )


def _tournament(
    kind: str,
    players: Path,
    new: NewRunOptions,
    execution: ExecutionOptions,
    output: OutputOptions,
    lobby: LobbyOptions,
    dry: bool,
) -> None:
    from blackjack.runs.run import settings_for

    settings = settings_for(players, kind, seed=new.seed, rounds=new.rounds, reuse=new.reuse)
    start(settings, new, execution, output, dry, lobby)


def start(
    settings: "Settings",
    new: NewRunOptions,
    execution: ExecutionOptions,
    output: OutputOptions,
    dry: bool,
    lobby: LobbyOptions = LobbyOptions(),  # noqa: B008
) -> None:
    from blackjack.cli.playing import play
    from blackjack.runs.remote.hosting import Hosting
    from blackjack.runs.run import new_run

    if dry and settings.has_remote_entrants:
        raise InputError("--dry-run cannot time remote entrants. Leave them out of the file")
    Hosting(**asdict(lobby)).check(settings)
    if dry:
        from blackjack.cli.dry_run import dry_run

        dry_run(settings, new.reuse, execution, output.json)
    else:
        play(new_run(settings, new.out, new.reuse, say), execution, output, new.out, lobby)
