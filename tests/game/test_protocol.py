import pytest

from blackjack.game.moves import INSURANCE, Move
from blackjack.game.protocol import (
    arguments_at,
    ends_of_a_turn,
    expected_move,
    hint_for_malformed,
    parse_bet,
    parse_move,
    player_arguments,
)
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from tests.support import CASINO_GAME, LAB_GAME


@pytest.mark.parametrize(
    ("line", "bet"),
    [(b"5", 5), (b"007", 7), (b" \t12 \r", 12), (b"0", 0), (b"-3", -3), (b"-0", 0)],
)
def test_a_bet_is_ascii_digits_with_at_most_a_minus(line, bet):
    assert parse_bet(line) == bet


@pytest.mark.parametrize(
    "line",
    [
        *(
            "",
            " ",
            "-",
            "--3",
            "5.0",
            "+5",
            "1_0",
            "1e3",
            "0x10",
            "1,000",
            "1 0",
            "- 3",
            "five",
            "HIT",
        ),
        *("５", "٥", "²", "5\0", "\v5", "5\f", "\xa05", "\ufeff5"),
    ],
)
def test_anything_else_is_not_a_bet(line):
    assert parse_bet(line.encode()) is None


@pytest.mark.parametrize("move", list(Move)[:4])
def test_only_the_lab_knows_all_four_moves(move):
    line = f" {move.name}\t\r".encode()
    assert parse_move(line, LAB_GAME.rule_set.moves) is move
    assert parse_move(line, Game().rule_set.moves) is (
        move if move.name in ("HIT", "STAND") else None
    )


@pytest.mark.parametrize(
    "line", [b"", b"hit", b"Stand", b"H", b"HIT!", b"HIT HIT", b"H IT", b"HIT\0", b"\xff", b"-2"]
)
def test_anything_else_is_not_a_move(line):
    assert parse_move(line, LAB_GAME.rule_set.moves) is None


def test_the_moves_in_words():
    assert expected_move(Game()) == "HIT or STAND"
    assert expected_move(LAB_GAME) == "DOUBLE, HIT, STAND or SURRENDER"
    assert expected_move(LAB_GAME, 21) == "STAND"
    assert ends_of_a_turn(Game()) == "STAND or a bust"
    assert ends_of_a_turn(LAB_GAME) == "STAND, DOUBLE, SURRENDER or a bust"


def test_a_players_arguments():
    assert player_arguments(Game(rounds=5000, decks=4, chips=70), 3) == ["3", "5000", "4", "70"]


def test_a_player_that_is_started_again_is_told_the_rounds_that_are_left():
    table = Table(Game(rounds=50, decks=4, chips=70), 1, Shoe(4, 1))
    table.round = 20
    assert arguments_at(table) == ["1", "30", "4", "70"]


@pytest.mark.parametrize(
    ("line", "expects_bet", "hint"),
    [
        (b" ", True, "one newline"),
        (b"HIT", True, "starts with a bet"),
        (b"5.0", True, "digits only"),
        (b"hit", False, "upper case"),
        (b"5", False, "was not over"),
        (b"DOUBLE", False, "not part of these rules"),
        (b"DOUBLE", True, "stderr"),
        (b"5.0", False, "stderr"),
    ],
)
def test_the_hint_fits_the_mistake(line, expects_bet, hint):
    legal = () if expects_bet else Game().rule_set.moves
    assert hint in hint_for_malformed(line, legal, Game(), "classic")


@pytest.mark.parametrize(
    ("line", "legal", "hint"),
    [
        (b"10", CASINO_GAME.rule_set.moves, "uses the prompted protocol"),
        (b"STAND", (), "uses the prompted protocol"),
        (b"STAND", INSURANCE, "uses the prompted protocol"),
        (b"NO", CASINO_GAME.rule_set.moves, "uses the prompted protocol"),
        (b"no", INSURANCE, "upper case"),
        (b"SURRENDER", CASINO_GAME.rule_set.moves, "not part of these rules"),
    ],
)
def test_the_hint_fits_a_mistake_in_the_prompted_protocol(line, legal, hint):
    assert hint in hint_for_malformed(line, legal, CASINO_GAME, "prompted")


def test_the_defaults_are_those_of_the_manual():
    assert Game() == Game(rounds=1000, decks=6, chips=1000, hit_on_21=False, rules="classic")
