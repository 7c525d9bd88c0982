"""Whole tournaments, through the command and through the Python API."""

import json
import os
from contextlib import closing

import psutil
import pytest

import blackjack
from blackjack.execution.jobs import table_for
from blackjack.game.table import replay
from blackjack.runs.storage.store import Store
from tests.field import (
    faults_in,
    faulty,
    honest,
    results_of,
    script,
    started,
    variant,
    write_field,
)
from tests.support import linux_only, run, wait_until

SHORT = "[game]\nrounds = 30\n[tournament]\nseed = 7\n"
STRATEGIES = ("mimic_dealer", "never_bust", "basic_chart", "counter", "bold", "martingale")


def test_the_results_document(tmp_path):
    write_field(tmp_path, {"ada": honest(), "bob": faulty("crashes")}, SHORT)
    done = run("bj-tourney", "round-robin", "players.toml", "--json", cwd=tmp_path)
    results = json.loads(done.stdout)
    (folder,) = (tmp_path / "runs").iterdir()
    assert (done.returncode, (folder / "results.json").read_text()) == (0, done.stdout)
    head = {"format": 1, "kind": "round-robin", "seed": "7", "winners": ["ada"]}
    assert results.items() >= head.items()
    ada, bob = results["standings"]
    assert ada.items() >= {"rank": 1, "name": "ada", "wins": 1, "losses": 0, "faults": []}.items()
    assert bob.items() >= {"rank": 2, "wins": 0, "filler": False, "disqualified": True}.items()
    (fault,) = bob["faults"]
    assert fault.items() >= {"match": 1, "round": 3, "kind": "exited"}.items()
    assert fault["message"].startswith("crashed with SIGSEGV in round 3") and fault["stderr"]
    (match,) = results["matches"]
    assert sorted(match["players"]) == ["ada", "bob"] and len(match["chips"]) == 2
    expected = {"id": 1, "stage": 1, "rounds": 2, "winner": "ada", "decided_by": "fault"}
    assert match.items() >= expected.items()


@pytest.mark.parametrize("kind", ["round-robin", "elimination"])
def test_the_same_results_at_1_table_and_at_64(tmp_path, kind):
    commands = {name: honest(name) for name in STRATEGIES}
    commands |= {name: faulty(name) for name in ("crashes", "miscounts_chips", "no_signal_handler")}
    write_field(tmp_path, commands, SHORT)
    alone = results_of(tmp_path, kind, "players.toml", "--tables", 1, "--workers", 1)
    assert alone == results_of(tmp_path, kind, "players.toml", "--tables", 64, "--workers", 3)
    assert "crashes" in faults_in(alone)


def test_another_seed_gives_other_games(tmp_path):
    path = write_field(tmp_path, {"a": honest(), "b": honest("bold")}, SHORT)
    games = {
        blackjack.round_robin(path, seed=seed, out=tmp_path / str(seed)).matches[0].chips
        for seed in (1, 2)
    }
    assert len(games) == 2


def test_a_disqualified_entrant_is_never_started_again_and_its_wins_pass_on(tmp_path):
    fails_third_game = variant(tmp_path, "late", """
        def start(self):
            super().start()
            with open("starts", "a") as starts:
                starts.write("x")
                if starts.tell() == 3:
                    sys.exit(1)
        """)  # fmt: skip
    self_ruin = variant(tmp_path, "ruin", """
        def bet(self):
            return self.chips
        """)  # fmt: skip
    write_field(tmp_path, {"late": fails_third_game} | dict.fromkeys("abcde", self_ruin), SHORT)
    results = results_of(tmp_path, "round-robin", "players.toml")
    own = [match for match in results["matches"] if "late" in match["players"]]
    assert (tmp_path / "starts").read_text() == "xxx"
    assert [m["decided_by"] for m in own] == ["awarded", "awarded", "fault", "forfeit", "forfeit"]
    assert all(match["winner"] in list("abcde") for match in own)
    assert (own[-1]["rounds"], own[-1]["chips"]) == (0, None)
    last = results["standings"][-1]
    assert (last["name"], last["wins"], last["losses"]) == ("late", 0, 5)
    others = [match for match in results["matches"] if match not in own]
    assert {tuple(match["chips"]) for match in others} == {(0, 0)}
    assert {match["decided_by"] for match in others} == {"survival", "coin"}


def test_a_forgiven_fault_loses_only_its_match_but_fails_the_gate(tmp_path):
    commands = {"a": honest(), "b": honest(), "zero": faulty("bets_zero")}
    write_field(tmp_path, commands, SHORT + 'forgive = ["illegal"]')
    done = run(
        "bj-tourney", "round-robin", "players.toml", "--json", "--fail-on-fault", cwd=tmp_path
    )
    zero = json.loads(done.stdout)["standings"][-1]
    assert done.returncode == 1
    assert (zero["disqualified"], zero["losses"], len(zero["faults"])) == (False, 2, 2)


def test_a_bracket_is_padded_with_fillers_that_really_play(tmp_path):
    path = write_field(tmp_path, {"Filler1": honest(), "b": honest(), "c": honest()}, SHORT)
    results = blackjack.elimination(path, out=tmp_path / "run")
    assert [row.name for row in results.standings if row.filler] == ["Filler2"]
    match = next(match for match in results.matches if "Filler2" in match.players)
    assert match.rounds == 30 and match.chips[match.players.index("Filler2")] != 1000
    assert results.winners == [results.matches[-1].winner] == [results.standings[0].name]


