"""One student's, or one group's, part of a source."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from blackjack.classroom.intake.members import Kind, Member

SET_ASIDE = ".superseded"
"""The folder, in a submission's copy, of uploads that a later one replaced."""


class Attempt(NamedTuple):
    """What was handed in at one time. `members` are named from its own top."""

    members: list[Member]
    when: str = ""


@dataclass
class Submission:
    """`attempts` has the latest first. `notes` tell the instructor what was done to it.

    `guesses` are the decisions that could change its grade.
    """

    name: str
    ids: list[str]
    attempts: list[Attempt]
    late: bool = False
    notes: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)


@dataclass
class Export:
    """`left_out` holds what belongs to no student. `prefix` is what folders' names have lost."""

    kind: str
    submissions: list[Submission]
    left_out: list[str]
    prefix: str = ""
    is_plain: bool = False
    """No service named its students: each folder or file is taken for one."""


def by_top_name(members: Iterable[Member]) -> dict[str, list[Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[member.parts[0]].append(member)
    return dict(groups)


def is_folder(group: Sequence[Member]) -> bool:
    return any(member.kind is Kind.FOLDER or len(member.parts) > 1 for member in group)


def inside(group: Iterable[Member]) -> list[Member]:
    """What is in one folder of `by_top_name`, named from there."""
    return [member.below(1) for member in group if len(member.parts) > 1]
