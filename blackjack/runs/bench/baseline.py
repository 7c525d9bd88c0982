"""Reads the edges of an earlier run, for `--baseline`."""

import re
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Struct

from blackjack.errors import InputError
from blackjack.game.rules import Game
from blackjack.odds.summary import Estimate
from blackjack.runs.inputs import fields
from blackjack.runs.inputs.names import normal_name
from blackjack.runs.inputs.players_file import MAX_ENTRANTS
from blackjack.runs.inputs.textfile import read_text
from blackjack.runs.settings import Settings
from blackjack.runs.storage.folder import RESULTS_FILE
from blackjack.text import quoted, some_names

_MAX_FILE_MIB = 64
_MOST_KEYS_MENDED = 500_000
_KEY_WITH_CAPITALS = re.compile(r'"[a-z_]*+[A-Z]\w*+"(?=\s*:)')
_WINDOWS_CODE_PAGES = ("cp437", "cp850", "cp1252")
_MUST_MATCH = ("rules", "decks")  # all that moves the edge of the same play


class _Row(Struct):
    name: str
    edge: Estimate | None


class _Earlier(Struct):
    """As much of any results document as matters here."""

    standings: Annotated[list[_Row], msgspec.Meta(max_length=2 * MAX_ENTRANTS)]  # with Fillers
    game: Game | None = None
    seed: str | int | None = None


class Baseline:
    """A results document, or its run's folder. Raises InputError."""

    def __init__(self, path: Path) -> None:
        self._path = path / RESULTS_FILE if path.is_dir() else path
        self._earlier = _parsed(self._path)

    @property
    def seed(self) -> int | None:
        """With it, an unchanged player gets the very same edge, and so cannot fail by chance."""
        seed = self._earlier.seed
        return (
            None
            if seed in (None, "")
            else fields.argument(f"seed in {self._path}", seed, fields.seed)
        )

    def edges_of(self, settings: Settings) -> dict[str, Estimate]:
        """The earlier edges of these entrants."""
        path, earlier = self._path, self._earlier
        for key in _MUST_MATCH if earlier.game else ():
            if (before := getattr(earlier.game, key)) != (now := getattr(settings.game, key)):
                raise InputError(
                    f"{path} was played with {key} = {before!r}, and this bench with {now!r}, so "
                    "their edges cannot be compared. Make a new baseline"
                )
        names = {entrant.name for entrant in settings.entrants}
        meant = {garbled: name for name in names for garbled in _garbled(name)}
        meant |= {name: name for name in names}
        rows = [
            _Row(name, row.edge)
            for row in earlier.standings
            if (name := meant.get(row.name) or meant.get(normal_name(row.name)))
        ]
        if not rows:
            theirs = some_names({quoted(row.name) for row in earlier.standings}) or "nobody"
            raise InputError(
                f"--baseline compares players by name, but {path} has {theirs}, and this bench has "
                f"{some_names(set(map(quoted, names)))}. Give them the old names, in a players.toml"
            )
        for row in rows:
            if (edge := row.edge) and not (
                edge.low <= edge.value <= edge.high and abs(edge.value) < 9
            ):
                raise InputError(f"{path} gives {quoted(row.name)} an edge that no run can have")
        return {row.name: row.edge for row in rows if row.edge}


def _parsed(path: Path) -> _Earlier:
    text = read_text(path, _MAX_FILE_MIB)
    text = _KEY_WITH_CAPITALS.sub(lambda key: key[0].lower(), text, count=_MOST_KEYS_MENDED)
    try:
        return msgspec.json.decode(text, type=_Earlier, strict=False)
    except RecursionError:
        why = "it is nested too deeply"
    except msgspec.DecodeError as error:
        why = _explain(str(error), text.encode())
    raise InputError(
        f"--baseline needs the {RESULTS_FILE} of an earlier run, and {path} is none: {why}"
    )


def _explain(error: str, data: bytes) -> str:
    if not data.strip():
        return "it is empty"
    if not (place := re.search(r" \(byte (\d+)\)$", error)):
        return error
    at = int(place[1])
    line, rest = data.count(b"\n", 0, at) + 1, data[at : at + 200].partition(b"\n")[0]
    curly = rest.startswith(("“".encode(), "”".encode()))
    mend = '. Use straight quotes ("), not curly ones' if curly else ""
    return f"{error[: place.start()]} in line {line}, at {quoted(rest)}{mend}"


def _garbled(name: str) -> list[str]:
    """As Windows PowerShell's `>` saves it, having read our UTF-8 by the console's code page."""
    return [name.encode(errors="replace").decode(page, "replace") for page in _WINDOWS_CODE_PAGES]
