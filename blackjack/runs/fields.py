"""Checks the values of a settings file, and gathers every mistake instead of stopping at one.

A check takes a value and returns it as it will be used, or raises Mistake.
"""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeAlias

from blackjack.errors import InputError
from blackjack.text import counted, did_you_mean, quoted, visible

Check: TypeAlias = Callable[[Any], Any]

_MOST_SHOWN = 500
_NUMBER = re.compile(r"-?[0-9]{1,100}(\.(?!000$)[0-9]{1,20})?")


class Mistake(Exception):
    """What is wrong with one value, and how to mend it."""


class Mistakes:
    def __init__(self, source: object) -> None:
        self._source = source
        self._found: list[str] = []

    def add(self, place: str, problem: object) -> None:
        self._found.append(f"{place}: {problem}")

    def check_table(
        self,
        place: str,
        table: object,
        checks: Mapping[str, Check],
        homes: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        """The table's good values. `homes` says where a misplaced key belongs."""
        if not isinstance(table, dict):
            self.add(place, f"must be a table of keys, but is {describe(table)}")
            return {}
        values = {}
        for key, value in table.items():
            if key not in checks:
                self.add(place, unknown_key(key, checks, homes or {}))
                continue
            try:
                values[key] = checks[key](value)
            except Mistake as mistake:
                self.add(f"{place}, {key}", mistake)
        return values

    def raise_any(self) -> None:
        if self._found:
            lines = [f"{self._source} has {counted(len(self._found), 'mistake')}:"]
            lines += [f"  {mistake}" for mistake in self._found[:_MOST_SHOWN]]
            if len(self._found) > _MOST_SHOWN:
                lines.append(f"  ... and {len(self._found) - _MOST_SHOWN:,} more")
            raise InputError("\n".join(lines))


def argument(name: str, value: object, check: Check) -> Any:
    """A command's argument, checked like a file's value. None stays None."""
    try:
        return None if value is None else check(value)
    except Mistake as mistake:
        raise InputError(f"{name} {mistake}") from None


def unknown_key(key: str, known: Collection[str], homes: Mapping[str, str]) -> str:
    if key in homes:
        return f"unknown key {quoted(key)}. It belongs under {homes[key]}."
    mend = did_you_mean(key, known) or f" The keys here are {', '.join(known)}."
    return f"unknown key {quoted(key)}.{mend}"


def describe(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    if isinstance(value, int) and abs(value) >= 10**60:
        return "a huge number"
    return visible(str(value))


def whole(least: int, most: int, what: str = "a whole number") -> Check:
    def check(value: object) -> int:
        number = _unquoted(value)
        if isinstance(number, float) and number.is_integer() and abs(number) < 2**53:
            number = int(number)
        if type(number) is not int or not least <= number <= most:
            top = f"{most:,}" if most < 2**63 else f"2^{most.bit_length()}-1"
            raise Mistake(f"must be {what} from {least} to {top}, but is {describe(value)}")
        return number

    return check


def number(least: float, most: float, what: str = "a number") -> Check:
    def check(value: object) -> float:
        found = _unquoted(value)
        if (
            isinstance(found, bool)
            or not isinstance(found, int | float)
            or not least <= found <= most
        ):
            raise Mistake(
                f"must be {what} from {least:,g} to {most:,.0f}, but is {describe(value)}"
            )
        return float(found)

    return check


seconds = number(0.01, 1_000_000, "a number of seconds")
seed = whole(0, 2**256 - 1)


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise Mistake(f"must be true or false, without quotes, but is {describe(value)}")
    return value


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Mistake(f"must be some text in quotes, but is {describe(value)}")
    return value


def one_of(*choices: str) -> Check:
    def check(value: object) -> str:
        if not isinstance(value, str) or value not in choices:
            mend = did_you_mean(value, choices) if isinstance(value, str) else ""
            raise Mistake(f"must be one of {', '.join(choices)}, but is {describe(value)}.{mend}")
        return choices[choices.index(value)]

    return check


def list_of(check_item: Check) -> Check:
    def check(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise Mistake(f"must be a list in square brackets, but is {describe(value)}")
        try:
            return tuple(check_item(item) for item in value)
        except Mistake as mistake:
            raise Mistake(f"each item {mistake}") from None

    return check


def _unquoted(value: object) -> object:
    """A number in quotes can mean only one thing, but for "1.000", which may be a thousand."""
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        return float(value) if "." in value else int(value)
    return value
