"""Checks the values of settings and options, and collects all of a file's mistakes at once.

A check is a function that takes a value as it was typed, and returns it ready for use or raises
Mistake. `bj-tourney --help` imports this module, so it must import no library.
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
_WITH_COMMAS = re.compile(r"[0-9]{1,3}(,[0-9]{3})+")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.000")


class Mistake(Exception):
    """What is wrong with one value, and how to fix it."""


class Mistakes:
    """The mistakes found in the file `source`, or on the command line if `source` is None."""

    def __init__(self, source: object | None) -> None:
        self._source = source
        self._found: list[str] = []

    def add(self, place: str, problem: object) -> None:
        """Record a mistake. Raises InputError once there are more than anyone would read."""
        if len(self._found) == _MOST_SHOWN:
            self._raise(f"more than {_MOST_SHOWN} mistakes. These are the first")
        self._found.append(f"{place}: {problem}" if self._source else str(problem))

    def check_table(
        self,
        place: str,
        table: object,
        checks: Mapping[str, Check],
        table_of: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        """Return the values that pass their checks. `table_of` says where each key belongs."""
        if not isinstance(table, dict):
            self.add(place, f"must be a table of keys, but is {describe(table)}")
            return {}
        values = {}
        for key, value in table.items():
            if key not in checks:
                self.add(place, unknown_key(key, checks, table_of or {}))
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


def with_lower_keys(value: Any, spare: Collection[str] = (), depth: int = 0) -> Any:
    """Lower-case all keys, except under the keys in `spare` and where two would collide."""
    if depth > _DEEPEST_TABLE or not isinstance(value, list | dict):
        return value
    if isinstance(value, list):
        return [with_lower_keys(item, spare, depth + 1) for item in value]
    table: dict[str, Any] = {}
    for typed, item in value.items():
        key = typed if typed.lower() in value or typed.lower() in table else typed.lower()
        table[key] = item if key in spare else with_lower_keys(item, spare, depth + 1)
    return table


def argument(name: str, value: object, check: Check) -> Any:
    """Check the value of a command's argument, unless it is None. Raises InputError."""
    try:
        return None if value is None else check(value)
    except Mistake as mistake:
        raise InputError(f"{name} {mistake}") from None


def unknown_key(key: str, known: Collection[str], table_of: Mapping[str, str]) -> str:
    if key.lower() in known:
        return f"{quoted(key)} is given in two spellings. Write {key.lower()} throughout."
    if key in table_of:
        return f"unknown key {quoted(key)}. It belongs under {table_of[key]}."
    hint = did_you_mean(key, known) or f" The keys here are {', '.join(known)}."
    return f"unknown key {quoted(key)}.{hint}"


