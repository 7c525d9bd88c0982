"""`bj-lab run` and `bj-lab demo` on a real terminal."""

import json
import re
import signal
import termios

import pytest

from blackjack.game.cards import DECK, parse_cards, value_of
from blackjack.game.moves import HIT, STAND
from blackjack.lab.display import Scene, SeatScene, panel_height, picture
from blackjack.odds.advice import Known, move_returns
from blackjack.terminal.lines import Line
from blackjack.terminal.look import Look
from tests.lab.strategies import in_python
from tests.pseudo_terminal import CTRL_C, Terminal
from tests.support import LAB_GAME, run

LEFT_ARROW = "\x1b[D"
# With seed 2 the person holds 2S JC against the 4C, and has seen these by its first move.
SEEN = parse_cards("7S JC 6H JC 4S 6S 2S JC 4C 2S JS")


def echoes(terminal):
    return bool(termios.tcgetattr(terminal._master)[3] & termios.ECHO)


def test_a_person_sees_true_odds_and_plays_with_single_keys():
    unseen = list(DECK * 4)
    for card in SEEN:
        unseen.remove(card)
    chances = [sum(value_of(card) <= value for card in unseen) / 197 for value in range(12)]
    returns = move_returns(
        parse_cards("2S JC"), Known(parse_cards("4C"), bytes(unseen)), LAB_GAME.rule_set
    )

    with Terminal("bj-lab", "demo", "c", "--advice", "T=0", "N=3", "--seed", 2) as terminal:
        terminal.wait_for("Your bet: 10", "q quit")
        assert not echoes(terminal)
        terminal.type("9999\r")
        terminal.wait_for("A bet must be from 1 to 5,000.")
        terminal.type("26\x7f5\r")
        screen = terminal.wait_for("Your move, on 12?", "r surrender")
        assert "197 cards not seen" in screen
        assert re.findall(r"[\d.]+%", screen) == [*(f"{each:.1%}" for each in chances), "100%"]
        assert f"hit {returns[HIT]:+.3f} best    stand {returns[STAND]:+.3f}" in screen
        assert "bet 25 of 5,000" in screen

        terminal.type(f"{LEFT_ARROW}xh")
        terminal.wait_for("You hit and draw 5♠", "196 cards not seen")
        terminal.type("S")
        terminal.wait_for("You lose 25 chips. Your bet: 25", "4,975 chips")
        terminal.type("\r")
        terminal.wait_for("hand 2 of 3", "Your move")
        terminal.type("r")
        terminal.wait_for("You lose 13 chips. Your bet")
        terminal.type("\r")
        terminal.wait_for("hand 3 of 3", "Your move")
        terminal.type("d")
        assert terminal.finish() == 0
        assert terminal.is_restored and echoes(terminal)
        assert re.search(r"Chips +(5,012|4,912)", terminal.history)
        assert "Best possible" in terminal.history


def test_a_plain_demo_gives_no_odds_follows_a_resize_and_can_be_left():
    with Terminal("bj-lab", "demo", "T=0", "--seed", 2) as terminal:
        terminal.wait_for("Your bet")
        terminal.type("\r")
        assert "%" not in terminal.wait_for("Your move", "r surrender")
        terminal.resize(60, 16)
        terminal.wait_for(lambda: "2♠ J♣" in terminal.text and "r surrender" in terminal.lines[-1])
        terminal.type("q")
        assert terminal.finish() == 0
        assert terminal.is_restored
        assert "No hand was played." in terminal.text


def test_a_person_splits_to_four_hands_and_sees_them_all_on_any_screen():
    arguments = "demo", "--rules", "casino", "--max-bet", 50, "T=0", "N=1", "--seed", 187
    with Terminal("bj-lab", *arguments) as terminal:
        terminal.wait_for("bet from 1 to 50", "DEALER HITS SOFT 17")
        terminal.type("51\r")
        terminal.wait_for("A bet must be from 1 to 50.")
        terminal.type("\r")
        terminal.wait_for("Your move, on 6?", "h hit   s stand   d double   p split   q quit")
        for key, total in zip("pdphhphhh", (11, 6, 12, 13, 6, 7, 11, 14, 19), strict=True):
            terminal.type(key)
            terminal.wait_for(f"Your move, on {total}?")
        hands = "3♦ 8♦ J♣ 21 doubles", "3♣ 9♣ A♣ Q♦ bust 23", "> 3♦ 4♦ 4♥ 3♠ 5♣ 19", " 3♣\n"
        terminal.wait_for(*hands, "bet 50 of 1,000", "h hit   s stand   q quit")
        terminal.resize(40, 12)
        terminal.wait_for("8♥ ░░", "> 3♦ 4♦ 4♥ … 19", "Your move", "q quit")
        terminal.type("q")
        assert terminal.finish() == 0


