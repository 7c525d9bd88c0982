"""A grading says so when it leaves out something that its instructor may expect to count."""

import json
import re

import pytest

from blackjack.classroom.autograder.archive import autograder_zip
from blackjack.classroom.checklist import PLAYER_CHECKS
from blackjack.classroom.gradebooks.adjustments import Adjustment
from blackjack.classroom.grading.course import load_course
from blackjack.classroom.grading.summary import summary
from blackjack.errors import InputError
from tests.classroom.grading.made_up import grade, grading, report
from tests.classroom.intake.support import Course
from tests.field import write_field
from tests.support import as_root, run

WITH_A_DEALER = {"ada": {"command": "bjplayer", "dealer": "false"}, "bob": "bjplayer"}


@pytest.mark.parametrize(
    ("rubric", "warnings"),
    [
        ("", 1),
        ("grading.each_check = 2", 1),
        ("grading.each_dealer_check = 0", 0),
        ("grading.dealer_checks.starts = 1", 0),
    ],
)
def test_dealers_that_the_rubric_forgets(tmp_path, rubric, warnings):
    settings, course = load_course(str(write_field(tmp_path, WITH_A_DEALER, rubric)))
    assert sum("leave out 1 dealer." in note for note in course.notes(settings)) == warnings


def test_a_regrade_without_the_earlier_sheets_and_with_no_points_for_dealers(tmp_path):
    write_field(tmp_path, {"ada": {"command": "false", "dealer": "false"}})
    (tmp_path / "adjust.csv").write_text("id,points\nada,5\n")
    grade = ("bj-tourney", "grade", "players.toml", "--out")
    first = run(*grade, "first", "--adjust", "adjust.csv", cwd=tmp_path)
    assert "leave out 1 dealer" in first.stdout and "was graded with" not in first.stderr
    assert "leave out 1 dealer" in (tmp_path / "first/class.html").read_text()
    again = run(*grade, "second", "--reuse", "first", cwd=tmp_path)
    assert re.findall(r"first was graded with (\S+),", again.stderr) == ["--adjust"]
    assert "first/class.html" in run("bj-tourney", "report", "first", cwd=tmp_path).stderr


def test_a_player_of_the_other_protocol_may_show_that_the_rules_are_missing():
    failed = report(PLAYER_CHECKS, "first-bet", diagnosis="wrong-protocol")
    assert "see that [game] has your rules" in " ".join(grade("ada", failed).review)
    assert not grade("ada", report(PLAYER_CHECKS, "first-bet")).review


def test_late_days_that_were_only_assumed(tmp_path):
    grades = [grade("ada", late=True), grade("bob", late=True), grade("cy")]
    said = summary(grading(tmp_path, grades, adjustments={"bob": Adjustment(late_days=2)}))
    assert "1 late student lost the points of one day" in said


def test_the_example_that_intake_writes_is_a_rubric(tmp_path):
    course = Course(tmp_path)
    course.take({"ada/p.py": "input()"})
    assert "--rubric" in course.said
    file = course.home / "players.toml"
    file.write_text(re.sub(r"(?m)^# (?=\[|\w+ = )", "", file.read_text()))
    settings, graded = load_course(str(file))
    assert settings.game.rules == "casino"
    assert (graded.rubric.out_of, graded.rubric.late_penalty) == (32 + 20, 0.1)  # and no dealers


def test_a_rubrics_file_replaces_the_game_and_the_rubric_but_keeps_other_keys(tmp_path):
    own = """
        game = { rounds = 7 }
        grading = { bands = [{ edge = -1, points = 50 }] }
        timeouts = { start = 3, move = 4 }
    """
    players = str(write_field(tmp_path, {"ada": "bjplayer"}, own))
    rubric = tmp_path / "rubric.toml"
    rubric.write_text('game.rules = "casino"\ngrading.each_check = 2\ntimeouts.move = 5')
    settings, course = load_course(players, rubric=rubric)
    assert (settings.game.rules, settings.game.rounds, course.rubric.out_of) == ("casino", 1000, 64)
    assert (settings.timeouts.start, settings.timeouts.move) == (3, 5)
    rubric.write_text("grading.each_chek = 2")
    with pytest.raises(InputError, match=r"(?s)each_chek.*\[grading\] come from .*rubric\.toml"):
        load_course(players, rubric=rubric)


def test_a_rubrics_file_without_rules_uses_those_of_the_class(tmp_path):
    players = str(write_field(tmp_path, WITH_A_DEALER, 'game.rules = "casino"'))
    (rubric := tmp_path / "rubric.toml").write_text("grading.checks.insurance = 2")
    course = load_course(players, rubric=rubric)[1]
    assert course.rubric.out_of == 2 and "no rubric" not in " ".join(course.omissions)
    assert "There is no rubric" in load_course(players)[1].omissions[0]


def test_one_program_can_be_graded_by_a_rubrics_file(tmp_path):
    (tmp_path / "rubric.toml").write_text("grading.checks.starts = 7")
    done = run("bj-tourney", "grade", "false", "--rubric", "rubric.toml", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["students"][0]["out_of"] == 7


@as_root
def test_a_seed_in_a_rubrics_file_is_kept_from_the_players_user(open_folder):
    players = write_field(open_folder, {"ada": "/bin/false"}, 'limits.user = "nobody"')
    players.chmod(0o600)
    rubric = open_folder / "rubric.toml"
    rubric.write_text("grading.each_check = 1\ntournament.seed = 5")
    rubric.chmod(0o644)
    with pytest.raises(InputError, match=r"rubric\.toml: .*chmod 600"):
        load_course(str(players), rubric=rubric)
    rubric.chmod(0o600)
    assert load_course(str(players), rubric=rubric)[0].seed == 5


def test_the_autograder_warns_of_a_band_that_nobody_can_reach(tmp_path):
    rubric, said = tmp_path / "rubric.toml", []
    rubric.write_text("game.max_bet = 8\ngrading.bet_gain_bands = [{ gain = 0.5, points = 9 }]")
    autograder_zip(rubric, tmp_path / "autograder.zip", said.append)
    assert any("+50.00% is out of reach" in note for note in said)
