"""Decides which row of a roster is which student's: by an id column, or else by names."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from blackjack.classroom.gradebooks.headings import is_id
from blackjack.classroom.gradebooks.sheet import KnownIds, Row, Sheet, bare_id, words
from blackjack.config.fields import Mistake, Mistakes
from blackjack.errors import InputError
from blackjack.text import quoted

Links: TypeAlias = dict[int, str]
"""The id of the student who is in each row, by the row's number."""


def find_id_column(
    sheet: Sheet, rows: Sequence[Row], ids: Mapping[str, str], names: Sequence[int]
) -> int | None:
    """Return the column that holds the ids, if any. Raises InputError if two disagree."""
    known, headings = KnownIds(ids), sheet.header.cells

    def pairs(column: int) -> set[tuple[int, str]]:
        return {(row.number, each) for row in rows for each in known.meant_by(row[column])}

    found = {at: held for at, each in enumerate(headings) if is_id(each) and (held := pairs(at))}
    if not found:
        # A column of marks can hold a few small ids by chance, so any other column must hold most.
        others = {at: pairs(at) for at in range(len(headings)) if at not in names}
        found = {
            column: held
            for column, held in others.items()
            if len(held) == len({each for _, each in held}) > max(len(ids) / 2, 1)
        }
    best = max(found, key=lambda column: len(found[column]), default=None)
    for column, held in found.items():
        if best is not None and (differing := held - found[best]):
            number, student = min(differing)
            raise InputError(
                f"the columns {quoted(headings[best])} and {quoted(headings[column])} of "
                f"{sheet.path} both hold students' ids, but only the second has {quoted(student)} "
                f"in row {number}. Choose one with --id-column"
            )
    return best


def link_by_ids(sheet: Sheet, rows: Sequence[Row], ids: Mapping[str, str], column: int) -> Links:
    """Link the rows by one column. Raises InputError for a lost, ambiguous or repeated id."""
    known, mistakes = KnownIds(ids), Mistakes(sheet.path)
    links: Links = {}
    first_rows: dict[str, int] = {}
    for row in rows:
        try:
            student = known.find(row[column])
            key = student or bare_id(row[column])
            if key and (first := first_rows.setdefault(key, row.number)) != row.number:
                raise Mistake(f"row {first} has the id {quoted(key)} too. Keep one of the two rows")
            if student:
                links[row.number] = student
        except Mistake as mistake:
            mistakes.add(f"row {row.number}, {quoted(sheet.header[column])}", mistake)
    mistakes.raise_any()
    return links


def link_by_names(names: Mapping[int, str], submitted: Mapping[str, str]) -> Links:
    """Link each row and student that have the same name, if nobody else has it too."""
    rows_of: defaultdict[str, set[int]] = defaultdict(set)
    for number, name in names.items():
        for spelling in _spellings(name):
            rows_of[spelling].add(number)
    fitting: dict[str, int] = {}
    claims: Counter[int] = Counter()
    for student, name in submitted.items():
        # intake tells namesakes apart by a suffix, which must not make one of them look unique.
        spellings = _spellings(name) | _spellings(re.sub(r" \(.*\)$|-[0-9]+$", "", name))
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
