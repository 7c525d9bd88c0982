"""The dashboard and the log, from real runs: on a pseudo-terminal, and in a pipe."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys

import psutil
import pytest

from tests.pseudo_terminal import CTRL_C, CTRL_Z, Terminal
from tests.support import BIN, FAULTY, ROOT, require, run

A_CARD = re.compile("[♥♦♣♠]")
CRASH = "crashed with SIGSEGV in round 3"

# Stops before its second round until the gate is opened, so that a run can be looked at.
WAITER = f"""
import os, sys, time
sys.path.insert(0, {str(FAULTY)!r})
from _honest import Honest

class Waiter(Honest):
    def bet(self):
        while self.round == 2 and not os.path.exists("gate"):
            time.sleep(0.05)
        return 1

Waiter().play()
"""


class Tournament:
    def __init__(self, folder):
        self.folder = folder
        (folder / "waiter.py").write_text(WAITER)

    def arguments(self, kind="round-robin", waiters=("ada", "bob", "cy"), crasher="dee"):
        commands = {name: [sys.executable, "-S", "waiter.py"] for name in waiters}
        if crasher:
            commands[crasher] = [sys.executable, "-S", str(FAULTY / "crashes.py")]
        text = "[game]\nrounds = 5\n[timeouts]\nmove = 150\ngame = 150\n[tournament]\nseed = 7\n"
        for name, command in commands.items():
            text += f"[[player]]\nname = {json.dumps(name)}\ncommand = {json.dumps(command)}\n"
        (self.folder / "players.toml").write_text(text)
        return [kind, self.folder / "players.toml", "--workers", 1, "--out", self.folder / "run"]

    def open_gate(self):
        (self.folder / "gate").touch()

    @property
    def winner(self):
        return json.loads((self.folder / "run/results.json").read_text())["winners"][0]


@pytest.fixture
def tournament(tmp_path):
    return Tournament(tmp_path)


def wait_for_cards(terminal, *wanted):
    return terminal.wait_for(lambda: A_CARD.search(terminal.text), *wanted)


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)])
@pytest.mark.parametrize(
    ("kind", "board"), [("round-robin", "Standings"), ("elimination", "Semi-finals")]
)
def test_shows_the_run_and_leaves_the_verdict_on_screen(tournament, kind, board, size):
    with Terminal("bj-tourney", *tournament.arguments(kind), size=size) as terminal:
        wait_for_cards(terminal, board, "hands/s", " left", "Dealer", "2/5", "ada", "bob", "cy")
        assert not terminal.is_restored
        assert terminal.screen.scrollback == []
        tournament.open_gate()
        assert terminal.finish() == 0
    assert terminal.is_restored
    assert "Dealer" not in terminal.history
    for words in (f"dee {CRASH}", "null pointer", f": {tournament.winner}", "Seed: 7"):
        assert words in terminal.text
    assert (f"★ {tournament.winner}" in terminal.text) == (kind == "elimination")


def test_a_fault_is_shown_as_it_happens(tournament):
    arguments = tournament.arguments(waiters=["ada", "bob", "cy"], crasher=None)
    with open(arguments[1], "a") as file:
        file.write(f'[[player]]\nname = "dee"\ncommand = "{FAULTY / "babbles.py"}"\n')
    with Terminal("bj-tourney", *arguments) as terminal:
        screen = terminal.wait_for("Latest faults", "1 disqualified", 'dee wrote "DEBUG')
    assert "Winner" not in screen


def test_follows_the_window_through_any_size(tournament):
    with Terminal("bj-tourney", *tournament.arguments()) as terminal:
        wait_for_cards(terminal)
        for columns, lines in [(1, 1), (150, 50), (24, 5), (80, 24)]:
            terminal.resize(columns, lines)
            terminal.screen.erase_in_display(2)
            seen = len(terminal.output)
            terminal.wait_for(lambda seen=seen: terminal.output[seen:].count(b"\x1b[H") >= 2)
            if columns > 1:
                terminal.wait_for(lambda c=columns: max(map(len, terminal.lines)) == c, "Standings")
        wait_for_cards(terminal, "Round robin")


@pytest.mark.parametrize(("stop", "status"), [("Ctrl-C", 130), ("SIGTERM", 143)])
def test_a_stopped_run_gives_the_terminal_back(tournament, stop, status):
    with Terminal("bj-tourney", *tournament.arguments()) as terminal:
        wait_for_cards(terminal)
        terminal.type(CTRL_C) if stop == "Ctrl-C" else terminal.process.terminate()
        assert terminal.finish() == status
    assert terminal.is_restored
    assert "bj-tourney resume" in terminal.text
    assert "Standings" not in terminal.history


def test_ctrl_z_bg_and_fg_under_a_shell(tournament):
    command = shlex.join(map(str, [BIN / "bj-tourney", *tournament.arguments()]))
    shell = [require("bash"), "--norc", "--noprofile", "-i"]
    with Terminal(*shell, env={"PS1": "ready> ", "HISTFILE": os.devnull}) as terminal:
        terminal.wait_for("ready>")
        terminal.type(command + "\n")
        wait_for_cards(terminal)
        (job,) = psutil.Process(terminal.process.pid).children()
        terminal.type(CTRL_Z)
        terminal.wait_for("Stopped", lambda: terminal.is_restored)
        assert job.status() == psutil.STATUS_STOPPED
        terminal.type("bg\n")
        terminal.wait_for("of 6 matches, ")
        assert terminal.is_restored
        terminal.type("fg\n")
        wait_for_cards(terminal, "Standings")
        tournament.open_gate()
        terminal.wait_for("Results:")
        assert terminal.is_restored
        assert re.findall(r"^(\w+) .* in round", terminal.history, re.MULTILINE) == ["dee"]


def test_names_stay_text(tournament):
    names = ["[/bet]", "\x1b]0;title\x07\x1b[2J", "山田太郎", "x" * 199 + "y"]
    arguments = tournament.arguments(waiters=names, crasher="[red]")
    with Terminal("bj-tourney", *arguments, size=(100, 40)) as terminal:
        wait_for_cards(terminal, "[/bet]", r"\x1b]0;title\x07\x1b[2J", "山田太郎", "x…x", "xy ")
        tournament.open_gate()
        assert terminal.finish() == 0
    assert f"[red] {CRASH}" in terminal.text
    assert b"\x1b]0" not in terminal.output


def test_no_color_keeps_the_dashboard(tournament):
    with Terminal("bj-tourney", *tournament.arguments(), env={"NO_COLOR": "1"}) as terminal:
        wait_for_cards(terminal, "Standings")
        tournament.open_gate()
        assert terminal.finish() == 0
    assert not re.search(rb"\x1b\[[\d;]*m", terminal.output)


def test_a_terminal_without_utf8_gets_ascii(tournament):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = tournament.arguments("elimination", waiters=["zoë", "bob", "cy"])
    with Terminal("bj-tourney", *arguments, size=(120, 40), env=ascii_only) as terminal:
        terminal.wait_for(r"zo\xeb", "Dealer", "+----")
        tournament.open_gate()
        assert terminal.finish() == 0
    assert terminal.output.isascii()
    assert b"\\u" not in terminal.output


def test_a_dumb_terminal_gets_the_log(tournament):
    tournament.open_gate()
    with Terminal("bj-tourney", *tournament.arguments(), env={"TERM": "dumb"}) as terminal:
        assert terminal.finish() == 0
    assert b"\x1b" not in terminal.output
    assert f"Disqualified: dee {CRASH}" in terminal.history


def test_with_json_a_person_still_gets_the_final_table(tournament):
    tournament.open_gate()
    arguments = [*tournament.arguments(), "--json"]
    with Terminal("bj-tourney", *arguments, stdout=subprocess.PIPE) as terminal:
        assert terminal.finish() == 0
        with terminal.process.stdout as stdout:
            winners = json.load(stdout)["winners"]
    assert f": {winners[0]}" in terminal.text
    assert "Won  Lost" in terminal.text


def test_a_log_has_progress_lines_in_the_middle_of_one_slow_game(tournament):
    arguments = tournament.arguments(waiters=["ada", "bob"], crasher=None)
    with subprocess.Popen(
        [BIN / "bj-tourney", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"FORCE_COLOR": "1", "TERM": "xterm-256color", "PYTHONUNBUFFERED": ""},
    ) as process:
        try:
            start, *progress = (process.stderr.readline() for _ in range(3))
        except BaseException:
            process.send_signal(signal.SIGTERM)
            raise
        tournament.open_gate()
        stdout, stderr = process.communicate()
    assert start.startswith("Round robin: 2 entrants, 1 match of 5 rounds")
    assert start.endswith(f"Stored in {tournament.folder / 'run'}\n")
    for line in progress:
        assert re.fullmatch(r"\[.* s\] \d+%, 0 of 1 match, .*hands/s.*\n", line)
    assert f"Winner: {tournament.winner}" in stdout
    assert "\x1b" not in "".join([start, *progress, stdout, stderr])


def test_a_log_needs_no_rich_and_says_what_was_reused(tournament):
    tournament.open_gate()
    *arguments, out = tournament.arguments()
    assert run("bj-tourney", *arguments, out).returncode == 0
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    again = run("bj-tourney", *arguments, tournament.folder / "again", "--reuse", out, env=env)
    assert re.search(r"reused [1-9] from an earlier run", again.stdout)
    assert re.search(r"\| +anyio$", again.stderr, re.MULTILINE)
    assert not re.search(r"\| +rich$", again.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("kind", "file", "fillers"),
    [("round-robin", "players.toml", False), ("elimination", "bracket.toml", True)],
)
def test_the_examples_disqualify_just_the_faulty(tmp_path, kind, file, fillers):
    path = ROOT / "examples" / file
    done = run("bj-tourney", kind, path, "--rounds", 20, "--out", tmp_path, "--json")
    standings = json.loads(done.stdout)["standings"]
    assert sum(row["disqualified"] for row in standings) == path.read_text().count("/faulty/") > 0
    assert any(row["filler"] for row in standings) == fillers
