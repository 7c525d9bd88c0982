"""Fair readings of the rules pass, and each planted bug fails its own check and no other."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from blackjack.classroom.checklist import DEALER_CHECKS
from tests.classroom.check.checking import failures, not_reached
from tests.classroom.dealer_check.examining import examine
from tests.support import BIN, ROOT, compile_c, linux_only, require, run

# Choices that even --strict allows, and the later checks that they bear on.
LEGAL = {
    "+house-first +signal-after-bets +announces-first +two-writes +kills-at-once +status-1": (
        "full-table", "dying-player", "leftovers", "bad-arguments",
    ),
    "+signal-after-results +terminates +clock-seed": ("seed", "broke-player", "leftovers"),
}  # fmt: skip

PLANTED = {
    "swaps-arguments": ("arguments", '"3 2 250 30000" instead of "3 250 2 30000"'),
    "writes-10": ("protocol", '"8C,10S|9H"'),
    "no-flush": ("protocol", "hung in round 1"),
    "skips-21": ("protocol", "did not wait for a move at 21"),
    "one-round-short": ("rounds", "only 249 of 250 rounds"),
    "leaks-pipes": ("ends", "Close those before exec"),
    "natural-is-21": ("results", "A natural beats a drawn 21"),
    "ties-lose": ("results", "is TIE"),
    "hits-soft-17": ("dealer-draws", "soft 17"),
    "rests-when-all-bust": ("dealer-draws", "stood on"),
    "natural-even": ("payouts", "a natural is paid 1:1"),
    "rounds-up": ("payouts", "rounded up"),
    "endless-shoe": ("shoe", "times in rounds"),
    "same-order": ("shoe", "the same cards"),
    "shuffles-at-52": ("shuffle-point", "with 52 cards left"),
    "no-signal": ("shuffle-signal", "player 1 no SIGUSR1"),
    "signals-first-seat": ("shuffle-signal", "player 2 no SIGUSR1"),
    "signals-always": ("shuffle-signal", "without a shuffle"),
    "signals-at-spawn": ("shuffle-signal", "before the players can set a handler"),
    "four-seats": ("full-table", "0 players running instead of 8"),
    "ignores-seed": ("seed", "different cards in two games"),
    "no-seed-option": ("seed", "does not understand"),
    "stops-at-broke": ("broke-player", "lost all its chips"),
    "refuses-all-in": ("broke-player", "Look for >="),
    "sigpipe": ("dying-player", "Ignore SIGPIPE"),
    "quits-at-a-death": ("dying-player", "status 1"),
    "never-waits": ("leftovers", "Call wait()"),
    "allows-one-deck": ("bad-arguments", "1 deck"),
}
STRICT_ONLY = {
    "hole-first": ("protocol", "does not start with its up card"),
    "exits-1": ("ends", "status 1"),
    "wrong-heading": ("report", '"Results:'),
    "fixed-default": ("seed", "in each game without -s"),
    "small-seeds": ("seed", "status 2"),
    "never-broke": ("broke-player", "is broke!"),
    "dropped-loses-all": ("dying-player", "0 chips"),
    "allows-overbets": ("bad-answer", "bet more than it had"),
    "never-kills": ("leftovers", "SIGKILL"),
    "refuses-silently": ("bad-arguments", "nothing to stderr"),
}
HANGS = ("no-flush", "leaks-pipes", "never-kills")

STUDENTS = Path(__file__).with_name("dealers")
STDIO, RAW, PYTHON, NODE = (
    "stdio_getopt.c",
    "raw_sigchld.c",
    "with_subprocess.py",
    "with_promises.js",
)
# A student's dealer, the check that is to fail, its diagnosis, and the edit that makes the bug.
EDITS = [
    (STDIO, "payouts", "wrong-chips", "p->bet * 3 / 2", "(p->bet * 3 + 1) / 2"),
    (STDIO, "bad-arguments", "not-refused", "game[2], 1,", "game[2], 0,"),
    (STDIO, "dying-player", "sigpipe", "signal(SIGPIPE, SIG_IGN);", ""),
    (STDIO, "bad-answer", "broken-off", "if (p->bet < 1) p->bet = 1;", "if (!p->bet) raise(11);"),
    (RAW, "payouts", "wrong-chips", "bet[i] + bet[i] / 2", "bet[i]"),
    (RAW, "seed", "not-repeated", "srandom(atoi(argv[2]))", "srandom(getpid())"),
    (RAW, "shuffle-signal", "missing-signal", "if (low) kill", "if (low && i) kill"),
    (RAW, "broke-player", "not-broke", "== 0) drop(i)", "== 0) drop(i), chips[i]--"),
    (PYTHON, "payouts", "wrong-chips", '"BUST", -self.bet', '"BUST", 0'),
    (PYTHON, "dealer-draws", "draws-too-long", "total(house) < 17", "total(house) <= 17"),
    (NODE, "dealer-draws", "draws-too-long", "< 17)", '< 17 || total([...house, "T"]) == 17)'),
    (NODE, "report", "wrong-order", "players.forEach", "players.reverse().forEach"),
]  # fmt: skip


def students_dealer(folder, name, old="", new=""):
    """Return the command of a student's dealer, built with `new` in place of `old`."""
    text = (STUDENTS / name).read_text()
    assert not old or text.count(old) == 1
    (source := folder / name).write_text(text.replace(old, new))
    if source.suffix == ".c":
        return [compile_c(source, folder / "dealer", "-w", "-O0")]
    return [require("node") if source.suffix == ".js" else BIN / "python", source]


