"""Reads a text file as people save it."""

import codecs
from pathlib import Path

from blackjack.errors import InputError

_MIB = 1 << 20
_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, limit_mib: int) -> str:
    """UTF-8, or what a byte-order mark says, with any line endings. Raises InputError."""
    try:
        with path.open("rb") as file:
            data = file.read(limit_mib * _MIB + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit_mib * _MIB:
        raise InputError(f"{path} is larger than the limit of {limit_mib} MiB")
    encoding = next(
        (name for mark, name in _MARKED_ENCODINGS if data.startswith(mark)), "utf-8-sig"
    )
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
