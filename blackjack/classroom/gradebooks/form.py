"""Cuts a gradebook's text open at one column, and fills that column in: upload.csv."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from blackjack.classroom.gradebooks.sheet import Sheet

# With three decimals, the mark may be one between thousands.
_DECIMAL = re.compile(r"-?[0-9]+([.,])(?:[0-9]{1,2}|[0-9]{4,})%?")


@dataclass(frozen=True)
class Form:
    """A file's text in pieces. Between two pieces is a blank: a student's id and the old cell."""

    pieces: tuple[str, ...]
    blanks: tuple[tuple[str, str], ...]
    encoding: str
    separator: str
    decimal_mark: str
    quotes_all: bool

    def filled(self, points: Mapping[str, float]) -> bytes:
        cells = [self._cell(points[each]) if each in points else old for each, old in self.blanks]
        text = "".join(piece + cell for piece, cell in zip(self.pieces, [*cells, ""], strict=True))
        return text.encode(self.encoding)

    def _cell(self, points: float) -> str:
        number = f"{points:z.6f}".rstrip("0").rstrip(".").replace(".", self.decimal_mark)
        return f'"{number}"' if self.quotes_all or self.separator in number else number


def form_of(sheet: Sheet, column: int, new_heading: str, ids: Mapping[int, str]) -> Form:
    """Make a blank at `column` in each row whose number is in `ids`. A heading makes it new."""
    separator, header = sheet.separator, sheet.header
    quotes_all = all(cell.startswith('"') for cell in header.written if cell)
    if new_heading and (quotes_all or re.search('[,;"|]', new_heading)):
        new_heading = '"' + new_heading.replace('"', '""') + '"'
    pieces, blanks = [[sheet.start]], []
    for row in sheet.rows:
        cells = list(row.written)
        if row.number in ids:
            cells += [""] * (column + (not new_heading) - len(cells))
        if new_heading and row.number >= header.number and len(cells) >= column and cells != [""]:
            cells.insert(column, new_heading if row is header else "")
        if row.number in ids:
            pieces[-1].append(separator.join([*cells[:column], ""]))
            pieces.append([])
            blanks.append((ids[row.number], cells[column]))
            cells = ["", *cells[column + 1 :]]
        pieces[-1].append(separator.join(cells) + row.ending)
    texts = tuple(map("".join, pieces))
    return Form(texts, tuple(blanks), sheet.encoding, separator, _decimal_mark(sheet), quotes_all)


def _decimal_mark(sheet: Sheet) -> str:
    """Return the mark that the file's numbers use. With no such number, the separator tells."""
    numbers = (_DECIMAL.fullmatch(cell) for row in sheet.body for cell in row.cells)
    marks = Counter(number[1] for number in numbers if number)
    return marks.most_common(1)[0][0] if marks else "," if sheet.separator == ";" else "."
