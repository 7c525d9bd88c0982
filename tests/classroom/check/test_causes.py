"""Legal players pass, and each bug is reported once, under the right check, with its cause."""

import sys

import pytest

from tests.classroom.check.checking import check_all, failures, not_reached, told
from tests.support import FAULTY, compile_c, linux_only
from tests.test_players import PROMPTED, SOURCES, build

pytestmark = linux_only  # elsewhere a sleep and a loop look alike

NEVER_HITS = {"bust", "drawn-21"}
NEVER_PLAYS_ON = {"bust", "result-loss"}  # its first loss ends its game
LEGAL = {
    "": set(),
    "+all-in": NEVER_PLAYS_ON,
    "+all-in +hits-to-21": NEVER_PLAYS_ON,
    "+bets-1 +hits-to-21": set(),
    "+bets-10 +counts-rounds +crlf": set(),
    "+random": set(),
    "+slow-start": set(),
    "+never-hits": NEVER_HITS,
    "+never-hits +answers-ahead": NEVER_HITS,
}

PLANTED = {
    "+no-flush": ("first-bet", "late-flush", "together with a later answer"),
    "+waits-to-be-asked": ("first-bet", "waits-to-be-asked", "never asks for a bet"),
    "+moves-unflushed": ("flush", "late-flush", "Its move only appeared"),
    "+scanf-newline": ("flush", "late-flush", "Do not end a scanf format"),
    "+reads-arguments": ("first-bet", "late-flush", "are arguments, not input"),
    "+segfaults-on-tie": ("result-tie", "crash", "-fsanitize=address"),
    "+no-newline": ("format", "no-newline", '"2" without a newline'),
    "+float-bet": ("format", "not-whole", '"2.0"'),
    "+banner": ("stray-output", "stray-output", "real answer came on the next line"),
    "+labels-bet": ("stray-output", "stray-output", '"Bet: 2"'),
    "+prints-total": ("stray-output", "stray-output", 'wrote "19"'),
    "+dawdles": ("ordinary-hands", "slow", "came, but too late"),
    "+dozes": ("ordinary-hands", "asleep", "Look for a sleep"),
    "+skips-dealers-hand": ("ordinary-hands", "skips-dealers-hand", "was left out"),
    "+read-is-a-line": ("lines-together", "loses-lines", "each line came alone"),
    "+read-is-whole-lines": ("lines-in-pieces", "partial-read", "a byte at a time"),
    "+small-buffer": ("long-hand", "short-buffer", "36 bytes"),
    "+crashes-on-tie": ("result-tie", "crash", "SIGABRT"),
    "+stands-when-bust": ("bust", "move-after-bust", "do not write a move"),
    "+silent-on-21": ("natural", "silent-on-21", "over at 21"),
    "+aces-are-1": ("aces", "ace-stays-1", "An ace counts 11"),
    "+hits-on-21": ("natural", "hits-on-21", "must be STAND"),
    "+silent-on-21 +hits-to-21": ("drawn-21", "silent-on-21", "over at 21"),
    "+always-bets-10": ("chips-loss", "bet-too-large", "had only 5 chips"),
    "+bets-a-tenth": ("chips-loss", "bet-too-small", "It had 9 chips"),
    "+bust-is-free": ("chips-loss", "miscount", "BUST on a bet of 2 costs 2"),
    "+win-pays-double": ("chips-win", "miscount", "has more chips than"),
    "+any-21-pays-more": ("chips-win", "miscount", "is not a natural"),
    "+tie-loses": ("chips-tie", "miscount", "has fewer chips than"),
    "+tie-loses +all-in": ("chips-tie", "miscount", "has fewer chips than"),
    "+natural-even": ("chips-natural", "miscount", "bet of 2 it wins 3"),
    "+rounds-up": ("chips-natural", "miscount", "bet of 1 it wins 1"),
    "+never-counts": ("exit-at-zero", "bets-when-broke", "does not notice"),
    "+ignores-eof": ("exit-at-eof", "plays-on", "after end of file"),
    "+handler-resets": ("signal", "handler-reset", "survived the first"),
    "+ignores-eintr": ("signal", "upset-by-signal", "without the signal"),
    "+one-round-short": ("full-game", "left-early", "round 200"),
}

SHIPPED = {
    "aces_always_11": ("aces", "ace-stays-11", "The hand is worth 13"),
    "babbles": ("stray-output", "stray-output", "DEBUG"),
    "bets_zero": ("first-bet", "bet-too-small", "bet 0"),
    "binary": ("format", "binary", "not text"),
    "closes_stdin": ("ordinary-hands", "closed-input", "standard input"),
    "closes_stdout": ("ordinary-hands", "closed-output", "standard output"),
    "crashes": ("ordinary-hands", "crash", "about to follow a null pointer"),
    "endless_line": ("format", "endless-line", "1,024 bytes"),
    "eof_crash": ("exit-at-eof", "bad-exit", "raises EOFError"),
    "hits_on_21": ("drawn-21", "hits-on-21", "must be STAND"),
    "interrupted_read": ("signal", "interrupted-read", "SA_RESTART"),
    "leaves_grandchild": ("ordinary-hands", "left-early", "status 0 in round 3"),
    "lingers": ("exit-at-eof", "lingers", "still running"),
    "loops": ("ordinary-hands", "busy", "endless loop"),
    "lower_case": ("format", "lower-case", "capitals"),
    "miscounts_chips": ("chips-natural", "miscount", "has more chips than"),
    "never_reads": ("reads-input", "never-reads", "without reading a byte"),
    "no_flush": ("first-bet", "no-flush", "but sent it only when the program ended"),
    "no_signal_handler": ("signal", "no-signal-handler", "killed by SIGUSR1"),
    "overbets": ("first-bet", "bet-too-large", "fourth argument"),
    "silent": ("first-bet", "silent", "neither computing nor reading"),
    "sleeps": ("ordinary-hands", "asleep", "round 3"),
}
SHIPPED_SOURCES = [path for path in FAULTY.iterdir() if path.suffix in (".py", ".c")]


@pytest.fixture(scope="module")
def variants(programs, tmp_path_factory):
    players = {
        switches or "plain": [programs / "player", *switches.split()]
        for switches in (*LEGAL, *PLANTED, "+says-goodbye", "+exits-1")
    }
    return check_all(tmp_path_factory.mktemp("variants"), players)


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped")
    players = {
        path.stem: [sys.executable, "-S", path]
        if path.suffix == ".py"
        else [compile_c(path, folder / path.stem)]
        for path in SHIPPED_SOURCES
        if path.stem != "_honest"
    }
    return check_all(folder, players)


@pytest.mark.parametrize("switches", LEGAL)
def test_a_legal_strategy_passes_and_misses_only_what_it_avoids(variants, switches):
    report = variants[switches or "plain"]
    assert (failures(report), report["warnings"]) == ([], [])
    assert not_reached(report) == dict.fromkeys(LEGAL[switches])


@pytest.mark.parametrize("switches", PLANTED)
def test_a_planted_bug_is_one_failure(variants, switches):
    check, diagnosis, words = PLANTED[switches]
    report = variants[switches]
    assert failures(report) == [(check, diagnosis)]
    assert words in told(report)
    assert set(not_reached(report).values()) <= {check, None}


@pytest.mark.parametrize("name", SHIPPED)
def test_a_faulty_player_gets_its_own_diagnosis(shipped, name):
    check, diagnosis, words = SHIPPED[name]
    assert failures(shipped[name]) == [(check, diagnosis)]
    assert words in told(shipped[name])


def test_no_faulty_player_is_left_out_or_shares_a_diagnosis(shipped):
    assert set(shipped) == {*SHIPPED, "floods_stderr"}
    assert len({diagnosis for _, diagnosis, _ in SHIPPED.values()}) == len(SHIPPED)


def test_what_is_untidy_but_legal_gets_a_warning(shipped, variants):
    for report, words in (
        (shipped["floods_stderr"], "100 MB to stderr"),
        (variants["+says-goodbye"], '"Goodbye!"'),
    ):
        assert report["passed"] and words in report["warnings"][0]["text"]


def test_one_way_of_leaving_badly_is_one_failure(variants):
    assert failures(variants["+exits-1"]) == [("exit-at-eof", "bad-exit")]
    assert not_reached(variants["+exits-1"]) == {"exit-at-zero": "exit-at-eof"}


def test_a_check_that_a_fault_kept_from_being_tried_has_not_passed(variants):
    assert not_reached(variants["+silent-on-21 +hits-to-21"])["lines-together"] == "drawn-21"


@pytest.mark.parametrize("switches", ["+silent-on-21", "+hits-on-21", "+stands-when-bust"])
def test_a_mistake_on_21_or_on_a_bust_does_not_cost_the_aces(variants, switches):
    assert "aces" not in not_reached(variants[switches])


def test_no_cause_is_claimed_for_a_bare_crash(variants):
    (crash,) = [c for c in variants["+crashes-on-tie"]["checks"] if c["state"] == "failed"]
    assert crash["cause"] == "" and crash["transcript"][-2] == "< TIE"


def test_every_honest_player_passes(tmp_path):
    players = {"house": "bjplayer"}
    for name in SOURCES:
        (tmp_path / name).mkdir()
        protocol = "prompted" if name in PROMPTED else "classic"
        players[name] = {"command": [build(name, tmp_path / name)], "protocol": protocol}
    reports = check_all(tmp_path, players, "[timeouts]\nstart = 60\nmove = 10")
    assert {name: failures(report) for name, report in reports.items() if failures(report)} == {}
    missed = {name: not_reached(report) for name, report in reports.items() if not_reached(report)}
    assert missed == {"never_bust.py": {"bust": None}}
