"""Makes a safe file name from a student's name or id."""

import re
import sys
import unicodedata
from collections.abc import Iterable

from blackjack.text import UniqueNames

_MOST_BYTES = 100


class FileNames:
    """A source of names that are safe in a path, and differ in more than upper or lower case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._names = UniqueNames(taken, _folded)

    def new(self, text: str) -> str:
        encoding = sys.getfilesystemencoding()
        text = unicodedata.normalize("NFC", text).encode(encoding, "replace").decode(encoding)
        words = re.sub(r"[^\w@.-]+", "-", text).strip("-.")
        return self._names.new(words.encode()[:_MOST_BYTES].decode(errors="ignore") or "student")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
