"""Runs that an earlier release stored keep opening. Never make these fixtures again: add to them.

Their players are lines of `sh` in the stored commands, so they can be resumed on any machine.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import blackjack
from tests.field import results_of, write_field
from tests.support import run

GRADINGS = sorted(Path(__file__).parent.glob("format_*/grading"))
FIXTURES = sorted({*Path(__file__).parent.glob("format_*/*")} - {*GRADINGS})


@pytest.fixture(params=FIXTURES, ids=lambda path: f"{path.parent.name}/{path.name}")
def stored(request, tmp_path):
    """The results that the run had then. A copy of its database is in `tmp_path / "run"`."""
    (tmp_path / "run").mkdir()
    shutil.copy(request.param / "run.db", tmp_path / "run")
    document = (request.param / "results.json").read_bytes()
    # A habit's sentence is worded when a run is read, and these files have an earlier wording.
    return json.loads(re.sub(rb"([0-9.]+)% of its edge", rb"costs \1% of a bet per hand", document))


def without_new_keys(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_new_keys(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_keys, now, then))
    return now


def reworded(results):
    """A stored match keeps the words of its fault, but one that is played again has today's."""
    return json.loads(json.dumps(results).replace(" was due", " was expected"))


def test_there_is_a_fixture_of_each_kind():
    assert {path.name for path in FIXTURES} == {"round-robin", "elimination", "bench"}
    assert GRADINGS


def test_it_reports_the_results_that_it_had(tmp_path, stored):
    results = results_of(tmp_path, "report", "run", "--html", "page.html")
    assert without_new_keys(results, stored) == stored
    assert "Zoë 李" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_its_matches_replay_to_the_same_chips(tmp_path, stored):
    with closing(sqlite3.connect(tmp_path / "run/run.db")) as db:
        match, record = db.execute("SELECT id, record FROM matches ORDER BY id DESC").fetchone()
    done = run("bj-tourney", "replay", "run", match, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    for chips in json.loads(record)["outcome"]["scores"]:
        assert f"{chips:,}" in "".join(done.stdout.splitlines()[-12:])


def test_cut_short_it_resumes_to_the_same_results(tmp_path, stored):
    with closing(sqlite3.connect(tmp_path / "run/run.db")) as db, db:
        assert db.execute("DELETE FROM matches WHERE id > 1").rowcount
    results = results_of(tmp_path, "resume", "run", "--force")  # this machine has its own sh
    assert reworded(without_new_keys(results, stored)) == reworded(stored)


@pytest.mark.parametrize("option", ["--reuse", "--baseline"])
@pytest.mark.parametrize("method", [1, 2])
def test_a_new_bench_keeps_the_method_of_the_one_that_it_builds_on(tmp_path, method, option):
    earlier = shutil.copytree(
        Path(__file__).with_name(f"format_{method}") / "bench", tmp_path / "a"
    )
    then = json.loads((earlier / "results.json").read_bytes())
    with closing(sqlite3.connect(earlier / "run.db")) as db:
        entrant = json.loads(db.execute("SELECT * FROM run").fetchone()[0])["entrants"][0]
    game = "".join(f"game.{key} = {json.dumps(value)}\n" for key, value in then["game"].items())
    write_field(tmp_path, {entrant["name"]: entrant["program"]["argv"]}, game)
    plan = ("--max-rounds", then["max_rounds"], "--precision", then["precision"])
    done = run(
        "bj-tourney", "bench", "players.toml", option, earlier, *plan, "--json", cwd=tmp_path
    )
    now = json.loads(done.stdout)
    assert ("as release 0.1 did" in done.stderr) == (method == 1)
    (old,) = (row for row in then["standings"] if row["name"] == entrant["name"])
    assert (now["method"], now["best_edge"]) == (method, then["best_edge"])
    assert now["standings"][0]["edge"] == old["edge"]


@pytest.mark.parametrize("grading", GRADINGS, ids=lambda path: path.parent.name)
def test_a_grading_cut_short_resumes_to_the_same_grades_by_its_stored_checks(tmp_path, grading):
    shutil.copytree(grading, tmp_path / "run")
    with closing(sqlite3.connect(tmp_path / "run/run.db")) as db, db:
        assert db.execute("DELETE FROM matches WHERE id > 1").rowcount
    done = run("bj-tourney", "resume", "run", "--force", "--json", "--workers", 1, cwd=tmp_path)
    assert done.returncode == 0 and "Checking" not in done.stderr, done.stderr
    then = reworded(json.loads((grading / "grades.json").read_bytes()))
    assert without_new_keys(json.loads(done.stdout), then) == then


def test_a_grading_cut_short_in_its_checks_meets_one_releases_checks(tmp_path):
    checks = shutil.copytree(GRADINGS[0], tmp_path / "run") / "checks.json"
    stored = json.loads(checks.read_bytes())
    checks.write_text(json.dumps(stored | {"programs": stored["programs"][:1]}))
    done = run("bj-tourney", "resume", "run", "--workers", 1, cwd=tmp_path)
    assert f"Checking {len(stored['programs'])} entrants" in done.stderr, done.stderr


def test_a_fault_that_release_0_1_blamed_on_confinement_is_still_marked_for_review(tmp_path):
    def reviews(words):
        folder = shutil.copytree(GRADINGS[0], tmp_path / str(len(words)))
        with closing(sqlite3.connect(folder / "run.db")) as db, db:
            update = "UPDATE matches SET record = replace(record, ?, ?)"
            db.execute(update, ('"message":"', f'"message":"{words}'))
        students = blackjack.resume(folder).students
        return [each.review for each in students if each.fault]

    reason = "may have been stopped by confinement"
    assert [reason in each for each in reviews("Perhaps confinement stopped it: ")] == [True]
    assert [reason in each for each in reviews("")] == [False]
