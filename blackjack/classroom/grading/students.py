"""Each student's final points: its submission's grade, less the late penalty, plus adjustments.

The members of a group share a grade, and may differ in the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from blackjack.classroom.file_names import FileNames
from blackjack.classroom.gradebooks.adjustments import Adjustment
from blackjack.classroom.gradebooks.roster import Enrolled, Roster
from blackjack.classroom.grading.course import Course
from blackjack.classroom.grading.grades import Grade, tidy
from blackjack.classroom.grading.rubric import Rubric
from blackjack.runs.storage.folder import FEEDBACK_FOLDER

NOT_ON_THE_ROSTER = "is not on the roster"


@dataclass(frozen=True)
class Student:
    """One row of the gradebook. `grade` is None for a student who handed in nothing."""

    id: str
    name: str
    grade: Grade | None
    rubric: Rubric
    adjustment: Adjustment
    feedback: str
    """The path of the student's page, in the run's folder."""
    doubts: list[str] = field(default_factory=list)
    """The reasons for review that do not come from the grade."""

    @property
    def label(self) -> str:
        return self.name if self.name == self.id else f"{self.name} ({self.id})"

    @property
    def earned(self) -> float:
        return self.grade.points if self.grade else 0

    @property
    def out_of(self) -> float:
        return tidy(self.rubric.out_of)

    @property
    def is_late(self) -> bool:
        return self.grade is not None and self.grade.authors.late

    @property
    def late_days(self) -> float:
        days = self.adjustment.late_days
        return tidy(self.is_late if days is None else days)

    @property
    def late_share(self) -> float:
        return min(1.0, self.rubric.late_penalty * self.late_days)

    @property
    def late_penalty(self) -> float:
        return tidy(self.earned * self.late_share)

    @property
    def adjusted_by(self) -> float:
        return tidy(sum(change.points for change in self.adjustment.changes))

    @property
    def total(self) -> float:
        """The sum of all parts. Unlike `points`, it may be below 0."""
        return tidy(self.earned - self.late_penalty + self.adjusted_by)

    @property
    def points(self) -> float:
        return max(0, self.total)

    @property
    def status(self) -> str:
        return self.grade.status if self.grade else "missing"

    @property
    def review(self) -> list[str]:
        return [*(self.grade.review if self.grade else ["handed in nothing"]), *self.doubts]


def students_of(course: Course, grades: list[Grade]) -> list[Student]:
    """List the authors in the order of players.toml, and then the rest of the roster."""
    enrolled = {each.id: each for each in course.roster.students} if course.roster else {}
    grade_of = {student: grade for grade in grades for student in grade.ids}
    pages, students = FileNames(), {}
    for key in dict.fromkeys([*grade_of, *enrolled]):
        grade, row = grade_of.get(key), enrolled.get(key)
        name = (row and row.name) or (grade.name if grade else key)
        doubt = row.guess if row else NOT_ON_THE_ROSTER if course.roster else ""
        adjustment = course.adjustments.get(key, Adjustment())
        page = f"{FEEDBACK_FOLDER}/{pages.new(key)}.html"
        doubts = [doubt] if doubt else []
        students[key] = Student(key, name, grade, course.rubric, adjustment, page, doubts)
    for grade in grades:
        group = [students[key] for key in grade.ids]
        if len({member.late_share for member in group}) > 1:
            for member in group:
                member.doubts.append("the members of the group have different late days")
    for key, student in students.items():
        student.doubts.extend(_doubts_about(student, enrolled.get(key), course.roster))
    return list(students.values())


def _doubts_about(student: Student, row: Enrolled | None, roster: Roster | None) -> Iterator[str]:
    days, has_penalty = student.adjustment.late_days, bool(student.rubric.late_penalty)
    if days and not has_penalty:
        yield "has late days, but the rubric has no late_penalty"
    if not (row and roster):
        return
    if row.is_said_to_be_late and has_penalty and days is None and not student.is_late:
        yield "is late by the roster, and has no penalty: give late_days with --adjust"
    if roster.out_of is not None and student.points > roster.out_of:
        yield "has more points than the roster's maximum, so the service may cut or skip the grade"
