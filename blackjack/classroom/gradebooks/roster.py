"""Reads the course's gradebook for `grade --roster`, and fills one column of it for upload.csv."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from blackjack.classroom.gradebooks import headings
from blackjack.classroom.gradebooks.links import Links, find_id_column, link_by_ids, link_by_names
from blackjack.classroom.gradebooks.sheet import Row, Sheet, bare_id, read_sheet, squashed
from blackjack.config.names import MAX_NAME_LENGTH
from blackjack.errors import InputError
from blackjack.text import UniqueNames, counted, did_you_mean, first_few, quoted

_ADVICE = "It needs a heading such as id or name. If the ids have another, give it with --id-column"
_EXCUSED = "EX"
_SUMMARY = re.compile("(grand|class|overall)?(totals?|sum|average|mean|median)|pointspossible")
_DECIMAL = re.compile(r"-?[0-9]+([.,])(?:[0-9]{1,2}|[0-9]{4,})%?")


@dataclass(frozen=True)
class Enrolled:
    """A student on the roster. `guess` is a reason for review, or empty.

    `id` is the entrant's id if the row has a submission. Otherwise it is one that no entrant has.
    """

    id: str
    name: str
    row: int
    guess: str = ""


@dataclass(frozen=True)
class Blank:
    """The cell for one student's grade, and the file's text from there to the next such cell."""

    id: str
    old: str
    after: str


@dataclass(frozen=True)
class Form:
    """The text of a gradebook, cut open at the cells for the grades."""

    start: str
    blanks: tuple[Blank, ...]
    encoding: str
    separator: str
    decimal_mark: str
    quotes_all: bool


@dataclass(frozen=True)
class Roster:
    """A gradebook's students, its column's maximum if it states one, and notes for its owner."""

    students: tuple[Enrolled, ...]
    out_of: float | None
    notes: tuple[str, ...]
    form: Form

    def upload(self, points: Mapping[str, float]) -> bytes:
        """Return the file with these points, by `Enrolled.id`. Other students' cells stay."""
        form, pieces = self.form, [self.form.start]
        for blank in form.blanks:
            cell = blank.old
            if blank.id in points:
                number = f"{points[blank.id]:z.6f}".rstrip("0").rstrip(".")
                cell = number.replace(".", form.decimal_mark)
                cell = f'"{cell}"' if form.quotes_all or form.separator in cell else cell
            pieces += (cell, blank.after)
        return "".join(pieces).encode(form.encoding)


def read_roster(
    path: Path, submitted: Mapping[str, str], column: str | None, id_column: str | None
) -> Roster:
    """Link a gradebook's rows to `submitted`, the entrants' names by id. Raises InputError."""
    typed = squashed(id_column or "")
    sheet = read_sheet(
        path, lambda cell: headings.is_known(cell) or squashed(cell) == typed != "", _ADVICE
    )
    name_columns = headings.name_columns(sheet)
    id_columns = [at for at, heading in enumerate(sheet.header.cells) if headings.is_id(heading)]
    names = {
        row.number: " ".join(" ".join(row[at] for at in name_columns).split())[:MAX_NAME_LENGTH]
        for row in sheet.body
    }
    rows = [row for row in sheet.body if not _is_service_row(sheet, row, names[row.number])]
    names = {row.number: names[row.number] for row in rows}
    key = _id_column(sheet, id_column) if id_column else None
    if not id_column:
        key = find_id_column(sheet, rows, submitted, name_columns)
    by_name = link_by_names(names, submitted)
    if key is None or key in name_columns:
        key, links = None, by_name
        for at in id_columns[:1]:  # the service will need these ids, though we do not
            link_by_ids(sheet, rows, {}, at)
        notes = ["No column holds the entrants' ids, so students were found by their names."]
    else:
        links, id_columns = link_by_ids(sheet, rows, submitted, key), [key, *id_columns]
        notes = [f"Students were found by the column {quoted(sheet.header[key])}."]
    if not links:
        raise InputError(
            f"no submission is on the roster {path}: it has neither the ids "
            f"{first_few(list(submitted))} nor a name that fits only one entrant. Is it this "
            "course's? If so, correct the ids in players.toml, or give --id-column"
        )
    doubts = _doubts(links, by_name, submitted)
    if doubts and not id_column and (len(by_name) > 2 * len(links) or links.keys() & doubts):
        number = min(links.keys() & doubts or doubts)
        raise InputError(
            f"{path}, row {number}: {doubts[number]}. The column "
            f"{quoted(sheet.header[id_columns[0]])} may hold another kind of id. Give --id-column "
            f"with that heading to go by ids, or with {quoted(sheet.header[name_columns[0]])} to "
            "go by names"
        )
    target, new_heading, note = headings.grade_column(sheet, column, [*id_columns, *name_columns])
    notes.append(note)

    students, skipped, filled, ids = [], [], 0, UniqueNames(submitted)
    blanks: Links = {}
    for row in rows:
        name, student = names[row.number], links.get(row.number)
        own = next((row[at] for at in id_columns if row[at]), "" if id_columns else name)
        if not student and (not bare_id(own) or _SUMMARY.fullmatch(squashed(name or own))):
            skipped.append(f"row {row.number}: {name or next(filter(None, row.cells))}")
            continue
        reasons = [doubts[row.number]] if row.number in doubts else []
        if student and key is None and student.casefold() != name.casefold():
            reasons.append("only the name links this submission to the roster")
        student = student or ids.new(bare_id(own)[:MAX_NAME_LENGTH])
        old = "" if new_heading else row[target]
        if old.upper() == _EXCUSED:
            reasons.append(f"excused on the roster, so upload.csv keeps {_EXCUSED}")
        else:
            blanks[row.number] = student
            filled += bool(old)
        students.append(Enrolled(student, name, row.number, "; ".join(reasons)))
    if filled:
        notes.append(f"upload.csv replaces {counted(filled, 'filled cell')} in that column.")
    if skipped:
        notes.append(f"Skipped {counted(len(skipped), 'row')} with no id: {first_few(skipped)}.")
    out_of = None if new_heading else headings.stated_maximum(sheet, target)
    return Roster(tuple(students), out_of, tuple(notes), _form(sheet, target, new_heading, blanks))