def test_a_final_in_which_both_fault_has_no_winner(tmp_path):
    write_field(tmp_path, {"a": faulty("bets_zero"), "b": faulty("binary")}, SHORT)
    results = results_of(tmp_path, "elimination", "players.toml")
    assert (results["winners"], results["matches"][0]["winner"]) == ([], None)


def test_every_stored_match_replays_without_its_players(tmp_path):
    commands = {"a": honest("bold"), "b": honest("counter"), "c": faulty("hits_on_21")}
    blackjack.elimination(write_field(tmp_path, commands, SHORT), out=tmp_path / "run")
    with closing(Store(tmp_path / "run")) as store:
        records = list(store.records())
    assert len(records) == 3
    for record in records:
        table = table_for(record.pairing, store.settings.game)
        list(replay(table, record.answers()))
        assert tuple(place.chips for place in table.places) == record.outcome.scores
        assert table.rounds_settled == record.outcome.rounds


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["round-robin", "gone.toml"], "`bj-tourney init` writes one"),
        (["round-robin", "."], "Is a directory"),
        (["round-robin", "players.toml", "--tables", 0], "--tables must be 1 or more"),
        (["round-robin", "players.toml", "--workers", 0], "--workers must be from 1"),
        (["round-robin", "players.toml", "--seed", "x"], "--seed must be a whole number"),
        (["round-robin", "players.toml", "--out", "players.toml"], "cannot make the folder"),
        (["round-robin", "players.toml", "--reuse", "."], "holds no run"),
        (["round-robin", "players.toml", "--round", 3], "--rounds"),
        (["resume", "gone"], "holds no run"),
    ],
)
def test_bad_input_gets_status_2_and_makes_no_folder(tmp_path, arguments, cause):
    write_field(tmp_path, dict.fromkeys("ab", honest()))
    done = run("bj-tourney", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and "Traceback" not in done.stderr
    assert os.listdir(tmp_path) == ["players.toml"]


def test_the_api_raises_its_own_errors_and_leaves_no_process(tmp_path):
    before = psutil.Process().children()
    with pytest.raises(blackjack.InputError, match="there is no"):
        blackjack.round_robin(tmp_path / "gone.toml")
    path = write_field(tmp_path, dict.fromkeys("ab", honest()))
    results = blackjack.round_robin(str(path), rounds=3, workers=1, out=tmp_path / "run")
    assert results == blackjack.resume(tmp_path / "run")
    assert results.to_json() == (tmp_path / "run" / "results.json").read_bytes()
    assert set(psutil.Process().children()) <= set(before)


NOTES_ITS_PLACE = """
    def start(self):
        super().start()
        with open("places", "a") as places:
            print(os.getppid(), *sorted(os.sched_getaffinity(0)), file=places)
"""


@linux_only
@pytest.mark.parametrize(("entrants", "workers"), [(3, 1), (4, 2)])
def test_only_needed_workers_start_and_each_has_a_core_with_its_players(
    tmp_path, entrants, workers
):
    player = variant(tmp_path, "notes", NOTES_ITS_PLACE)
    write_field(tmp_path, dict.fromkeys("abcd"[:entrants], player), SHORT)
    results_of(tmp_path, "round-robin", "players.toml", "--workers", 8)
    places = {tuple(line.split()) for line in (tmp_path / "places").read_text().splitlines()}
    assert len(places) == workers
    assert len({core for _, core in places}) == min(workers, len(os.sched_getaffinity(0)))


def test_a_slow_player_holds_up_only_the_matches_that_wait_for_it(tmp_path):
    waits = variant(tmp_path, "waits", """
        def start(self):
            super().start()
            while not os.path.exists("go"):
                time.sleep(0.01)
        """)  # fmt: skip
    counts = variant(tmp_path, "counts", "def start(self):\n    open(f'game-{os.getpid()}', 'w')")
    commands = {"slow": waits} | dict.fromkeys("abcdefg", counts)
    write_field(tmp_path, commands, "[game]\nrounds = 2\n[timeouts]\nstart = 600")
    with started(tmp_path, "elimination", "players.toml", "--fail-on-fault") as process:
        # All of the first stage, and the semi-final on the other side.
        wait_until(lambda: len(list(tmp_path.glob("game-*"))) == 7 + 2)
        (tmp_path / "go").touch()
        process.communicate(timeout=60)
    assert process.returncode == 0


def test_a_worker_that_dies_costs_only_a_replay(tmp_path):
    kills_once = variant(tmp_path, "kills", """
        def bet(self):
            if self.round == 5 and not os.path.exists("done"):
                open("done", "w")
                os.kill(os.getppid(), signal.SIGKILL)
            return 1
        """)  # fmt: skip
    write_field(tmp_path, {"kills": kills_once} | dict.fromkeys("abc", honest()), SHORT)
    done = run("bj-tourney", "round-robin", "players.toml", "--json", "--workers", 1, cwd=tmp_path)
    assert "a worker was killed by SIGKILL" in done.stderr
    assert json.loads(done.stdout) == results_of(tmp_path, "round-robin", "players.toml")


def test_workers_that_keep_dying_stop_the_run_with_status_3(tmp_path):
    kills = script(tmp_path, "kills", "os.kill(os.getppid(), signal.SIGKILL)")
    write_field(tmp_path, {"kills": kills, "b": honest()}, SHORT)
    done = run("bj-tourney", "round-robin", "players.toml", "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (3, "")
    assert "workers in a row died during match 1" in done.stderr
