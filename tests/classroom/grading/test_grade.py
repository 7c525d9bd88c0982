"""`grade` as an instructor runs it: on the example class, and for Gradescope."""

import csv
import json
import re
import shutil
import signal
import subprocess
import sys

import pytest

from blackjack.classroom.checklist import OUT_OF_TIME, PLAYER_CHECKS, State
from blackjack.errors import InputError
from blackjack.game.cards import CARD_TEXT
from blackjack.reports.files import check_targets
from blackjack.reports.report import read_report
from blackjack.runs.replay import load_match
from tests.browser import PHONE, fits_its_window
from tests.installed.manual import listing
from tests.reports.html.played_runs import whole_text
from tests.support import BIN, FAULTY, PLAYERS, ROOT, require, run, wait_until

CLASS = ROOT / "examples" / "class"
SEED = "123456789012345678901234567890"
POINTS = {"01": 100, "02": 80, "03": 10, "04": 0, "05": 70, "06": 0}
RUBRIC = """
[grading]
each_check = 2
checks = { starts = 10, first-bet = 5, signal = 5, full-game = 8 }
bands = [{ edge = -0.03, points = 30 }, { edge = -0.06, points = 20 }, { edge = -0.09, points = 10 }]
"""  # noqa: E501
"""The example of release 0.1, which grades no dealers. POINTS are what that release gave."""


def tourney(folder, *arguments, status=0):
    done = run("bj-tourney", *arguments, cwd=folder)
    assert done.returncode == status, done.stderr
    return done