def _id_column(sheet: Sheet, typed: str) -> int:
    if (column := headings.column_meant(sheet, "--id-column", typed)) is not None:
        return column
    cells = [cell for cell in sheet.header.cells if cell]
    hint = did_you_mean(typed, cells) or f" Its headings are {first_few(cells)}"
    raise InputError(f"--id-column: {sheet.path} has no column {quoted(typed)}.{hint}")


def _is_service_row(sheet: Sheet, row: Row, name: str) -> bool:
    """Recognise Canvas's rows for points and posting, and the student that an instructor plays."""
    if all(re.fullmatch("|muted|manual posting.*", cell, re.I) for cell in row.cells):
        return True
    if squashed(name) in ("studenttest", "teststudent"):
        return headings.is_canvas(sheet)
    return squashed(name) == "pointspossible"


def _doubts(links: Links, by_name: Links, submitted: Mapping[str, str]) -> dict[int, str]:
    """Describe each row for which the ids and the names tell different stories."""
    rows = {student: number for number, student in links.items()}
    doubts = {}
    for number, student in by_name.items():
        if links.get(number) != student:
            who = f"the submission {quoted(submitted[student])}"
            doubts[number] = f"the roster's row has the name of {who}, but not its id"
            if student in rows:
                doubts[rows[student]] = f"the roster has the name of {who} in row {number}"
    return doubts


def _form(sheet: Sheet, column: int, new_heading: str, blanks: Links) -> Form:
    """Cut the text open at `column` of the rows in `blanks`. With a heading, the column is new."""
    separator = sheet.separator
    quotes_all = all(cell.startswith('"') for cell in sheet.header.written if cell)
    if new_heading and (quotes_all or re.search('[,;"|]', new_heading)):
        new_heading = '"' + new_heading.replace('"', '""') + '"'
    pieces: list[list[str]] = [[sheet.start]]
    cut: list[tuple[str, str]] = []
    for row in sheet.rows:
        cells = list(row.written)
        if row.number in blanks:
            cells += [""] * (column + (not new_heading) - len(cells))
        is_in_table = row.number >= sheet.header.number and len(cells) >= column and cells != [""]
        if new_heading and is_in_table:
            cells.insert(column, new_heading if row.number == sheet.header.number else "")
        if row.number in blanks:
            pieces[-1].append(separator.join([*cells[:column], ""]))
            pieces.append([])
            cut.append((blanks[row.number], cells[column]))
            cells = ["", *cells[column + 1 :]]
        pieces[-1].append(separator.join(cells) + row.ending)
    start, *rest = map("".join, pieces)
    filled = tuple(Blank(*cell, after) for cell, after in zip(cut, rest, strict=True))
    return Form(
        start, filled, sheet.encoding, separator, _decimal_mark(sheet.body, separator), quotes_all
    )


def _decimal_mark(rows: Sequence[Row], separator: str) -> str:
    """Return the mark that the file's numbers use. With no such number, the separator tells."""
    numbers = (_DECIMAL.fullmatch(cell) for row in rows for cell in row.cells)
    marks = Counter(number[1] for number in numbers if number)
    return marks.most_common(1)[0][0] if marks else "," if separator == ";" else "."
