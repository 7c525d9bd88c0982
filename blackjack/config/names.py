"""Entrants' names, and making them unique.

Entrants as a person names them: `ada` for "Ada Lovelace", and `jose` for "José".
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from blackjack.errors import InputError
from blackjack.text import did_you_mean, quoted, some_names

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


def names_meant(typed: str, names: Collection[str]) -> list[str]:
    """The closest fits. Only whole words fit, so that `ada` never leads to Adam's matches."""
    if (exact := normal_name(typed)) in names:
        return [exact]
    if not (words := _words(typed)):
        return []
    alike = [name for name in names if _words(name) == words]
    return alike or [name for name in names if set(words) <= set(_words(name))]


def name_with_id(typed: str, names_by_id: Mapping[str, str]) -> str | None:
    """Return the entrant that has this id, if any. A spreadsheet may have dropped leading zeros."""

    def loosely(text: str) -> str:
        return text.casefold().lstrip("0")

    if (exact := normal_name(typed)) in names_by_id:
        return names_by_id[exact]
    alike = [each for each in names_by_id if loosely(each) == loosely(exact)]
    if len(alike) > 1:
        raise InputError(f"{quoted(typed, 200)} could be the id {_listed(alike)}. Give it exactly")
    return names_by_id[alike[0]] if alike else None


def one_or_two_meant(typed: Sequence[str], names: Collection[str]) -> list[str]:
    """From arguments, in which a name of several words may lack its quotes. Raises InputError."""
    splits = [(" ".join(typed[:at]), " ".join(typed[at:])) for at in range(1, len(typed))]
    exact = [split for split in splits if all(normal_name(part) in names for part in split)]
    readings: list[tuple[str, ...]] = [*exact, (" ".join(typed),), *splits]
    fitting = [parts for parts in readings if all(names_meant(part, names) for part in parts)]
    half = [parts for parts in splits if any(names_meant(part, names) for part in parts)]
    chosen = (fitting or half or readings)[0]
    return list(dict.fromkeys(_the_one(part, names) for part in chosen))


def _the_one(typed: str, names: Collection[str]) -> str:
    found = names_meant(typed, names)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{quoted(typed, 200)} could be {_listed(found)}. Give the whole name")
    part = "".join(_words(typed))
    near = [name for name in names if part and part in "".join(_words(name))]
    hint = f" Did you mean {_listed(near)}?" if near else did_you_mean(typed, names)
    raise InputError(
        f"no entrant is called {quoted(typed, 200)}.{hint or f' The run has {_listed(names)}'}"
    )


def _listed(names: Collection[str]) -> str:
    return some_names({quoted(name, 200) for name in names})


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
