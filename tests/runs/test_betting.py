"""Table limits and the bet gain, with real programs, from the table to the grade."""

import csv
import json
import shlex

import pytest

from blackjack.config.settings import BenchPlan, Settings
from blackjack.game.rules import Game
from blackjack.odds.estimates import Method
from blackjack.runs.replay import load_match
from blackjack.runs.settings_warnings import settings_warnings
from tests.browser import PHONE
from tests.classroom.check.checking import check_all, failures
from tests.field import faults_in, honest, results_of, script, started, variant, write_field
from tests.lab.strategies import in_python
from tests.remote.hosting import ending_of, hosting_command, token_of, write_places
from tests.support import PLAYERS, run

PATIENT = "[timeouts]\nstart = 600\nmove = 60\n"
BETS_2 = ["env", "-u", "BJ_MIN_BET", *honest()]  # it is not told of the least bet
LIMITS = "[game]\nrounds = 100\nchips = 200\nmin_bet = 7\nmax_bet = 20\n"


def bettor(folder, name, bet):
    """A player that hits below 17, through the kit."""
    source = f"""
        from blackjack.bots.house import true_count
        from blackjack.bots.kit import play
        play(lambda seat: {bet}, lambda seat: seat.total < 17)
        """
    python, _, path = script(folder, name, source)
    return [python, path]


def test_our_own_players_keep_to_the_limits_and_others_are_dropped(tmp_path):
    players = {
        "house": "bjplayer",
        "counter": honest("counter"),
        "greedy kit": bettor(tmp_path, "greedy", "10**9"),
        "bets 2": BETS_2,
        "martingale": honest("martingale"),
    }
    write_field(tmp_path, players, LIMITS + PATIENT)
    results = results_of(tmp_path, "elimination", "players.toml", "--seed", 1, "--out", "run")
    assert any(row["filler"] for row in results["standings"])
    assert {name: fault["message"] for name, [fault] in faults_in(results).items()} == {
        "bets 2": "bet 2 in round 1, but the least bet is 7",
        "martingale": "bet 1 in round 1, but the least bet is 7",
    }
    played = (load_match(tmp_path / "run", m["id"]) for m in results["matches"] if m["rounds"])
    bets = {seat.bet for match in played for round_ in match.rounds() for seat in round_.seats}
    assert {7, 20} <= bets <= {*range(7, 21)}


def test_a_joined_program_is_told_the_limits(tmp_path):
    write_places(tmp_path, ["ada"], {"house": "bjplayer"}, f"{LIMITS}{PATIENT}network = 60\n")
    program = bettor(tmp_path, "greedy", "10**9")
    with (
        hosting_command(tmp_path, "round-robin", "players.toml", "--seed", 1) as (host, address),
        started(tmp_path, "join", address, "--token", token_of("ada"), "--", *program) as ada,
    ):
        results = json.loads(ending_of(host)[0])
        ending_of(ada)
    assert not faults_in(results) and results["matches"][0]["rounds"] > 10


def test_check_holds_a_player_to_the_limits(tmp_path):
    def pays(natural):
        return variant(tmp_path, f"pays_{len(natural)}", f"""
            def bet(self):
                return 7 if self.chips >= 7 else self.leave()
            def natural_payout(self, bet):
                return {natural}
            """)  # fmt: skip

    players = {"counter": honest("counter"), "bets 2": BETS_2}
    players |= {"too little": pays("bet"), "rounds up": pays("(3 * bet + 1) // 2")}
    reports = check_all(tmp_path, players, LIMITS + PATIENT)
    assert {check["state"] for check in reports["counter"]["checks"]} <= {
        "passed",
        "not_applicable",
    }
    assert failures(reports["bets 2"]) == [("first-bet", "bet-outside-limits")]
    for name in ("too little", "rounds up"):
        assert [check for check, _ in failures(reports[name])] == ["chips-natural"], name


def test_check_finds_a_counter_that_passes_a_limit_only_in_a_rare_shoe(tmp_path):
    source = (PLAYERS / "counter.py").read_text()
    usual = "MIN_BET * max(1, 10 * int(self.true_count() - 5)), MAX_BET"
    players = {
        name: script(tmp_path, name, source.replace(usual, bet))
        for name, bet in (
            ("high", "max(2, 2 * int(self.true_count()))"),
            ("low", "max(1, min(24, 14 + int(self.true_count())))"),
        )
    }
    reports = check_all(tmp_path, players, f"[game]\nmin_bet = 2\nmax_bet = 24\n{PATIENT}")
    for report in reports.values():
        assert failures(report) == [("full-game", "bet-outside-limits")]


