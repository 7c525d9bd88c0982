"""`check` follows the rules and the protocol: correct players pass, and each bug fails once."""

import json
import random
from typing import get_args
from xml.etree import ElementTree

import pytest

from blackjack.classroom.checklist import EVERY_PLAYER_CHECK, PLAYER_CHECKS, player_checks
from blackjack.game.moves import Double, NaturalPays, Surrender
from blackjack.game.rules import Game
from tests.classroom.check.checking import check_all, failures, not_reached, told
from tests.field import toml_table
from tests.support import ROOT, linux_only, run

pytestmark = linux_only  # elsewhere a sleep and a wait for input look alike

BRISK = "[timeouts]\nstart = 1\nmove = 0.3\n"
CASINO = {"rules": "casino", "surrender": "late", "resplit_aces": True, "rounds": 20}
OLD_TABLE = {"double": "two-cards", "surrender": "late", "natural_pays": "6:5", "rounds": 20}
LAB = {"rules": "lab", "rounds": 20}
LIMITS = {"protocol": "prompted", "min_bet": 5, "max_bet": 50, "rounds": 20}

# For each game, each bug's check, diagnosis, and some words of what the student is told.
PROMPTED_BUGS = {
    "+answers-seen": ("other-lines", "answers-other-line", "when the seen lines were left out"),
    "+answers-all": ("other-lines", "answers-other-line", "They are no questions"),
    "+searches-line": ("other-lines", "answers-other-line", "has min_bet in it"),
    "+crashes-on-result": ("other-lines", "upset-by-other-line", "the result lines were left"),
    "+short-buffer": ("long-hand", "short-buffer", "1,024 bytes"),
    "+short-seen": ("long-hand", "short-buffer", "1,024 bytes"),
    "+no-flush": ("first-bet", "no-flush", "fflush(stdout)"),
    "+moves-unflushed": ("flush", "no-flush", "It printed its move"),
    "+scanf-newline": ("first-bet", "reads-ahead", "Do not end a scanf format"),
    "+lower-case": ("format", "lower-case", "capitals"),
    "+read-is-a-line": ("lines-together", "loses-lines", "each line came alone"),
    "+read-is-whole-lines": ("lines-in-pieces", "partial-read", "a byte at a time"),
    "+crashes-on-tie": ("result-tie", "crash", "SIGABRT"),
    "+ignores-insure": ("insurance", "ignores-insure", "answer NO"),
    "+insures-with-a-move": ("insurance", "not-yes-or-no", "Answer YES or NO"),
    "+doubles-late": ("legal-moves", "after-a-hit", "only on a hand of two cards"),
    "+splits-on-credit": ("legal-moves", "cannot-afford", "SPLIT needs a second bet"),
    "+hits-split-aces": ("legal-moves", "on-split-aces", "gets one card"),
    "+waits-on-natural": ("natural", "ignores-question", "No move line comes on a hand of 21"),
    "+waits-after-peek": ("peek", "ignores-question", "when the dealer peeks"),
    "+waits-after-double": ("double", "ignores-question", "No move line comes after DOUBLE"),
    "+waits-on-split-aces": ("split-aces", "ignores-question", "on a split ace"),
    "+chips-from-result": ("split", "misreads-results", "result WIN,TIE 1020"),
    "+always-bets-2": ("legal-bets", "bet-too-large", "The number in the bet line"),
    "+one-shuffle": ("shuffle", "upset-by-shuffle", "fewer shuffles"),
    "+leaves-at-unknown": ("new-lines", "upset-by-new-line", "skip each line"),
    "+counts-words": ("extra-words", "upset-by-extra-words", "count the words from its start"),
    "+fails-at-eof": ("exit-at-eof", "bad-exit", "after end of file"),
    "+fails-when-broke": ("exit-at-eof", "bad-exit", "its last chip"),
}
CLASSIC_PLAYER = ("first-bet", "wrong-protocol", "such as --rules classic")
BUGS = [
    (
        CASINO,
        {f"prompted {switches}": found for switches, found in PROMPTED_BUGS.items()}
        | {"player": CLASSIC_PLAYER, "player +never-hits": CLASSIC_PLAYER},
    ),
    (
        LIMITS,
        {
            "prompted +ignores-limits": ("first-bet", "bet-outside-limits", "min_bet in the rules"),
            "player": ("first-bet", "wrong-protocol", "check --min-bet 5 --max-bet 50 PROGRAM"),
        },
    ),
    (
        OLD_TABLE,
        {
            f"player +two-cards +late {switches}": found
            for switches, found in {
                "+stands-after-double": ("double", "move-for-bet", "Make no other move"),
                "+doubles-late": ("double", "after-a-hit", "only on a hand of two cards"),
                "+doubles-on-credit": ("double", "cannot-afford", "needs a second bet"),
                "+card-after-surrender": ("surrender", "waits-for-more", "no card comes"),
                "+surrenders-late": ("surrender", "after-a-hit", "only on a hand of two cards"),
                "+double-is-single": ("chips-double", "miscount", "with 25 chips, stakes 4"),
                "+half-rounds-up": ("chips-surrender", "miscount", "bet of 1 it costs 1"),
                "+never-too-late": ("chips-surrender", "miscount", "it costs the whole bet"),
                "+always-3-to-2": ("chips-natural", "miscount", "pays 6:5"),
                "+win-pays-double": ("chips-win", "miscount", "A win on a bet of 2 pays 2"),
            }.items()
        },
    ),
    (
        LAB,
        {
            "player +any-time +double-is-twice": ("chips-double", "miscount", "3 chips, stakes 3"),
            "player +early +card-after-surrender": ("surrender", "waits-for-more", "no card comes"),
            "prompted": ("first-bet", "wrong-protocol", "--rules lab --protocol prompted"),
        },
    ),
    (
        CASINO | {"reshuffle_below": 1000},
        {"prompted +one-shuffle": PROMPTED_BUGS["+one-shuffle"]},
    ),
    (
        CASINO | {"reshuffle_below": 15},
        {"prompted +crashes-on-tie": PROMPTED_BUGS["+crashes-on-tie"]},
    ),
    (
        {"reshuffle_below": 1000, "rounds": 20},
        {"player +no-handler": ("signal", "no-signal-handler", "SIGUSR1 announces")},
    ),
]