def test_keys_can_come_from_a_pipe_whose_end_is_the_end_of_the_game():
    done = run("bj-lab", "demo", "--seed", 2, "--json", input="7\nhs")
    results = json.loads(done.stdout)
    assert (results["finished"], results["standings"][0]["chips"]) == (False, 4993)
    assert "You stand on 17" in done.stderr


def test_a_strategy_is_shown_step_by_step_and_ends_as_it_would_at_full_speed(tmp_path):
    source = in_python(tmp_path, "play4_name = '[/b]'", bet="print('credit', credit); return 7")
    arguments = "run", source, "N=40", "--seed", 2
    with Terminal("bj-lab", *arguments, "T=600") as terminal:
        terminal.wait_for("Hand 1. The dealer shows 4♣", "> Timid <", "[/b]", "credit 5000")
        assert "░" in terminal.text
        for step in ("Timid stands on 17", "Copycat hits and draws 2♠", "Copycat stands on 18"):
            terminal.type("n")
            terminal.wait_for(step, "paused")
        terminal.type("f")
        assert terminal.finish() == 0
        assert terminal.is_restored and echoes(terminal)
        chips = json.loads(run("bj-lab", *arguments, "--json").stdout)["standings"][0]["chips"]
        assert re.search(f"Chips +{chips:,}", terminal.history)


def test_a_narrow_screen_keeps_every_key_and_parts_the_seats(tmp_path):
    with Terminal("bj-lab", "run", in_python(tmp_path), "T=600", size=(60, 24)) as terminal:
        terminal.wait_for("> Timid <", "q quit")
        assert re.search(r"bet 2 {3,}bet 2 {3,}bet 2 {3,}bet 1", terminal.text)
        terminal.type("q")
        assert terminal.finish() == 0


def test_full_speed_shows_a_bar_and_ctrl_c_keeps_the_result_so_far(tmp_path):
    with Terminal("bj-lab", "run", in_python(tmp_path), "N=1000000", "T=0") as terminal:
        terminal.wait_for(lambda: re.search(r"%  hand [1-9][\d,]{2,} of 1,000,000", terminal.text))
        terminal.type(CTRL_C)
        assert terminal.finish() == 128 + signal.SIGINT
        assert "stopped, " in terminal.history
        assert "Best possible" in terminal.history
        assert "of 1,000,000" not in terminal.history


def test_what_it_printed_outlasts_the_table_when_it_fails(tmp_path):
    source = in_python(tmp_path, move="print('thinking'); return 1 // 0")
    with Terminal("bj-lab", "run", source, "T=0.01", "--seed", 2) as terminal:
        assert terminal.finish() == 1
        assert terminal.is_restored
        for words in (
            "thinking",
            "raised ZeroDivisionError at line 6",
            "holding 2S,JC against the dealer's 4C",
        ):
            assert words in terminal.history


@pytest.mark.parametrize("colours", [None, "256"])
@pytest.mark.parametrize("size", [(80, 24), (200, 60), (120, 32), (64, 20), (40, 12), (3, 2)])
def test_the_table_fits_any_screen(size, colours):
    look = Look(*size, colours=colours)
    seats = [SeatScene("名" * 30, 10**7, 10**6, DECK[:n], has_turn=True) for n in (0, 2, 6, 12)]
    panel = [Line("panel")] * 99
    lines = picture(Scene("hand 1", seats, DECK[:9]), look, panel, Line("keys"))
    assert len(lines) == look.height
    assert max(line.width for line in lines) <= look.width
    assert sum("panel" in str(line) for line in lines) == panel_height(look)
