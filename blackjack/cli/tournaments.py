"""`bj-tourney round-robin`, `elimination`, and any other format in which entrants meet."""

from collections.abc import Callable

from blackjack.cli.app import warn_of_stale
from blackjack.cli.options import (
    DryRun,
    ExecutionOptions,
    GameOptions,
    LobbyOptions,
    NewRunOptions,
    OutputOptions,
    Players,
)
from blackjack.tournament.formats import FORMATS, Format


def _command_for(run_format: Format) -> Callable[..., None]:
    def command(
        players: Players,
        game: GameOptions,
        new: NewRunOptions,
        execution: ExecutionOptions,
        output: OutputOptions,
        lobby: LobbyOptions,
        dry: DryRun = False,
    ) -> None:
        from blackjack.cli.playing import start
        from blackjack.runs.run_settings import tournament_settings

        warn_of_stale(players)
        keys = game.game_keys(new.rounds)
        settings = tournament_settings(players, run_format, new.seed, keys, new.reuse)
        start(settings, new, execution, output, dry, lobby)

    command.__name__, command.__doc__ = run_format.name.replace("-", "_"), run_format.summary
    return command


COMMANDS = [_command_for(each) for each in FORMATS.values() if each.has_matches]
