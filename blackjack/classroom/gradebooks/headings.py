"""Knows what the headings of a course's gradebook mean, and chooses the column for the grades."""

import re
from collections.abc import Collection

from blackjack.classroom.gradebooks.sheet import Sheet, squashed, width_of, words
from blackjack.config.names import normal_name
from blackjack.errors import InputError
from blackjack.text import UniqueNames, did_you_mean, first_few, quoted

_NEW_HEADING = "Blackjack"
_ID = re.compile(
    r"(student|user|login|sis|orgdefined|net|s|u)?id|identifier|user(name)?|login|email(address)?"
    r"|(student|id)(number|no)"
)
_NAMES = (
    ("(first|given|fore)names?", "(last|family|sur)name"),
    ("(full|student)?name|student",),
    ("(first|given|fore|last|family|sur)name",),
)
_END_OF_LINE = "endoflineindicator"
_RESERVED = re.compile(
    rf"section|rootaccount|maximumgrade|lastmodified(grade|submission)|{_END_OF_LINE}"
)
# What Canvas, Blackboard and Brightspace add to an assignment's title, from the end backwards.
_SUFFIXES = (r" \([0-9]+\)$| ?\| ?[0-9]+$| <[^<>]*>$", r" \[total pts:[^\[]*$| points grade$")
_MAXIMUM = re.compile(r"(?:MaxPoints:|Total Pts:(?: up to)?) ?([0-9.,]+)", re.I)
_FORMULA = re.compile(r'(^|[,;])[\s"]*[-=+@－＝＋＠]')


def is_id(heading: str) -> bool:
    return bool(_ID.fullmatch(squashed(heading))) or words(heading)[-1:] == ["id"]


def is_known(heading: str) -> bool:
    """Say whether a heading is that of an id or a name."""
    return is_id(heading) or any(re.fullmatch(each, squashed(heading)) for (each,) in _NAMES[1:])


def headed(sheet: Sheet, pattern: str) -> list[int]:
    """Return the columns whose heading fits a pattern, in lower case and with no spaces."""
    return [
        at for at, cell in enumerate(sheet.header.cells) if re.fullmatch(pattern, squashed(cell))
    ]


def name_columns(sheet: Sheet) -> list[int]:
    """Return the one or two columns of a student's name, with the first name first."""
    options = ([headed(sheet, pattern) for pattern in patterns] for patterns in _NAMES)
    return next(([found[0] for found in option] for option in options if all(option)), [])


def is_canvas(sheet: Sheet) -> bool:
    return all(headed(sheet, each) for each in ("student|lastname", "id", "section"))


def column_meant(sheet: Sheet, option: str, typed: str) -> int | None:
    """Return the column that an option names, if any. Raises InputError if several fit."""
    titles = [_plain(heading) for heading in sheet.header.cells]
    for suffix in ("$", *_SUFFIXES):
        titles = [re.sub(suffix, "", title) for title in titles]
        found = [column for column, title in enumerate(titles) if title == _plain(typed)]
        if len(found) > 1:
            raise InputError(
                f"{option} {quoted(typed)} fits several headings of {sheet.path}: "
                f"{first_few([sheet.header[column] for column in found])}. Give the whole heading"
            )
        if found:
            return found[0]
    return None


def _plain(heading: str) -> str:
    return " ".join(normal_name(heading[:1000]).casefold().split())


def grade_column(sheet: Sheet, typed: str | None, taken: Collection[int]) -> tuple[int, str, str]:
    """Return the grades' column, its heading if it is new, and a note. Raises InputError."""
    is_moodle = headed(sheet, "identifier") and headed(sheet, "grade")
    wanted = normal_name(typed or ("Grade" if is_moodle else "")).strip()
    if wanted and (column := column_meant(sheet, "--column", wanted)) is not None:
        heading = sheet.header[column]
        is_read_only = any(row[column].lower() == "(read only)" for row in sheet.body)
        is_reserved = is_known(heading) or _RESERVED.fullmatch(squashed(heading))
        if column in taken or is_read_only or is_reserved:
            raise InputError(
                f"--column names {quoted(heading)}, which {sheet.path} needs as it is. Name the "
                "assignment's column, or a new one"
            )
        return column, "", f"The grades go in the column {quoted(heading)}."
    if _FORMULA.search(wanted) or not wanted.isprintable() or len(wanted) > 200:
        raise InputError(
            f"--column {quoted(wanted)} cannot be a heading. Use one line of up to 200 characters, "
            "with no =, +, - or @ at its start or after a comma or semicolon"
        )
    titles = [
        re.sub(_SUFFIXES[1], "", re.sub(_SUFFIXES[0], "", h[:1000]), flags=re.I)
        for h in sheet.header.cells
    ]
    heading = wanted or UniqueNames(titles, _plain).new(_NEW_HEADING, "{} {}")
    hint = did_you_mean(heading, titles)
    advice = f"{hint} To fill a column that is there, name it with --column." * bool(
        hint or not wanted
    )
    last = headed(sheet, _END_OF_LINE)
    if last and not re.search(r" points grade( <.*>)?$", heading, re.I):
        heading += " Points Grade"
    note = f"The grades go in a new column, {quoted(heading)}.{advice}"
    return last[0] if last else width_of(sheet.header), heading, note


def stated_maximum(sheet: Sheet, column: int) -> float | None:
    """Return the points that a column is out of, if the file says so."""
    stated = _MAXIMUM.findall(sheet.header[column])
    stated += [
        row[column] for row in sheet.body if "pointspossible" in map(squashed, row.cells[:3])
    ]
    if squashed(sheet.header[column]) == "grade":
        stated += [row[at] for at in headed(sheet, "maximumgrade") for row in sheet.body[:1]]
    if stated and re.fullmatch(r"[0-9]{1,9}([.,][0-9]{1,2}|[.,][0-9]{4,12})?", stated[0]):
        return float(stated[0].replace(",", "."))
    return None
