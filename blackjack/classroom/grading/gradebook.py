"""A finished grading, and its files: the gradebook, the pages, the upload and the JSON."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Template
from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from blackjack.classroom.checklist import DEALER_CHECKS, EVERY_PLAYER_CHECK, check_command
from blackjack.classroom.grading import class_page
from blackjack.classroom.grading.changes import GradeChange
from blackjack.classroom.grading.course import Course
from blackjack.classroom.grading.example_hands import ExampleHand
from blackjack.classroom.grading.grades import DEALER, FaultCount, Grade, count_faults, tidy
from blackjack.classroom.grading.students import Student
from blackjack.config.settings import Settings
from blackjack.odds.best_possible import best_bet_gain, best_edge
from blackjack.odds.estimates import Estimate
from blackjack.reports.html.page import environment
from blackjack.reports.spreadsheet import Cell, csv_bytes
from blackjack.runs.results import FaultResult, as_json, fault_result
from blackjack.runs.storage import folder as files
from blackjack.runs.storage.folder import write_whole

_TEMPLATES = Path(__file__).with_name("templates")


class StudentResult(Struct, frozen=True, kw_only=True):
    """One student in `grade --json`. Users' scripts read it, so never remove or rename a key.

    The defaults are those of a student who handed in nothing. A new key goes last, so that no
    column of the gradebook moves.
    """

    id: str
    name: str
    points: float
    out_of: float
    check_points: float = 0
    edge_points: float = 0
    status: str
    late: bool
    review: list[str]
    edge: Estimate | None = None
    hands: int = 0
    failed: list[str] = []
    fault: FaultResult | None = None
    match: int | None = None
    feedback: str
    checks: dict[str, float] = {}
    dealer_points: float = 0
    late_days: float
    late_penalty: float
    adjustment: float
    entrant: str | None = None
    dealer_checks: dict[str, float] = {}
    bet_gain_points: float = 0
    bet_gain: Estimate | None = None


class GradeResults(Struct, frozen=True, kw_only=True):
    """What `grade --json` prints, and `blackjack.grade` returns."""

    format: int = 1
    kind: str = "grade"
    students: list[StudentResult]
    faults: list[FaultCount]
    changes: list[GradeChange] | None = None
    best_bet_gain: float | None = None
    rules: str = ""

    def to_json(self) -> bytes:
        return as_json(self)


class Grading(NamedTuple):
    """A finished grading. `changes` is None unless it reused another."""

    folder: Path
    course: Course
    settings: Settings
    grades: list[Grade]
    students: list[Student]
    changes: list[GradeChange] | None = None
    examples: Mapping[str, list[ExampleHand]] = {}

    def results(self) -> GradeResults:
        students, faults = list(map(_result, self.students)), count_faults(self.grades)
        best = best_bet_gain(self.settings.game)
        rules = self.settings.game.rules_and_decks
        return GradeResults(
            students=students, faults=faults, changes=self.changes, best_bet_gain=best, rules=rules
        )

    def to_review(self) -> dict[str, list[Student]]:
        """Return the students who are marked for review, by reason, the commonest first."""
        by_reason: defaultdict[str, list[Student]] = defaultdict(list)
        for student in self.students:
            for reason in student.review:
                by_reason[reason].append(student)
        return dict(sorted(by_reason.items(), key=lambda each: -len(each[1])))


def write_files(grading: Grading) -> None:
    """Write all that a grading hands over. The gradebook comes last: it shows that all is there."""
    folder, results = grading.folder, grading.results()
    faults = [
        (len(f.names), f.check, f.diagnosis, f.title, ", ".join(f.names)) for f in results.faults
    ]
    header = ("submissions", "check", "diagnosis", "title", "names")
    write_whole(folder / files.FAULTS_FILE, csv_bytes(header, faults))
    if grading.changes is not None:
        changes = [(c.id, c.name, c.before, c.after, "; ".join(c.reasons)) for c in grading.changes]
        write_whole(folder / files.CHANGES_FILE, csv_bytes(GradeChange.__struct_fields__, changes))
    if roster := grading.course.roster:
        points = {student.id: student.points for student in grading.students}
        write_whole(folder / files.UPLOAD_FILE, roster.upload(points))
    _write_pages(grading, results.faults)
    had = set(grading.course.rubric.player_checks).union(*(s.checks for s in results.students))
    checks = [check for check in EVERY_PLAYER_CHECK if check in had]
    rows = [_row(student, checks) for student in results.students]
    content = csv_bytes(list(rows[0]), [[*row.values()] for row in rows])
    write_whole(folder / files.GRADEBOOK_FILE, content)


def _write_pages(grading: Grading, faults: Sequence[FaultCount]) -> None:
    folder, game, students = grading.folder, grading.settings.game, grading.students
    best = best_edge(game, grading.settings.method)
    shared = {"rubric": grading.course.rubric, "game": game, "best": best, "tidy": tidy}
    (folder / files.FEEDBACK_FOLDER).mkdir(exist_ok=True)
    feedback = _template("feedback.html")
    authors: defaultdict[str, list[Student]] = defaultdict(list)
    for student in students:  # a page gets one student, so it cannot show another or the seed
        protocol = student.grade.protocol if student.grade else None
        command = protocol and check_command(game, protocol)
        hands = grading.examples.get(student.grade.name, []) if student.grade else []
        page = feedback.render(
            shared, student=student, grade=student.grade, command=command, hands=hands
        )
        write_whole(folder / student.feedback, page.encode())
        authors[student.grade.name if student.grade else ""].append(student)
    points = [student.points for student in students if student.grade]
    page = _template("class.html").render(
        shared,
        grading=grading,
        students=students,
        authors=authors,
        faults=faults,
        median=tidy(median(points)),
        mean=tidy(round(fmean(points), 1)),
        bars=class_page.distribution(students),
        copies=class_page.identical_sources(grading.grades),
        url=quote,
    )
    write_whole(folder / files.CLASS_FILE, page.encode())


def _template(name: str) -> Template:
    return environment().from_string((_TEMPLATES / name).read_text(encoding="utf-8"))


def _result(student: Student) -> StudentResult:
    result = StudentResult(
        id=student.id,
        name=student.name,
        points=student.points,
        out_of=student.out_of,
        status=student.status,
        late=student.is_late,
        review=student.review,
        feedback=student.feedback,
        late_days=student.late_days,
        late_penalty=student.late_penalty,
        adjustment=student.adjusted_by,
    )
    if not (grade := student.grade):
        return result
    return replace(
        result,
        check_points=grade.check_points,
        edge_points=tidy(grade.skill.points),
        edge=grade.edge,
        hands=grade.player.skill.hands,
        failed=[item.id for item in grade.failures],
        fault=fault_result(grade.offence) if grade.offence else None,
        match=grade.match,
        checks={item.id: tidy(item.points) for item in grade.checks},
        dealer_points=grade.dealer_points,
        entrant=grade.name,
        dealer_checks={i.id.removeprefix(DEALER): tidy(i.points) for i in grade.dealer_checks},
        bet_gain_points=tidy(grade.betting.points) if grade.betting else 0,
        bet_gain=grade.bet_gain,
    )


def _row(student: StudentResult, checks: Sequence[str]) -> dict[str, Cell]:
    """Make a row of the gradebook: a column for each key, and several for estimates and checks."""
    spread: dict[str, dict[str, Cell]] = {
        "review": {"review": "; ".join(student.review)},
        "edge": _cells("edge", student.edge),
        "bet_gain": _cells("bet_gain", student.bet_gain),
        "failed": {"failed": " ".join(student.failed)},
        "fault": {"fault": student.fault.message if student.fault else ""},
        "checks": {f"check:{check}": student.checks.get(check) for check in checks},
        "dealer_checks": {DEALER + key: student.dealer_checks.get(key) for key in DEALER_CHECKS},
    }
    row: dict[str, Cell] = {}
    for key, value in asdict(student).items():
        row |= spread.get(key, {key: value})
    return row


def _cells(key: str, estimate: Estimate | None) -> dict[str, Cell]:
    figures = [round(figure, 6) for figure in astuple(estimate)] if estimate else [None] * 3
    return dict(zip((key, f"{key}_low", f"{key}_high"), figures, strict=True))
