"""Points follow the rules in play, and every student has the same total whatever its protocol."""

import csv
import json

import pytest

from blackjack.classroom.autograder.submission import _under_these_rules
from blackjack.classroom.checklist import DEALER_CHECKS, PLAYER_CHECKS, player_checks
from blackjack.classroom.grading.course import load_course, stored_course
from blackjack.classroom.grading.grades import strategy_items
from blackjack.classroom.grading.rubric import Rubric
from blackjack.errors import InputError
from blackjack.game.rules import Game
from blackjack.odds.estimates import Skill
from tests.field import results_of, write_field
from tests.support import ROOT, run

BRIEF = "game.rounds = 20\ngrading.max_rounds = 20\n"


@pytest.mark.parametrize(("rules", "total"), [("classic", 25), ("lab", 25), ("casino", 32)])
def test_the_total_is_that_of_the_rules(rules, total):
    rubric = load_course("bjplayer", game={"rules": rules})[1].rubric
    assert rubric.out_of == total
    assert sum(item.out_of for item in strategy_items(None, Skill(), rubric)) == total


@pytest.mark.parametrize(("ours", "its"), [("classic", "prompted"), ("prompted", "classic")])
def test_the_other_protocol_shares_the_points_of_the_checks_that_it_lacks(ours, its):
    game = Game(rules="lab", protocol=ours)
    rubric = Rubric(each_check=1.1, checks={"double": 7}).for_game(game)
    worths = rubric.worths(list(player_checks(game, its)))
    assert sum(worths.values()) == pytest.approx(rubric.out_of, abs=1e-9)
    assert (worths["double"], worths["format"]) == (7, 1.1)
    shares = [points for check, points in worths.items() if check not in rubric.player_checks]
    assert min(shares) > 0 and max(shares) - min(shares) < 0.02


def test_a_check_of_the_other_protocol_that_the_rubric_gives_0_gets_no_share():
    rubric = Rubric(checks={"new-lines": 0}).for_game(Game())
    worths = rubric.worths(list(player_checks(Game(), "prompted")))
    assert worths["new-lines"] == 0 and sum(worths.values()) == pytest.approx(rubric.out_of)


@pytest.mark.parametrize(
    ("game", "is_placed"),
    [({}, True), ({"rules": "lab"}, True), ({"rules": "casino"}, False), ({"peek": True}, False)],
)
def test_a_strategy_gets_no_points_in_a_class_that_must_write_programs(game, is_placed):
    player = _under_these_rules({"strategy": "player4.c"}, {"game": dict(game)})
    assert ("strategy" in player) == is_placed


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ("grading.bands = [{ edge = -0.005, points = 5 }]", "above the best chart's -0.64%"),
        (
            "game.decks = 1\ngame.max_bet = 9\n"
            "grading.bet_gain_bands = [{ gain = 0.005, points = 5 }]",
            "because the shoe is shuffled after every round",
        ),
    ],
)
def test_a_band_that_these_rules_put_out_of_reach_is_warned_of(tmp_path, settings, warning):
    path = write_field(tmp_path, {"ada": "bjplayer"}, f'game.rules = "casino"\n{settings}')
    found, course = load_course(str(path))
    assert warning in " ".join(course.notes(found))


def test_points_for_a_check_that_the_game_lacks_are_refused(tmp_path):
    path = write_field(tmp_path, {"ada": "bjplayer"}, "grading.checks = {signal = 5, split = 2}")
    with pytest.raises(InputError, match=r"for split, .* under classic rules"):
        load_course(str(path))
    with pytest.raises(InputError, match=r"for signal, .* under casino rules"):
        load_course(str(path), game={"rules": "casino"})


def test_an_older_grading_keeps_its_checks_even_under_lab_rules():
    rubric = stored_course(ROOT / "tests/runs/storage/format_2/grading").rubric
    worths = rubric.worths(list(player_checks(Game(rules="lab"), "classic")))
    assert {check for check, points in worths.items() if points} == set(PLAYER_CHECKS)
    assert rubric.player_checks == tuple(PLAYER_CHECKS)


def test_a_class_with_both_protocols(programs, tmp_path):
    prompted = {"protocol": "prompted"}
    players = {
        "ada": [programs / "player"],
        "bob": {"command": [programs / "prompted"], **prompted},
        "cy": {"command": [programs / "prompted", "+leaves-at-unknown"], **prompted},
    }
    settings = 'game.double = "9-11"\ngrading.each_check = 1\ngrading.checks.signal = 7\n'
    path = write_field(tmp_path, players, BRIEF + settings)
    results = results_of(tmp_path, "grade", path, "--out", "run", "--workers", 1)
    # Six checks share 12 points. The third player fails one, which blocks `full-game`.
    assert [(s["points"], s["out_of"]) for s in results["students"]] == [(31, 31)] * 2 + [(28, 31)]
    assert results["rules"] == 'classic rules with double = "9-11", 6 decks'
    with (tmp_path / "run/gradebook.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["check:signal"], row["check:new-lines"]) for row in csv.DictReader(file)]
    assert rows == [("7", ""), ("", "2"), ("", "0")]
    page = (tmp_path / "run/feedback/cy.html").read_text()
    assert "bj-tourney check --set double=9-11 --protocol prompted PROGRAM" in page
    assert "rules with double" in (tmp_path / "run/class.html").read_text()


def test_under_casino_rules_a_dealer_still_deals_classic_ones(programs, tmp_path):
    player = {"command": [programs / "prompted"], "dealer": [programs / "dealer"]}
    settings = 'game.rules = "casino"\ngrading.each_dealer_check = 1'
    path = write_field(tmp_path, {"ada": player}, BRIEF + settings)
    options = ("--gradescope", "results.json", "--out", "run")
    done = run("bj-tourney", "grade", path, *options, cwd=tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == 32 + len(DEALER_CHECKS), results["output"]
    assert "under casino rules, 6 decks, with the prompted protocol" in results["output"]
    assert "under casino rules" in done.stdout
    (dealer,) = json.loads((tmp_path / "run/dealer_checks.json").read_text())["programs"]
    assert dealer["rules"] == "classic rules, 6 decks"
