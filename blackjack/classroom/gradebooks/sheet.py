"""Reads a CSV file as a spreadsheet saves it, and the ids and numbers in its cells.

The csv module forgets which cells were in quotes and how each line ended. A gradebook must go back
to its service as it came, so a `Row` keeps that text.
"""

import codecs
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from json import detect_encoding
from pathlib import Path

from blackjack.config.fields import Mistake, Mistakes
from blackjack.config.names import normal_name, plain_words
from blackjack.errors import InputError
from blackjack.process.program import MIB
from blackjack.text import first_few, quoted

_MAX_MIB = 8
_MAX_LINES = 20_000
_MAX_CELLS = 1_000_000
_MAX_COLUMNS = 2_000
_LAST_HEADING_ROW = 20
_SEPARATORS = ",;\t"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_IN_QUOTES = r' *+"((?:[^"]++|"")*+)" *+'
_AROUND_AN_ID = re.compile(r"""^(?:participant[ _]?(?=[0-9]+$)|[#']|="(?=.*"$))|"$""", re.I)
_WHOLE_NUMBER = re.compile(r"([0-9]+|[0-9]{1,3}(?:[,. ][0-9]{3})+)(?:[.,]00?)?")


@dataclass(frozen=True)
class Row:
    """One row, counted from 1. `written` has its cells as the file has them, quotes included."""

    number: int
    written: list[str]
    cells: list[str]
    ending: str

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """A whole file. `rows` has every row, and `body` the filled ones under the headings."""

    path: Path
    encoding: str
    start: str
    separator: str
    rows: list[Row]
    header: Row
    body: list[Row]


def read_sheet(path: Path, is_heading: Callable[[str], bool], advice: str) -> Sheet:
    """Read a table whose header is the row with the most known headings. Raises InputError."""
    text, encoding = _decoded(path)
    first = re.match(r'\ufeff*(?:"?sep=([,;\t|])"?[,;\t]*(?:\r\n?|\n))?', text, re.I)
    assert first
    text = text[first.end() :]

    def likeness(row: Row) -> tuple[int, int]:
        return sum(map(is_heading, row.cells[:_MAX_COLUMNS])), sum(map(bool, row.cells))

    tops = [
        (separator, row)
        for separator in first[1] or _SEPARATORS
        for row in islice(_rows(text, separator), _LAST_HEADING_ROW)
    ]
    separator, header = max(tops, key=lambda top: likeness(top[1]))
    if not likeness(header)[0]:
        raise InputError(f"{path} has no headings in its first {_LAST_HEADING_ROW} rows. {advice}")
    if len(header.cells) > _MAX_COLUMNS:
        raise InputError(f"{path} is over the limit of {_MAX_COLUMNS:,} columns")
    rows = list(_rows(text, separator))
    if len(rows) * len(header.cells) > _MAX_CELLS:  # short rows count as whole ones
        raise InputError(f"{path} is over the limit of {_MAX_CELLS:,} cells")
    header = rows[header.number - 1]
    body = [row for row in rows[header.number :] if any(row.cells) and row.cells != header.cells]
    _check_shape(path, header, body)
    return Sheet(path, encoding, first[0], separator, rows, header, body)


