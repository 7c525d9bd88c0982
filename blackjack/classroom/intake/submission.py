"""One student's, or one group's, part of a source."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from blackjack.classroom.intake.members import Member

SET_ASIDE = ".superseded"
"""The folder, in a submission's copy, of uploads that a later one replaced."""


@dataclass
class Submission:
    """`members` are named from its own top. `notes` tell the instructor what was done to it."""

    name: str
    ids: list[str]
    members: list[Member]
    late: bool = False
    notes: list[str] = field(default_factory=list)


@dataclass
class Export:
    """`left_out` holds what belongs to no student. `prefix` is what folders' names have lost."""

    kind: str
    submissions: list[Submission]
    left_out: list[str]
    prefix: str = ""


def by_top_name(members: Iterable[Member]) -> dict[str, list[Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[member.parts[0]].append(member)
    return dict(groups)


def inside(group: Iterable[Member]) -> list[Member]:
    """What is in one folder of `by_top_name`, named from there."""
    return [member.below(1) for member in group if len(member.parts) > 1]
