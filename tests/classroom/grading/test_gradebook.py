"""The summary that `grade` prints for the instructor."""

from pathlib import Path
from types import SimpleNamespace

from blackjack.classroom.grading.course import Authors
from blackjack.classroom.grading.gradebook import summary
from blackjack.classroom.grading.grades import Grade, Item
from blackjack.faults import Fault, FaultKind
from blackjack.odds.estimates import Skill
from blackjack.tournament.matches import Offence


def failed(name, check, limit=""):
    fault = Fault(FaultKind.EXITED, 2, "exited with status 1", limit=limit)
    offence = Offence(name, 1, fault, disqualifies=True)
    player = SimpleNamespace(name=name, offences=[offence], skill=Skill(hands=1))
    checks, skill = [Item(check, "", 0, 1, "failed")], Item("edge", "", 0, 1, "failed")
    return Grade(player, Authors(), checks, skill, (), 1)


def test_faults_come_with_names_and_what_is_left_off_is_counted():
    common = [failed(f"a{n}", "first-bet") for n in range(5)]
    said = summary(common + [failed(f"b{n}", f"check{n}") for n in range(12)], Path())
    assert "5  first-bet (exited): a0, a1, a2 and 2 more\n" in said
    assert "and 3 more in faults.csv" in said and "review" not in said


def test_one_that_confinement_may_have_stopped_is_looked_at():
    """It may be a cheat, or a library that only the student has."""
    refused = failed("a", "first-bet", limit="confinement")
    said = summary([refused, failed("c", "first-bet")], Path())
    assert "1  may have been stopped by confinement: a\n" in said


def test_the_table_shows_a_name_of_any_length_whole():
    name = "山田" * 100
    lines = summary([failed("a", "first-bet"), failed(name, "first-bet")], Path()).splitlines()
    assert lines[1:4] == [
        "Points  Edge  Status   Name",
        "     0     -  faulted  a",
        f"     0     -  faulted  {name}",
    ]
