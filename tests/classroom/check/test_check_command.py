"""`bj-tourney check` as it is used: settings, outputs and statuses."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from blackjack.classroom.check_output import as_markdown
from blackjack.classroom.checklist import DEALER_CHECKS, PLAYER_CHECKS, Checklist, Finding
from tests.classroom.check.checking import check_all, failures, not_reached, told, write_players
from tests.field import variant
from tests.pseudo_terminal import Terminal
from tests.reports.test_markdown import Rendered
from tests.support import (
    BIN,
    FAULTY,
    PLAYERS,
    ROOT,
    compile_c,
    linux_only,
    require,
    run,
    wait_until,
)

DOUBLES_ON_21 = """
def play_hand(self):
    cards = self.hear().split("|")[0].split(",")
    self.say("DOUBLE" if self.total(cards) == 21 else "STAND")
    return cards
"""
DOUBLES_ON_11 = """
def play_hand(self):
    cards = self.hear().split("|")[0].split(",")
    if self.total(cards) == 11:
        self.say("DOUBLE")
        return [*cards, self.hear()]
    self.say("STAND")
    return cards
def bet(self):
    return self.chips
"""


@linux_only  # elsewhere `reads-input` is not reached
def test_a_correct_player_gets_a_line_for_each_check(programs):
    done = run("bj-tourney", "check", "player", cwd=programs)
    heading, *lines, rules = done.stdout.splitlines()
    assert (done.returncode, done.stderr, heading) == (
        0,
        "",
        f"player: {len(PLAYER_CHECKS)} passed",
    )
    assert [line.split()[:2] for line in lines] == [["ok", check] for check in PLAYER_CHECKS]
    assert rules == "  Checked under classic rules, 6 decks, with the classic protocol."


def test_the_manual_shows_a_real_failure_and_lists_every_check():
    manual = (ROOT / "docs" / "check.md").read_text()
    done = run("bj-tourney", "check", FAULTY / "aces_always_11.py")
    assert done.returncode == 1
    assert done.stdout[done.stdout.index("  FAILED aces:") :].rstrip() in manual
    assert [check for check in PLAYER_CHECKS if f"| `{check}` |" not in manual] == []


def test_a_class_is_reported_in_order_and_the_same_way_each_time(programs, tmp_path):
    players = {
        "slow <&> \x1b[31m": [programs / "player", "+tie-loses", "+slow-start"],
        "ada": [programs / "player"],
        "bob": [programs / "player", "+banner"],
    }
    path, junit = write_players(tmp_path, players), tmp_path / "out" / "junit.xml"
    done = run("bj-tourney", "check", path, "--junit", junit)
    assert done.stdout == run("bj-tourney", "check", path, "--tables", 1).stdout
    assert done.returncode == 1 and "\x1b" not in done.stdout
    assert done.stdout.startswith("slow <&>")
    assert done.stdout.endswith("1 of 3 players passed.\nFailed: chips-tie (1), stray-output (1)\n")
    suites = ElementTree.parse(junit).getroot()
    counts = [(suite.get("failures"), suite.get("skipped")) for suite in suites]
    assert counts == [("1", "1"), ("0", "0"), ("1", str(len(PLAYER_CHECKS) - 2))]
    assert "> Welcome to my player" in suites[2].find("testcase/failure").text


@pytest.mark.parametrize("no_color", [None, "1"])
def test_a_narrow_terminal_sees_it_wait_and_then_whole_words(programs, tmp_path, no_color):
    player = [programs / "player", "+crashes-on-tie"]
    path = write_players(tmp_path, {"ada": player})
    with Terminal("bj-tourney", "check", path, size=(60, 80), env={"NO_COLOR": no_color}) as screen:
        assert screen.finish() == 1
    assert b"s] Checking" in screen.output and "Checking" not in screen.text
    assert (b"[32mok" in screen.output) is (no_color is None)
    assert all(line.startswith("  ") for line in screen.text.splitlines()[1:] if line)
    assert "FAILED result-tie" in screen.text


@linux_only
def test_a_sanitizer_gets_to_name_the_line(tmp_path):
    source = Path(__file__).with_name("player.c")
    player = compile_c(source, tmp_path / "player", "-g", "-fsanitize=address")
    path = write_players(tmp_path, {"ada": [player, "+overruns-on-tie"]}, "[timeouts]\nmove = 20")
    done = run("bj-tourney", "check", path)
    assert re.search(r"Stderr: +SUMMARY: AddressSanitizer: global-buffer-overflow", done.stdout)


def test_a_dash_sends_junit_to_stdout(tmp_path):
    done = run("bj-tourney", "check", "true", "--junit", "-", cwd=tmp_path)
    assert ElementTree.fromstring(done.stdout).get("failures") == "1"
    assert done.returncode == 1 and not any(tmp_path.iterdir())


def test_markdown_is_written_when_checks_fail_but_never_over_the_player(tmp_path):
    player = tmp_path / "mine"
    player.write_text("#!/bin/sh\necho Welcome\n")
    player.chmod(0o755)
    done = run("bj-tourney", "check", "./mine", "--markdown", "mine", cwd=tmp_path)
    assert done.returncode == 2 and "--markdown would overwrite mine" in done.stderr
    done = run("bj-tourney", "check", "./mine", "--markdown", "-", cwd=tmp_path)
    assert done.returncode == 1 and done.stdout.startswith("## `check` failed\n")
    assert "> Welcome" in done.stdout


def failed_dealer(name, output):
    checklist = Checklist(DEALER_CHECKS)
    checklist.passes("starts")
    checklist.fails(Finding("report", "x", f"printed {output}", "a guess", (output,), output))
    checklist.blocks_the_rest("report")
    checklist.warns("x", f"it wrote {output}")
    return checklist.report(name)


def test_markdown_has_totals_failures_warnings_and_checks_and_output_stays_text():
    output = "``` </pre><img src=x> | *a* [b](c)"
    page = Rendered(as_markdown("check-dealer", [failed_dealer(output, output)]).decode())
    parts = [
        f"{output}: 1 passed, 1 failed, {len(DEALER_CHECKS) - 2} not reached",
        f"Happened:  It printed {output}.",
        "Expected:  It prints each player's chips",
        "Cause:     A guess.",
        f"Lines:     {output}",
        f"Stderr:    {output}",
        f"It wrote {output}.",
        "It starts its players",
        "It refuses bad arguments (the check report failed",
    ]
    places = [page.text.index(part) for part in parts]
    assert places == sorted(places)
    assert page.tags.count("tr") == len(DEALER_CHECKS) + 1
    assert not {"img", "a", "em"} & set(page.tags)


def test_markdown_that_is_cut_keeps_the_totals_and_failures_of_a_whole_class():
    text = as_markdown("check-dealer", [failed_dealer(f"s{n}", "x") for n in range(500)]).decode()
    assert len(text) < 2**20 and "left out" in text.splitlines()[-1]
    assert text.count("1 passed, 1 failed") == text.count("Happened:") == 500


def test_an_entrants_folder_environment_and_signal_are_honoured(programs, tmp_path):
    (tmp_path / "ada").mkdir()
    (tmp_path / "ada" / "player").symlink_to(programs / "player")
    players = {
        "ada": {
            "command": ["sh", "-c", 'exec "./$MINE" "$@"', "sh"],
            "dir": "ada",
            "env.MINE": "player",
        },
        "spared": {"command": [programs / "player", "+no-handler"], "shuffle_signal": False},
        "wrapped": ["sh", "-c", '"$0" "$@"; exit', programs / "player"],
    }
    reports = check_all(tmp_path, players)
    assert (failures(reports["ada"]), not_reached(reports["ada"])) == ([], {})
    assert (failures(reports["spared"]), not_reached(reports["spared"])) == ([], {"signal": None})
    assert failures(reports["wrapped"]) == [("signal", "no-signal-handler")]


def test_hit_on_21_is_honoured(programs, tmp_path):
    players = {
        "hits": [programs / "player", "+always-hits"],
        "all-in": [programs / "player", "+always-hits", "+all-in"],
    }
    for report in check_all(tmp_path, players, "[game]\nhit_on_21 = true").values():
        assert failures(report) == []
        assert "result-win" in not_reached(report) and not any(not_reached(report).values())


def test_the_start_timeout_is_honoured(programs, tmp_path):
    players = {"late": ["sh", "-c", 'sleep 5; exec "$0" "$@"', programs / "player"]}
    report = check_all(tmp_path, players, "[timeouts]\nstart = 0.2")["late"]
    assert failures(report) == [("first-bet", "silent")] and "within 0.2 s" in told(report)


def test_entrants_are_built_and_a_failed_build_is_one_failure(tmp_path):
    require("cc")
    players = {}
    for name, source in (("good", (PLAYERS / "ace_five.c").read_text()), ("bad", "int main( {")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "p.c").write_text(source)
        players[name] = {"command": "./p", "dir": name, "build": "cc -o p p.c"}
    reports = check_all(tmp_path, players)
    assert reports["good"]["passed"] and failures(reports["bad"]) == [("starts", "no-start")]
    assert "p.c:1" in told(reports["bad"])


@pytest.mark.parametrize(
    ("limit", "first", "words"),
    [
        pytest.param("confine = true", "cat ../secret >&2", "Permission denied", marks=linux_only),
        ("file_size = 1", "head -c 2097152 /dev/zero >big", "exited with status"),
    ],
)
def test_limits_apply(programs, tmp_path, limit, first, words):
    (tmp_path / "secret").write_text("x")
    players = {}
    for name, command in (("modest", ":"), ("greedy", first)):
        (tmp_path / name).mkdir()
        shutil.copy(programs / "player", tmp_path / name)
        players[name] = {
            "command": ["sh", "-c", f'{command} && exec ./player "$@"', "sh"],
            "dir": name,
        }
    reports = check_all(tmp_path, players, f"[limits]\n{limit}")
    assert (failures(reports["modest"]), not_reached(reports["modest"])) == ([], {})
    assert failures(reports["greedy"]) == [("first-bet", "crash")]
    assert words in told(reports["greedy"])
    assert check_all(tmp_path, {"greedy": players["greedy"]})["greedy"]["passed"]


def test_under_lab_rules_a_player_may_double_and_a_strategy_is_not_checked(programs, tmp_path):
    assert run("bj-lab", "new", "plan.py", cwd=tmp_path).returncode == 0
    strategy = '[game]\nrules = "lab"\n[[player]]\nstrategy = "plan.py"'
    path = write_players(
        tmp_path, {"doubles": [programs / "player", "+any-time", "+early"]}, strategy
    )
    done = run("bj-tourney", "check", path)
    assert done.returncode == 0
    assert done.stdout.startswith("plan: not checked: it is a strategy")
    assert "doubles: 29 passed\n" in done.stdout and "1 not checked" in done.stdout


def test_what_is_said_of_moves_comes_from_the_rules_in_play(tmp_path):
    says = "def say(self, answer):\n    Honest.say(self, {!r}.get(answer, answer))"
    players = {
        word: variant(tmp_path, f"says_{word}", says.format({"HIT": word}))
        for word in ("double", "SPLIT")
    }
    players["DOUBLE"] = variant(tmp_path, "doubles_on_21", DOUBLES_ON_21)
    lab = check_all(tmp_path, players, 'game = {rules = "lab", hit_on_21 = true}')
    assert failures(lab["double"]) == [("format", "lower-case")]
    assert "DOUBLE, HIT, STAND or SURRENDER was expected. Write moves in" in told(lab["double"])
    assert "A move must be DOUBLE, HIT, STAND or SURRENDER" in told(lab["SPLIT"])
    assert "At 21 the move must be HIT or STAND" in told(lab["DOUBLE"])
    expected = {c["id"]: c["expected"] for r in lab.values() for c in r["checks"] if c["expected"]}
    assert "DOUBLE, HIT, STAND or SURRENDER in capitals" in expected["format"]
    assert expected["natural"].startswith("it answers HIT or STAND,")
    classic = check_all(tmp_path, {"double": players["double"]})["double"]
    assert failures(classic) == [("format", "unknown-move")]
    assert "A move must be HIT or STAND" in told(classic)


def test_a_21_that_needs_no_answer_does_not_pass_drawn_21(tmp_path):
    player = variant(tmp_path, "ada", DOUBLES_ON_11)
    report = check_all(tmp_path, {"ada": player}, 'game.rules = "lab"')["ada"]
    assert (failures(report), not_reached(report)) == (
        [],
        dict.fromkeys(["result-loss", "bust", "drawn-21", "surrender", "chips-surrender"]),
    )


@pytest.mark.parametrize(("file", "words"), [("plan.c", "error"), ("plan.py", "SyntaxError")])
def test_a_strategy_that_does_not_compile_fails(tmp_path, file, words):
    (tmp_path / file).write_text("not code at all (")
    path = write_players(tmp_path, {}, f'[game]\nrules = "lab"\n[[player]]\nstrategy = "{file}"')
    done = run("bj-tourney", "check", path)
    assert done.returncode == 1 and "FAILED starts" in done.stdout and words in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["./missing"], 'there is no "./missing"'),
        (["none.toml"], "there is no none.toml"),
        (["a.toml", "bjplayer"], "either one players.toml"),
        (["bjplayer", "1", "10", "6", "100"], "so leave them out"),
        (["bjplayer", "--tables", "0"], "--tables"),
        (["bjplayer", "--junit", "."], "cannot write"),
        (["bjplayer", "--junit", "players.toml"], "Choose another name"),
        (["bjplayer", "--junit", "-", "--json"], "not both"),
        (["bjplayer", "--markdown", "-", "--json"], "not both"),
    ],
)
def test_bad_arguments(tmp_path, arguments, words):
    done = run("bj-tourney", "check", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_an_interrupt_leaves_no_player_running(tmp_path):
    script = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    path = write_players(tmp_path, {"a": [sys.executable, "-c", script]}, "[timeouts]\nstart = 600")
    with subprocess.Popen([BIN / "bj-tourney", "check", path]) as process:
        pid = wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        os.kill(process.pid, signal.SIGINT)
    assert process.returncode == 130 and not psutil.pid_exists(int(pid))


@linux_only
@pytest.mark.parametrize("confine", ["true", "false"])
def test_a_player_that_dies_at_once_is_told_if_it_was_confined(tmp_path, confine):
    require("cc")
    (tmp_path / "ada").mkdir()
    player = {"command": ["sh", "-c", "echo > log; exit 1"], "dir": "ada"}
    path = write_players(tmp_path, {"ada": player}, f"limits.confine = {confine}")
    done = run("bj-tourney", "check", path)
    assert done.returncode == 1 and ("It ran confined" in done.stdout) == (confine == "true")
