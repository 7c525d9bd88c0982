"""Decides which row of a roster is which student's: by an id column, or else by names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import TypeAlias

from blackjack.classroom.gradebooks.headings import column_meant, id_columns, name_columns
from blackjack.classroom.gradebooks.sheet import KnownIds, Sheet, bare_id, words
from blackjack.config.fields import Mistake, Mistakes
from blackjack.errors import InputError
from blackjack.text import did_you_mean, first_few, quoted

ByRow: TypeAlias = dict[int, str]

_BY_NAME = "only the name links this submission to the roster"


def link(
    sheet: Sheet, names: ByRow, submitted: Mapping[str, str], id_column: str | None
) -> tuple[int | None, ByRow, ByRow]:
    """Return the id column, each row's student, and reasons for review. Raises InputError."""
    key = _named_column(sheet, id_column) if id_column else _column_with(sheet, submitted)
    by_name, known, name_at = (
        _link_by_names(names, submitted),
        KnownIds(submitted),
        name_columns(sheet),
    )
    # A column headed "Student" may hold names or ids.
    has_ids = name_at == [key] and sum(map(bool, map(known.meant_by, names.values()))) > len(
        by_name
    )
    if key is None or (key in name_at and not has_ids):
        for column in id_columns(sheet)[:1]:  # the service needs these ids whole, though we do not
            _link_by_ids(sheet, (), column)
        key, links = None, by_name
        reasons = {at: _BY_NAME for at, each in links.items() if each.lower() != names[at].lower()}
    else:
        links = _link_by_ids(sheet, submitted, key)
        reasons = _disagreements(links, by_name, submitted)
        # Two kinds of id, such as Brightspace has, can share a few numbers by chance.
        disputed = links.keys() & reasons
        if not id_column and (disputed or len(by_name) > 2 * len(links)):
            number = min(disputed or reasons)
            raise InputError(
                f"{sheet.path}, row {number}: {reasons[number]}. The column "
                f"{quoted(sheet.header[key])} may hold another kind of id. Give --id-column with "
                "that heading to go by ids, or with "
                f"{quoted(sheet.header[name_at[0]])} to go by names"
            )
    if not links:
        what = "name that fits just one entrant, and no " * (key is None)
        raise InputError(
            f"no submission is on the roster {sheet.path}: it has no {what}id such as "
            f"{first_few(list(submitted))}. Is it this course's? If so, correct the ids in "
            "players.toml, or give the right --id-column"
        )
    return key, links, reasons


def _named_column(sheet: Sheet, typed: str) -> int:
    if (column := column_meant(sheet, "--id-column", typed)) is not None:
        return column
    cells = [cell for cell in sheet.header.cells if cell]
    hint = did_you_mean(typed, cells) or f" Its headings are {first_few(cells)}"
    raise InputError(f"--id-column: {sheet.path} has no column {quoted(typed)}.{hint}")


def _column_with(sheet: Sheet, ids: Collection[str]) -> int | None:
    """Return the column that holds the ids, if any. Raises InputError if two disagree."""
    known, headings = KnownIds(ids), sheet.header.cells

    def pairs(column: int) -> set[tuple[int, str]]:
        return {(row.number, each) for row in sheet.body for each in known.meant_by(row[column])}

    found = {column: held for column in id_columns(sheet) if (held := pairs(column))}
    names = name_columns(sheet)
    parts_of_names = names if len(names) > 1 else []
    for column in [] if found else [at for at in range(len(headings)) if at not in parts_of_names]:
        # A column of marks can hold a few small ids by chance, so this one must hold most, once.
        if len(held := pairs(column)) == len({each for _, each in held}) > max(len(ids) / 2, 1):
            found[column] = held
    if not found:
        return None
    best = max(found, key=lambda column: len(found[column]))
    for column, held in found.items():
        if differing := held - found[best]:
            number, student = min(differing)
            raise InputError(
                f"the columns {quoted(headings[best])} and {quoted(headings[column])} of "
                f"{sheet.path} both hold students' ids, but only the second has {quoted(student)} "
                f"in row {number}. Choose one with --id-column"
            )
    return best


def _link_by_ids(sheet: Sheet, ids: Collection[str], column: int) -> ByRow:
    """Link the rows by one column. Raises InputError for a lost, ambiguous or repeated id."""
    known, mistakes = KnownIds(ids), Mistakes(sheet.path)
    written = {bare_id(row[column]) for row in sheet.body}
    links: ByRow = {}
    first_rows: dict[str, int] = {}
    for row in sheet.body:
        try:
            student, own = known.find(row[column]), bare_id(row[column])
            if student != own and student in written:  # 007 is not 7 if the file has both
                student = None
            first = first_rows.setdefault(student or own, row.number)
            if own and first != row.number:
                raise Mistake(f"row {first} has the id {quoted(own)} too. Keep one of the two rows")
            if student:
                links[row.number] = student
        except Mistake as mistake:
            mistakes.add(f"row {row.number}, {quoted(sheet.header[column])}", mistake)
    mistakes.raise_any()
    return links


def _link_by_names(names: ByRow, submitted: Mapping[str, str]) -> ByRow:
    """Link each row and student that have the same name, if nobody else has it too."""
    rows_of: defaultdict[str, set[int]] = defaultdict(set)
    for number, name in names.items():
        for spelling in _spellings(name):
            rows_of[spelling].add(number)
    fitting: dict[str, int] = {}
    claims: Counter[int] = Counter()
    for student, name in submitted.items():
        # intake adds an id to a namesake's name, which must not make the other one look unique.
        spellings = _spellings(name) | _spellings(re.sub(r" \([^(]*\)$", "", name))
        rows = set().union(*(rows_of.get(spelling, ()) for spelling in spellings))
        claims.update(rows)
        if len(rows) == 1:
            fitting[student] = rows.pop()
    return {number: student for student, number in fitting.items() if claims[number] == 1}


def _spellings(name: str) -> set[str]:
    """Join a name's words in each likely order. Canvas writes Ada Byron as `byronada`."""
    parts = words(name)
    orders = [sorted(parts), *(parts[at:] + parts[:at] for at in range(min(len(parts), 8)))]
    return {"".join(order) for order in orders if order}


def _disagreements(by_id: ByRow, by_name: ByRow, submitted: Mapping[str, str]) -> ByRow:
    """Describe each row that the ids and the names would link differently."""
    rows = {student: number for number, student in by_id.items()}
    reasons = {}
    for number, student in by_name.items():
        if by_id.get(number) != student:
            who = f"the submission {quoted(submitted[student])}"
            reasons[number] = f"on the roster with the name of {who}, but not with its id"
            if student in rows:
                reasons[rows[student]] = f"has the id of {who}, whose name is in row {number}"
    return reasons
