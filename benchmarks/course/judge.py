"""Compares a grading with what was planted: `python -m benchmarks.course.judge DIR GRADES.json`.

DIR is the generated class, and GRADES.json is what `grade --json` printed for it.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.course.generate import EACH_CHECK, EACH_DEALER_CHECK
from benchmarks.harness import report

# For each program: the keys of its points by check and of their sum, and what a check is worth.
MARKS = {
    "player": ("checks", "check_points", EACH_CHECK),
    "dealer": ("dealer_checks", "dealer_points", EACH_DEALER_CHECK),
}


def _wrong_rows(expected: dict, students: dict) -> list[str]:
    wrong = [f"{id_} is not in the class" for id_ in students if id_ not in expected]
    for id_, facts in expected.items():
        if not (student := students.get(id_)):
            wrong.append(f"{id_} has no grade")
        elif (student["status"] == "missing") != (facts["language"] is None):
            wrong.append(f"{id_} has the status {student['status']}")
        elif (student["late_days"] or 0) != int(facts["late"]):
            wrong.append(f"{id_} has {student['late_days']} late days")
    return wrong


def _unpunished(graded: list[tuple[dict, dict]]) -> list[str]:
    return [
        f"{student['id']} ({facts['language']} {bug['program']}, {bug['name']}) "
        f"did not lose {bug['check']}; it failed {student['failed']}"
        for facts, student in graded
        for bug in facts["bugs"]
        if student[MARKS[bug["program"]][0]].get(bug["check"]) != 0
    ]


def _is_correct(facts: dict, program: str) -> bool:
    return all(bug["program"] != program for bug in facts["bugs"])


def _wronged(graded: list[tuple[dict, dict]]) -> list[str]:
    wronged = []
    for program, (by_check, total, worth) in MARKS.items():
        checks = sorted({check for _, student in graded for check in student[by_check]})
        for facts, student in graded:
            lost = [check for check in checks if student[by_check].get(check) != worth]
            if _is_correct(facts, program) and (lost or student[total] != worth * len(checks)):
                wronged.append(
                    f"{student['id']} ({facts['language']} {program}) has {student[total]} points, "
                    f"and lost {lost}; review: {student['review']}"
                )
    return wronged


def _unequal(graded: list[tuple[dict, dict]]) -> list[str]:
    """Every strategy of the class is well inside the lowest band, so none may get 0."""
    points = defaultdict(lambda: defaultdict(list))
    for facts, student in graded:
        if _is_correct(facts, "player"):
            points[facts["strategy"]][student["edge_points"]].append(student["id"])
    return [
        f"a player that {strategy} got, by points: {dict(ids)}"
        for strategy, ids in points.items()
        if len(ids) > 1 or 0 in ids
    ]


def judge(expected: dict[str, dict], grades: dict) -> bool:
    """Report whether `grades`, the JSON of `grade`, is right for the class of `write_class`."""
    students = {student["id"]: student for student in grades["students"]}
    graded = [
        (facts, students[id_])
        for id_, facts in expected.items()
        if facts["language"] and id_ in students
    ]
    bugs = sum(len(facts["bugs"]) for facts in expected.values())
    findings = {
        f"Of {len(expected)} students, wrongly absent or late": _wrong_rows(expected, students),
        f"Of {bugs} planted bugs, those that did not cost their check": _unpunished(graded),
        "Correct programs that lost a point of their checks": _wronged(graded),
        "Strategies whose correct players got unequal edge points, or none": _unequal(graded),
    }
    for what, mistakes in findings.items():
        report(what, str(len(mistakes)), "0", not mistakes)
        for mistake in mistakes:
            print(f"  {mistake}")
    return not any(findings.values())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    paths = Path(sys.argv[1], "expected.json"), Path(sys.argv[2])
    sys.exit(not judge(*(json.loads(path.read_text()) for path in paths)))
