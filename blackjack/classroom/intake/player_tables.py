"""Writes `[[player]]` tables, and changes some keys of one while every other byte stays."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from blackjack.text import visible

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_MAY_END_A_VALUE = re.compile(r"""[\]}]|'''|\"{3}""")
_BOM = "\ufeff"


def toml(value: object) -> str:
    """Write a string, list or flag as TOML. JSON writes them the same, except for DEL."""
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def table_lines(keys: Mapping[str, Any], notes: Sequence[str]) -> list[str]:
    assignments = (line for key, value in keys.items() for line in _key_lines(key, value))
    return ["[[player]]", *assignments, *map(_comment, notes)]


def _key_lines(key: str, value: object) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}.{name} = {toml(each)}" for name, each in value.items()]
    return [] if value is None else [f"{key} = {toml(value)}"]


def _comment(note: str) -> str:
    return f"# {visible(note)}"


@dataclass
class _Statement:
    """A heading, a comment, a blank line, or one key with all the lines of its value."""

    text: str
    key: str = ""
    """The key of the player's table that it sets, in lower case."""
    is_in_subtable: bool = False


class Change(NamedTuple):
    """What is to change in one table."""

    before: Mapping[str, Any]
    after: Mapping[str, Any]
    replaced: Collection[str]
    """The keys whose old lines the instructor wrote. They are kept as comments."""
    old_notes: Sequence[str]
    notes: Sequence[str]


class PlayerTables:
    """The text of a valid players.toml. Its tables are numbered from 0."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._parts: list[list[_Statement]] = [[]]
        self._players: list[list[_Statement]] = []
        self._appended: list[str] = []
        subtable, in_player = "", False
        for statement, parsed in _statements(text):
            key = next(iter(parsed), "")
            if statement.lstrip(f"{_BOM} \t").startswith("["):
                in_player, inner = key.lower() == "player", parsed[key]
                subtable = next(iter(inner), "") if in_player and isinstance(inner, dict) else ""
                key = ""
                if not subtable:
                    self._parts.append([])
                    self._players += [self._parts[-1]] * in_player
            key = (subtable or key).lower() if in_player and parsed else ""
            self._parts[-1].append(_Statement(statement, key, bool(subtable)))

    def __len__(self) -> int:
        return len(self._players)

    def text(self) -> str:
        old = "".join(statement.text for part in self._parts for statement in part)
        return old + self._joined(self._appended)

    def append(self, lines: Sequence[str]) -> None:
        self._appended += lines

    def change(self, number: int, change: Change) -> None:
        table, before, after = self._players[number], change.before, change.after
        if not table[-1].text.endswith(("\r", "\n")):
            table[-1].text += self._newline
        added: list[str] = []
        for key in (k for k in {**after, **before} if before.get(k) != after.get(k)):
            lines = _key_lines(key, after.get(key))
            ours = () if key in change.replaced else _key_lines(key, before.get(key))
            for statement in (each for each in table if each.key == key):
                typed = [line.rstrip("\r\n") for line in _LINE.findall(statement.text)]
                kept = [] if typed[0] in ours else [f"# was: {line}" for line in typed]
                if not statement.is_in_subtable:
                    kept, lines = [*kept, *lines], []
                statement.text = self._joined(kept)
            added += lines
        if list(change.old_notes) != list(change.notes):
            stale = set(map(_comment, change.old_notes))
            table[:] = [each for each in table if each.text.rstrip("\r\n") not in stale]
            added += map(_comment, change.notes)
        last = next((s for s in reversed(table) if s.key and not s.is_in_subtable), table[0])
        last.text += self._joined(added)

    def _joined(self, lines: Sequence[str]) -> str:
        return "".join(line + self._newline for line in lines)


def _statements(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each statement with its meaning. It ends at the first line that makes it valid."""
    lines: list[str] = []
    for line in _LINE.findall(text):
        lines.append(line)
        if len(lines) == 1 or _MAY_END_A_VALUE.search(line):
            plain = "\n".join(each.lstrip(_BOM).rstrip("\r\n") for each in lines)
            with suppress(tomllib.TOMLDecodeError):
                yield "".join(lines), tomllib.loads(plain)
                lines = []
    if lines:
        yield "".join(lines), {}
