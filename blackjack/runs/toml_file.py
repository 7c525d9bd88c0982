"""Parses a TOML file, and explains a syntax error by its likely cause."""

import re
import tomllib
from pathlib import Path
from typing import Any

from blackjack.errors import InputError
from blackjack.text import visible

_HINTS = (
    (r"[“”‘’„«»]", 'Use straight quotes ("), not curly ones.'),
    (r'"[^"]*\\', "Write paths with /, or in 'single quotes': in double quotes, \\ is an escape."),
    (r"[\u00a0\u2000-\u200b\u202f\ufeff]", "It holds an invisible or no-break space. Retype it."),
    (r"^\s*\[\s*player\s*\]", "Each entrant starts with [[player]], in double brackets."),
    (r"=\s*(?i:true|false|yes|no)\s*(#|$)", "Write true or false, in lower case."),
    (r"=\s*[0-9][0-9,. ]*[a-z]*\s*(#|$)", "Write a number with digits only, as 1000 or 0.5."),
    (r"=\s*[^\s\"'\[{]", 'Text goes in quotes: name = "ada".'),
    (r"^\s*[\w-]+\s*:", "Write key = value, with an equals sign."),
)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {_explain(str(error), text)}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is nested too deeply, or holds an endless number") from None


def _explain(error: str, text: str) -> str:
    place = re.search(r"at line (\d+)", error)
    lines = text.rstrip("\n").split("\n")
    line = lines[min(int(place[1]), len(lines)) - 1 if place else -1][:200]
    if "overwrite" in error and not line.lstrip().startswith("["):
        hint = "That key is given twice. Is a [[player]] line missing above it?"
    else:
        hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), "")
    return f"{visible(error[:200])}\n  {visible(line)}\n{hint}".rstrip()
