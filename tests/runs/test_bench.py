"""`bj-tourney bench` with real programs."""

import json
import re
import shlex
import signal
import subprocess
import sys

import pytest

import blackjack
from tests.field import (
    faulty,
    honest,
    results_of,
    started,
    stored_matches,
    variant,
    wait_until_nothing_runs_in,
    write_field,
)
from tests.pseudo_terminal import Terminal
from tests.support import ROOT, compile_c, linux_only, run, wait_until

PATIENT = "[timeouts]\nstart = 600\nmove = 60\n"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    source = ROOT / "benchmarks" / "player.c"
    return {
        name: str(compile_c(source, folder / name, f"-DSTAND_ON={limit}"))
        for name, limit in (("mimic", 17), ("timid", 12))
    }


def bench(folder, *arguments):
    return run("bj-tourney", "bench", *arguments, cwd=folder)


def by_name(results):
    return {row["name"]: row for row in results["standings"]}


def test_bare_programs_are_measured_to_the_precision(tmp_path, programs):
    results = results_of(tmp_path, "bench", *programs.values(), "--seed", 1, "--out", "run")
    assert results == json.loads((tmp_path / "run" / "results.json").read_text())
    assert (results["kind"], results["winners"], results["passed"]) == ("bench", ["mimic"], None)
    assert "matches" not in results and results["best_edge"] == -0.0236
    for row, truth in zip(results["standings"], (-0.05677, -0.08037), strict=True):
        assert not {"wins", "losses"} & set(row)
        assert row["edge"]["high"] - row["edge"]["low"] <= 2 * 0.002
        assert row["edge"]["value"] == pytest.approx(truth, abs=0.003)
        assert row["chips_per_hand"]["value"] == pytest.approx(2 * row["edge"]["value"], abs=0.001)
        assert not row["too_close_to_next"]
    assert by_name(results)["mimic"]["habits"][0]["action"].startswith("hits hard 1")
    assert by_name(results)["timid"]["habits"][0]["action"].startswith("stands on")
    history = run("bj-tourney", "replay", "run", "mimic", cwd=tmp_path).stdout
    measured = by_name(results)["mimic"]["hands"] - 1000
    assert f"over {measured:,} hands, after a warm-up of 1,000." in history


def test_a_seed_gives_the_same_bytes_at_any_concurrency_and_from_python(tmp_path, programs):
    path = write_field(tmp_path, programs | {"crasher": faulty("crashes")}, PATIENT)
    options = ("--seed", 2, "--precision", 0.004, "--rounds", 300, "--json")
    printed = bench(tmp_path, path, *options, "--tables", 1, "--out", "one").stdout
    results = blackjack.bench(
        path, seed=2, precision=0.004, rounds=300, workers=3, tables=20, out=tmp_path / "many"
    )
    assert results.to_json().decode() == printed
    assert stored_matches(tmp_path / "one") == stored_matches(tmp_path / "many")
    assert [row.name for row in results.standings if row.faults] == ["crasher"]


def test_the_report_explains_and_min_edge_sets_the_status(tmp_path, programs):
    commands = programs | {"twin": programs["mimic"], "[b]\x1b": faulty("crashes")}
    path = write_field(tmp_path, commands, PATIENT)
    done = bench(tmp_path, path, "--seed", 1, "--precision", "0.5%", "--min-edge", "-6%")
    assert done.returncode == 1 and "\x1b" not in done.stdout + done.stderr
    for wanted in (
        "best chart",
        "mimic and twin cannot be told apart by their edges.",
        "hits hard 16 against a",
        "together. --html shows them all",
        "answers in",
        "pass  mimic has an edge of",
        "FAIL  timid has an edge of",
        r"FAIL  [b]\x1b crashed with SIGSEGV in round 3",
    ):
        assert wanted in done.stdout
    assert "Failed: timid" in done.stderr and "Failed: mimic" not in done.stderr
    (command,) = re.findall("To see a fault again: bj-tourney (.*)", done.stderr)
    assert "SIGSEGV" in run("bj-tourney", *shlex.split(command), cwd=tmp_path).stdout


def test_a_baseline_fails_only_a_player_that_got_worse(tmp_path, programs):
    options = ("--precision", 0.01, "--json")
    path = write_field(tmp_path, {"ada": programs["mimic"], "bob": programs["timid"]})
    bench(tmp_path, path, *options, "--seed", 1, "--out", "before")
    assert bench(tmp_path, path, *options, "--seed", 2, "--baseline", "before").returncode == 0

    swapped = {"ada": programs["timid"], "bob": programs["mimic"], "new": programs["timid"]}
    write_field(tmp_path, swapped)
    done = bench(tmp_path, path, *options, "--seed", 2, "--baseline", "before/results.json")
    gates = {name: row["gate"]["passed"] for name, row in by_name(json.loads(done.stdout)).items()}
    assert (done.returncode, gates) == (1, {"ada": False, "bob": True, "new": True})