def reports_under(keys, players, programs, folder):
    """Check each of `players`, which are a program's name and its switches."""
    commands = {}
    for player in players:
        name, *switches = player.split()
        commands[player] = {"command": [programs / name, *switches]}
        if "+own-protocol" in switches:
            commands[player]["protocol"] = "prompted"
    return check_all(folder, commands, BRISK + toml_table("[game]", keys))


@pytest.fixture(scope="module")
def buggy(programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("buggy")
    return [reports_under(keys, players, programs, folder) for keys, players in BUGS]


@pytest.mark.parametrize(
    ("game", "player"), [(n, player) for n, (_, players) in enumerate(BUGS) for player in players]
)
def test_a_bug_is_one_failure_with_its_cause(buggy, game, player):
    check, diagnosis, words = BUGS[game][1][player]
    report = buggy[game][player]
    assert failures(report) == [(check, diagnosis)]
    assert words in told(report)
    assert set(not_reached(report).values()) <= {check, None}


@pytest.mark.parametrize(
    "bug", ["+ignores-insure", "+always-bets-2", "+leaves-at-unknown", "+waits-on-natural"]
)
def test_a_narrow_bug_blocks_only_the_whole_game(buggy, bug):
    assert list(not_reached(buggy[0][f"prompted {bug}"])) == ["full-game"]


def test_a_chart_reaches_every_check_and_a_cautious_player_loses_none(programs, tmp_path):
    chart, cautious = reports_under(
        CASINO, ["prompted", "prompted +cautious"], programs, tmp_path
    ).values()
    assert chart["passed"] and not_reached(chart) == {}
    avoided = "aces bust drawn-21 double surrender split split-aces resplit double-after-split"
    assert cautious["passed"] and not_reached(cautious) == dict.fromkeys(avoided.split())
    (classic,) = reports_under(OLD_TABLE, ["player +two-cards +late"], programs, tmp_path).values()
    assert classic["passed"] and not_reached(classic) == {}


def random_keys(chance):
    """Return keys of `[game]` that make sense together."""
    while True:
        keys = {
            "rounds": 30,
            "decks": chance.choice([1, 2, 8]),
            "reshuffle_below": chance.choice([0, 5, 52, 110, 1000]),
            "natural_pays": chance.choice(get_args(NaturalPays)),
            "double": chance.choice(get_args(Double)),
            "surrender": chance.choice(get_args(Surrender)),
            "hit_soft_17": chance.random() < 0.5,
            "hit_on_21": chance.random() < 0.3,
            **chance.choice([{}, {}, {"min_bet": 5}, {"min_bet": 3, "max_bet": 7}, {"max_bet": 1}]),
        }
        if chance.random() < 0.5:
            keys["split_hands"] = chance.randint(1, 4)
            for key in ("peek", "insurance", "double_after_split", "resplit_aces"):
                keys[key] = chance.random() < 0.5
        if not Game(**keys).contradictions(keys):
            return keys


def correct_players(game):
    """Return a cautious, a greedy and a random player, of each protocol that the game allows."""
    players = [f"prompted +own-protocol +{style}" for style in ("cautious", "greedy", "random")]
    if game.protocol == "classic":
        surrender = {"any-time": "early"}.get(game.surrender, game.surrender)
        knows = f"player +reads-limits +{game.double} +{surrender}"
        players += ["player +reads-limits +never-hits", f"{knows} +greedy", f"{knows} +random"]
    return players


@pytest.mark.parametrize("seed", range(6))
def test_correct_players_lose_nothing_under_any_rules(programs, tmp_path, seed):
    keys = random_keys(random.Random(seed))
    reports = reports_under(keys, correct_players(Game(**keys)), programs, tmp_path)
    for name, report in reports.items():
        assert (failures(report), report["warnings"]) == ([], []), (keys, name, told(report))
        assert not any(not_reached(report).values()), (keys, name)


@pytest.mark.parametrize(
    ("keys", "extra"),
    [
        ({}, ""),
        ({"natural_pays": "6:5", "hit_soft_17": True, "decks": 1}, ""),
        ({"rules": "lab"}, "double surrender"),
        ({"double": "10-11", "peek": True}, "peek double"),
        ({"split_hands": 2, "insurance": True}, "insurance split split-aces"),
        (
            {"rules": "casino", "double_after_split": False},
            "insurance peek double split split-aces resplit",
        ),
    ],
)
def test_only_the_rules_in_play_have_checks(keys, extra):
    plain = player_checks(Game(), "prompted")
    assert [c for c in player_checks(Game(**keys), "prompted") if c not in plain] == extra.split()
    assert len(plain) == len(PLAYER_CHECKS) == 25
    assert not {"signal", "chips-win", "exit-at-zero"} & set(plain)


def test_the_manual_lists_every_check():
    manual = (ROOT / "docs" / "check.md").read_text()
    assert [check for check in EVERY_PLAYER_CHECK if f"| `{check}` |" not in manual] == []


def test_every_output_names_the_rules(programs, tmp_path):
    rules, options = (
        "casino rules with peek = false, 6 decks",
        ("--rules", "casino", "--set", "peek=false"),
    )
    files = ("--junit", "j.xml", "--markdown", "m.md")
    done = run("bj-tourney", "check", "true", *options, *files, cwd=tmp_path)
    assert f"Checked under {rules}, with the prompted protocol." in done.stdout
    assert rules in (tmp_path / "m.md").read_text()
    properties = ElementTree.parse(tmp_path / "j.xml").iter("property")
    assert [each.get("value") for each in properties] == [rules, "prompted"]
    (report,) = json.loads(run("bj-tourney", "check", "true", *options, "--json").stdout)[
        "programs"
    ]
    assert (report["rules"], report["protocol"]) == (rules, "prompted")
