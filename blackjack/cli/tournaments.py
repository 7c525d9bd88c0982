"""`bj-tourney round-robin`, `elimination`, and any other format in which entrants meet."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blackjack.cli.app import say, warn_about_programs
from blackjack.cli.options import (
    DryRun,
    ExecutionOptions,
    GameOptions,
    LobbyOptions,
    NewRunOptions,
    OutputOptions,
    TimeoutOptions,
    whole_option,
)
from blackjack.tournament.formats import FORMATS, Format

PlayersUnlessFrom = Annotated[
    list[str] | None,
    Argument(
        metavar="[PLAYERS.toml | PLAYER...]",
        help='A file of entrants, or programs, as ./mine or "python3 bot.py". '
        "With --from, you may leave this out.",
    ),
]


@dataclass(frozen=True)
class FinalOptions:
    from_run: Annotated[
        Path | None,
        Option("--from", metavar="DIR", help="Take the best entrants of this finished run."),
    ] = None
    top: Annotated[int | None, whole_option(help="How many entrants --from takes.")] = None
    decide_by: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="What wins a match: chips, or edge (skill without the luck). With either, a "
            "player loses if it goes broke first. By default as players.toml says, or chips.",
        ),
    ] = None


def _command_for(run_format: Format) -> Callable[..., None]:
    def command(
        *,
        players: PlayersUnlessFrom = None,
        options: FinalOptions,
        game: GameOptions,
        new: NewRunOptions,
        timeouts: TimeoutOptions,
        execution: ExecutionOptions,
        output: OutputOptions,
        lobby: LobbyOptions,
        dry: DryRun = False,
    ) -> None:
        from blackjack.cli.playing import start
        from blackjack.runs.qualifiers import Qualifying
        from blackjack.runs.run_settings import tournament_settings

        warn_about_programs(players or ())
        keys = game.game_keys(new.rounds)
        qualifying = Qualifying(options.from_run, options.top, say, _warn, output.anonymous)
        settings = tournament_settings(
            players or None, run_format, new.seed, keys, new.reuse, options.decide_by, qualifying
        )
        start(timeouts.applied_to(settings), new, execution, output, dry, lobby)

    command.__name__ = run_format.name.replace("-", "_")
    command.__doc__ = (
        f"{run_format.summary}\n\n\b\nExamples:\n"
        f"  bj-tourney {run_format.name} players.toml\n"
        f"  bj-tourney {run_format.name} --from grades --top 8 --decide-by edge"
    )
    return command


def _warn(text: str) -> None:
    say(f"Warning: {text}.")


COMMANDS = [_command_for(each) for each in FORMATS.values() if each.has_matches]
