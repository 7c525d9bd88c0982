"""Checks the values of a settings file, and gathers every mistake instead of stopping at one.

A check takes a value and returns it as it will be used, or raises Mistake.
"""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, NoReturn, TypeAlias

from blackjack.errors import InputError
from blackjack.text import counted, did_you_mean, quoted, visible

Check: TypeAlias = Callable[[Any], Any]

_MOST_SHOWN = 500
_MAX_ITEMS = 100
_MAX_PATH = 4096
_DEEPEST_TABLE = 3
_NUMBER = re.compile(r"-?[0-9]{1,100}(\.(?!000$)[0-9]{1,20})?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.000")


class Mistake(Exception):
    """What is wrong with one value, and how to mend it."""


class Mistakes:
    """`source` names the file. Without one they are a command line's, and have no places."""

    def __init__(self, source: object | None) -> None:
        self._source = source
        self._found: list[str] = []

    def add(self, place: str, problem: object) -> None:
        """Raises InputError once there are more than anyone would read."""
        if len(self._found) == _MOST_SHOWN:
            self._raise(f"more than {_MOST_SHOWN} mistakes. These are the first")
        self._found.append(f"{place}: {problem}" if self._source else str(problem))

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
            self._raise(counted(len(self._found), "mistake"))

    def _raise(self, how_many: str) -> NoReturn:
        if not self._source:
            raise InputError("\n".join(dict.fromkeys(self._found)))
        raise InputError("\n  ".join([f"{self._source} has {how_many}:", *self._found]))


def with_lower_keys(value: Any, spare: str = "", depth: int = 0) -> Any:
    """What is under the key `spare` is kept. So is a key whose twin is there, to be told of."""
    if depth > _DEEPEST_TABLE or not isinstance(value, list | dict):
        return value
    if isinstance(value, list):
        return [with_lower_keys(item, spare, depth + 1) for item in value]
    table: dict[str, Any] = {}
    for typed, item in value.items():
        key = typed if typed.lower() in value or typed.lower() in table else typed.lower()
        table[key] = item if key == spare else with_lower_keys(item, spare, depth + 1)
    return table


def argument(name: str, value: object, check: Check) -> Any:
    """A command's argument, checked like a file's value. None stays None."""
    try:
        return None if value is None else check(value)
    except Mistake as mistake:
        raise InputError(f"{name} {mistake}") from None


def unknown_key(key: str, known: Collection[str], homes: Mapping[str, str]) -> str:
    if key.lower() in known:
        return f"{quoted(key)} is given in two spellings. Write {key.lower()} throughout."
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
        if isinstance(number, _MaybeThousands):
            raise Mistake(
                f"is {number:.3f}, where the point may separate thousands. "
                f"Write {number * 1000:.0f} or {number:.0f}"
            )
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


def share(least: float, most: float) -> Check:
    """A fraction, which may also be written as the screens show it: `-3%`."""

    def check(value: object) -> float:
        typed = value.strip().replace("\N{MINUS SIGN}", "-") if isinstance(value, str) else value
        with suppress(ValueError, Mistake):
            if isinstance(typed, str):
                # By its exponent, since -2.9 / 100 is not the same float as -0.029.
                typed = float(f"{typed[:-1].rstrip()}e-2" if typed.endswith("%") else typed)
            return float(number(least, most)(typed))
        example = "-3% or -0.03" if least < 0 else "0.2% or 0.002"
        raise Mistake(
            f"must be written as {example}, from {least:g} to {most:g}, but is {describe(value)}"
        )

    return check


seconds = number(0.01, 1_000_000, "a number of seconds")
seed = whole(0, 2**256 - 1)


def flag(value: object) -> bool:
    if isinstance(value, str):
        value = {"true": True, "false": False}.get(value.strip().lower(), value)
    if not isinstance(value, bool):
        raise Mistake(f"must be true or false, but is {describe(value)}")
    return value


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Mistake(f"must be some text in quotes, but is {describe(value)}")
    return value


def path(value: object) -> str:
    if len(typed := text(value)) > _MAX_PATH or "\0" in typed:
        raise Mistake(f"cannot be a path: {quoted(typed)}")
    if re.match(r"[A-Za-z]:[/\\\b\f\n\r\t]", typed):
        raise Mistake(f"{quoted(typed)} is on a Windows drive. Write it from this file's folder")
    return typed


def one_of(*choices: str) -> Check:
    by_lower_case = {choice.lower(): choice for choice in choices}

    def check(value: object) -> str:
        if isinstance(value, str) and (choice := by_lower_case.get(value.strip().lower())):
            return choice
        mend = did_you_mean(value, choices) if isinstance(value, str) else ""
        raise Mistake(f"must be one of {', '.join(choices)}, but is {describe(value)}.{mend}")

    return check


def list_of(check_item: Check) -> Check:
    def check(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise Mistake(f"must be a list in square brackets, but is {describe(value)}")
        if len(value) > _MAX_ITEMS:
            raise Mistake(f"has {len(value):,} items, and the limit is {_MAX_ITEMS}")
        try:
            return tuple(check_item(item) for item in value)
        except Mistake as mistake:
            raise Mistake(f"each item {mistake}") from None

    return check


class _MaybeThousands(float):
    """A number that was written like `1.000`. As a count, it was probably meant as a thousand."""


def parse_decimal(typed: str) -> float:
    return (_MaybeThousands if _MAYBE_THOUSANDS.fullmatch(typed) else float)(typed)


def _unquoted(value: object) -> object:
    """Read a number in quotes, but not "1.000", which may be a thousand. Keep any other value."""
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        return float(value) if "." in value else int(value)
    return value
