"""A remote entrant in players.toml, and its token, which is kept out of the settings."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from blackjack.runs.inputs.fields import Mistake, Mistakes
from blackjack.runs.settings import Entrant, Remote
from blackjack.transport.limits import Limits
from blackjack.transport.program import Program

_TOKEN = re.compile(r"[!#-\[\]-~]{8,200}")  # JSON writes these as they are
_TOURNAMENTS = ("round-robin", "elimination")
_OWN_KEYS = ("name", "remote", "token")


def token(value: object) -> str:
    """A check that, unlike the others, never repeats the value."""
    if not isinstance(value, str) or not _TOKEN.fullmatch(value):
        raise Mistake(
            "must be 8 to 200 characters in quotes: ASCII, with no space, quote or backslash"
        )
    return value


class RemotePlaces:
    """Checks the `[[player]]` tables of one file that are remote, or seem meant to be."""

    def __init__(self, kind: str, source: Path | None, limits: Limits, mistakes: Mistakes) -> None:
        self._kind = kind
        self._file = os.path.abspath(source) if source else ""
        self._mistakes = mistakes
        self._program = Program((), "", limits=replace(limits, confine=False))
        self._place_of: dict[str, str] = {}  # by token

    def entrant(self, place: str, player: Any, values: Mapping[str, Any]) -> Entrant | None:
        """None for a local one. `values` are those of `player` that passed their checks."""
        add = self._mistakes.add
        if not values.get("remote"):
            if "token" in values:
                add(f"{place}, token", "is for an entrant with remote = true")
            return None
        if self._kind not in _TOURNAMENTS:
            add(place, f"is remote, and `{self._kind}` runs only programs on this machine")
        if "name" not in player:
            add(place, 'is remote, and has no name. Add one, as name = "ada"')
        for key in values:
            if key not in _OWN_KEYS:
                add(f"{place}, {key}", "is not for a remote entrant, which runs its own program")
        if "token" in values and self._place_of.setdefault(values["token"], place) != place:
            add(f"{place}, token", f"{self._place_of[values['token']]} has it. Tokens must differ")
        if self._file.encode(errors="ignore").decode() != self._file:
            add(place, "is remote, so the path of this file is stored, and must be UTF-8")
        return Entrant(values.get("name", ""), self._program, remote=Remote(self._file))
