"""Reads text files as people save them, and parses TOML in bounded time and memory.

docs/files.md lists the encodings and the limits. `json.detect_encoding` tells UTF-8, UTF-16 and
UTF-32 apart in any text that starts with a byte-order mark or with an ASCII character.
"""

import codecs
import os
import re
import tomllib
from collections.abc import Iterator
from itertools import chain
from json import detect_encoding
from pathlib import Path
from typing import Any

from blackjack.config.fields import parse_decimal
from blackjack.errors import InputError
from blackjack.process.executable import read_start
from blackjack.process.program import MIB
from blackjack.text import visible

_MAX_VALUES = 500_000
_MAX_TABLES = 100_000
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.)*+"?'''
    r"""|'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)
_DEEP_KEY = re.compile(r"(?:\.[^.=,\n]*+){20}")
_ENDLESS_WORD = re.compile(r"(?<!\w)\w{1000}")
# What a line with a syntax error looks like, and the advice for it. The first match is shown.
_HINTS = (
    (r"^\s*```", "Delete this line: it belongs to the page that the text was copied from."),
    (r"[“”‘’„«»]", 'Use straight quotes ("), not curly ones.'),
    (r'"[^"]*\\', "Write paths with /, or in 'single quotes': in double quotes, \\ is an escape."),
    (r"[\u00a0\u2000-\u200b\u202f\ufeff]", "Retype this line: it has a hidden or no-break space."),
    (r"^\s*\[+\s*player\s*\]", "Each entrant starts with [[player]], in double brackets."),
    (r"=\s*(?i:true|false|yes|no)\s*(#|$)", "Write true or false, in lower case."),
    (r"=\s*[-+]?[–−]", "Write a minus as a plain hyphen (-)."),
    (r"^\s*id\s*=\s*[0-9]", 'An id goes in quotes: id = "0012".'),
    (
        r"=\s*-?[0-9.][0-9,. ]*[a-zA-Z%]*\s*(#|$)",
        "Write a number with digits only, as 1000 or 0.5.",
    ),
    (r"=\s*[^\s\"'\[{]", 'Text goes in quotes: name = "ada".'),
    (r"^\s*[\w-]+\s*:", "Write key = value, with an equals sign."),
    (r"^\s*(;|//)", "A comment starts with #."),
)


def read_text(path: Path, limit_mib: int) -> str:
    """Return the text of a file or a pipe, with LF line endings. Raises InputError."""
    try:
        # Without O_NONBLOCK, opening a named pipe waits for a writer, who may never come.
        with open(path, "rb", opener=lambda at, flags: os.open(at, flags | os.O_NONBLOCK)) as file:
            os.set_blocking(file.fileno(), True)
            data = file.read(limit_mib * MIB + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if not data and path.is_fifo():
        raise InputError(f"{path} is a pipe that nothing was written to. Name a file")
    if len(data) > limit_mib * MIB:
        raise InputError(f"{path} is larger than the limit of {limit_mib} MiB")
    try:
        text = data.decode(detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "ignore").count("\n") + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path} is not text, or is partly UTF-16. Save it as UTF-8")
    # `cat rubric.toml >> players.toml` may leave a byte-order mark at the start of a line.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")


def decoded_pieces(pieces: Iterator[bytes]) -> Iterator[str]:
    """Decode a stream piece by piece, without waiting for its end. Raises UnicodeError."""
    start = b""
    while len(start) < 4 and (piece := next(pieces, b"")):
        start += piece
    yield from codecs.iterdecode(chain([start], pieces), detect_encoding(start))


def read_source(path: str | Path) -> bytes:
    """Return the first MiB of a source file, ready for a compiler, or nothing if unreadable."""
    return without_bom(read_start(path, MIB) or b"")


def without_bom(data: bytes) -> bytes:
    """Remove the byte-order mark from source code, and convert UTF-16 to UTF-8, for a compiler."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode(detect_encoding(data), "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    """Parse TOML. Raises InputError, with the likely cause of a syntax error."""
    _check_size(text, path)
    try:
        return tomllib.loads(text, parse_float=parse_decimal)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {_explain(str(error), text)}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None


def _check_size(text: str, path: Path) -> None:
    """Refuse what tomllib needs too much memory for: many tables, or a long key or number."""
    bare, strings = _STRING_OR_COMMENT.subn("_", text, count=_MAX_VALUES + 1)
    if max(strings, bare.count("\n"), bare.count(",")) > _MAX_VALUES:
        raise InputError(f"{path} is over the limit of {_MAX_VALUES:,} lines or values")
    if _DEEP_KEY.search(bare):
        raise InputError(f"{path} is nested too deeply")
    if sum(map(bare.count, "[{.")) > _MAX_TABLES:
        raise InputError(f"{path} is over the limit of {_MAX_TABLES:,} tables or lists")
    if _ENDLESS_WORD.search(bare):
        raise InputError(f"{path} has a number or a key of 1,000 characters or more")


def _explain(error: str, text: str) -> str:
    place = re.search(r"at line (\d+), column \d+\)$", error)
    lines = text.rstrip("\n").split("\n")
    line = lines[min(int(place[1]), len(lines)) - 1 if place else -1][:200]
    if "overwrite" in error and not line.lstrip().startswith("["):
        hint = "That key is given twice. Is a [[player]] line missing above it?"
    else:
        hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return f"{visible(error[:200])}\n  {visible(line)}\n{hint}".rstrip()
