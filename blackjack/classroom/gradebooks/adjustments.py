"""Reads the file of `grade --adjust`: points, late days and comments for single students."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from blackjack.classroom.gradebooks.sheet import KnownIds, Sheet, read_sheet, squashed, words
from blackjack.config import fields
from blackjack.config.fields import Mistake, Mistakes
from blackjack.text import did_you_mean, quoted

_COLUMNS = {"id": "id", "points": "points", "latedays": "late_days", "comment": "comment"}
# To ignore a column with one of these words in its heading would change a grade in silence.
_MEANT_BY = {
    **dict.fromkeys(("points", "point", "pts", "marks", "score"), "points"),
    **dict.fromkeys(("adjustment", "bonus", "deduction", "penalty"), "points"),
    **dict.fromkeys(("latedays", "late", "days", "extension"), "late_days"),
    "comment": "comment",
}
_ADVICE = "It needs the heading id, and one or more of points, late_days and comment"
_MAX_COMMENT = 2_000
_MINUS_SIGNS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")


@dataclass(frozen=True)
class Change:
    """One row's points, which are added to a grade, and what the student is told."""

    points: float
    comment: str


@dataclass(frozen=True)
class Adjustment:
    """All the rows of one student. `late_days` is None if no row gives it."""

    changes: tuple[Change, ...] = ()
    late_days: float | None = None


def read_adjustments(path: Path, ids: Collection[str]) -> dict[str, Adjustment]:
    """Return the adjustments by the ids in `ids`. Raises InputError with all the mistakes."""
    sheet = read_sheet(path, lambda heading: squashed(heading) in _COLUMNS, _ADVICE)
    columns, mistakes = _columns(sheet), Mistakes(path)
    checks: dict[str, fields.Check] = {
        "id": partial(_student, KnownIds(ids), ids),
        "points": partial(_number, sheet.separator, fields.number(-100_000, 100_000)),
        "late_days": partial(_number, sheet.separator, fields.number(0, 1_000)),
        "comment": _comment,
    }
    found: dict[str, Adjustment] = {}
    first_rows: dict[object, int] = {}
    for row in sheet.body:
        place = f"row {row.number}"
        cells = {key: row[column] for key, column in columns.items() if row[column] or key == "id"}
        if len(cells) == 1:  # a class list, in which only some rows are filled in
            continue
        values = mistakes.check_table(place, cells, checks)
        if len(values) < len(cells):
            continue
        student, change = values["id"], Change(values.get("points", 0.0), values.get("comment", ""))
        before = found.get(student, Adjustment())
        days = values.get("late_days", before.late_days)
        first = first_rows.setdefault((student, change, values.get("late_days")), row.number)
        if first != row.number:
            mistakes.add(place, f"repeats row {first}. Delete it, or give it another comment")
        elif before.late_days not in (None, days):
            problem = (
                f"is {days:g}, but an earlier row gives {quoted(student)} {before.late_days:g}"
            )
            mistakes.add(f"{place}, late_days", problem)
        else:
            changes = (change,) if change.points or change.comment else ()
            found[student] = Adjustment(before.changes + changes, days)
    mistakes.raise_any()
    return found


def _columns(sheet: Sheet) -> dict[str, int]:
    """Find our columns. Others are ignored, unless they seem to be meant as ours."""
    mistakes, place = Mistakes(sheet.path), f"row {sheet.header.number}"
    columns: dict[str, int] = {}
    for column, heading in enumerate(sheet.header.cells):
        if key := _COLUMNS.get(squashed(heading)):
            if columns.setdefault(key, column) != column:
                mistakes.add(place, f"two columns are headed {key}")
        elif close := [
            *(word for word in words(heading) if word in _MEANT_BY),
            *difflib.get_close_matches(squashed(heading), _COLUMNS.keys() - {"id"}, cutoff=0.75),
        ]:
            advice = f"Head it {_MEANT_BY[close[0]]} if it should count, or else delete it"
            mistakes.add(place, f"the column {quoted(heading)} would be ignored. {advice}")
    if "id" not in columns or len(columns) == 1:
        mistakes.add(place, f"a heading is missing. {_ADVICE}")
    mistakes.raise_any()
    return columns


def _student(known: KnownIds, ids: Collection[str], cell: str) -> str:
    if not cell:
        raise Mistake("is empty. Each row needs its student's id")
    if student := known.find(cell):
        return student
    raise Mistake(f"no student has the id {quoted(cell)}.{did_you_mean(cell, ids)}")


def _number(separator: str, check: fields.Check, cell: str) -> float:
    typed = re.sub(r"^'?([-+]?) ?", r"\1", cell.translate(_MINUS_SIGNS))
    # Where cells are separated by semicolons, a point usually separates thousands.
    thousands = r"(,[0-9]{3}|\.000)" if separator != ";" else "[.,][0-9]{3}"
    if re.fullmatch(rf"[-+]?[1-9][0-9]{{0,2}}{thousands}", typed):
        raise Mistake(
            f"{quoted(cell)} could be two numbers. Write it with at most two decimals, and with "
            "nothing between the thousands"
        )
    if len(typed) > 50 or not re.fullmatch(r"[-+]?[0-9]*[.,]?[0-9]+(E[-+][0-9]+)?", typed, re.I):
        raise fields.must_be("a number, such as 2 or 0.5", cell)
    return float(check(float(typed.replace(",", "."))))


def _comment(cell: str) -> str:
    if len(cell) > _MAX_COMMENT:
        raise Mistake(f"is over the limit of {_MAX_COMMENT:,} characters")
    if cell.isdecimal():
        raise Mistake(
            f"is only the number {quoted(cell)}. Has a decimal comma split the cell before it? "
            "Write 2.5 and not 2,5"
        )
    return re.sub(r"\r\n?", "\n", cell)
