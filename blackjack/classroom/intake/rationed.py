"""A file of which only so much may be read, for a library that would read whatever it is told."""

from typing import IO, Any


class OverRation(Exception):
    """Of no kind that a library would catch as damage."""


class Rationed:
    """Stands in for `file`. `left` counts the bytes that may still be read."""

    def __init__(self, file: IO[bytes], left: int) -> None:
        self._file = file
        self.left = left

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size if 0 <= size <= self.left else self.left + 1)
        self.left -= len(data)
        if self.left < 0:
            raise OverRation
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)
