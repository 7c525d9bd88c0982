"""The entrants that a command line names: one players.toml, or programs one by one."""

from collections.abc import Sequence
from pathlib import Path

from blackjack.errors import InputError
from blackjack.runs.players_file import load_settings, settings_from
from blackjack.runs.settings import Settings


def settings_for_players(
    players: Sequence[str], kind: str, *, seed: int | str | None = None, rounds: int | None = None
) -> Settings:
    """A program is written as a `command` would be, and gets the default settings."""
    files = [player for player in players if player.lower().endswith(".toml")]
    if files and len(players) > 1:
        raise InputError(f"give either {files[0]} alone, or programs")
    if files:
        return load_settings(Path(files[0]), kind, seed=seed, rounds=rounds)
    document = {"player": [{"command": player} for player in players]}
    try:
        return settings_from(document, kind, "", Path(), seed=seed, rounds=rounds)
    except InputError as error:
        # The places are those of a file that nobody wrote.
        heading, *mistakes = str(error).splitlines()
        problems = [mistake.partition(": ")[2] for mistake in mistakes]
        raise InputError("\n".join(problems) or heading) from None
