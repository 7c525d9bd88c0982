"""Parses TOML in bounded time and memory, and explains a syntax error by its likely cause."""

import re
import tomllib
from pathlib import Path
from typing import Any

from blackjack.config.fields import parse_decimal
from blackjack.errors import InputError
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
_HINTS = (
    (r"^\s*```", "Delete this line: it belongs to the page that the text was copied from."),
    (r"[“”‘’„«»]", 'Use straight quotes ("), not curly ones.'),
    (r'"[^"]*\\', "Write paths with /, or in 'single quotes': in double quotes, \\ is an escape."),
    (r"[\u00a0\u2000-\u200b\u202f\ufeff]", "It holds an invisible or no-break space. Retype it."),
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


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    _check_size(text, path)
    try:
        return tomllib.loads(text, parse_float=parse_decimal)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {_explain(str(error), text)}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None


def _check_size(text: str, path: Path) -> None:
    """tomllib takes a kilobyte for each table, and gigabytes for one long key or number."""
    bare, strings = _STRING_OR_COMMENT.subn("_", text, count=_MAX_VALUES + 1)
    if max(strings, bare.count("\n"), bare.count(",")) > _MAX_VALUES:
        raise InputError(
            f"{path} has more than {_MAX_VALUES:,} lines or values, which is the limit"
        )
    if _DEEP_KEY.search(bare):
        raise InputError(f"{path} is nested too deeply")
    if sum(map(bare.count, "[{.")) > _MAX_TABLES:
        raise InputError(
            f"{path} has more than {_MAX_TABLES:,} tables or lists, which is the limit"
        )
    if _ENDLESS_WORD.search(bare):
        raise InputError(f"{path} holds a number or a key of 1,000 characters or more")


def _explain(error: str, text: str) -> str:
    place = re.search(r"at line (\d+), column \d+\)$", error)
    lines = text.rstrip("\n").split("\n")
    line = lines[min(int(place[1]), len(lines)) - 1 if place else -1][:200]
    if "overwrite" in error and not line.lstrip().startswith("["):
        hint = "That key is given twice. Is a [[player]] line missing above it?"
    else:
        hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return f"{visible(error[:200])}\n  {visible(line)}\n{hint}".rstrip()
