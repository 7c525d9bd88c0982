"""Reads a text file as people save it."""

import codecs
import json
import os
import stat
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from blackjack.errors import InputError

_MIB = 1 << 20


def read_text(path: Path, limit_mib: int) -> str:
    """Raises InputError. A pipe will do, as from the shell's `<(...)`."""
    data = bytearray()
    try:
        with open(path, "rb", opener=_without_waiting) as file:
            while len(data) <= limit_mib * _MIB and (chunk := file.read(_MIB)):
                data += chunk
            if not data and stat.S_ISFIFO(os.fstat(file.fileno()).st_mode):
                raise InputError(f"{path} is a pipe that nothing was written to. Name a file")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit_mib * _MIB:
        raise InputError(f"{path} is larger than the limit of {limit_mib} MiB")
    return _decoded(data, path)


def _decoded(data: bytes | bytearray, source: object) -> str:
    """From UTF-8, UTF-16 or UTF-32, marked or not, with any line endings. Raises InputError."""
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "ignore").count("\n") + 1
        raise InputError(f"{source}, line {line}: this is not UTF-8. Save it as UTF-8") from None
    if "\0" in text:
        raise InputError(
            f"{source} holds NUL bytes: it is no text, or is partly UTF-16. Save it as UTF-8"
        )
    # Files that were joined leave a byte-order mark at the start of a line.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")


def decoded_pieces(pieces: Iterator[bytes]) -> Iterator[str]:
    """For a stream that may stay open. Raises UnicodeError."""
    start = b""
    while len(start) < 4 and (piece := next(pieces, b"")):
        start += piece
    yield from codecs.iterdecode(chain([start], pieces), _encoding_of(start))


def without_mark(data: bytes) -> bytes:
    """Source code as compilers want it: with no byte-order mark, and not in UTF-16."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode(_encoding_of(data), "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def _encoding_of(start: bytes | bytearray) -> str:
    """By its byte-order mark, or else by the NUL bytes around its first letter."""
    return json.detect_encoding(bytes(start[:4]))


def _without_waiting(path: str, flags: int) -> int:
    """Opening a named pipe would wait for a writer, who may never come."""
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor
