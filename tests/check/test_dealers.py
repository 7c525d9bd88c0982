"""Fair readings of the rules pass, and each planted bug fails its own check and no other."""

import json
from xml.etree import ElementTree

import pytest

from blackjack.classroom.dealer_check import examiner
from blackjack.classroom.dealer_check.catalogue import CHECKS
from blackjack.runs.settings import Entrant
from blackjack.transport.program import Program
from tests.check.checking import failures, not_reached
from tests.support import BIN, ROOT, linux_only, run

LEGAL = [
    "+house-first +signal-after-bets +announces-first +two-writes +kills-at-once +status-1",
    "+signal-after-results +terminates +clock-seed",
]

PLANTED = {
    "swaps-arguments": ("arguments", '"3 2 250 30000" for "3 250 2 30000"'),
    "writes-10": ("protocol", '"8C,10S|9H"'),
    "no-flush": ("protocol", "hung in round 1"),
    "hole-first": ("protocol", "does not start with its up card"),
    "skips-21": ("protocol", "did not wait for a move at 21"),
    "one-round-short": ("rounds", "only 249 of 250 rounds"),
    "exits-1": ("ends", "status 1"),
    "leaks-pipes": ("ends", "close those before exec"),
    "natural-is-21": ("results", "A natural beats a drawn 21"),
    "ties-lose": ("results", "is TIE"),
    "hits-soft-17": ("dealer-draws", "soft 17"),
    "rests-when-all-bust": ("dealer-draws", "stood on"),
    "wrong-heading": ("report", '"Results:'),
    "natural-even": ("payouts", "a natural is paid 1:1"),
    "rounds-up": ("payouts", "rounded up"),
    "endless-shoe": ("shoe", "times in rounds"),
    "same-order": ("shoe", "the same cards"),
    "shuffles-at-52": ("shuffle-point", "with 52 cards left"),
    "no-signal": ("shuffle-signal", "player 1 no SIGUSR1"),
    "signals-first-seat": ("shuffle-signal", "player 2 no SIGUSR1"),
    "signals-always": ("shuffle-signal", "for no shuffle"),
    "signals-at-spawn": ("shuffle-signal", "before they can set a handler"),
    "four-seats": ("full-table", "0 of its 8 players"),
    "ignores-seed": ("seed", "different cards in two games"),
    "fixed-default": ("seed", "in each game without -s"),
    "small-seeds": ("seed", "status 2"),
    "no-seed-option": ("seed", "does not understand"),
    "never-broke": ("broke-player", "is broke!"),
    "stops-at-broke": ("broke-player", "went broke"),
    "sigpipe": ("dying-player", "Ignore SIGPIPE"),
    "quits-at-a-death": ("dying-player", "status 1"),
    "dropped-loses-all": ("dying-player", "0 chips"),
    "allows-overbets": ("bad-answer", "bet more than it had"),
    "never-waits": ("leftovers", "while player 1 still ran"),
    "never-kills": ("leftovers", "SIGKILL"),
    "allows-one-deck": ("bad-arguments", "1 deck"),
    "refuses-silently": ("bad-arguments", "nothing to stderr"),
}
HANGS = ("no-flush", "leaks-pipes", "never-kills")


@pytest.mark.parametrize("bug", PLANTED)
async def test_a_planted_bug_is_caught_by_its_own_check(programs, monkeypatch, bug):
    monkeypatch.setattr(examiner, "_LONG_GAME", examiner._LONG_GAME._replace(rounds=250))
    check, words = PLANTED[bug]
    dealer = Entrant(bug, Program((str(programs / "dealer"), f"+{bug}"), str(programs)))
    report = await examiner.check_dealer(dealer, 1 if bug in HANGS else 30, only=[check])
    assert [failure.id for failure in report.failures] == [check]
    assert words in f"{report.failures[0].message} {report.failures[0].cause}"


def check_dealer(dealer, *options):
    done = run("bj-tourney", "check-dealer", dealer, "--json", *options, timeout=170)
    return done.returncode, json.loads(done.stdout)["programs"][0]


def test_our_own_dealer_passes():
    status, report = check_dealer(BIN / "bjdealer")
    assert (status, failures(report), not_reached(report), report["warnings"]) == (0, [], {}, [])


@pytest.mark.parametrize("switches", LEGAL)
def test_a_fair_reading_passes(programs, switches):
    status, report = check_dealer(f"{programs / 'dealer'} {switches}")
    assert (status, failures(report), not_reached(report)) == (0, [], {})
    assert bool(report["warnings"]) == ("+status-1" in switches)


@linux_only
def test_a_process_that_is_no_player_counts_as_left_over(programs, tmp_path):
    options = ("--only", "leftovers", "--junit", tmp_path / "junit.xml")
    status, report = check_dealer(f"{programs / 'dealer'} +leaves-helper", *options)
    assert (status, failures(report)) == (1, [("leftovers", "process-left")])
    suites = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert (suites.get("tests"), suites.get("failures")) == (str(len(CHECKS)), "1")


def test_a_program_that_is_no_dealer_fails_once():
    done = run("bj-tourney", "check-dealer", "true")
    assert done.returncode == 1 and done.stdout.startswith("true: 1 failed, 18 not reached")
    assert "had 0 of its 3 players running" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["./missing"], 'there is no "./missing"'),
        (["players.toml"], "Name the dealer itself"),
        (["true", "--only", "sead"], "seed"),
        (["true", "--timeout", "0"], "--timeout"),
    ],
)
def test_bad_arguments(arguments, words):
    done = run("bj-tourney", "check-dealer", *arguments)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_the_manual_lists_every_check():
    manual = (ROOT / "docs" / "check-dealer.md").read_text()
    assert [check for check in CHECKS if f"| `{check}` |" not in manual] == []
