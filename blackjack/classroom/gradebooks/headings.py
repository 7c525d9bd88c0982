"""Knows what the headings of a course's gradebook mean, and chooses the column for the grades."""

import re
from collections.abc import Collection

from blackjack.classroom.gradebooks.sheet import Sheet, squashed, width_of, words
from blackjack.config.names import normal_name
from blackjack.errors import InputError
from blackjack.text import did_you_mean, first_few, quoted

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
_KEPT = re.compile(
    rf"section|rootaccount|maximumgrade|lastmodified(grade|submission)|{_END_OF_LINE}"
)
# What Canvas, Blackboard and Brightspace add to an assignment's title, from the end backwards.
_SUFFIXES = (r" \([0-9]+\)$| ?\| ?[0-9]+$| <[^<>]*>$", r" \[total pts:[^\[]*$| points grade$")
_MAXIMUM = re.compile(r"(?:MaxPoints|Total Pts): ?([0-9.,]+)", re.I)
_NUMBER = re.compile(r"[0-9]{1,9}([.,]([0-9]{1,2}|[0-9]{4,12}))?")
_FORMULA = re.compile(r'(^|[,;])[\s"]*[-=+@－＝＋＠]')


def _is_id(heading: str) -> bool:
    if re.fullmatch("(course|class|section|group|team)id", squashed(heading)):
        return False
    return bool(_ID.fullmatch(squashed(heading))) or words(heading)[-1:] == ["id"]


def is_known(heading: str) -> bool:
    """Say whether a heading is that of an id or a name."""
    return _is_id(heading) or any(re.fullmatch(each, squashed(heading)) for (each,) in _NAMES[1:])


def headed(sheet: Sheet, pattern: str) -> list[int]:
    """Return the columns whose heading fits a pattern, in lower case and with no spaces."""
    return [
        at for at, cell in enumerate(sheet.header.cells) if re.fullmatch(pattern, squashed(cell))
    ]


def id_columns(sheet: Sheet) -> list[int]:
    return [column for column, heading in enumerate(sheet.header.cells) if _is_id(heading)]


def name_columns(sheet: Sheet) -> list[int]:
    """Return the one or two columns of a student's name, with the first name first."""
    options = ([headed(sheet, pattern) for pattern in patterns] for patterns in _NAMES)
    return next(([found[0] for found in option] for option in options if all(option)), [])


def is_canvas(sheet: Sheet) -> bool:
    return all(headed(sheet, each) for each in ("student|lastname", "id", "section"))


def column_meant(sheet: Sheet, option: str, typed: str) -> int | None:
    """Return the column that an option names, if any. Raises InputError if several fit."""
    for titles in zip(*map(_titles, sheet.header.cells), strict=True):
        found = [column for column, title in enumerate(titles) if _plain(title) == _plain(typed)]
        if len(found) > 1:
            raise InputError(
                f"{option} {quoted(typed)} fits several headings of {sheet.path}: "
                f"{first_few([sheet.header[column] for column in found])}. Give the whole heading"
            )
        if found:
            return found[0]
    return None


def _titles(heading: str) -> list[str]:
    """Return a heading, and then the same with less and less of what a service has added."""
    titles = [heading[:1000]]
    for suffix in _SUFFIXES:
        titles.append(re.sub(suffix, "", titles[-1], flags=re.I))
    return titles


def _plain(heading: str) -> str:
    return " ".join(normal_name(heading).casefold().split())


def grade_column(sheet: Sheet, typed: str | None, ids: Collection[int]) -> tuple[int, str, str]:
    """Return the grades' column, its heading if it is new, and a note. Raises InputError."""
    is_moodle = headed(sheet, "identifier") and headed(sheet, "grade")
    wanted = normal_name(typed or ("Grade" if is_moodle else ""))
    if is_moodle and squashed(wanted) != "grade":
        raise InputError('Moodle reads grades only from the column "Grade". Leave out --column')
    if not wanted or (column := column_meant(sheet, "--column", wanted)) is None:
        heading, advice = _new_heading(sheet, wanted)
        column = [*headed(sheet, _END_OF_LINE), width_of(sheet.header)][0]
        return column, heading, f"The grades go in a new column, {quoted(heading)}.{advice}"
    heading = sheet.header[column]
    is_calculated = "pts: up to" in heading.lower() or "(read only)" in _points_row(sheet, column)
    if column in ids or is_known(heading) or is_calculated or _KEPT.fullmatch(squashed(heading)):
        raise InputError(
            f"--column names {quoted(heading)}, which {sheet.path} needs as it is. Name the "
            "assignment's column, or a new one"
        )
    return column, "", f"The grades go in the column {quoted(heading)}."


def _new_heading(sheet: Sheet, wanted: str) -> tuple[str, str]:
    """Return the heading of a new column, and advice in case an old one was meant."""
    if _FORMULA.search(wanted) or not wanted.isprintable() or len(wanted) > 200:
        raise InputError(
            f"--column {quoted(wanted)} cannot be a heading. Use one line of up to 200 characters, "
            "with no =, +, - or @ at its start or after a comma or semicolon"
        )
    titles = [_titles(heading)[-1] for heading in sheet.header.cells]
    heading = wanted or _NEW_HEADING
    if not wanted and _plain(heading) in map(_plain, titles):
        raise InputError(
            f"{sheet.path} has a column {quoted(heading)} already. To fill it, give --column "
            f"{heading}. To add another, give --column with a new name"
        )
    advice = did_you_mean(heading, titles)
    if advice or not wanted:
        advice += " To fill a column that is there, name it with --column."
    if headed(sheet, _END_OF_LINE) and not re.search(" points grade( <.*>)?$", heading, re.I):
        heading += " Points Grade"
    return heading, advice


def stated_maximum(sheet: Sheet, column: int) -> float | None:
    """Return the points that a column is out of, if the file says so."""
    stated = _MAXIMUM.findall(sheet.header[column]) + _points_row(sheet, column)
    if squashed(sheet.header[column]) == "grade":
        stated += [row[at] for at in headed(sheet, "maximumgrade") for row in sheet.body]
    numbers = (each for each in stated if _NUMBER.fullmatch(each))
    return next((float(each.replace(",", ".")) for each in numbers), None)


def _points_row(sheet: Sheet, column: int) -> list[str]:
    """Return a column's cell in Canvas's row "Points Possible", if the file has that row."""
    rows = sheet.body[:3]
    return [row[column] for row in rows if "points possible" in map(str.lower, row.cells)]