@pytest.mark.parametrize("bug", PLANTED | STRICT_ONLY)
async def test_a_planted_bug_is_caught_by_its_own_check(programs, monkeypatch, bug):
    check, words = (PLANTED | STRICT_ONLY)[bug]
    options = {"only": [check], "strict": bug in STRICT_ONLY, "patience": 1 if bug in HANGS else 30}
    report = await examine(monkeypatch, programs, programs / "dealer", f"+{bug}", **options)
    assert [failure.id for failure in report.failures] == [check]
    assert words in f"{report.failures[0].message} {report.failures[0].cause}"


async def test_a_signal_a_moment_after_the_start_costs_the_same_check_and_no_other(
    programs, monkeypatch
):
    report = await examine(monkeypatch, programs, programs / "dealer", "+signals-soon")
    assert [(each.id, each.diagnosis) for each in report.failures] == [
        ("shuffle-signal", "early-signal")
    ]


async def test_what_the_assignment_allows_is_at_most_a_warning(programs, monkeypatch):
    switches = [f"+{bug}" for bug in STRICT_ONLY]
    report = await examine(monkeypatch, programs, programs / "dealer", *switches)
    assert {check.state for check in report.checks} == {"passed"}
    topics = {f"strict:{check}" for check in ("protocol", "ends", "report", "bad-arguments")}
    assert {warning.topic for warning in report.warnings} == topics


@pytest.mark.parametrize("name", ["honest_dealer.c", STDIO, RAW, PYTHON, NODE])
async def test_a_students_correct_dealer_passes_every_check(tmp_path, monkeypatch, name):
    report = await examine(monkeypatch, tmp_path, *students_dealer(tmp_path, name))
    assert [(check.id, check.message) for check in report.checks if check.state != "passed"] == []


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: f"{edit[0]}-{edit[1]}")
async def test_a_bug_in_a_students_dealer_is_caught_by_its_own_check(tmp_path, monkeypatch, edit):
    name, check, diagnosis, old, new = edit
    command = students_dealer(tmp_path, name, old, new)
    report = await examine(monkeypatch, tmp_path, *command, only=[check])
    assert [(failure.id, failure.diagnosis) for failure in report.failures] == [(check, diagnosis)]