def test_a_baseline_gives_its_seed_unless_another_is_given(tmp_path, programs):
    def again(player, *options):
        done = bench(tmp_path, player, "--max-rounds", 300, "--json", *options)
        return json.loads(done.stdout)

    mimic = programs["mimic"]
    before = again(mimic, "--out", "before")
    after = again(mimic, "--baseline", "before")
    (old,), (new,) = before["standings"], after["standings"]
    assert (after["seed"], new["edge"]) == (before["seed"], old["edge"])
    assert again(mimic, "--baseline", "before", "--seed", 5)["seed"] == "5"
    path = write_field(tmp_path, {old["name"]: mimic})
    path.write_text("[tournament]\nseed = 6\n" + path.read_text())
    assert again(path, "--baseline", "before")["seed"] == "6"


def test_a_broke_player_is_restarted_on_the_same_shoe(tmp_path):
    """It then sees the cards that it would have seen anyway, so going broke cannot pay."""
    all_in = variant(tmp_path, "all_in", """
        def bet(self):
            return self.chips
        """)  # fmt: skip
    path = write_field(tmp_path, {"all in": all_in, "flat": honest()}, PATIENT)
    rows = by_name(results_of(tmp_path, "bench", path, "--seed", 1, "--max-rounds", 70))
    assert rows["all in"]["restarts"] > 20 and not rows["all in"]["faults"]
    for key in ("hands", "shoes", "edge"):
        assert rows["all in"][key] == rows["flat"][key]
    assert (rows["flat"]["hands"], rows["flat"]["restarts"]) == (70, 0)


def test_a_restarted_player_that_never_exits_is_not_waited_for_each_time(tmp_path):
    stayer = variant(tmp_path, "stayer", """
        def bet(self):
            return self.chips
        def leave(self):
            time.sleep(0.2)
            with open("waited for", "a") as notes:
                print(file=notes)
            time.sleep(3600)
        """)  # fmt: skip
    path = write_field(tmp_path, {"stayer": stayer}, PATIENT)
    (row,) = results_of(tmp_path, "bench", path, "--seed", 1, "--max-rounds", 40)["standings"]
    notes = tmp_path / "waited for"
    assert row["restarts"] > 12 and (not notes.exists() or len(notes.read_text()) < 10)
    wait_until_nothing_runs_in(tmp_path)


def test_a_stopped_bench_resumes_with_its_gates_and_can_be_reused(tmp_path):
    held = variant(tmp_path, "held", """
        def start(self):
            super().start()
            with open("starts", "a") as starts:
                print(file=starts)
            while len(open("starts").readlines()) > 2 and os.path.exists("hold"):
                time.sleep(0.01)
        """)  # fmt: skip
    write_field(tmp_path, {"held": held}, PATIENT)
    row = {"name": "held", "edge": {"value": 0, "low": -0.001, "high": 0.001}}
    (tmp_path / "old.json").write_text(json.dumps({"standings": [row]}))
    start = ("players.toml", "--seed", 1, "--rounds", 100, "--max-rounds", 400, "--tables", 1)
    unbroken = bench(tmp_path, *start, "--baseline", "old.json", "--json")

    (tmp_path / "starts").unlink()
    (tmp_path / "hold").touch()
    with started(tmp_path, "bench", *start, "--baseline", "old.json", "--out", "run") as process:
        wait_until(lambda: stored_matches(tmp_path / "run") == 2)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    wait_until_nothing_runs_in(tmp_path)
    for name in ("starts", "hold", "old.json"):
        (tmp_path / name).unlink()
    resumed = run("bj-tourney", "resume", "run", "--json", "--tables", 1, cwd=tmp_path)
    assert (resumed.returncode, resumed.stdout) == (1, unbroken.stdout)

    reused = results_of(tmp_path, "bench", *start, "--reuse", "run")
    assert reused["standings"][0]["edge"] == json.loads(unbroken.stdout)["standings"][0]["edge"]
    assert (tmp_path / "starts").read_text() == "\n\n"


def test_a_game_that_was_scored_by_another_chart_is_not_reused(tmp_path, programs):
    """The earlier run's second game is cut to 500 rounds, but it comes after the warm-up."""
    start = ("bench", programs["timid"], "--seed", 1, "--max-rounds", 1500)
    results_of(tmp_path, *start, "--out", "run")
    alone = results_of(tmp_path, *start, "--rounds", 500)
    assert results_of(tmp_path, *start, "--rounds", 500, "--reuse", "run") == alone


