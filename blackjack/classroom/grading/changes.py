"""Compares a regrade with the grading that it reuses: whose grade changed, and why."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from blackjack.classroom.grading.grades import Grade, Item, tidy
from blackjack.classroom.grading.students import Student
from blackjack.odds.estimates import Estimate, percent
from blackjack.text import counted, some_names

_MOST_NAMED = 4


class GradeChange(Struct, frozen=True):
    """A row of changes.csv. `before` or `after` is None for a student who joined or left."""

    id: str
    name: str
    before: float | None
    after: float | None
    reasons: list[str]


def changes_between(earlier: Sequence[Student], later: Sequence[Student]) -> list[GradeChange]:
    before = {student.id: student for student in earlier}
    changes = []
    for new in later:
        if not (old := before.pop(new.id, None)):
            changes.append(GradeChange(new.id, new.name, None, new.points, ["is new in the class"]))
        elif old.points != new.points:
            reasons = list(_reasons(old, new))
            changes.append(GradeChange(new.id, new.name, old.points, new.points, reasons))
    gone = "is no longer in players.toml or on the roster"
    return changes + [GradeChange(s.id, s.name, s.points, None, [gone]) for s in before.values()]


def _reasons(old: Student, new: Student) -> Iterator[str]:
    if old.grade and new.grade:
        yield from _reasons_in_grade(old.grade, new.grade)
    elif old.grade or new.grade:
        yield "has now handed in work" if new.grade else "no longer has a submission"
    if old.late_share != new.late_share:
        days = f"{old.late_days} to {new.late_days} late days"
        why = days if old.late_days != new.late_days else "the rubric's late_penalty changed"
        yield f"late penalty from {old.late_penalty} to {new.late_penalty} points ({why})"
    elif old.late_penalty != new.late_penalty:
        yield f"late penalty from {old.late_penalty} to {new.late_penalty} points"
    if old.adjusted_by != new.adjusted_by:
        added = [c.comment for c in new.adjustment.changes if c not in old.adjustment.changes]
        comments = f" ({'; '.join(filter(None, added))})" if any(added) else ""
        yield f"adjustment from {old.adjusted_by} to {new.adjusted_by} points{comments}"


def _reasons_in_grade(old: Grade, new: Grade) -> Iterator[str]:
    before = {item.id: item for item in old.items}
    pairs = [(before[item.id], item) for item in new.items if item.id in before]
    if "" != old.authors.source != new.authors.source:
        yield "the source code changed"
    if len({len(pairs), len(before), len(new.items)}) > 1 or any(map(_is_reweighted, pairs)):
        yield "other checks count" if old.rubric == new.rubric else "the rubric changed"
    checks = [(was, now) for was, now in pairs if now not in (new.skill, new.betting)]
    for words, names in {
        "now passes": {now.id for was, now in checks if was.verdict == "failed" and now.is_met},
        "now fails": {now.id for was, now in checks if was.is_met and now.verdict == "failed"},
    }.items():
        if names:
            yield f"{words} {some_names(names, _MOST_NAMED)}"
    if freed := sum(was.verdict == "not reached" and now.is_met for was, now in checks):
        yield f"passes {counted(freed, 'check')} that could not run before"
    if blocked := sum(was.is_met and now.verdict == "not reached" for was, now in checks):
        yield f"{counted(blocked, 'check')} can no longer run"
    yield from _new_points("skill", old.skill, new.skill, "edge", (old.edge, new.edge))
    if old.betting and new.betting:
        gains = old.bet_gain, new.bet_gain
        yield from _new_points("betting", old.betting, new.betting, "bet gain", gains)


def _new_points(
    what: str, old: Item, new: Item, noun: str, estimates: Sequence[Estimate | None]
) -> Iterator[str]:
    if old.points != new.points:
        was, now = (percent(each.value, each.digits) if each else "none" for each in estimates)
        why = f"{noun} from {was} to {now}" if was != now else "the bands changed"
        yield f"{what} from {tidy(old.points)} to {tidy(new.points)} points ({why})"


def _is_reweighted(pair: tuple[Item, Item]) -> bool:
    return pair[0].out_of != pair[1].out_of
