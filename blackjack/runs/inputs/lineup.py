"""The entrants that a command line names: one players.toml, or programs one by one."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from blackjack.errors import InputError
from blackjack.runs.inputs.players_file import load_settings, settings_from
from blackjack.runs.settings import Settings

_INTERPRETER = re.compile(r"python[0-9.]*|pypy3?|node|java|ruby|perl|php|lua|(ba)?sh")


def settings_for_players(
    players: Sequence[str | os.PathLike[str]],
    kind: str,
    *,
    seed: int | str | None = None,
    rounds: int | None = None,
    usual_seed: int | None = None,
) -> Settings:
    """A program is written as a `command` would be, and gets the default settings."""
    words = [os.fspath(player) for player in players]
    files = [word for word in words if is_players_file(word)]
    if not words or (files and len(words) > 1):
        raise InputError(f"{kind} takes either one players.toml, or one or more programs")
    if files:
        return load_settings(Path(files[0]), kind, seed=seed, rounds=rounds, usual_seed=usual_seed)
    for word, following in pairwise(words):
        if _INTERPRETER.fullmatch(word):
            raise InputError(
                f"each argument is one player, and {word} alone is none. Quote a command of "
                f"several words: {shlex.quote(f'{word} {following}')}"
            )
        if following.isdecimal() and not os.path.exists(following):
            raise InputError(
                f"each argument is one player, and {following} is none. The dealer gives a player "
                "its four numbers, so leave them out"
            )
    document = {"player": [{"command": word} for word in words]}
    return settings_from(
        document, kind, None, Path(), seed=seed, rounds=rounds, usual_seed=usual_seed
    )


def is_players_file(word: str) -> bool:
    """Not so a command that only ends in one, as `python3 bot.py tuning.toml`."""
    return word.lower().endswith(".toml") and (" " not in word or os.path.isfile(word))
