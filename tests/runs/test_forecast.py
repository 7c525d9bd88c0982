import json

import pytest

from blackjack.config.settings import Entrant, Settings
from blackjack.runs.forecast import _Trial
from blackjack.runs.state import RunState
from tests.field import write_field
from tests.support import ROOT, compile_c, run


def write_players(folder, commands):
    named = {f"p{number}": command for number, command in enumerate(commands)}
    write_field(folder, named, "[timeouts]\nstart = 600")


def dry_run(folder, kind, *options):
    done = run("bj-tourney", kind, "players.toml", "--dry-run", *options, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    ("kind", "entrants", "matches"),
    [("round-robin", 3, 3), ("elimination", 3, 3), ("elimination", 1, 1)],
)
def test_it_counts_and_stores_nothing(tmp_path, kind, entrants, matches):
    write_players(tmp_path, ["bjplayer"] * entrants)
    found = json.loads(dry_run(tmp_path, kind, "--rounds", 10, "--out", "run", "--json").stdout)
    assert (found["matches"], found["hands"]) == (matches, matches * 20)
    assert (found["seconds"] is None) == (found["sampled_matches"] == 0)
    assert [path.name for path in tmp_path.iterdir()] == ["players.toml"]


def test_a_huge_run_of_hanging_players_gets_its_size_and_no_time(tmp_path):
    write_players(tmp_path, ["sh -c 'sleep 600'"] * 10_000)
    done = dry_run(tmp_path, "round-robin", "--rounds", 10_000_000)
    assert "49,995,000 matches, up to 999,900,000,000,000 hands" in done.stdout
    assert "No estimate of the time" in done.stdout


def test_an_anonymous_forecast_does_not_name_who_faulted(tmp_path):
    write_field(tmp_path, {"lovelace": "false", "hopper": "bjplayer"})
    named, hidden = (
        json.loads(dry_run(tmp_path, "round-robin", "--json", *option).stdout)["warnings"][-1]
        for option in ([], ["--anonymous"])
    )
    assert named == f"{hidden}: lovelace"


def test_reused_matches_are_not_counted_as_work(tmp_path):
    write_players(tmp_path, ["bjplayer"] * 3)
    run("bj-tourney", "round-robin", "players.toml", "--rounds", 5, "--out", "old", cwd=tmp_path)
    write_players(tmp_path, ["bjplayer"] * 4)
    done = dry_run(tmp_path, "round-robin", "--rounds", 5, "--reuse", "old")
    assert "6 matches (3 reused), up to 30 hands" in done.stdout


def test_an_unfinished_game_pays_for_its_start_once():
    trial = _Trial((), rounds=1000, began=0, first_sighting=(2, 1), last_sighting=(3, 101))
    assert trial.seconds() == 2 + 10


@pytest.mark.parametrize(("disqualified", "matches"), [(0, 1770), (1, 1711), (24, 630), (60, 1)])
def test_the_disqualified_take_no_time(disqualified, matches):
    entrants = tuple(Entrant(f"p{number}", None) for number in range(60))
    state = RunState(Settings(kind="round-robin", seed=1, entrants=entrants))
    assert sum(state.schedule.stage_sizes(disqualified)) == matches


def test_only_a_few_of_a_class_are_built(tmp_path):
    compile_c(ROOT / "benchmarks/player.c", tmp_path / "player")
    entrants = (
        f'[[player]]\nname = "p{n}"\nbuild = "touch built{n}"\ncommand = "./player"\n'
        for n in range(1000)
    )
    (tmp_path / "players.toml").write_text("".join(entrants))
    found = json.loads(dry_run(tmp_path, "round-robin", "--rounds", 5, "--json").stdout)
    assert found["matches"] == 499_500
    assert not any("faulted" in warning for warning in found["warnings"])
    assert 2 <= len(list(tmp_path.glob("built*"))) < 1000
