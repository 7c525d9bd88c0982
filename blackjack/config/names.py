"""Normalises entrants' names, and finds the entrant that a typed name or id means."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

from blackjack.errors import InputError
from blackjack.text import did_you_mean, quoted, some_names

MAX_NAME_LENGTH = 200

_NO_BREAK_SPACES = str.maketrans("\xa0\u2007\u202f", "   ")


def normal_name(typed: str) -> str:
    """Return one spelling for names that look alike, since a name decides its entrant's cards."""
    return unicodedata.normalize("NFC", typed).translate(_NO_BREAK_SPACES).strip(" ")


def names_meant(typed: str, names: Collection[str]) -> list[str]:
    """Return the names that fit best. Only whole words fit: `ada` finds Ada Byron, never Adam."""
    if (exact := normal_name(typed)) in names:
        return [exact]
    if not (words := plain_words(typed)):
        return []
    alike = [name for name in names if plain_words(name) == words]
    return alike or [name for name in names if set(words) <= set(plain_words(name))]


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
    """Return the one or two names that arguments mean, even without quotes. Raises InputError."""
    splits = [(" ".join(typed[:at]), " ".join(typed[at:])) for at in range(1, len(typed))]
    exact = [split for split in splits if all(normal_name(part) in names for part in split)]
    readings: list[tuple[str, ...]] = [*exact, (" ".join(typed),), *splits]
    fitting = [parts for parts in readings if all(names_meant(part, names) for part in parts)]
    partly_fitting = [parts for parts in splits if any(names_meant(part, names) for part in parts)]
    chosen = (fitting or partly_fitting or readings)[0]
    return list(dict.fromkeys(_the_one(part, names) for part in chosen))


def _the_one(typed: str, names: Collection[str]) -> str:
    found = names_meant(typed, names)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{quoted(typed, 200)} could be {_listed(found)}. Give the whole name")
    part = "".join(plain_words(typed))
    near = [name for name in names if part and part in "".join(plain_words(name))]
    hint = f" Did you mean {_listed(near)}?" if near else did_you_mean(typed, names)
    raise InputError(
        f"no entrant is called {quoted(typed, 200)}.{hint or f' The run has {_listed(names)}'}"
    )


def _listed(names: Collection[str]) -> str:
    return some_names({quoted(name, 200) for name in names})


def plain_words(name: str) -> list[str]:
    """Split a name into words, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
