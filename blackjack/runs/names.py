"""Entrants' names, and making them unique."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

MAX_NAME_LENGTH = 200


class Names:
    """Two spellings of one accent are one name, since nobody could tell them apart."""

    def __init__(self, given: Iterable[str | None]) -> None:
        """`given` has each entrant's own name, if it has one."""
        self._first_with: dict[str, int] = {}
        self._repeats: Counter[str] = Counter()
        for number, name in enumerate(given, start=1):
            if name is not None:
                self._first_with.setdefault(self._key(name), number)

    def first_with(self, name: str) -> int:
        """Counted from 1."""
        return self._first_with[self._key(name)]

    def make_unique(self, stem: str) -> str:
        name = stem
        while self._key(name) in self._first_with:
            self._repeats[stem] += 1
            name = f"{stem}-{self._repeats[stem] + 1}"
        self._first_with[self._key(name)] = 0
        return name

    @staticmethod
    def _key(name: str) -> str:
        return unicodedata.normalize("NFC", name)
