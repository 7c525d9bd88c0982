"""The kit and `bjplayer` as real processes, with the test as the dealer."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import BIN, run

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
GAME = ["1", "100", "2", "1000"]
LOW_CARDS = "2C,3C|6D\n2D\n2H\n3H\nLOSS\n6D,2S,3S,4S,5S\n"


def kit_player(bet="1", hit="False"):
    source = (
        "import json, os, sys; from blackjack.bots.kit import play; print('starting'); "
        f"play(lambda seat: {bet}, lambda seat: {hit})"
    )
    return [sys.executable, "-I", "-c", source]


def deal(command, lines, game=GAME):
    return subprocess.run([*command, *game], input=lines, capture_output=True, text=True)


@contextmanager
def started(command, **streams):
    with subprocess.Popen([*command, *GAME], text=True, bufsize=1, **PIPES | streams) as player:
        try:
            yield player
        finally:
            player.kill()


def test_what_the_functions_are_shown():
    show = "print(json.dumps(vars(seat)))"
    player = kit_player(bet=f"{show} or 5", hit=f"{show} or seat.total < 18")
    done = deal(player, "AD,6C|AH\nKS\n2S\nWIN\nAH,7D\n")
    assert done.stdout == "5\nHIT\nHIT\nSTAND\n5\n"
    _, soft, hard, _, after = map(json.loads, done.stderr.splitlines()[1:])
    assert [soft[key] for key in ("total", "soft", "up", "up_card")] == [17, True, 11, "AH"]
    assert [hard[key] for key in ("total", "soft", "cards")] == [17, False, ["AD", "6C", "KS"]]
    assert [after[key] for key in ("round", "chips", "bet", "result")] == [2, 1005, 5, "WIN"]
    assert after["seen"] == ["AD", "6C", "AH", "KS", "2S", "7D"]
    assert list(after["unseen"].values()) == [7, 8, 8, 8, 7, 7, 8, 8, 31, 6]


def test_it_stands_on_21_unasked_follows_its_chips_and_leaves_at_zero():
    rounds = (
        "AD,KC|TH\nWIN\nTH,9D\n"
        "5D,6C|TH\nTS\nWIN\nTH,9D\n"
        "AD,KC|TH\nTIE\nTH,AS\n"
        "TD,6C|TH\n9S\nBUST\nTH,9D\n"
    )
    done = deal(kit_player("seat.chips", "True"), rounds + "never read\n", ["1", "9", "2", "3"])
    assert done.stdout.split() == ["3", "STAND", "7", "HIT", "STAND", "14", "STAND", "14", "HIT"]
    assert done.returncode == 0


@pytest.mark.parametrize(
    ("wanted", "made"), [("0", 1), ("-5", 1), ("7.9", 7), ("10**9", 1000), ("1e999", 1000)]
)
def test_a_bet_is_made_legal(wanted, made):
    assert deal(kit_player(bet=wanted), "").stdout == f"{made}\n"


@pytest.mark.parametrize(
    ("function", "returns"), [("bet", "None"), ("bet", "'5'"), ("hit", "None"), ("hit", "'STAND'")]
)
def test_a_function_that_returns_the_wrong_kind_of_thing_is_named(function, returns):
    done = deal(kit_player(**{function: returns}), "TD,6C|TH\n")
    assert done.returncode == 1
    assert f"the {function} function must return" in done.stderr
    assert done.stderr.endswith(f"but returned {returns}\n")


def test_stray_output_of_every_kind_goes_to_stderr():
    done = deal(kit_player(bet="(print('a'), os.write(1, b'b\\n'), os.system('echo c'), 4)[3]"), "")
    assert (done.stdout, done.stderr.split()) == ("4\n", ["starting", "a", "b", "c"])


def test_a_shuffle_forgets_the_whole_of_the_round_in_which_it_is_announced():
    with started(kit_player(bet="1 + len(seat.seen)")) as player:
        for shuffle, bet in [(False, 1), (True, 5), (True, 1), (False, 1), (False, 5)]:
            assert player.stdout.readline() == f"{bet}\n"
            player.stdin.write("TD,8C|TH\n")
            assert player.stdout.readline() == "STAND\n"
            if shuffle:
                player.send_signal(signal.SIGUSR1)
            player.stdin.write("TIE\nTH,8D\n")


def test_a_notice_between_rounds_keeps_the_cards_that_follow_it():
    with started(kit_player(bet="1 + len(seat.seen)")) as player:
        player.stdin.write("TD,8C|TH\nTIE\nTH,8D\n")
        assert [player.stdout.readline() for _ in range(3)] == ["1\n", "STAND\n", "5\n"]
        player.send_signal(signal.SIGUSR1)
        assert player.communicate("TD,8C|TH\nTIE\nTH,4D,4S\n")[0] == "STAND\n6\n"


@pytest.mark.parametrize("lines", range(7))
def test_end_of_file_anywhere_ends_it_quietly(lines):
    done = deal([BIN / "bjplayer"], "".join(LOW_CARDS.splitlines(keepends=True)[:lines]))
    assert (done.returncode, done.stderr) == (0, "")


def test_a_dealer_that_stops_listening_ends_it_quietly():
    with started([BIN / "bjplayer"]) as player:
        player.stdout.readline()
        player.stdout.close()
        player.stdin.write("TD,8C|TH\n")
        assert (player.wait(), player.stderr.read()) == (0, "")


def test_bjplayer_raises_its_bet_on_a_rich_shoe_and_lowers_it_after_a_shuffle():
    with started([sys.executable, "-I", "-m", "blackjack.bots.house"]) as player:
        player.stdin.write(LOW_CARDS * 2 + "TD,8C|TH\n")
        said = [player.stdout.readline().strip() for _ in range(12)]
        assert said[:5] == ["1", "HIT", "HIT", "HIT", "STAND"]
        assert (said[5], said[10]) == ("2", "24")
        player.send_signal(signal.SIGUSR1)
        assert player.communicate("TIE\nTH,8D\n")[0] == "1\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "expected 4 arguments but got 0 (usage: bjplayer num_players num_rounds"),
        ("1 2 3 4 5", "expected 4 arguments but got 5"),
        ("9 10 6 100", "num_players must be a whole number from 1 to 8, not '9'"),
        ("1 0 6 100", "num_rounds must be a whole number above 0, not '0'"),
        ("1 10 0 100", "num_decks must be a whole number from 1 to 8, not '0'"),
        ("1 10 6 -5", "chips must be a whole number above 0, not '-5'"),
        ("1 10 6 \x1blots", "chips must be a whole number above 0, not '\\x1blots'"),
    ],
)
def test_bad_arguments_get_one_line(arguments, message):
    done = run("bjplayer", *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith(f"bjplayer: {message}")


def test_help():
    done = run("bjplayer", "--help")
    assert (done.returncode, done.stdout[:16]) == (0, "Usage: bjplayer ")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("9D,3C,TH\n", "two cards and the up card"),
        ("9D|3C,TH\n", "two cards and the up card"),
        ("\n", "two cards and the up card"),
        ("9D,3C|TH\n7X\n", "one card"),
        ("TD,TC|TH\nWON\n", "the result"),
        ("TD,TC|TH\nWIN\nTH\n", "the dealer's hand"),
    ],
)
def test_a_bad_line_from_a_pipe_gets_one_line(lines, expected):
    done = deal([BIN / "bjplayer"], lines)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"cannot read {lines.splitlines()[-1]!r}: expected {expected}" in done.stderr


def test_a_person_is_prompted_and_may_mistype():
    keyboard, terminal = pty.openpty()
    with started([BIN / "bjplayer"], stdin=terminal) as player:
        os.write(keyboard, b"9d,3c\n9d, 3c | 10h\n7s\nloss\nth 4d 6c\n\x04")
        said, prompts = player.communicate()
    os.close(keyboard)
    os.close(terminal)
    assert (said, player.returncode) == ("1\nHIT\nSTAND\n2\n", 0)
    assert f"kill -USR1 {player.pid}" in prompts
    assert prompts.count("such as 9D,3C|TH> ") == 3
    assert prompts.count("try again") == 1


def test_bjplayer_imports_nothing_but_its_own_few_modules():
    source = (
        "import sys; before = set(sys.modules); import blackjack.bots.house; "
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-I", "-c", source], text=True).split()
    assert {name.removeprefix("blackjack") for name in loaded} == {
        *("", ".bots", ".bots.house", ".bots.kit"),
        *(".game", ".game.cards"),
    }


def prompted(functions, lines):
    source = f"import json; from blackjack.bots.kit import play; play({functions})"
    command = [sys.executable, "-I", "-c", source, *GAME]
    env = os.environ | {"BJ_PROTOCOL": "prompted"}
    return subprocess.run(command, input=lines, capture_output=True, text=True, env=env)


A_SPLIT = """rules {"peek": true} later words
shuffle
a line of a later release
bet 70 later
seen 2C,3C,8D,8S,AH
insure 8D,8S|AH
move 8D,8S|AH STAND,HIT,DOUBLE,SPLIT later
seen AC
move AD,AC|AH STAND,SPLIT
result WIN,TIE 90
shuffle
bet 90
"""


def test_two_functions_play_the_prompted_protocol_and_decline_the_rest():
    done = prompted("lambda seat: 80, lambda seat: True", A_SPLIT)
    assert (done.stdout.split(), done.returncode) == (["70", "NO", "HIT", "STAND", "80"], 0)


def test_what_the_functions_are_shown_under_the_prompted_protocol():
    show = "print(json.dumps(vars(seat) | {'rules': seat.rules}))"
    functions = f"lambda seat: {show} or 4, move=lambda seat: {show} or seat.legal[-1]"
    done = prompted(f"{functions}, insure=lambda seat: True", A_SPLIT)
    assert done.stdout.split() == ["4", "YES", "SPLIT", "SPLIT", "4"]
    first, pair, _, last = map(json.loads, done.stderr.splitlines())
    assert (first["rules"], first["chips"], first["round"]) == ({"peek": True}, 70, 1)
    assert [pair[key] for key in ("cards", "total", "up", "bet")] == [["8D", "8S"], 16, 11, 4]
    assert pair["seen"] == ["2C", "3C", "8D", "8S", "AH"]
    assert [last[key] for key in ("result", "chips", "round", "seen")] == ["WIN,TIE", 90, 2, []]


@pytest.mark.parametrize(
    ("functions", "lines", "status", "message"),
    [
        ("move=lambda seat: 'DOUBLE'", A_SPLIT, 1, "return STAND or SPLIT on AD,AC, but returned"),
        ("lambda seat: True, insure=lambda seat: 'NO'", A_SPLIT, 1, "insure function must return"),
        ("", A_SPLIT, 1, "either a hit function or a move function"),
        ("lambda seat: True", "move 8D\n", 2, "cannot read 'move 8D'"),
    ],
)
def test_a_mistake_under_the_prompted_protocol_is_one_line(functions, lines, status, message):
    done = prompted(f"lambda seat: 2, {functions}", lines)
    assert (done.returncode, done.stderr.count("\n")) == (status, 1)
    assert message in done.stderr
