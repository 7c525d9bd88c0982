"""Names for students' files and folders."""

import re
import sys
import unicodedata

from blackjack.text import UniqueNames

_MOST_BYTES = 100


class FileNames:
    """A source of names that are safe in a path, and differ in more than upper or lower case."""

    def __init__(self, taken: list[str] | None = None) -> None:
        self._names = UniqueNames(taken or (), _folded)

    def new(self, text: str) -> str:
        encoding = sys.getfilesystemencoding()
        text = unicodedata.normalize("NFC", text).encode(encoding, "replace").decode(encoding)
        words = re.sub(r"[^\w@.-]+", "-", text).strip("-.")
        return self._names.new(words.encode()[:_MOST_BYTES].decode(errors="ignore") or "student")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
