"""The text of the players.toml that intake writes."""

import json
import re
from collections.abc import Mapping, Sequence

from blackjack.text import visible

_PREFIX = re.compile(r'^# intake --prefix (".*")$', re.MULTILINE)


def heading(is_lab: bool, prefix: str) -> str:
    lines = ["# Written by `bj-tourney intake`, and yours to edit. `--add` only ever appends."]
    lines += [f"# intake --prefix {_value(prefix)}"] if prefix else []
    lines += ["", "[game]", 'rules = "lab"'] if is_lab else []
    lines += ["", "[limits]", "confine = true", "", "[tournament]", 'decide_by = "edge"']
    return "\n".join(lines) + "\n"


def prefix_in(text: str) -> str:
    """That of the first intake, so that a late student's id is formed like the others."""
    match = _PREFIX.search(text)
    try:
        return str(json.loads(match[1])) if match else ""
    except ValueError:
        return ""


def entry(keys: Mapping[str, object], notes: Sequence[str]) -> str:
    lines = ["", "[[player]]", *(f"{key} = {_value(value)}" for key, value in keys.items())]
    return "\n".join([*lines, *(f"# {visible(note)}" for note in notes)]) + "\n"


def _value(value: object) -> str:
    """JSON writes strings, lists and flags as TOML does, but for DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
