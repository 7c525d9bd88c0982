"""Lab files run as under the course's own dealer, and their authors learn what was corrected."""

import json
import shutil
from pathlib import Path

import pytest

from blackjack.game.callbacks import Corrections
from blackjack.game.cards import total
from blackjack.game.moves import HIT, STAND
from blackjack.runs.replay import load_match
from tests.lab.strategies import in_c, in_python, play
from tests.support import require, run

OLD_STRATEGY = Path(__file__).with_name("old_strategy.c")


@pytest.mark.parametrize("compiler", ["cc", "clang"])
@pytest.mark.parametrize(
    ("top", "bet", "bets"),
    [
        (
            "extern int Nhand, Nhands, Nplays;",
            "int sum = Nhand + Nhands + Nplays; Nhand = Nhands = Nplays = 1; return sum;",
            [12, 3, 3, 3],
        ),
        ("int Nhand; const int Nhands = 7; int Nplays = 1;", "return Nhand + Nhands;", [7] * 4),
    ],
    ids=["extern", "its own"],
)
def test_the_games_length_can_be_read_and_written_but_stays(tmp_path, compiler, top, bet, bets):
    played = play(in_c(tmp_path, top, bet=bet), env={"CC": require(compiler)}, rounds=4)
    assert played.fault is None
    assert [answer for answer in played.table.log.answers if answer > 0] == bets


@pytest.mark.parametrize(
    ("make", "bet", "move", "taken", "corrections"),
    [
        (in_c, "return 0;", "return 4;", 1, Corrections(low_bets=1, unknown_moves=1)),
        (in_c, "return credit + 1;", "return -1;", 5000, Corrections(high_bets=1, unknown_moves=1)),
        (in_c, "return credit;", "return 0;", 5000, Corrections()),
        (in_python, "return -7", "pass", 1, Corrections(low_bets=1, unknown_moves=1)),
        (in_python, "return 10**5000", "return False", 5000, Corrections(high_bets=1)),
        (in_python, "return 1", "return 10**30", 1, Corrections(unknown_moves=1)),
    ],
)
def test_an_answer_out_of_range_is_corrected(tmp_path, make, bet, move, taken, corrections):
    played = play(make(tmp_path, bet=bet, move=move), rounds=1)
    assert (played.fault, played.table.log.answers) == (None, [taken, STAND])
    assert played.corrections == corrections


def test_a_line_that_is_not_a_number_is_still_a_fault(tmp_path):
    fault = play(in_c(tmp_path, move='write(61, "x\\n", 2); for (;;) pause();')).fault
    assert (fault.kind, 'sent the dealer "x"' in fault.message) == ("malformed", True)


@pytest.mark.parametrize("delay", ["T=0", "T=.001"])
def test_the_lab_says_once_how_often_it_corrected(tmp_path, delay):
    in_python(tmp_path, "bets = [0, 5, -1]", bet="return bets.pop()", move="return 9")
    arguments = "bj-lab", "run", "strategy.py", "N=3", delay, "--seed", 2
    done = run(*arguments, cwd=tmp_path)
    assert done.returncode == 0 and "returned too much" not in done.stdout
    assert (
        done.stdout.count(
            "In 2 hands, play4_bet_init returned too little, so it made the least legal bet."
        )
        == 1
    )
    assert done.stdout.count("In 3 hands, play4_hit_or_stand did not return 0, 1, 2 or 3") == 1
    student = json.loads(run(*arguments, "--json", cwd=tmp_path).stdout)["standings"][0]
    counts = {"low_bets": 2, "high_bets": 0, "unknown_moves": 3, "illegal_moves": 0}
    assert student["corrections"] == counts


def test_an_old_file_gets_full_marks_is_told_and_replays(tmp_path):
    require("cc")
    shutil.copy(OLD_STRATEGY, tmp_path)
    (tmp_path / "players.toml").write_text(
        '[game]\nrules = "lab"\nrounds = 15\n[grading]\nmax_rounds = 30\n'
        '[[player]]\nname = "old"\nstrategy = "old_strategy.c"\n'
    )
    arguments = "--seed", 1, "--workers", 1, "--out", "run", "--json"
    done = run("bj-tourney", "grade", "players.toml", *arguments, cwd=tmp_path)
    (grade,) = json.loads(done.stdout)["students"]
    assert grade["points"] == grade["out_of"] > 0

    games = [load_match(tmp_path / "run", number) for number in (1, 2)]
    seats = [seat for game in games for played in game.rounds() for seat in played.seats]
    last_moves = [(hand.moves[-1].move, hand) for seat in seats for hand in seat.hands]
    assert len(last_moves) == 30 and all(game.record.restarts for game in games)
    assert all(seat.bet == min(6000, seat.chips_before) for seat in seats)
    assert {move for move, _ in last_moves} == {HIT, STAND}
    high = sum(seat.chips_before < 6000 for seat in seats)
    stands = sum(move is STAND and total(hand.cards) < 21 for move, hand in last_moves)
    for told in (
        (tmp_path / "run/feedback/old.html").read_text(),
        run("bj-tourney", "report", "run", cwd=tmp_path).stdout,
        run("bj-tourney", "replay", "run", "old", cwd=tmp_path).stdout,
    ):
        assert told.count(f"In {high} hands, play4_bet_init returned too much") == 1
        assert told.count(f"In {stands} hands, play4_hit_or_stand did not return") == 1
    (row,) = json.loads((tmp_path / "run/results.json").read_text())["standings"]
    counts = {"low_bets": 0, "high_bets": high, "unknown_moves": stands, "illegal_moves": 0}
    assert row["corrections"] == counts
    assert "returned too much" in run("bj-tourney", "replay", "run", 1, cwd=tmp_path).stdout