@linux_only
def test_answer_times_are_the_players_own(tmp_path):
    """Only lower bounds, and CPU time against CPU time, so that no load can fail it."""
    thinker = variant(tmp_path, "thinker", """
        def say(self, answer):
            until = time.process_time() + (0.4 if self.round == 9 and answer == 1 else 0.002)
            while time.process_time() < until:
                pass
            super().say(answer)
        """)  # fmt: skip
    path = write_field(tmp_path, {"thinker": thinker, "quick": honest()}, PATIENT)
    results_of(tmp_path, "bench", path, "--max-rounds", 40, "--workers", 1, "--out", "run")
    times = json.loads((tmp_path / "run" / "answer_times.json").read_text())
    assert times["thinker"]["mean"] > 0.002 and times["thinker"]["slowest"] > 0.1
    assert 0 < times["quick"]["mean"] < times["thinker"]["mean"] / 5
    assert times["quick"]["start"] > 0


def test_the_live_view_shows_edges_and_tables(tmp_path, programs):
    arguments = ("bench", programs["mimic"], "--precision", 0.00002)
    with Terminal("bj-tourney", *arguments, size=(100, 30), cwd=tmp_path) as terminal:
        terminal.wait_for("Edges", "best chart", "0 of 1 entrant done", "Dealer", "●")


def test_the_main_process_never_loads_numpy(tmp_path, programs):
    source = (
        "import sys, blackjack, blackjack.cli.playing\n"
        f"assert blackjack.bench({programs['mimic']!r}, max_rounds=200).standings[0].habits\n"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", source], cwd=tmp_path, check=True)


def test_a_dry_run_estimates_and_stores_nothing(tmp_path, programs):
    found = results_of(tmp_path, "bench", *programs.values(), "--max-rounds", 3000, "--dry-run")
    assert (found["kind"], found["of"]) == ("estimate", "bench")
    assert (found["entrants"], found["hands"]) == (2, 6000)
    assert not list(tmp_path.iterdir())


def baseline(name="bot", value=-0.05, **game):
    row = {"name": name, "edge": {"value": value, "low": -0.06, "high": -0.04}}
    return json.dumps({"standings": [row]} | ({"game": game} if game else {}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"precision": 0},
            "--precision must be a number from 1e-12 to 1, such as 0.2% or 0.002, but is 0",
        ),
        ({"precision": float("nan")}, "--precision must be"),
        ({"max_rounds": 0}, "--max-rounds must be a whole number from 1"),
        ({"min_edge": -3}, "as -3% or -0.03"),
        ({"min_edge": "-3%%"}, "as -3% or -0.03"),
        ({"min_edge": "-101%"}, "from -1 to 1"),
        ({"min_bet_gain": 5}, "--min-bet-gain must be a number from -1 to 1, such as 0.5% or"),
        ({"min_bet": 0}, "--min-bet must be a whole number from 1"),
        ({"min_bet": 5, "max_bet": 4}, "least bet is 5, but the largest bet is only 4"),
        ({"min_bet": 1001}, "is 1,001, but players start with 1,000"),
        ({"baseline": ""}, "needs the results.json of an earlier run"),
        ({"baseline": "[1]"}, "needs the results.json of an earlier run"),
        ({"baseline": '{"standings": [{"name": "bot"}]}'}, "`edge`"),
        ({"baseline": baseline(decks=2)}, "decks = 2, and this bench with decks = 6"),
        ({"baseline": baseline("bots")}, 'has "bots", and this bench has "bot"'),
        ({"baseline": baseline(value=-5.0)}, "an edge that no run can have"),
    ],
)
def test_bad_options_are_refused_before_any_play(tmp_path, options, message):
    path = write_field(tmp_path, {"bot": honest()})
    if "baseline" in options:
        (tmp_path / "old.json").write_text(options["baseline"])
        options = {"baseline": tmp_path / "old.json"}
    with pytest.raises(blackjack.InputError) as refusal:
        blackjack.bench(path, out=tmp_path / "run", **options)
    assert message in str(refusal.value) and not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("players", "message"),
    [
        ([], "either one players.toml, or"),
        (["a.toml", "./bot"], "either one players.toml, or"),
        (["python3", "bot.py"], "several words: 'python3 bot.py'"),
        (["a.toml"], "there is no a.toml"),
        ([shlex.join(honest()), "./missing"], 'there is no "./missing"'),
    ],
)
def test_bad_players_are_refused(tmp_path, monkeypatch, players, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(blackjack.InputError) as refusal:
        blackjack.bench(players)
    assert message in str(refusal.value)
