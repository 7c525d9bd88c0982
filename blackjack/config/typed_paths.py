"""Reads paths and command lines as people type them, on Windows and macOS too."""

import os
import re
import shlex
import unicodedata
from pathlib import Path

from blackjack.process.program import CannotStart
from blackjack.text import quoted

_MAX_LINE = 100_000
# In TOML's double quotes, "students\new\bot" is valid, and holds a line break and a backspace.
_SLASHES = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
_QUOTED_OR_WINDOWS_PATH = re.compile(
    r"""'[^']*+'?|"[^"]*+"?|(?<![\w.:/-])([\w.:/-]++)(?:[\\\b\f\n\r\t][\w.:/-]++)++"""
)
_TYPOGRAPHY = tuple("“”‘’„«–—")


def path_as_meant(typed: str, folder: Path) -> str:
    """For what is surely a path, though it may not exist yet."""
    return _found(typed, folder) or typed.translate(_SLASHES)


def word_as_meant(typed: str, folder: Path) -> str:
    """For an argument, which is a path only if something of that name exists."""
    may_differ = not (typed.isascii() and typed.isprintable()) or "\\" in typed
    is_relative = typed[:1].isalnum() or typed.startswith(".")
    return (may_differ and is_relative and _found(typed, folder)) or typed


def words_of(line: str, folder: Path) -> list[str]:
    """A line that names a file is that file, spaces and all. Raises CannotStart."""
    if len(line) > _MAX_LINE:
        raise CannotStart(f"is longer than {_MAX_LINE:,} characters, which is the limit")
    if os.path.isfile(folder / (whole := path_as_meant(line, folder))):
        return [whole]

    def with_slashes(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        if re.search("[\n\t]", match[0]) and not os.path.isdir(folder / match[1]):
            raise CannotStart(
                f"{quoted(match[0], 200)} has a line break or a tab in it. Write a Windows path "
                "with /, and a space between words"
            )
        return match[0].translate(_SLASHES)

    try:
        words = shlex.split(_QUOTED_OR_WINDOWS_PATH.sub(with_slashes, line.replace("\xa0", " ")))
    except ValueError as error:
        raise CannotStart(f"cannot be split into words: {str(error).lower()}") from None
    for word in words:
        if word.startswith(_TYPOGRAPHY) and not os.path.lexists(folder / word):
            raise CannotStart(
                f"{quoted(word, 200)} starts with a curly quote or a long dash. Use ' or -"
            )
    return words


def _found(typed: str, folder: Path) -> str | None:
    """macOS takes both spellings of an accent for one, and Linux does not."""
    slashed = typed.translate(_SLASHES)
    accented = (unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))
    spellings = dict.fromkeys([typed, slashed, *accented])
    return next((each for each in spellings if os.path.lexists(folder / each)), None)