def describe(value: object) -> str:
    """Show a wrong value in a message, briefly and safely."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    if isinstance(value, int) and abs(value) >= 10**60:
        return "a huge number"
    return visible(str(value))


def must_be(expected: str, value: object, hint: str = "") -> Mistake:
    return Mistake(f"must be {expected}, but is {describe(value)}{hint}")


class _MaybeThousands(float):
    """A number that was written like `1.000`. As a count, it was probably meant as a thousand."""


def parse_decimal(typed: str) -> float:
    """Parse a float for a TOML or JSON parser, and mark it if it was written like `1.000`."""
    return (_MaybeThousands if _MAYBE_THOUSANDS.fullmatch(typed) else float)(typed)


def parse_number(value: object) -> object:
    """Return the number that a string holds. Any other value is returned unchanged."""
    if isinstance(value, str):
        for parse in (int, parse_decimal):
            with suppress(ValueError):
                return parse(value.strip())
    return value


def parse_whole(value: object) -> object:
    """Like `parse_number`, but give an int for `1000.0` or `"1e3"`, unless digits may be lost."""
    found = parse_number(value)
    if type(found) is not float or not found.is_integer():
        return found
    from decimal import Decimal  # here, since it would slow every start-up

    is_exact = abs(found) < 2**53 or (isinstance(value, str) and Decimal(value) == found)
    return int(found) if is_exact else found


def parse_count(typed: str) -> object:
    """Call `parse_whole` for a command line, where `1,000,000` is allowed too."""
    return parse_whole(typed.replace(",", "") if _WITH_COMMAS.fullmatch(typed) else typed)


def whole(least: int, most: int, what: str = "a whole number") -> Check:
    def check(value: object) -> int:
        found = parse_whole(value)
        if isinstance(found, _MaybeThousands):
            raise Mistake(
                f"is {found:.3f}, where the point may separate thousands. "
                f"Write {found * 1000:.0f} or {found:.0f}"
            )
        if type(found) is not int or not least <= found <= most:
            top = f"{most:,}" if most < 2**63 else f"2^{most.bit_length()}-1"
            raise must_be(f"{what} from {least} to {top}", value)
        return found

    return check


def number(least: float, most: float, what: str = "a number") -> Check:
    def check(value: object) -> float:
        found = parse_number(value)
        # A bare 1.000 is one, but "1.000" in quotes may be a spreadsheet's thousand.
        is_ambiguous = isinstance(value, str) and isinstance(found, _MaybeThousands)
        is_refused = is_ambiguous or isinstance(found, bool)
        if is_refused or not isinstance(found, int | float) or not least <= found <= most:
            raise must_be(f"{what} from {least:,g} to {most:,.0f}", value)
        return float(found)

    return check


def share(least: float, most: float, example: str = "") -> Check:
    """Return a check for a fraction, which may also be written in percent, as `-3%`."""

    def check(value: object) -> float:
        typed = value.strip().replace("\N{MINUS SIGN}", "-") if isinstance(value, str) else value
        with suppress(ValueError, Mistake):
            if isinstance(typed, str):
                # Use an exponent, since -2.9 / 100 is not the same float as -0.029.
                typed = float(f"{typed[:-1].rstrip()}e-2" if typed.endswith("%") else typed)
            return float(number(least, most)(typed))
        such = example or ("-3% or -0.03" if least < 0 else "0.2% or 0.002")
        raise must_be(f"a number from {least:g} to {most:g}, such as {such}", value)

    return check


seconds = number(0.01, 1_000_000, "a number of seconds")
seed = whole(0, 2**256 - 1)


def flag(value: object) -> bool:
    if isinstance(value, str):
        value = {"true": True, "false": False}.get(value.strip().lower(), value)
    if not isinstance(value, bool):
        raise must_be("true or false", value)
    return value


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise must_be("some text in quotes", value)
    return value


def path(value: object) -> str:
    if len(typed := text(value)) > _MAX_PATH or "\0" in typed:
        raise Mistake(f"cannot be a path: {quoted(typed)}")
    if re.match(r"[A-Za-z]:[/\\\b\f\n\r\t]", typed):
        raise Mistake(f"{quoted(typed)} is on a Windows drive. Make it relative to this file")
    return typed


def one_of(*choices: str) -> Check:
    by_lower_case = {choice.lower(): choice for choice in choices}

    def check(value: object) -> str:
        if isinstance(value, str) and (choice := by_lower_case.get(value.strip().lower())):
            return choice
        hint = did_you_mean(value, choices) if isinstance(value, str) else ""
        raise must_be(f"one of {', '.join(choices)}", value, f".{hint}")

    return check


def list_of(check_item: Check) -> Check:
    def check(value: object) -> tuple[Any, ...]:
        if not isinstance(value, list):
            raise must_be("a list in square brackets", value)
        if len(value) > _MAX_ITEMS:
            raise Mistake(f"has {len(value):,} items, and the limit is {_MAX_ITEMS}")
        try:
            return tuple(check_item(item) for item in value)
        except Mistake as mistake:
            raise Mistake(f"each item {mistake}") from None

    return check
