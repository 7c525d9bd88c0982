"""The entrants that a command line or a call names: one players.toml, or programs one by one."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from blackjack.config.commands import is_lab_strategy
from blackjack.config.players_file import read_players_file, settings_from
from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.tournament.formats import format_named

StrPath: TypeAlias = str | os.PathLike[str]
PlayerArguments: TypeAlias = StrPath | Sequence[StrPath]

_INTERPRETER = re.compile(r"python[0-9.]*|pypy3?|node|java|ruby|perl|php|lua|(ba)?sh")


def settings_for(
    players: PlayerArguments,
    kind: str,
    *,
    seed: int | str | None = None,
    rounds: int | None = None,
    usual_seed: int | None = None,
) -> Settings:
    """A program is written as a `command` would be, and gets the default settings.

    The seed is the first there is of `seed`, the file's and `usual_seed`.
    """
    listed = [players] if isinstance(players, str | os.PathLike) else players
    words = [os.fspath(player) for player in listed]
    file = _file_among(words, kind)
    document = read_players_file(file)[1] if file else _document_of(words)
    folder = file.parent if file else Path()
    return settings_from(
        document, kind, file, folder, seed=seed, rounds=rounds, usual_seed=usual_seed
    )


def _file_among(words: Sequence[str], kind: str) -> Path | None:
    """None if they are programs."""
    has_file = any(map(is_players_file, words))
    if not words or (has_file and len(words) > 1):
        raise InputError(f"{kind} takes either one players.toml, or one or more programs")
    first = Path(words[0])
    if len(words) == 1 and format_named(kind).has_matches:
        # One program makes no tournament, so a lone word is a file, whatever its suffix.
        has_file |= not (os.path.isfile(first) and os.access(first, os.X_OK))
    return first if has_file else None


def _document_of(words: Sequence[str]) -> dict[str, object]:
    """What a players.toml would hold for these programs. A strategy brings the lab's rules."""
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
    players = [{"strategy" if is_lab_strategy(Path(word)) else "command": word} for word in words]
    has_strategy = any("strategy" in player for player in players)
    return {"game": {"rules": "lab"} if has_strategy else {}, "player": players}


def is_players_file(word: str) -> bool:
    """Not so a command that only ends in one, as `python3 bot.py tuning.toml`."""
    return word.lower().endswith(".toml") and (" " not in word or os.path.isfile(word))
