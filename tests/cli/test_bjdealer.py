import os
import shutil
import signal
import sys

import pytest

from tests.field import processes_in, started, variant
from tests.support import FAULTY, PLAYERS, run, wait_until

MIMIC = PLAYERS / "mimic_dealer.py"


def executable(folder, name, methods):
    interpreter, _, path = variant(folder, name, methods)
    with open(path, "r+") as file:
        source = file.read()
        file.seek(0)
        file.write(f"#!{interpreter} -S\n{source}")
    os.chmod(path, 0o755)
    return path


def test_the_golden_game(tmp_path):
    """These lines must never change: the same seed gives the same game in every release."""
    steady = executable(tmp_path, "steady", "def bet(self):\n    return min(3, self.chips)")
    bold = executable(tmp_path, "bold", "def bet(self):\n    return self.chips")
    done = run("bjdealer", "-v", "-s", 2**64 - 1, 300, 2, 500, steady, bold)
    assert done.returncode == 0
    assert done.stdout == (
        "Game outcome:\nPlayer 1 finished the game with 408 chips\nPlayer 2 is broke!\n"
    )
    assert [line for line in done.stderr.splitlines() if "|" in line][:2] == [
        "1 < 4C,8D|KH",
        "2 < 6C,KD|KH",
    ]


def test_a_dropped_player_is_listed_like_any_other_and_its_stderr_passes_through():
    done = run("bjdealer", "-s", 1, 5, 2, 1, FAULTY / "bets_zero.py", FAULTY / "eof_crash.py")
    assert done.returncode == 0
    assert done.stdout.splitlines()[:2] == [
        "Game outcome:",
        "Player 1 finished the game with 1 chips",
    ]
    assert "Player 1 was dropped (illegal): bet 0 in round 1" in done.stderr
    done = run("bjdealer", 1, 2, 100, FAULTY / "eof_crash.py")
    assert "Traceback" in done.stderr and "dropped" not in done.stderr


def test_eight_seats_from_one_path_and_a_bare_name_from_the_current_folder(tmp_path):
    player = executable(tmp_path, "true", "pass")
    shutil.move(player, tmp_path / "true")  # PATH has a `true` as well
    done = run("bjdealer", 30, 2, 100, *["true"] * 7, "bjplayer", cwd=tmp_path)
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (0, "", 9)


def test_without_a_seed_games_differ():
    first, second = (run("bjdealer", "-v", 5, 2, 100, MIMIC).stderr for _ in range(2))
    assert first != second


def test_a_player_is_named_as_for_check_which_is_offered_after_a_fault():
    command = f"{sys.executable} {FAULTY / 'hits_on_21.py'}"
    done = run("bjdealer", "-s", 1, 100, 2, 500, command, MIMIC)
    assert "Player 1 was dropped (illegal)" in done.stderr
    assert done.stderr.endswith(f"To find the cause: bj-tourney check '{command}'\n")


def test_hit_on_21_can_be_allowed():
    arguments = ("-s", 1, 100, 2, 500, FAULTY / "hits_on_21.py")
    assert "illegal" in run("bjdealer", *arguments).stderr
    assert run("bjdealer", "--hit-on-21", *arguments).stderr == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Missing argument"),
        (["--zzz"], "--zzz. See `bjdealer --help`"),
        ([10, 2, 100], "Missing argument"),
        ([0, 2, 100, MIMIC], "num_rounds must be a whole number from 1"),
        (["ten", 2, 100, MIMIC], 'but is "ten"'),
        ([10, 9, 100, MIMIC], "num_decks must be a whole number from 2 to 8"),
        ([10, 1, 100, MIMIC], "num_decks"),
        ([10, 2, -5, MIMIC], "chips must be"),
        (["-s", 2**64, 10, 2, 100, MIMIC], "--seed must be a whole number from 0 to 2^64-1"),
        (["-s", -1, 10, 2, 100, MIMIC], "--seed"),
        (["--move-timeout", "nan", 10, 2, 100, MIMIC], "--move-timeout must be"),
        ([10, 2, 100, *[MIMIC] * 9], "at most 8"),
        ([10, 2, 100, MIMIC, "./no\nbody"], r'"./no\nbody" has a line break'),
        ([10, 2, 100, MIMIC, "-v"], "Put options before num_rounds"),
        ([10, 2, 100, PLAYERS / "README.md"], "is not executable"),
        ([10, 2, 100, PLAYERS / "ace_five.c"], "is source code. Compile it"),
        ([10, 2, 100, PLAYERS], "is a folder"),
    ],
)
def test_bad_arguments_get_one_line_and_status_2(arguments, cause):
    done = run("bjdealer", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize("how", ["blocked", "ignored"])
def test_a_player_starts_with_sigusr1_at_its_default_whatever_the_dealer_inherited(how):
    def spoil():
        if how == "blocked":
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        else:
            signal.signal(signal.SIGUSR1, signal.SIG_IGN)

    done = run("bjdealer", 50, 2, 500, FAULTY / "no_signal_handler.py", preexec_fn=spoil)
    assert "killed by SIGUSR1" in done.stderr


def test_ctrl_c_leaves_no_player(tmp_path):
    player = executable(tmp_path, "hangs", "def bet(self):\n    open('up', 'w'); time.sleep(600)")
    with started(tmp_path, "--start-timeout", 600, 5, 2, 9, player, command="bjdealer") as process:
        wait_until((tmp_path / "up").exists)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60) == ("", "")
    assert (process.returncode, processes_in(tmp_path)) == (130, [])
