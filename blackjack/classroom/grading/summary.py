"""The summary that `grade` prints for the instructor."""

import sys
from collections.abc import Iterator, Sequence
from statistics import median

from blackjack.classroom.grading.changes import GradeChange
from blackjack.classroom.grading.gradebook import Grading
from blackjack.classroom.grading.grades import count_faults, tidy
from blackjack.classroom.grading.students import NOT_ON_THE_ROSTER, Student
from blackjack.odds.estimates import Estimate, percent
from blackjack.reports.wording import best_bettor_line
from blackjack.runs.storage import folder as files
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import Line
from blackjack.text import counted, some_names, visible

_MOST_LISTED, _MOST_FAULTS, _MOST_NAMED = 40, 10, 3


def summary(grading: Grading) -> str:
    return "".join(f"{visible(line)}\n" for line in _lines(grading))


def _lines(grading: Grading) -> Iterator[str]:
    students, rubric, folder = grading.students, grading.course.rubric, grading.folder
    if len(students) <= _MOST_LISTED:
        yield ""
        yield from (str(line).rstrip() for line in _table(students, rubric.grades_dealers))
    points = [student.points for student in students if student.grade]
    yield ""
    yield (
        f"{counted(len(grading.grades), 'submission')}, graded out of {students[0].out_of} points: "
        f"median {tidy(median(points))}, lowest {min(points)}, highest {max(points)}."
    )
    yield f"The players played under {grading.settings.game.rules_and_decks}."
    if missing := len(students) - len(points):
        yield f"{counted(missing, 'student')} on the roster handed in nothing."
    assumed = sum(each.is_late and each.adjustment.late_days is None for each in students)
    if assumed and rubric.late_penalty:
        yield (
            f"{counted(assumed, 'late student')} lost the points of one day. If the work was "
            "later than that, give late_days with --adjust."
        )
    if not (rubric.bands and rubric.bands[0].points):
        yield "The edge earned no points. To grade it, add bands under [grading] in your rubric."
    yield from grading.course.omissions
    if grading.settings.game.max_bet:
        yield best_bettor_line(grading.settings.game)
    yield from _common_faults(grading)
    yield from _to_review(grading)
    yield from _not_on_the_roster(students)
    if grading.changes is not None:
        yield from _changes(grading.changes)
    yield ""
    yield f"Class:     {folder / files.CLASS_FILE}"
    yield f"Gradebook: {folder / files.GRADEBOOK_FILE}"
    yield from [f"Upload:    {folder / files.UPLOAD_FILE}"] if grading.course.roster else []
    yield f"Feedback:  {folder / files.FEEDBACK_FOLDER}/"
    yield f"Faults:    {folder / files.FAULTS_FILE}"


def _table(students: Sequence[Student], with_dealers: bool) -> list[Line]:
    """Lay out the grades. Names come last and are never cut, so a long one disturbs no column."""
    grades = [student.grade for student in students]
    gains = [grade.bet_gain if grade else None for grade in grades]
    dealers = Column("Dealer", [Line(str(g.dealer_points) if g else "-") for g in grades])
    columns = [
        Column("Points", [Line(str(student.points)) for student in students]),
        *[dealers] * with_dealers,
        Column("Edge", [_figure(g.edge if g else None) for g in grades]),
        *[Column("Bet gain", list(map(_figure, gains)))] * any(g and g.value for g in gains),
        Column("Status", [Line(student.status) for student in students], right=False),
        Column("Name", [Line(student.label) for student in students], names=True),
    ]
    return grid(columns, sys.maxsize)


def _figure(estimate: Estimate | None) -> Line:
    return Line(percent(estimate.value, estimate.digits) if estimate else "-")


def _common_faults(grading: Grading) -> Iterator[str]:
    if faults := count_faults(grading.grades):
        yield from ("", "Most common failures:")
    for row in faults[:_MOST_FAULTS]:
        yield _counted_line(f"{row.check} ({row.diagnosis})", row.names)
    if rest := faults[_MOST_FAULTS:]:
        yield f"       and {len(rest):,} more in {files.FAULTS_FILE}"


def _to_review(grading: Grading) -> Iterator[str]:
    if by_reason := grading.to_review():
        yield from ("", "Check these grades before you hand them out (the review column):")
    for reason, students in by_reason.items():
        yield _counted_line(reason, [student.label for student in students])


def _not_on_the_roster(students: Sequence[Student]) -> Iterator[str]:
    if strangers := [student for student in students if NOT_ON_THE_ROSTER in student.doubts]:
        yield from ("", f"Not on the roster, so their grades are not in {files.UPLOAD_FILE}:")
    yield from (f"  {each.name}, with the id {each.id}" for each in strangers)


def _changes(changes: Sequence[GradeChange]) -> Iterator[str]:
    yield ""
    yield f"{counted(len(changes), 'grade')} changed since the earlier run{':' if changes else '.'}"
    for change in changes[:_MOST_LISTED]:
        before, after = ("none" if n is None else n for n in (change.before, change.after))
        who = change.name if change.name == change.id else f"{change.name} ({change.id})"
        yield f"  {who}, from {before} to {after}: {'; '.join(change.reasons)}"
    if rest := changes[_MOST_LISTED:]:
        yield f"  and {len(rest):,} more in {files.CHANGES_FILE}"


def _counted_line(what: str, names: Sequence[str]) -> str:
    return f"{len(names):>5}  {what}: {some_names(set(names), _MOST_NAMED)}"
