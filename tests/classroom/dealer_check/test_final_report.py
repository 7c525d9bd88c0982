"""A dealer's final report is read in any wording, and is never guessed at."""

import pytest

from blackjack.classroom.dealer_check.dealer_game import DealerGame, GamePlan, PlayerPlan
from blackjack.classroom.dealer_check.final_report import FinalReport
from blackjack.classroom.dealer_check.player_logs import PlayerLog, SeenHand
from blackjack.game.cards import parse_cards
from blackjack.game.place import LOSS, WIN

CHIPS = (29_950, 30_412, 28_807)


def each(form, first=1):
    def write(chips):
        return "".join(
            form.format(n=seat + first, path=f"./player{seat + 1}", c=left, gain=left - 30_000)
            for seat, left in enumerate(chips)
        )

    return write


PLAIN = each("Player {n}: {c} chips\n")
WORDINGS = {
    "from 0": each("Player {n} has {c}\n", first=0),
    "from 0, with paths": each("Player {n} ({path}) has {c}\n", first=0),
    "by path": each("{path} {c:,}\n"),
    "chips first": each("{c} chips for seat {n}\n"),
    "a table": lambda chips: "seat hands chips\n" + each("{n} 250 {c}\n")(chips),
    "a table on its side": lambda chips: "P1\tP2\tP3\n" + each("{c}\t")(chips),
    "one line": each("p{n}={c} "),
    "one line, chips first": each("{c} for P{n}, "),
    "CSV": each("{n},{c}\n"),
    "a list": lambda chips: str(list(chips)),
    "money": each("Player #{n}: ${c:,.2f} ({gain:+})\n"),
    "blocks": each("Player {n} (pid 3100{n})\n  start: 30000\n  end: {c}\n"),
    "colours": each("\x1b[1mPlayer {n}\x1b[0m \x1b[32m{c}\x1b[0m\n"),
    "German": lambda chips: each("Spieler {n}: {c:,} Chips.\n")(chips).replace(",", "."),
    "French": lambda chips: each("Joueur {n} : {c:,} jetons\n")(chips).replace(",", "\u202f"),
    "ranked": lambda chips: each("{n}. {c}\n")(sorted(chips)),
    "a winner": lambda chips: f"{PLAIN(chips)}Player 2 wins with {chips[1]}!\n",
    "goodbyes": lambda chips: PLAIN(chips) + each("Player {n} (3100{n}) exited with 0\n")(chips),
    "after running totals": lambda chips: PLAIN(CHIPS) + PLAIN([30_001] * 3) * 9 + PLAIN(chips),
}


def game_with(stdout, chips=CHIPS, stderr=""):
    """Make a game whose results come to `chips`."""
    cards = parse_cards("TC,9C")
    hands = [
        SeenHand(1, abs(n - 30_000), cards, 0, WIN if n > 30_000 else LOSS, cards, ())
        for n in chips
    ]
    logs = [PlayerLog(seat, hands=[hand]) for seat, hand in enumerate(hands, 1)]
    return DealerGame(GamePlan([PlayerPlan()] * len(chips), 1), 0, False, stdout, stderr, logs)


def verdict(stdout, stderr=""):
    game = game_with(stdout, stderr=stderr)
    report = FinalReport(game)
    if found := report.missing():
        return found.diagnosis
    if not report.has_totals():
        return "unread"
    found = report.payouts(game.logs)
    return found.diagnosis if found else "right"


@pytest.mark.parametrize("name", WORDINGS)
def test_right_chips_pass_and_one_chip_more_fails(name):
    assert verdict(WORDINGS[name](CHIPS)) == "right"
    assert verdict(WORDINGS[name]((*CHIPS[:2], CHIPS[2] + 1))) == "wrong-chips"


@pytest.mark.parametrize(
    ("stdout", "expected"),
    [
        ("", "no-report"),
        ("Game over after 1200 rounds\n", "no-report"),
        ("Game outcome:\n" + PLAIN(CHIPS[:2]), "no-report"),
        (PLAIN([30_000] * 3), "wrong-chips"),
        (each("{n} | {c}\n")([30_000] * 3), "wrong-chips"),
        (PLAIN([-7, 0, 4_195_840]), "wrong-chips"),
        (each("Player {n} is broke!\n")(CHIPS), "wrong-chips"),
        (each("Player {n}: {c}.5\n")(CHIPS), "wrong-chips"),
        (PLAIN(CHIPS[::-1]), "wrong-order"),
        (each("Player {n}: {gain:+}\n")(CHIPS), "unread"),
        (each("Player {n} began with 30000 and won {gain}\n")(CHIPS), "unread"),
        (each("Player {n} has about thirty thousand\n")(CHIPS), "unread"),
    ],
)
def test_a_report_without_the_right_totals(stdout, expected):
    assert verdict(stdout) == expected


def test_stderr_is_read_only_if_stdout_has_no_report():
    assert verdict("", stderr=PLAIN(CHIPS)) == "right"
    assert verdict(PLAIN([29_000] * 3), stderr=PLAIN(CHIPS)) == "wrong-chips"


@pytest.mark.parametrize(
    ("line", "is_wrong"),
    [
        ("Player 1: 0 chips", False),
        ("Player 1 is broke!", False),
        ("Player 1 lost all 30000 chips in round 2", False),
        ("Player 1: 30000 chips" + "\nPlayer 2: 30002 chips" * 20, False),
        ("Player 1: 30000 chips", True),
        ("Player 1: -5 chips", True),
    ],
)
def test_a_broke_player_may_be_reported_in_any_words_but_not_with_chips(line, is_wrong):
    game = game_with(f"{line}\nPlayer 2: 30004 chips\n", (0, 30_004))
    assert bool(FinalReport(game).not_broke()) == is_wrong