def gradebook(folder):
    with (folder / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The guide's first steps. Ids become numbers, and one submission a group's."""
    require("cc"), require("make")
    home = tmp_path_factory.mktemp("course")
    tourney(home, "intake", CLASS / "submissions")
    file = home / "players.toml"
    text = file.read_text().replace('id = "student-', 'id = "0090')
    text = text.replace('id = "009002"', 'id = ["009002", "=partner"]')
    text = text.replace("confine = true", f"confine = {str(sys.platform == 'linux').lower()}")
    file.write_text(f"{text}{RUBRIC}precision = 0.004\n[timeouts]\nstart = 2\n")
    done = tourney(home, "grade", "players.toml", "--out", "grades", "--seed", SEED)
    (home / "said").write_text(done.stdout)
    (home / "logged").write_text(done.stderr)
    return home


def test_the_example_class(course):
    rows = gradebook(course / "grades")
    expected = {f"0090{number}": str(points) for number, points in POINTS.items()}
    assert {key: row["points"] for key, row in rows.items()} == expected | {"'=partner": "80"}
    assert {row["out_of"] for row in rows.values()} == {"100"}
    assert rows["009006"]["status"] == "unplaced" and rows["009004"]["status"] == "no_start"
    assert [key for key, row in rows.items() if row["review"]] == ["009004", "009005", "009006"]
    assert "1  first-bet (no-flush)" in (course / "said").read_text()
    assert "The edge earned no points" not in (course / "said").read_text()
    assert "1,bench,exited" in (course / "grades" / "faults.csv").read_text()
    assert "Faulted: student-05 exited" in (course / "logged").read_text()
    assert not list(course.glob("entrants/*/*dealer")) and rows["009001"]["dealer:starts"] == ""


def test_a_page_shows_nobody_else(course):
    rows = gradebook(course / "grades")
    own = {
        "009003": "fflush",
        "009004": "undeclared",
        "009005": "IndexError",
        "009006": "notes.txt",
    }
    assert len({row["feedback"] for row in rows.values()}) == len(rows)
    for student, row in rows.items():
        page = whole_text((course / "grades" / row["feedback"]).read_text())
        assert f"{row['points']} of 100" in page and own.get(student, row["name"]) in page
        assert SEED not in page
        for other, theirs in rows.items():
            if other != student:
                assert other.lstrip("'") not in page and own.get(other, SEED) not in page
            if theirs["name"] != row["name"]:
                assert theirs["name"] not in page


def test_a_page_shows_the_students_fault_and_habits_as_hands(course, show):
    folder, rows = course / "grades", gradebook(course / "grades")
    page = show((folder / rows["009005"]["feedback"]).read_bytes(), viewport=PHONE)
    page.wait_for_selector(".example:last-child .place")
    habits = read_report(folder).profiles["student-05"].habits()
    fault, *others = page.locator(".example").all()
    assert habits and len(others) == len(habits) and fits_its_window(page)
    assert rows["009005"]["fault"] in fault.locator(".says").text_content()
    for example, habit in zip(others, habits, strict=True):
        says = example.locator(".says").text_content()
        assert says.startswith(f"Your player {habit.action}.") and habit.best.name in says
        match, round_ = map(int, re.findall(r"\d+", example.locator("h3").text_content()))
        stored = load_match(folder, match)
        played = next(each for each in stored.rounds() if each.number == round_)
        for _ in range(12):
            example.locator("[data-do=forward]").dispatch_event("click")
        cards = example.locator(".card").evaluate_all("(all) => all.map((c) => c.dataset.card)")
        assert cards == [CARD_TEXT[card] for card in played.dealer + played.seats[0].hands[0].cards]
        assert stored.job.pairing.players == ("student-05",)
    assert "<script" not in (folder / rows["009004"]["feedback"]).read_text()  # it never built


def test_an_appeal_is_replayed_and_scored_again_without_play(course, tmp_path):
    match = gradebook(course / "grades")["009005"]["match"]
    assert "IndexError" in tourney(course, "replay", "grades", match).stdout
    text = (course / "players.toml").read_text()
    text = text.replace("009003", "009033")
    (course / "kinder.toml").write_text(text.replace("starts = 10", "starts = 10.5"))
    again = ("--reuse", "grades", "--out", tmp_path / "again", "--json")
    done = tourney(course, "grade", "kinder.toml", *again)
    changes = {each["id"]: each["reasons"] for each in json.loads(done.stdout)["changes"]}
    assert changes["009001"] == ["the rubric changed"] and "009004" not in changes
    assert "Checking" not in done.stderr and json.loads(done.stdout)["kind"] == "grade"
    assert tourney(course, "resume", tmp_path / "again", "--json").stdout == done.stdout
    first, _, _, unflushed, _, crashed, _ = json.loads(done.stdout)["students"]
    assert (first["points"], first["failed"], first["fault"]) == (100.5, [], None)
    assert first["edge"]["low"] < first["edge"]["value"] < first["edge"]["high"]
    assert list(first["checks"]) == list(PLAYER_CHECKS) and first["checks"]["starts"] == 10.5
    assert (unflushed["failed"], unflushed["edge"]) == (["first-bet"], None)
    assert (len(crashed["review"]), crashed["fault"]["kind"]) == (1, "exited")
    assert gradebook(tmp_path / "again")["009001"]["check:starts"] == "10.5"
    assert gradebook(tmp_path / "again")["009001"]["points"] == "100.5"
    assert [page.name for page in tmp_path.glob("again/feedback/0090?3.html")] == ["009033.html"]


def test_a_late_student_changes_no_other_grade(course):
    shutil.copytree(CLASS / "late" / "student-07", course / "late" / "student-07")
    tourney(course, "intake", "late", "--add")
    done = tourney(course, "grade", "players.toml", "--reuse", "grades", "--out", "later")
    assert "Checking 1 entrant\n" in done.stderr
    before, after = gradebook(course / "grades"), gradebook(course / "later")
    assert after.pop("student-07")["failed"] == "signal"
    assert [row["edge"] for row in after.values()] == [row["edge"] for row in before.values()]


@pytest.mark.parametrize(
    "name", ["gradebook.csv", "faults.csv", "checks.json", "class.html", "feedback/009001.html"]
)
def test_no_report_overwrites_a_file_of_a_grading(course, name):
    with pytest.raises(InputError, match="a grading keeps its own files there"):
        check_targets({"csv": course / "grades" / name})
    check_targets({"csv": course / name})


def test_ctrl_c_loses_no_finished_check(tmp_path):
    """The first entrant waits for a file, so it is still being checked when the signal comes."""
    waits = f"while [ ! -e go ]; do sleep 0.1; done; exec {sys.executable} {FAULTY}/bets_zero.py"
    (tmp_path / "players.toml").write_text(
        f"""
        timeouts.start = 100
        [[player]]
        name = "waits"
        command = ["sh", "-c", '{waits} "$@"', "sh"]
        [[player]]
        name = "done"
        command = ["{sys.executable}", "{FAULTY}/lower_case.py"]
        """
    )
    log = tmp_path / "log"
    command = [BIN / "bj-tourney", "grade", "players.toml", "--out", "grades"]
    with log.open("w") as stderr, subprocess.Popen(command, cwd=tmp_path, stderr=stderr) as grading:
        try:
            wait_until(lambda: '"done" failed' in log.read_text(), 90)
        finally:
            grading.send_signal(signal.SIGINT)
    assert grading.returncode == 130
    assert "bj-tourney resume grades" in log.read_text()
    (tmp_path / "go").touch()
    assert "report" in tourney(tmp_path, "resume", "grades", "--csv", "x", status=2).stderr
    (tmp_path / "players.toml").unlink()
    resumed = tourney(tmp_path, "resume", "grades")
    assert "Checking 1 entrant\n" in resumed.stderr
    assert gradebook(tmp_path / "grades")["done"]["failed"] == "format"


def test_a_class_of_strategies(tmp_path):
    require("cc")
    plain = ROOT / "blackjack" / "lab" / "strategies" / "plain.c"
    for student, name, text in (
        ("a", "player4.c", plain.read_text()),
        ("b", "player4.c", "int play4_bet_init(int credit) { return 1; }"),
        ("c", "s.py", plain.with_suffix(".py").read_text() + "\nplay4_shuffle = lambda: 1 / 0"),
    ):
        (tmp_path / "in" / student).mkdir(parents=True)
        (tmp_path / "in" / student / name).write_text(text)
    tourney(tmp_path, "intake", "in")
    file = tmp_path / "players.toml"
    text = file.read_text().replace("true", str(sys.platform == "linux").lower())
    file.write_text(f"{text}[grading]\nprecision = 0.02\nbands = [{{ edge = -0.1, points = 5 }}]")
    tourney(tmp_path, "grade", "players.toml", "--out", "grades", "--seed", SEED)
    points = [row["points"] for row in gradebook(tmp_path / "grades").values()]
    assert points == [str(len(PLAYER_CHECKS) + 5), "0", "1"]
    assert "ZeroDivisionError" in (tmp_path / "grades/feedback/c.html").read_text()


def for_gradescope(folder, players, *options, status=0):
    options = ("--gradescope", "out/results.json", *options)
    (folder / "said").write_text(tourney(folder, "grade", players, *options, status=status).stdout)
    results = json.loads((folder / "out" / "results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"])
    return results, {test["name"].split(":")[0]: test for test in results["tests"]}


def test_gradescope_for_a_bare_program(tmp_path):
    results, tests = for_gradescope(tmp_path, PLAYERS / "basic_chart.py", "--seed", SEED)
    assert "The edge earned no points" in (tmp_path / "said").read_text()
    assert results["score"] == len(PLAYER_CHECKS) and list(tests) == [*PLAYER_CHECKS, "edge"]
    assert {test["status"] for test in tests.values()} == {"passed"}
    assert results["leaderboard"][0] == {"name": "Edge (%)", "value": pytest.approx(-2.36, abs=0.4)}
    assert SEED not in json.dumps(results)


@pytest.mark.parametrize(
    ("keys", "why", "status"),
    [
        ('build = ["sh", "-c", "echo error: oops; exit 1"]\ncommand = "./a"', "error: oops", 0),
        ('build = "sleep 1000"\ncommand = "./a"', "time limit", 0),
        ('command = "python3 absent.py"', 'there is no "absent.py"', 2),
        ('command = "bjplayer"\n[[player]]\ncommand = "bjplayer"', "for one submission", 2),
    ],
)
def test_gradescope_without_a_program(tmp_path, keys, why, status):
    (tmp_path / "one.toml").write_text(f"limits.build_time = 2\n[[player]]\n{keys}")
    results, _ = for_gradescope(tmp_path, "one.toml", status=status)
    assert results["score"] == 0 and why in results["output"]


def test_gradescope_ends_whatever_the_player_s_own_timeouts(tmp_path):
    (tmp_path / "one.toml").write_text(
        f"timeouts = {{ start = 9999, move = 9999, game = 9999 }}\n"
        f'[[player]]\ncommand = ["{sys.executable}", "{FAULTY}/sleeps.py"]'
    )
    results, tests = for_gradescope(tmp_path, "one.toml", "--time-limit", 4)
    assert "Time ran out" in results["output"] and "too slow" in tests["full-game"]["output"]
    assert "25 checks could not be run" in results["output"]
    assert results["leaderboard"][0]["value"] == -100
    checks = json.loads(next(tmp_path.glob("runs/*/checks.json")).read_text())
    assert not checks["passed"] and not checks["programs"][0]["passed"]


def test_the_documented_autograder_never_plays_a_binary_that_was_handed_in(tmp_path):
    require("make")
    source, submission = tmp_path / "source", tmp_path / "submission"
    source.mkdir()
    submission.mkdir()
    (source / "grading.toml").write_text(listing("docs/gradescope.md", "source/grading.toml"))
    (submission / "bjplayer.c").write_text("does not compile")
    shutil.copy(PLAYERS / "mimic_dealer.py", submission / "bjplayer")
    results, _ = for_gradescope(source, "grading.toml")
    assert results["score"] == 0 and "error" in results["output"]


def test_checks_that_ran_out_of_time_are_not_kept(course, tmp_path):
    shutil.copytree(course / "grades", tmp_path / "hurried")
    file = tmp_path / "hurried" / "checks.json"
    stored = json.loads(file.read_text())
    stored["programs"][0]["checks"][-1] |= {"state": State.NOT_REACHED, "blocked_by": OUT_OF_TIME}
    file.write_text(json.dumps(stored))
    again = ("--reuse", tmp_path / "hurried", "--out", tmp_path / "again")
    tourney(course, "grade", "players.toml", *again)
    assert gradebook(tmp_path / "again")["009001"]["points"] == "100"
