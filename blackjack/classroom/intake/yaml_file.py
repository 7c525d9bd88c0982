"""Reads the wanted parts of a YAML file, in bounded time and memory.

PyYAML's own loaders hold the whole document, and the fast one crashes on deep nesting. Here every
scalar is text: Ruby's tags do nothing, and an id of 0012 is not read as octal.
"""

import base64
from collections.abc import Collection, Iterator
from typing import TypeAlias

import yaml

from blackjack.classroom.intake.rationed import Rationed
from blackjack.text import quoted

Value: TypeAlias = str | list["Value"] | dict[str, "Value"]

MAX_VALUES = 10_000_000
_MAX_KEPT = 500_000
_MAX_DEPTH = 100
_MAX_TEXT = 1000
_NULLS = ("", "~", "null")


def read_yaml(file: Rationed, keys: Collection[str]) -> Value:
    """Below the top, a table keeps only `keys`. Raises yaml.YAMLError or ValueError."""
    events = yaml.parse(file, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
    return _Reader(events, keys).value(first, depth=0, keep=True) if first else ""


class _Reader:
    def __init__(self, events: Iterator[yaml.Event], keys: Collection[str]) -> None:
        self._events = events
        self._keys = keys
        self._anchors: dict[str | None, Value] = {}
        self._seen = self._kept = 0

    def value(self, event: yaml.NodeEvent, depth: int, keep: bool) -> Value:
        """The one that `event` starts. Unless it is to be kept, it is only passed over."""
        keep = keep or (event.anchor is not None and not isinstance(event, yaml.AliasEvent))
        self._count(depth, keep)
        value: Value = ""
        if isinstance(event, yaml.AliasEvent):
            return self._anchors.get(event.anchor, "")
        if isinstance(event, yaml.ScalarEvent):
            value = _text(event) if keep else ""
        elif isinstance(event, yaml.SequenceStartEvent):
            items = (self.value(item, depth + 1, keep) for item in self._inside())
            value = [item for item in items if keep]
        else:
            value = self._table(depth, keep)
        if event.anchor is not None:
            self._anchors[event.anchor] = value
        return value

    def _table(self, depth: int, keep: bool) -> dict[str, Value]:
        table = {}
        inside = self._inside()
        for event in inside:
            # Ruby writes a symbol as `:name`.
            key = self.value(event, depth + 1, keep)
            key = key.removeprefix(":").lower() if isinstance(key, str) else ""
            wanted = keep and (depth == 0 or key in self._keys)
            self._kept -= keep and not wanted and event.anchor is None  # its key is dropped
            value = self.value(next(inside), depth + 1, wanted)
            if wanted:
                table[key] = value
        return table

    def _inside(self) -> Iterator[yaml.NodeEvent]:
        """Up to the end of the list or table that is being read."""
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield event

    def _count(self, depth: int, keep: bool) -> None:
        self._seen += 1
        self._kept += keep
        if depth > _MAX_DEPTH:
            raise ValueError(f"it is nested more than {_MAX_DEPTH} deep, which is the limit")
        if self._seen > MAX_VALUES:
            raise ValueError(f"it has more than {MAX_VALUES:,} values, which is the limit")
        if self._kept > _MAX_KEPT:
            raise ValueError(f"more than {_MAX_KEPT:,} of its values are needed, past the limit")


def _text(event: yaml.ScalarEvent) -> str:
    text: str = event.value
    if not event.style and text in _NULLS:
        return ""
    if (event.tag or "").endswith("binary"):
        try:
            text = base64.b64decode(text).decode(errors="replace")
        except ValueError:
            raise ValueError(f"{quoted(text)} is bad base64") from None
    return text.strip()[:_MAX_TEXT]
