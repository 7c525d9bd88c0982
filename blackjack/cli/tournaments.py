"""`bj-tourney round-robin`, `elimination` and `resume`."""

from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from blackjack.cli.app import say
from blackjack.cli.options import (
    DryRun,
    ExecutionOptions,
    LobbyOptions,
    NewRunOptions,
    OutputOptions,
    Players,
    RunFolder,
)
from blackjack.errors import InputError

if TYPE_CHECKING:
    from blackjack.config.settings import Settings


def _tournament(kind: str, summary: str) -> Callable[..., None]:
    def command(
        players: Players,
        new: NewRunOptions,
        execution: ExecutionOptions,
        output: OutputOptions,
        lobby: LobbyOptions,
        dry: DryRun = False,
    ) -> None:
        from blackjack.cli.stale import warn_of_stale
        from blackjack.config.arguments import settings_for
        from blackjack.runs.run_settings import with_seed_of

        warn_of_stale(players)
        settings = settings_for(players, kind, seed=new.seed, rounds=new.rounds)
        settings = with_seed_of(new.reuse, settings, new.seed is not None)
        start(settings, new, execution, output, dry, lobby)

    command.__name__, command.__doc__ = kind.replace("-", "_"), summary
    return command


round_robin = _tournament(
    "round-robin", "Play a round robin: every entrant meets every other once."
)
elimination = _tournament("elimination", "Play a knockout bracket, padded with Fillers.")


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
    from blackjack.cli.overwriting import refuse_to_overwrite_inputs
    from blackjack.cli.playing import play
    from blackjack.runs.run import resumed_run
    from blackjack.runs.storage.folder import holds_a_grading

    if not holds_a_grading(folder):
        refuse_to_overwrite_inputs(output.files, folder)
        play(resumed_run(folder, force, say), execution, output, lobby=lobby)
    elif output == OutputOptions(json=output.json) and lobby == LobbyOptions():
        from blackjack.cli.grading import resume_grading

        resume_grading(folder, execution, output.json, force)
    else:
        raise InputError(
            f"{folder} holds a grading, which has no lobby and writes its own files. Resume it "
            "without those options. `bj-tourney report` can then write the others"
        )


def start(
    settings: "Settings",
    new: NewRunOptions,
    execution: ExecutionOptions,
    output: OutputOptions,
    dry: bool,
    lobby: LobbyOptions = LobbyOptions(),  # noqa: B008
) -> None:
    from blackjack.cli.overwriting import refuse_to_overwrite_inputs
    from blackjack.cli.playing import play
    from blackjack.remote.hosting import Hosting
    from blackjack.runs.run import new_run

    if dry and settings.has_remote_entrants:
        raise InputError("--dry-run cannot time remote entrants. Leave them out of the file")
    Hosting(**asdict(lobby)).check(settings)
    refuse_to_overwrite_inputs(output.files, settings.entrants)
    if dry:
        from blackjack.cli.dry_run import dry_run

        dry_run(settings, new.reuse, execution, output.json)
    else:
        play(new_run(settings, new.out, new.reuse, say), execution, output, new.out, lobby)
