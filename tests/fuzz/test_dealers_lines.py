"""What a dealer writes, as the kit and `check-dealer` read it."""

import re
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blackjack.classroom.dealer_check import logging_player, rule_checks
from blackjack.classroom.dealer_check.dealer_checker import _BAD_ANSWERS, _DEATHS
from blackjack.classroom.dealer_check.dealer_game import DealerGame, GamePlan, PlayerPlan
from blackjack.classroom.dealer_check.final_report import FinalReport
from blackjack.classroom.dealer_check.player_logs import LogPipe, PlayerLog, SeenHand
from blackjack.classroom.dealer_check.run_dealer import player_command
from blackjack.game.cards import CARD_TEXT, DECK, parse_cards, total
from blackjack.game.place import TIE
from tests.fuzz.inputs import costly, damaged, made_of
from tests.support import BIN, require

GAME = b"TC,9D|6H\nWIN\n6H,TD,KS\nKC,2D|AS\nQH\nBUST\nAS,9C\nAH,KH|5C\nWIN\n5C,5D,7S\n"
NOISE = made_of(*b"A K 2 10 S h , | WIN TIE BUST \0 \xff \\".split(), b" ", b"\r", b"\n", most=2)
MIXED = [
    SeenHand(2, 1, b"", parse_cards("2C")[0], TIE, parse_cards(line), ())
    for line in ("TC,9C,2C", "2C,9C,TC")
]
"""Right hands, which show that a dealer's lines are in no order of drawing."""
CARD = "[2-9TJQKA][CDHS]"
ROUND = re.compile(
    rf"({CARD},{CARD})\|{CARD}\n((?:{CARD}\n)*)(WIN|LOSS|TIE|BUST)\n({CARD}(?:,{CARD})*)\n"
)


@given(st.lists(st.sampled_from(DECK)), st.sampled_from([",", " ", ", "]))
def test_cards_are_read_back(cards, between):
    assert list(parse_cards(between.join(CARD_TEXT[card] for card in cards))) == cards


@costly
@given(damaged(GAME, NOISE))
def test_the_house_player_answers_or_names_the_line_that_it_cannot_read(lines):
    command = [BIN / "bjplayer", "1", "3", "2", "9"]
    done = subprocess.run(command, input=lines, capture_output=True, timeout=60)
    assert re.fullmatch(rb"([1-9][0-9]*\n(HIT\n)*(STAND\n)?)+", done.stdout)
    complaint = {0: rb"", 2: rb"bjplayer: cannot read [^\0-\x1f]*: expected .*\n"}[done.returncode]
    assert re.fullmatch(complaint, done.stderr)


def game_of(plan, stdout="", logs=()):
    return DealerGame(plan, 0, False, stdout, "", list(logs))


def heard_by(player, lines, quirk="none"):
    """Return a logging player's log, answers and status, when these lines are all its input."""
    with tempfile.TemporaryDirectory() as folder, closing(LogPipe(Path(folder, "log"), 1)) as pipe:
        Path(folder, "lines").write_bytes(lines)
        command = [*player, f"{folder}/log", "1", "3", "100", "17", quirk, "1", "é\\"]
        with Path(folder, "lines").open("rb") as stdin:
            done = subprocess.run(command, stdin=stdin, stdout=subprocess.PIPE)
        pipe.read()
    (log,) = pipe.logs
    return replace(log, pid=0), done.stdout, done.returncode


def heard_by_both(lines, quirk="none"):
    require("cc")
    assert len(player_command()) == 1
    in_c = heard_by(player_command(), lines, quirk)
    assert in_c == heard_by([sys.executable, "-IS", logging_player.__file__], lines, quirk)
    return in_c


@pytest.mark.parametrize(
    "quirk", [*_DEATHS, *_BAD_ANSWERS, "all-in", "babbles-and-dies", "overbets-and-dies"]
)
def test_the_logging_players_in_c_and_python_misbehave_alike(quirk):
    assert heard_by_both(GAME, quirk) != heard_by_both(GAME)


@costly
@given(damaged(GAME, NOISE))
def test_a_players_log_holds_what_was_dealt_and_no_broken_game_passes(lines):
    log, _, _ = heard_by_both(lines)
    rest = lines.decode("latin-1")
    for hand in log.hands:
        own, drawn, result, dealer = (dealt := ROUND.match(rest)).groups()
        assert (hand.cards, hand.result) == (parse_cards(f"{own} {drawn}"), result)
        assert hand.dealer == parse_cards(dealer)
        rest = rest[dealt.end() :]
    game = game_of(GamePlan([PlayerPlan()], 3), logs=[log])
    found = [rule_checks.protocol(game, [log]), rule_checks.rounds(game, [log])]
    found += [
        rule_checks.results(game),
        rule_checks.dealer_draws(game),
        rule_checks.card_order(game, True),
    ]
    assert any(found) or len(log.hands) == 3
    assert all(finding.message.isprintable() for finding in found if finding)


@given(st.lists(st.integers(0, 10**12), min_size=1, max_size=8), st.data())
def test_a_report_is_read_back_and_only_a_right_one_passes(chips, data):
    def written(chips):
        ends = [f"finished the game with {left} chips" if left else "is broke!" for left in chips]
        return "Game outcome:\n" + "".join(f"Player {n} {end}\n" for n, end in enumerate(ends, 1))

    def read(text):
        logs = [PlayerLog(seat + 1) for seat in range(len(chips))]
        game = game_of(GamePlan([PlayerPlan()] * len(chips), 3), text, logs)
        report = FinalReport(game)
        found = [report.missing(), report.not_broke(), report.payouts(logs), report.wording()]
        assert all(finding.message.isprintable() for finding in found if finding)
        return [amount for line in report.by_seat for amount in line.amounts], found[-1]

    assert read(written(chips)) == (chips, None)
    text = data.draw(damaged(written(chips), made_of(*"19-,. \n\r٥²x", "broke", "Player", most=2)))
    amounts, wrong_wording = read(text)
    is_exact = len(amounts) == len(chips) and text == written([*map(int, amounts)])
    assert (wrong_wording is None) == is_exact


@given(st.lists(st.sampled_from(DECK), min_size=17, max_size=17), st.data())
def test_a_hand_that_is_drawn_to_17_passes_in_any_order_and_one_card_less_fails(shoe, data):
    def finding(cards):
        shown = bytes(data.draw(st.permutations(cards)))
        hands = [SeenHand(1, 1, b"", cards[0], TIE, shown, ()), *MIXED]
        return rule_checks.dealer_draws(
            game_of(GamePlan([PlayerPlan()], 3), logs=[PlayerLog(1, hands=hands)])
        )

    size = next(n for n in range(2, 18) if total(bytes(shoe[:n])) >= 17)
    assert finding(shoe[:size]) is None
    assert size == 2 or finding(shoe[: size - 1])