def test_bjdealer_has_the_limits():
    players = (shlex.join(BETS_2), "bjplayer")
    done = run("bjdealer", "-v", "--min-bet", 5, "--max-bet", 9, 1, 6, 100, *players)
    assert "bet 2 in round 1, but the least bet is 5" in done.stderr and "2 > 5" in done.stderr
    done = run("bjdealer", "--min-bet", 500, 1, 6, 100, *players)
    assert done.returncode == 2 and "but players start with 100" in done.stderr


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"decide_by": "edge", "game": Game(min_bet=25)}, "Set chips to 3,875 or more"),
        ({"decide_by": "edge", "game": Game(min_bet=5)}, ""),
        ({"game": Game(min_bet=25)}, ""),
        ({"game": Game(max_bet=12), "bench": BenchPlan(min_bet_gain=0.5)}, "out of reach"),
        ({"bench": BenchPlan(min_bet_gain=0.001)}, "can be reached by chance"),
        ({"bench": BenchPlan(min_bet_gain=0.005)}, ""),
    ],
)
def test_settings_that_leave_the_verdict_to_luck_get_a_warning(settings, words):
    run_settings = Settings(kind="bench", seed=1, entrants=(), method=Method.OWN_CHART, **settings)
    found = list(settings_warnings(run_settings))
    assert len(found) == bool(words) and words in "".join(found)


def test_a_strategys_bet_is_moved_within_the_limits(tmp_path):
    in_python(tmp_path, "bets = [1, 100] * 100", "return bets.pop()")
    arguments = (
        "strategy.py",
        "N=200",
        "T=0",
        "--min-bet",
        4,
        "--max-bet",
        8,
        "--seed",
        1,
        "--json",
    )
    results = json.loads(run("bj-lab", "run", *arguments, cwd=tmp_path).stdout)
    student = results["standings"][0]
    assert (student["corrections"]["low_bets"], student["corrections"]["high_bets"]) == (100, 100)
    assert student["bet_gain"]["low"] < 0 < student["bet_gain"]["high"] < results["best_bet_gain"]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    bets = {
        "counts": "2 * (true_count(seat) // 1)",
        "flat": "10",
        "backwards": "2 * (-true_count(seat) // 1)",
    }
    settings = """
        game = { min_bet = 2, max_bet = 24, chips = 100000 }
        grading = { each_check = 0, bet_gain_bands = [{ gain = 0.005, points = 10 }] }
        """
    players = {name: bettor(folder, name, bet) for name, bet in bets.items()}
    write_field(folder, players, settings)
    grades = results_of(folder, "grade", "players.toml", "--seed", 1, "--out", "run")
    (folder / "grades.json").write_text(json.dumps(grades))
    return folder / "run"


def test_only_a_working_count_earns_the_points_for_betting(graded):
    results = json.loads((graded.parent / "grades.json").read_text())
    students = {each["name"]: each for each in results["students"]}
    with (graded / "gradebook.csv").open(encoding="utf-8-sig") as sheet:
        rows = {row["name"]: row for row in csv.DictReader(sheet)}
    assert results["best_bet_gain"] == pytest.approx(0.0114, abs=1e-4)
    for name, gain, points in (("counts", 0.0068, 10), ("flat", 0, 0), ("backwards", -0.0068, 0)):
        student = students[name]
        assert (student["points"], student["bet_gain_points"]) == (points, points)
        assert student["bet_gain"]["value"] == pytest.approx(gain, abs=0.003 if gain else 0)
        assert float(rows[name]["bet_gain"]) == round(student["bet_gain"]["value"], 6)


def test_every_report_has_the_bet_gain(graded, tmp_path):
    files = {form: tmp_path / form for form in ("html", "markdown", "csv", "junit")}
    options = [word for form, file in files.items() for word in (f"--{form}", file)]
    run("bj-tourney", "report", graded, *options)
    done = run("bj-tourney", "report", graded)
    rows = json.loads((graded / "results.json").read_text())["standings"]
    (gain,) = (row["bet_gain"]["value"] for row in rows if row["name"] == "counts")
    texts = {form: file.read_text() for form, file in files.items()} | {"terminal": done.stdout}
    texts["replay"] = run("bj-tourney", "replay", graded, "counts").stdout
    for form, text in texts.items():
        assert f"{100 * gain:+.2f}%" in text or f"{gain:.5f}"[:-1] in text, form
    for form in ("html", "markdown", "terminal"):
        assert "still loses 1.22% of the chips" in " ".join(texts[form].split()), form


def test_the_feedback_page_shows_whether_the_count_works(graded, show):
    for name, caption in (("counts", "as a working count"), ("backwards", "may be backwards")):
        (file,) = (graded / "feedback").glob(f"{name}*.html")
        page = show(file.read_bytes(), viewport=PHONE)
        heights = [bar.bounding_box()["height"] for bar in page.locator(".bets i").all()]
        heights = heights if name == "counts" else heights[::-1]
        assert heights[-1] > 4 * heights[0] > 0
        assert caption in page.locator("figure:has(.bets)").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_gate_fails_a_flat_bettor(graded):
    options = ("--min-bet-gain", "0.4%", "--reuse", graded)
    done = run("bj-tourney", "bench", "players.toml", *options, cwd=graded.parent)
    assert done.returncode == 1
    failed = [name for name in ("counts", "flat", "backwards") if f"Failed: {name}" in done.stderr]
    assert failed == ["flat", "backwards"]
