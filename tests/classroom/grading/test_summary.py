"""The summary that `grade` prints for the instructor."""

from pathlib import Path

from blackjack.classroom.checklist import PLAYER_CHECKS
from blackjack.classroom.gradebooks.roster import read_roster
from blackjack.classroom.grading.rubric import Rubric
from blackjack.classroom.grading.summary import summary
from tests.classroom.grading.made_up import grade, grading, report


def failed(name, check, limit=""):
    return grade(name, report(PLAYER_CHECKS, check, limit), rubric=Rubric())


def summary_of(*grades, **more):
    return summary(grading(Path(), list(grades), **more))


def test_faults_come_with_names_and_what_is_left_off_is_counted():
    common = [failed(f"a{n}", "first-bet") for n in range(5)]
    said = summary_of(*common, *(failed(check, check) for check in list(PLAYER_CHECKS)[-12:]))
    assert "5  first-bet (wrong): a0, a1, a2 and 2 more\n" in said
    assert "and 3 more in faults.csv" in said and "review" not in said


def test_one_that_confinement_may_have_stopped_is_looked_at():
    """It may be a cheat, or a library that only the student has."""
    said = summary_of(failed("a", "first-bet", limit="confinement"), failed("c", "first-bet"))
    assert "1  may have been stopped by confinement: a\n" in said


def test_the_table_shows_a_name_of_any_length_whole():
    name = "山田" * 100
    lines = summary_of(failed("a", "first-bet"), failed(name, "first-bet")).splitlines()
    assert lines[1:4] == [
        "Points  Edge  Status         Name",
        "    24     -  failed_checks  a",
        f"    24     -  failed_checks  {name}",
    ]


def test_every_submission_that_is_not_on_the_roster_is_named(tmp_path):
    grades = [grade(f"entrant {n}", ids=(f"s{n}",)) for n in range(50)]
    rows = "".join(f"s{n},Name {n}\n" for n in range(10, 52))
    (tmp_path / "roster.csv").write_text(f"id,name\n{rows}")
    submitted = {each.ids[0]: each.name for each in grades}
    said = summary_of(*grades, roster=read_roster(tmp_path / "roster.csv", submitted, None, None))
    assert [n for n in range(50) if f"  entrant {n}, with the id s{n}\n" in said] == [*range(10)]
    assert "2 students on the roster handed in nothing" in said
