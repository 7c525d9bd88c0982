"""A class's work, divided among its students."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from blackjack.classroom.intake.archives import Kind, Member

SUPERSEDED = ".superseded"
"""The folder, in a submission's copy, that keeps earlier attempts and uploads."""

_T = TypeVar("_T")


@dataclass
class Submission:
    """The work of one student or one group."""

    name: str
    ids: list[str]
    attempts: dict[str, list[Member]]
    """The files of each attempt, by its time as written (or ""), with the latest first."""
    late: bool = False
    notes: list[str] = field(default_factory=list)
    """What was done to the copy, for the instructor to read."""
    guesses: list[str] = field(default_factory=list)
    """The decisions that could change the grade."""


@dataclass
class Export:
    """All the submissions of a source, and the names that belong to no student (`left_out`)."""

    description: str
    submissions: list[Submission]
    left_out: list[str]
    prefix: str = ""
    """The text that was removed from the start of folders' names."""
    is_plain: bool = False
    """True if no service named the students, so that each folder or file counts as one."""


def grouped(items: Iterable[_T], key: Callable[[_T], str]) -> dict[str, list[_T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def by_top_name(members: Iterable[Member]) -> dict[str, list[Member]]:
    return grouped(members, lambda member: member.parts[0])


def is_folder(group: Sequence[Member]) -> bool:
    return any(member.kind is Kind.FOLDER or len(member.parts) > 1 for member in group)


def inside(group: Iterable[Member]) -> list[Member]:
    """Return the contents of one folder of `by_top_name`, with paths relative to that folder."""
    return [member.renamed(*member.parts[1:]) for member in group if len(member.parts) > 1]
