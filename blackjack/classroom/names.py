"""Names for students' files and folders."""

import re
import sys
import unicodedata

_MOST_BYTES = 100


class FileNames:
    """A source of names that are safe in a path, and differ in more than upper or lower case."""

    def __init__(self, taken: list[str] | None = None) -> None:
        self._taken = {_folded(name) for name in taken or ()}

    def new(self, text: str) -> str:
        encoding = sys.getfilesystemencoding()
        text = unicodedata.normalize("NFC", text).encode(encoding, "replace").decode(encoding)
        words = re.sub(r"[^\w@.-]+", "-", text).strip("-.")
        name = stem = words.encode()[:_MOST_BYTES].decode(errors="ignore") or "student"
        number = 1
        while _folded(name) in self._taken:
            number += 1
            name = f"{stem}-{number}"
        self._taken.add(_folded(name))
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
