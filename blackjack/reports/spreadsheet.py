"""Writes CSV in which text stays text, and numbers stay numbers, when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from blackjack.text import visible

Cell: TypeAlias = str | int | float | bool | None

# Where the comma is the decimal mark, a spreadsheet also starts a new cell at each semicolon.
_BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@－＝＋＠])')


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """UTF-8, a line to a row. Give a number as a number: as text, `-0.02` gains an apostrophe."""
    sheet = io.StringIO()
    csv.writer(sheet).writerows([_safe(cell) for cell in row] for row in (header, *rows))
    return sheet.getvalue().encode()


def _safe(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, str):
        return _BEFORE_A_FORMULA.sub("'", visible(cell))
    return cell
