"""Reads the course's gradebook for `grade --roster`: its students, and the form for upload.csv."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from blackjack.classroom.gradebooks import headings
from blackjack.classroom.gradebooks.form import Form, form_of
from blackjack.classroom.gradebooks.links import link
from blackjack.classroom.gradebooks.sheet import Row, Sheet, bare_id, read_sheet, squashed, width_of
from blackjack.config.names import MAX_NAME_LENGTH
from blackjack.text import UniqueNames, counted, first_few, quoted

_ADVICE = "It needs a heading such as id or name. If the ids have another, give it with --id-column"
_EXCUSED = "EX"
_SUMMARY = re.compile("(grand|class|overall)?(totals?|sum|average|mean|median)")


@dataclass(frozen=True)
class Enrolled:
    """A student on the roster. `guess` is a reason for review, or empty.

    `id` is the entrant's id if the row has a submission. Otherwise it is one that no entrant has.
    """

    id: str
    name: str
    row: int
    guess: str = ""
    is_said_to_be_late: bool = False
    """True if the row's status ends in "late", as in Moodle's worksheet."""


@dataclass(frozen=True)
class Roster:
    """A gradebook's students, its column's maximum if it states one, and notes for its owner."""

    students: tuple[Enrolled, ...]
    out_of: float | None
    notes: tuple[str, ...]
    form: Form

    def upload(self, points: Mapping[str, float]) -> bytes:
        """Return the file with these points, by `Enrolled.id`. Other students' cells stay."""
        return self.form.filled(points)


def read_roster(
    path: Path, submitted: Mapping[str, str], column: str | None, id_column: str | None
) -> Roster:
    """Link a gradebook's rows to `submitted`, the entrants' names by id. Raises InputError."""
    typed = squashed(id_column or "")
    sheet = read_sheet(
        path, lambda cell: headings.is_known(cell) or squashed(cell) == typed != "", _ADVICE
    )
    name_columns = headings.name_columns(sheet)
    names = {row.number: _name(row, name_columns) for row in sheet.body}
    rows = [row for row in sheet.body if not _is_service_row(sheet, row, names[row.number])]
    names = {row.number: names[row.number] for row in rows}
    key, links, reasons = link(replace(sheet, body=rows), names, submitted, id_column)
    id_columns = ([] if key is None else [key]) + headings.id_columns(sheet)
    status_columns = headings.headed(sheet, "status")
    target, new_heading, note = headings.grade_column(sheet, column, id_columns)

    students, skipped, blanks, filled, ids = [], [], {}, 0, UniqueNames(submitted)
    for row in rows:
        name = "" if name_columns == [key] else names[row.number]
        own = next((bare_id(row[at]) for at in id_columns if row[at]), "" if id_columns else name)
        if row.number not in links and _is_remark(sheet, row, own, name):
            skipped.append(f"row {row.number}: {name or next(filter(None, row.cells))}")
            continue
        student = links.get(row.number) or ids.new(own[:MAX_NAME_LENGTH])
        review, old = [reasons.get(row.number)], "" if new_heading else row[target]
        if old.upper() == _EXCUSED:
            review.append(f"excused on the roster, so upload.csv keeps {_EXCUSED}")
        elif row.number not in links and (old or review[0]):
            # The work may be under another id, or have been graded in another way.
            review.append(f"upload.csv leaves the cell {f'at {quoted(old)}' if old else 'empty'}")
        else:
            blanks[row.number] = student
            filled += bool(old)
        is_late = any(row[at].endswith(" late") for at in status_columns)
        guess = "; ".join(filter(None, review))
        students.append(Enrolled(student, name, row.number, guess, is_late))

    found_by = "their names" if key is None else f"the column {quoted(sheet.header[key])}"
    notes = [f"Students were found by {found_by}.", note]
    if filled:
        notes.append(f"upload.csv replaces {counted(filled, 'filled cell')} in that column.")
    if skipped:
        notes.append(f"Skipped {counted(len(skipped), 'row')} with no id: {first_few(skipped)}")
    out_of = None if new_heading else headings.stated_maximum(sheet, target)
    form = form_of(sheet, target, new_heading, blanks)
    return Roster(tuple(students), out_of, tuple(notes), form)


def _name(row: Row, columns: list[int]) -> str:
    return " ".join(word for at in columns for word in row[at].split())[:MAX_NAME_LENGTH]


def _is_service_row(sheet: Sheet, row: Row, name: str) -> bool:
    """Recognise Canvas's rows for points and posting, and the student that an instructor plays."""
    if squashed(name) in ("studenttest", "teststudent"):
        return headings.is_canvas(sheet)
    is_posting = all(re.fullmatch("|muted|manual posting.*", cell, re.I) for cell in row.cells)
    return is_posting or squashed(name) == "pointspossible"


def _is_remark(sheet: Sheet, row: Row, own_id: str, name: str) -> bool:
    """Recognise a row that is nobody's: one with no id, a total, or a sentence on its own."""
    is_sentence = " " in own_id and not name and width_of(row) == 1 < width_of(sheet.header)
    return is_sentence or not squashed(own_id) or bool(_SUMMARY.fullmatch(squashed(name or own_id)))
