"""Helpers for wording messages, and for making other people's text safe to show."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

# Controls, surrogates, line separators and unassigned code points, of which XML forbids some.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cs", "Cn", "Zl", "Zp"})
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def visible(text: str | bytes, keep: str = "") -> str:
    """Escape each character that could control a terminal or break a file, unless in `keep`."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode() if char not in keep and _is_unsafe(char) else char
        for char in text
    )


def _is_unsafe(char: str) -> bool:
    return char in _DIRECTION_OVERRIDES or unicodedata.category(char) in _UNSAFE_CATEGORIES


def quoted(text: str | bytes, limit: int = 60) -> str:
    """Put text in quotes, make it safe to show, and shorten it if it is long."""
    shown = visible(text[: limit * 4])
    return f'"{shown}"' if len(shown) <= limit else f'"{shown[:limit]}..."'


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Format a number with its noun: `1 chip`, `1,200 chips`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Sequence[str], conjunction: str) -> str:
    """Join words as a sentence does: `a, b or c`."""
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def some_names(names: set[str], most: int = 8) -> str:
    """List the first names in sorted order, and count the rest: `ada, bob and 5 more`."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(sorted(names)[:most]) + rest


def first_few(names: Sequence[str]) -> str:
    """Quote the first three names: `"a.c", "b.c", "c.c", ...`."""
    return ", ".join(map(quoted, names[:3])) + ", ..." * (len(names) > 3)


def duration(seconds: float) -> str:
    """Format a length of time: `45 s`, `2 min 05 s`, `1 h 30 min`."""
    whole = round(seconds)
    if whole < 60:
        return f"{whole} s"
    if whole < 3600:
        return f"{whole // 60} min {whole % 60:02} s"
    return f"{whole // 3600:,} h {whole % 3600 // 60:02} min"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Suggest a close known word, as in ` Did you mean "rounds"?`. Else return ""."""
    by_lower_case = {option.lower(): option for option in known}
    close = difflib.get_close_matches(word.lower()[:100], by_lower_case, n=1)
    return f" Did you mean {quoted(by_lower_case[close[0]])}?" if close else ""


class UniqueNames:
    """A set of names in use, which makes new ones. Names with the same `key` count as one."""

    def __init__(self, taken: Iterable[str] = (), key: Callable[[str], str] = str) -> None:
        self._key = key
        self._taken = set(map(key, taken))
        self._repeats: Counter[str] = Counter()

    def claim(self, name: str) -> bool:
        """Take a name if it is free, and say whether it was."""
        is_free = self._key(name) not in self._taken
        self._taken.add(self._key(name))
        return is_free

    def new(self, stem: str, numbered: str = "{}-{}") -> str:
        """Take and return the first free name of `stem`, `stem-2`, `stem-3` and so on."""
        name = stem
        while not self.claim(name):
            self._repeats[stem] += 1
            name = numbered.format(stem, self._repeats[stem] + 1)
        return name
