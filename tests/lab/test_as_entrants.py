"""Strategies in tournaments, `bench` and `replay`."""

import subprocess

import pytest

import blackjack
from blackjack.config.players_file import settings_for
from blackjack.errors import HostError, InputError
from blackjack.game.rules import Game
from blackjack.process.sandbox import confine
from blackjack.runs.replay import load_match
from tests.lab.strategies import in_c, in_python
from tests.support import LAB_GAME, run

HITS_BELOW_17 = "return sum_cards(mine, n) < 17;"


def players_file(folder, *entrants, game='rules = "lab"\nrounds = 60'):
    path = folder / "players.toml"
    path.write_text(f"[game]\n{game}\n" + "".join(f"[[player]]\n{keys}\n" for keys in entrants))
    return path


def student(folder, name, **parts):
    (folder / name).mkdir()
    in_c(folder / name, **parts)
    return f'strategy = "{name}/player4.c"'


def test_lab_rules_bring_their_own_defaults(tmp_path):
    def game(keys):
        return settings_for(players_file(tmp_path, 'command = "bjplayer"', game=keys), "bench").game

    assert game('rules = "lab"') == LAB_GAME == Game(rules="lab", decks=4, chips=5000)
    assert game('rules = "lab"\ndecks = 6') == Game(rules="lab", decks=6, chips=5000)
    assert game('rules = "classic"') == Game()


def test_every_mistake_about_a_strategy_is_reported_with_its_fix(tmp_path):
    in_python(tmp_path)
    path = players_file(
        tmp_path,
        'strategy = "strategy.py"\ncommand = "bjplayer"',
        'strategy = "absent.c"',
        'strategy = "players.toml"',
        game="",
    )
    with pytest.raises(InputError, match="4 mistakes") as refusal:
        settings_for(path, "bench")
    for words in ('Write rules = "lab" in [game]', "Delete it", 'no "absent.c"', ".py"):
        assert words in str(refusal.value)


def test_a_mixed_tournament_is_played_reused_and_replayed(tmp_path):
    in_python(tmp_path, move="return 2")
    path = players_file(
        tmp_path,
        student(tmp_path, "good", move=HITS_BELOW_17),
        student(tmp_path, "typo", move="return x;"),
        'strategy = "strategy.py"',
        'command = "bjplayer"',
    )
    first = blackjack.round_robin(path, seed=1, out=tmp_path / "a", workers=1)
    rows = {row.name: row for row in first.standings}
    assert {name for name, row in rows.items() if row.faults} == {"typo"}
    assert rows["typo"].faults[0].kind == "no_start"
    assert "player4.c:7:" in rows["typo"].faults[0].message
    assert rows["good"].hands == rows["strategy"].hands == rows["bjplayer"].hands == 120

    match = next(m for m in first.matches if set(m.players) == {"good", "strategy"})
    stored = load_match(tmp_path / "a", match.id)
    argv, fed = stored.entrant("good").program.argv, stored.feed("good").stdin
    answers = subprocess.run(argv, input=fed, capture_output=True).stdout.splitlines()
    seats = [s for r in stored.rounds() for s in r.seats if match.players[s.seat] == "good"]
    hands = [hand for seat in seats for hand in seat.hands]
    assert answers[1:].count(b"1") == 59
    assert answers.count(b"HIT") == sum(len(hand.cards) - 2 for hand in hands)
    assert "DOUBLE" in run("bj-tourney", "replay", tmp_path / "a", match.id).stdout

    again = run("bj-tourney", "round-robin", path, "--reuse", "a", "--workers", 1, cwd=tmp_path)
    assert "Played 0 matches" in again.stdout
    in_c(tmp_path / "good", move="return 3;")
    changed = blackjack.round_robin(path, reuse=tmp_path / "a", out=tmp_path / "c", workers=1)
    assert next(row for row in changed.standings if row.name == "good").edge.value < -0.3


def test_in_bench_a_broke_counter_starts_again_and_its_count_is_still_true(tmp_path):
    counter = student(
        tmp_path,
        "bold",
        top="int left;",
        shuffle="left = 52 * Ndeck;",
        card="left--;",
        bet="if (left < 20) abort(); return left == 52 * Ndeck ? 1 : credit;",
        move="return 1;",
    )
    path = players_file(tmp_path, counter, game='rules = "lab"\nrounds = 60\nchips = 2')
    results = blackjack.bench(path, max_rounds=60, seed=1, out=tmp_path / "a", workers=1)
    (row,) = results.standings
    assert (row.hands, row.faults) == (60, [])
    assert row.restarts > 20
    assert (
        b"\nseen " in load_match(tmp_path / "a", 1).feed("bold", 10).stdin.partition(b"\nbet ")[0]
    )


def test_under_confine_neither_a_build_nor_a_game_can_read_a_classmates_file(tmp_path):
    try:
        confine.require(for_builds=True)
    except HostError as refusal:
        pytest.skip(str(refusal))
    in_c(tmp_path, move=HITS_BELOW_17)
    in_python(tmp_path)
    (tmp_path / "copies").mkdir()
    (tmp_path / "copies" / "player4.c").write_text(f'#include "{tmp_path}/player4.c"\n')
    entrants = (
        'strategy = "player4.c"',
        'strategy = "strategy.py"',
        'strategy = "copies/player4.c"',
        student(tmp_path, "peeks", bet='if (fopen("player4.c", "r")) abort(); return 1;'),
    )

    def faulted(confined):
        game = f'rules = "lab"\n[limits]\nconfine = {confined}'
        path = players_file(tmp_path, *entrants, game=game)
        results = blackjack.bench(path, max_rounds=10, out=tmp_path / confined, workers=1)
        return {row.name: row.faults[0].kind for row in results.standings if row.faults}

    assert faulted("false") == {"peeks": "exited"}
    assert faulted("true") == {"copies": "no_start"}