def _decoded(path: Path) -> tuple[str, str]:
    """Return a file's text, and the encoding that turns that text into the same bytes."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder, a pipe or a device. Name a CSV file")
        with path.open("rb") as file:
            data = file.read(_MAX_MIB * MIB + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path} is a workbook or a zip file. Open it, and save it as CSV")
    if len(data) > _MAX_MIB * MIB:
        raise InputError(f"{path} is larger than the limit of {_MAX_MIB} MiB")
    # "utf-16" would read both byte orders, but write only one.
    encoding = "utf-16-be" if data.startswith(codecs.BOM_UTF16_BE) else detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "ignore").count("\n") + 1
        raise InputError(
            f'{path}, line {line}: this is not UTF-8. Save it as "CSV UTF-8"'
        ) from None
    if "\0" in text:
        raise InputError(f'{path} is not text, or is partly UTF-16. Save it as "CSV UTF-8"')
    if max(map(text.count, "\r\n")) > _MAX_LINES:
        raise InputError(f"{path} is over the limit of {_MAX_LINES:,} lines")
    if sum(map(text.count, _SEPARATORS + "|")) > _MAX_CELLS:
        raise InputError(f"{path} is over the limit of {_MAX_CELLS:,} cells")
    return text, encoding


def _rows(text: str, separator: str) -> Iterator[Row]:
    number, written, cells = 1, [], []
    for cell in re.finditer(
        rf"({_IN_QUOTES}|[^{separator}\r\n]*+)(\r\n|[{separator}\r\n]|\Z)", text
    ):
        written.append(cell[1])
        value = cell[1] if cell[2] is None else cell[2].replace('""', '"')
        cells.append(normal_name(value).strip().strip("\ufeff\u200b"))
        if cell[3] != separator:
            yield Row(number, written, cells, cell[3])
            number, written, cells = number + 1, [], []
        if not cell[3]:
            return


def _check_shape(path: Path, header: Row, body: list[Row]) -> None:
    """Refuse rows whose cells may have slipped into the wrong columns."""
    mistakes, width = Mistakes(path), width_of(header)
    for row in (header, *body):
        for cell in row.written:
            if cell.lstrip(" ").startswith('"') and not re.fullmatch(_IN_QUOTES, cell):
                problem = "starts with a quotation mark, so it must end with one"
                mistakes.add(f"row {row.number}", f"the cell {quoted(cell)} {problem}")
        if extra := next(filter(None, row.cells[width:]), ""):
            mistakes.add(
                f"row {row.number}",
                f"{quoted(extra)} is under no heading. Give its column one, or put quotation marks "
                "around a cell that holds the separator",
            )
    mistakes.raise_any()


def width_of(row: Row) -> int:
    """Count the cells up to the last filled one."""
    return max((column + 1 for column, cell in enumerate(row.cells) if cell), default=0)


def words(text: str) -> list[str]:
    """Split the start of a heading or a name into words, in lower case and without accents."""
    return plain_words(text[:200])


def squashed(text: str) -> str:
    return "".join(words(text))


def bare_id(cell: str) -> str:
    """Remove what a service or a spreadsheet puts around an id: `Participant 7`, `#7`, `="7"`."""
    return _AROUND_AN_ID.sub("", cell)


def check_not_rounded(cell: str) -> None:
    """Raise Mistake for an id that a spreadsheet took for a large number."""
    if re.fullmatch(r"[0-9]([.,][0-9]+)?E\+[0-9]+", cell, re.I):
        raise Mistake(
            f"a spreadsheet has rounded the id to {quoted(cell)}, so its digits are lost. Use the "
            "file as it was exported, or format that column as text before you fill it"
        )


class KnownIds:
    """Students' ids, which can be found however a service or a spreadsheet wrote them."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._alike: defaultdict[str, list[str]] = defaultdict(list)
        for each in ids:
            self._alike[self._loosely(each)].append(each)

    def meant_by(self, cell: str) -> list[str]:
        """Return the id that is written exactly so, or else every id that the cell could be."""
        alike = self._alike.get(self._loosely(cell), []) if cell else []
        return next(([each] for each in (cell, bare_id(cell)) if each in alike), alike)

    def find(self, cell: str) -> str | None:
        """Return the id that a cell means, if any. Raises Mistake if it is lost or ambiguous."""
        if not (found := self.meant_by(cell)):
            check_not_rounded(cell)
        if len(found) > 1:
            raise Mistake(f"{quoted(cell)} could be any of {first_few(found)}. Write it exactly")
        return found[0] if found else None

    @staticmethod
    def _loosely(text: str) -> str:
        bare = bare_id(text).casefold()
        number = _WHOLE_NUMBER.fullmatch(bare)
        return re.sub(r"\D", "", number[1]).lstrip("0") or "0" if number else bare
