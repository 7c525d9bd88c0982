"""Writes a class's grades: the gradebook, the feedback pages, the JSON and the summary."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from msgspec import Struct
from msgspec.structs import asdict

from blackjack.classroom.checklist import PLAYER_CHECKS
from blackjack.classroom.file_names import FileNames
from blackjack.classroom.grading.grades import FaultCount, Grade, count_faults, tidy
from blackjack.classroom.grading.rubric import Rubric
from blackjack.game.rules import Game
from blackjack.odds.estimates import Estimate, percent
from blackjack.odds.values import best_edge
from blackjack.reports.html.page import environment
from blackjack.reports.spreadsheet import Cell, csv_bytes
from blackjack.runs.results import FaultResult, as_json, fault_result
from blackjack.runs.storage.folder import FAULTS_FILE, FEEDBACK_FOLDER, GRADEBOOK_FILE, write_whole
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import Line
from blackjack.text import counted, some_names, visible

_MOST_LISTED, _MOST_FAULTS, _MOST_NAMED = 40, 10, 3
_FEEDBACK_TEMPLATE = Path(__file__).with_name("templates") / "feedback.html"


class StudentResult(Struct, frozen=True, kw_only=True):
    """One student in `grade --json`. Users' scripts read it, so never remove or rename a key."""

    id: str
    name: str
    points: float
    out_of: float
    check_points: float
    edge_points: float
    status: str
    late: bool
    review: list[str]
    edge: Estimate | None
    hands: int
    failed: list[str]
    fault: FaultResult | None
    match: int
    feedback: str
    checks: dict[str, float]


class GradeResults(Struct, frozen=True, kw_only=True):
    """What `grade --json` prints, and `blackjack.grade` returns."""

    format: int = 1
    kind: str = "grade"
    students: list[StudentResult]
    faults: list[FaultCount]

    def to_json(self) -> bytes:
        return as_json(self)


def write_files(grades: Sequence[Grade], rubric: Rubric, game: Game, folder: Path) -> None:
    """Write gradebook.csv, faults.csv and each student's feedback page."""
    results = grade_results(grades)
    rows = [_row(student) for student in results.students]
    write_whole(folder / GRADEBOOK_FILE, csv_bytes(list(rows[0]), [[*r.values()] for r in rows]))
    faults = [
        (len(f.names), f.check, f.diagnosis, f.title, ", ".join(f.names)) for f in results.faults
    ]
    header = ("submissions", "check", "diagnosis", "title", "names")
    write_whole(folder / FAULTS_FILE, csv_bytes(header, faults))
    (folder / FEEDBACK_FOLDER).mkdir(exist_ok=True)
    template = environment().from_string(_FEEDBACK_TEMPLATE.read_text(encoding="utf-8"))
    # A page gets one grade, so it cannot show another student's results or the seed.
    shared = {"bands": rubric.bands, "game": game, "best": best_edge(game), "tidy": tidy}
    for student, grade, page in _students(grades):
        write_whole(folder / page, template.render(shared, student=student, grade=grade).encode())


def grade_results(grades: Sequence[Grade]) -> GradeResults:
    students = [
        StudentResult(
            id=student,
            name=grade.name,
            points=grade.points,
            out_of=grade.out_of,
            check_points=tidy(sum(item.points for item in grade.checks)),
            edge_points=tidy(grade.skill.points),
            status=grade.status,
            late=grade.authors.late,
            review=grade.review,
            edge=grade.edge,
            hands=grade.player.skill.hands,
            failed=[item.id for item in grade.failures],
            fault=fault_result(grade.offence) if grade.offence else None,
            match=grade.match,
            feedback=page,
            checks={item.id: tidy(item.points) for item in grade.checks},
        )
        for student, grade, page in _students(grades)
    ]
    return GradeResults(students=students, faults=count_faults(grades))


def _students(grades: Sequence[Grade]) -> Iterator[tuple[str, Grade, str]]:
    """Yield each student's id, grade and feedback file. The members of a group share a grade."""
    names = FileNames()
    for grade in grades:
        for student in grade.ids:
            yield student, grade, f"{FEEDBACK_FOLDER}/{names.new(student)}.html"


def _row(student: StudentResult) -> dict[str, Cell]:
    """Make a row of the gradebook: one column for each key, and several for the edge and checks."""
    edge = student.edge
    spread: dict[str, dict[str, Cell]] = {
        "review": {"review": "; ".join(student.review)},
        "edge": {
            "edge": round(edge.value, 6) if edge else None,
            "edge_low": round(edge.low, 6) if edge else None,
            "edge_high": round(edge.high, 6) if edge else None,
        },
        "failed": {"failed": " ".join(student.failed)},
        "fault": {"fault": student.fault.message if student.fault else ""},
        "checks": {f"check:{check}": student.checks.get(check) for check in PLAYER_CHECKS},
    }
    row: dict[str, Cell] = {}
    for key, value in asdict(student).items():
        row |= spread.get(key, {key: value})
    return row


def summary(grades: Sequence[Grade], folder: Path) -> str:
    return "".join(f"{visible(line)}\n" for line in _lines(grades, folder))


def _lines(grades: Sequence[Grade], folder: Path) -> Iterator[str]:
    if len(grades) <= _MOST_LISTED:
        yield ""
        yield from (str(line).rstrip() for line in _table(grades))
    points = [grade.points for grade in grades]
    yield ""
    yield (
        f"{counted(len(grades), 'submission')}, graded out of {grades[0].out_of} points: "
        f"median {tidy(median(points))}, lowest {min(points)}, highest {max(points)}."
    )
    if not grades[0].skill.out_of:
        yield "The edge earned no points. To grade it, add bands under [grading] in players.toml."
    yield from _common_faults(grades)
    yield from _to_review(grades)
    yield ""
    yield f"Gradebook: {folder / GRADEBOOK_FILE}"
    yield f"Feedback:  {folder / FEEDBACK_FOLDER}/"
    yield f"Faults:    {folder / FAULTS_FILE}"


def _table(grades: Sequence[Grade]) -> list[Line]:
    """Lay out the grades. Names come last and are never cut, so a long one disturbs no column."""
    columns = [
        Column("Points", [Line(str(grade.points)) for grade in grades]),
        Column("Edge", [Line(percent(g.edge.value) if g.edge else "-") for g in grades]),
        Column("Status", [Line(grade.status) for grade in grades], right=False),
        Column("Name", [Line(grade.name) for grade in grades], names=True),
    ]
    return grid(columns, sys.maxsize)


def _common_faults(grades: Sequence[Grade]) -> Iterator[str]:
    if faults := count_faults(grades):
        yield from ("", "Most common failures:")
    for row in faults[:_MOST_FAULTS]:
        yield _counted_line(f"{row.check} ({row.diagnosis})", row.names)
    if rest := faults[_MOST_FAULTS:]:
        yield f"       and {len(rest):,} more in {FAULTS_FILE}"


def _to_review(grades: Sequence[Grade]) -> Iterator[str]:
    names_for: defaultdict[str, list[str]] = defaultdict(list)
    for grade in grades:
        for reason in grade.review:
            names_for[reason].append(grade.name)
    if names_for:
        yield from ("", "Check these grades before you hand them out (the review column):")
    yield from (_counted_line(reason, names) for reason, names in names_for.items())


def _counted_line(what: str, names: Sequence[str]) -> str:
    return f"{len(names):>5}  {what}: {some_names(set(names), _MOST_NAMED)}"
