"""Warns of a program that was changed, and not compiled again."""

import os
from collections.abc import Iterable
from pathlib import Path

from blackjack.cli.app import say
from blackjack.process.program import source_of
from blackjack.text import quoted

_COPIED_TOGETHER = 2.0  # seconds: a checkout or a copy writes both, in any order


def warn_of_stale(players: Iterable[str]) -> None:
    for player in dict.fromkeys(players):
        source = source_of(player, Path()) if os.path.isfile(player) else None
        if source and os.path.getmtime(source) > os.path.getmtime(player) + _COPIED_TOGETHER:
            say(
                f"Warning: {quoted(source, 200)} has changed since {quoted(player, 200)} was made. "
                "Compile it again."
            )