async def test_a_dealer_that_does_not_wait_fails_only_for_that(tmp_path, monkeypatch):
    dealer = compile_c(STUDENTS / "honest_dealer.c", tmp_path / "dealer", "-DNO_WAIT")
    report = await examine(monkeypatch, tmp_path, dealer)
    assert [check.id for check in report.checks if check.state != "passed"] == ["leftovers"]
    assert not report.passed


@linux_only
async def test_a_dealer_must_wait_for_a_player_that_died_too(tmp_path, monkeypatch):
    living = "for (int i = 0; i < count; i++) if (players[i].alive) waitpid(players[i].pid, 0, 0);"
    command = students_dealer(tmp_path, STDIO, "while (wait(NULL) > 0) {}", living)
    (failure,) = (await examine(monkeypatch, tmp_path, *command, only=["leftovers"])).failures
    assert "left a zombie. In that game player 1 died" in failure.message


async def test_a_report_that_cannot_be_read_earns_no_more_than_wrong_payouts(tmp_path, monkeypatch):
    command = students_dealer(
        tmp_path, STDIO, "hands, players[i].chips", "hands, players[i].chips - chips"
    )
    report = await examine(monkeypatch, tmp_path, *command, only=[])
    assert [(each.id, each.diagnosis) for each in report.failures] == [("report", "unread-report")]
    assert [check.id for check in report.checks if check.blocked_by] == ["payouts"]


def check_dealer(dealer, *options):
    done = run("bj-tourney", "check-dealer", dealer, "--json", *options, timeout=170)
    return done.returncode, json.loads(done.stdout)["programs"][0]


def test_our_own_dealer_passes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # in the repository, a check would list all that it may import
    status, report = check_dealer(BIN / "bjdealer", "--strict")
    assert (status, failures(report), not_reached(report), report["warnings"]) == (0, [], {}, [])


@pytest.mark.parametrize("switches", LEGAL)
async def test_a_fair_reading_passes(programs, monkeypatch, switches):
    argv = [programs / "dealer", *switches.split()]
    report = await examine(monkeypatch, programs, *argv, only=LEGAL[switches], strict=True)
    unpassed = {check.message for check in report.checks if check.state != "passed"}
    assert unpassed == {"left out by --only"}
    assert bool(report.warnings) == ("+status-1" in switches)


@linux_only
def test_a_process_that_is_no_player_counts_as_left_over(programs, tmp_path):
    options = ("--only", "leftovers", "--junit", tmp_path / "junit.xml")
    status, report = check_dealer(f"{programs / 'dealer'} +leaves-helper", *options)
    assert (status, failures(report)) == (1, [("leftovers", "process-left")])
    suites = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert (suites.get("tests"), suites.get("failures")) == (str(len(DEALER_CHECKS)), "1")


def test_only_takes_a_check_in_any_case_and_strict_demands_more(programs):
    status, report = check_dealer(
        f"{programs / 'dealer'} +small-seeds", "--only", "SEED", "--strict"
    )
    assert (status, failures(report)) == (1, [("seed", "not-started")])


def test_a_program_that_is_no_dealer_fails_once():
    done = run("bj-tourney", "check-dealer", "true")
    assert done.returncode == 1 and done.stdout.startswith("true: 1 failed, 18 not reached")
    assert "0 players running instead of 3" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["./missing"], 'there is no "./missing"'),
        (["players.toml"], "there is no players.toml"),
        (["true", "--only", "sead"], "seed"),
        (["true", "--timeout", "0"], "timeout must be a number of seconds"),
    ],
)
def test_bad_arguments(arguments, words):
    done = run("bj-tourney", "check-dealer", *arguments)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_the_manual_lists_every_check():
    manual = (ROOT / "docs" / "check-dealer.md").read_text()
    assert [check for check in DEALER_CHECKS if f"| `{check}` |" not in manual] == []
