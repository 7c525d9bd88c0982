"""Entrants' names, and making them unique."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

MAX_NAME_LENGTH = 200

_NO_BREAK_SPACES = str.maketrans("\xa0\u2007\u202f", "   ")


def normal_name(typed: str) -> str:
    """One spelling for all that look alike, since a name decides its entrant's cards."""
    return unicodedata.normalize("NFC", typed).translate(_NO_BREAK_SPACES).strip(" ")


class Names:
    """Two spellings that have the same `normal_name` are one name."""

    def __init__(self, given: Iterable[str | None]) -> None:
        """`given` has each entrant's own name, if it has one."""
        self._first_with: dict[str, int] = {}
        self._repeats: Counter[str] = Counter()
        for number, name in enumerate(given, start=1):
            if name is not None:
                self._first_with.setdefault(normal_name(name), number)

    def first_with(self, name: str) -> int:
        """Counted from 1."""
        return self._first_with[normal_name(name)]

    def make_unique(self, stem: str) -> str:
        name = stem
        while normal_name(name) in self._first_with:
            self._repeats[stem] += 1
            name = f"{stem}-{self._repeats[stem] + 1}"
        self._first_with[normal_name(name)] = 0
        return name
