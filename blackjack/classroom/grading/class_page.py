"""The figures of class.html, the instructor's view of a grading."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from blackjack.classroom.grading.grades import Grade, tidy
from blackjack.classroom.grading.students import Student

_BAR_WIDTHS = (1, 2, 5)  # times a power of ten
_MOST_BARS = 20


class Bar(NamedTuple):
    """The number of students with `low` points or more, and fewer than the next bar's."""

    low: float
    students: int


def distribution(students: Sequence[Student]) -> list[Bar]:
    """Count the students who handed in work, in bars of a round width that start at 0."""
    points = [student.points for student in students if student.grade]
    top = max(students[0].out_of, *points) or 1
    widths = (step * 10.0**power for power in range(-2, 9) for step in _BAR_WIDTHS)
    width = next(each for each in widths if ceil(top / each) <= _MOST_BARS)
    places = [int(tidy(each / width)) for each in points]
    return [Bar(tidy(n * width), places.count(n)) for n in range(int(tidy(top / width)) + 1)]


def identical_sources(grades: Sequence[Grade]) -> list[list[Grade]]:
    """Return each group of submissions that have the same source code, the largest first."""
    groups: defaultdict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        groups[grade.authors.source].append(grade)
    copies = (group for digest, group in groups.items() if digest and len(group) > 1)
    return sorted(copies, key=len, reverse=True)
