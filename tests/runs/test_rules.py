"""Whole runs under other rules than the classic ones, through real pipes."""

import csv
import json
import re
import sys
from xml.etree import ElementTree

import pytest

import blackjack
from benchmarks.published import PUBLISHED, TARGET, bench_the_best_chart
from blackjack.runs.replay import load_match
from tests.field import faults_in, honest, results_of, script, write_field
from tests.support import PLAYERS, run

KIT = [sys.executable, str(PLAYERS / "with_kit.py")]

# It makes the rarest legal move, and copies its input to a file.
EAGER = """
with open(f"input-{sys.argv[2]}", "w") as copy:
    for line in sys.stdin:
        copy.write(line)
        word, *rest = line.split()
        if word in ("bet", "insure", "move"):
            bet = min(10, int(rest[0])) if word == "bet" else "YES"
            print(rest[1].split(",")[-1] if word == "move" else bet, flush=True)
"""


@pytest.mark.parametrize(("keys", "percent"), [PUBLISHED[row] for row in (0, 8, 9)])
def test_the_best_chart_has_the_published_edge(tmp_path, keys, percent):
    row = bench_the_best_chart(tmp_path, keys, precision=0.00015)
    assert row["edge"]["value"] == pytest.approx(percent / 100, abs=TARGET)
    assert row["habits"] == []


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    folder = tmp_path_factory.mktemp("casino")
    field = {"house": "bjplayer", "eager": script(folder, "eager", EAGER), "kit": KIT}
    write_field(folder, field, 'game = { rules = "casino", surrender = "late", chips = 9000 }')
    files = ("--html", "a.html", "--csv", "a.csv", "--junit", "a.xml", "--markdown", "a.md")
    options = ("--rounds", 300, "--seed", 3, "--out", "run", *files)
    return folder, results_of(folder, "elimination", "players.toml", *options)


def test_the_house_the_kit_and_a_filler_play_casino_rules_without_a_fault(casino):
    folder, results = casino
    assert not faults_in(results) and len(results["standings"]) == 4
    habits = {
        name: run("bj-tourney", "replay", "run", name, cwd=folder).stdout
        for name in ("eager", "kit")
    }
    assert re.search("surrenders|splits", habits["eager"]) and "better to double" in habits["kit"]


def test_every_report_says_the_rules(casino):
    folder, results = casino
    rules = 'asino rules with surrender = "late", 6 decks'
    assert (results["game"]["rules"], results["game"]["surrender"]) == ("casino", "late")
    assert rules in run("bj-tourney", "report", "run", cwd=folder).stdout
    assert rules in (folder / "a.md").read_text()
    assert rules.replace('"', "&#34;") in (folder / "a.html").read_text()
    assert rules in next(csv.DictReader((folder / "a.csv").read_text().splitlines()))["rules"]
    assert rules in ElementTree.parse(folder / "a.xml").find(".//*[@name='rules']").get("value")
    assert rules.partition(",")[0] in run("bj-tourney", "replay", "run", 1, cwd=folder).stdout


def test_the_page_has_a_chart_of_pairs_and_says_who_insures(casino):
    page = (casino[0] / "a.html").read_text()
    assert page.count('aria-label="Pairs"') == 3 and "<th>8,8" in page
    assert re.search(r"Insurance: took (\d+) of \1 offers", page)


def test_replay_shows_splits_and_insurance_and_gives_a_player_its_input_again(tmp_path):
    write_field(tmp_path, {"eager": script(tmp_path, "eager", EAGER)}, "game.chips = 300")
    options = ("--rules", "casino", "--rounds", 400, "--max-rounds", 400, "--seed", 1)
    results = results_of(tmp_path, "bench", "players.toml", *options, "--out", "run")
    match = load_match(tmp_path / "run", 1)
    assert match.record.restarts > 1 and not faults_in(results)
    for last_round in (1, 400):
        first = match.feed("eager", last_round)
        copy = (tmp_path / f"input-{first.arguments[1]}").read_bytes()
        assert copy.startswith(first.stdin) and len(first.stdin) > 400
    assert copy == first.stdin
    shown = run("bj-tourney", "replay", "run", 1, cwd=tmp_path).stdout
    assert re.search(r"bets 10 +(\w)\w \1\w  SPLIT.*\n +\1\w \w\w  ", shown)
    assert "SPLIT  (chart: STAND on a pair of tens)" in shown
    assert "insures for 5, which wins 10" in shown and "insures for 5, which loses" in shown
    assert re.search(r"dealer .* blackjack, found by the peek", shown)
    assert f"ends with {match.record.outcome.scores[0]:,} chips" in shown


def test_both_protocols_meet_at_one_table_and_the_kit_counts_other_payouts(tmp_path):
    field = {
        "kit": KIT,
        "house": {"command": "bjplayer", "protocol": "classic"},
        "new": {"command": honest("prompted")},
    }
    field["new"]["protocol"] = "prompted"
    game = 'game = { natural_pays = "1:1", chips = 30, decks = 1, hit_soft_17 = true }'
    results = results_of(tmp_path, "round-robin", write_field(tmp_path, field, game), "--seed", 1)
    assert not faults_in(results)
    assert any(0 in match["chips"] for match in results["matches"])


def test_the_api_takes_the_rules_and_a_changed_rule_is_not_reused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"rules": "casino", "rounds": 40, "workers": 1}
    players = ["bjplayer", " ".join(honest("prompted"))]
    first = blackjack.round_robin(players, out=tmp_path / "a", seed=1, **options)
    assert first.game.split_hands == 4
    for changes, is_reused in (((), True), (("--set", "split_hands=2"), False)):
        again = ("--rules", "casino", "--rounds", 40, "--reuse", "a", *changes)
        done = run("bj-tourney", "round-robin", *players, *again, cwd=tmp_path)
        assert ("reused" in done.stdout) == is_reused, done.stderr


def test_a_baseline_with_another_rule_is_refused(tmp_path):
    game = {"rules": "casino", "peek": False}
    (tmp_path / "old.json").write_text(json.dumps({"game": game, "standings": []}))
    done = run(
        "bj-tourney",
        "bench",
        "bjplayer",
        "--rules",
        "casino",
        "--baseline",
        "old.json",
        cwd=tmp_path,
    )
    assert done.returncode == 2 and "peek = false, and this bench with peek = true" in done.stderr
