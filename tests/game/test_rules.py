"""The presets, the legal moves, and that the odds agree with the table about them."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict

from blackjack.game.cards import parse_cards, total
from blackjack.game.moves import DOUBLE, HIT, SPLIT, STAND, SURRENDER, Move
from blackjack.game.protocol import parse_move
from blackjack.game.rules import Game
from blackjack.game.table import DROPPED, Table
from blackjack.odds.advice import advise
from blackjack.odds.decisions import Decisions, played_chart
from blackjack.odds.positions import position_of
from tests.stacked import StackedShoe

GAMES = [
    Game(rules=rules, hit_on_21=on)
    for rules in ("classic", "lab", "casino")
    for on in (False, True)
]


def cards_of(ranks):
    return parse_cards(" ".join(rank + "S" for rank in ranks))


def is_reached_by_hitting(ranks):
    cards = cards_of(ranks)
    return total(cards) <= 21 and all(total(cards[:n]) < 21 for n in range(2, len(cards)))


def waiting_for_a_move(game, ranks):
    """Return a table whose only seat holds these cards, and the table's steps."""
    cards = cards_of(ranks)
    table = Table(game, 1, StackedShoe(game.decks, cards[:2] + parse_cards("9H 9D") + cards[2:]))
    steps = table.play()
    for answer in (None, 1, *[HIT] * (len(cards) - 2)):
        steps.send(answer)
    assert table.places[0].cards == cards
    return table, steps


def accepted(game, ranks):
    """Try every move at a real table, and return those that it accepts."""
    return {move for move in Move if waiting_for_a_move(game, ranks)[1].send(move)[0] != DROPPED}


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("decks", [6, 4, 6]),
        ("chips", [1000, 5000, 1000]),
        ("reshuffle_below", [52, 20, 78]),
        ("natural_pays", ["3:2"] * 3),
        ("hit_soft_17", [False, False, True]),
        ("double", ["never", "any-time", "two-cards"]),
        ("surrender", ["never", "any-time", "never"]),
        ("peek", [False, False, True]),
        ("insurance", [False, False, True]),
        ("split_hands", [1, 1, 4]),
        ("double_after_split", [True] * 3),
        ("resplit_aces", [False] * 3),
        ("protocol", ["classic", "classic", "prompted"]),
    ],
)
def test_the_presets_never_change_since_stored_runs_rely_on_them(key, values):
    assert [asdict(game)[key] for game in GAMES[::2]] == values


@pytest.mark.parametrize("key", [{"peek": True}, {"insurance": True}, {"split_hands": 2}])
def test_each_rule_that_needs_prompts_makes_them_the_default(key):
    assert Game(**key).protocol == "prompted"
    assert Game(protocol="classic", **key).contradictions()


def test_the_legal_moves_are_those_of_the_manual():
    assert [accepted(game, "TT") - {HIT, STAND} for game in GAMES[::2]] == [
        set(),
        {DOUBLE, SURRENDER},
        {DOUBLE, SPLIT},
    ]
    for ranks in ("AK", "A55", "T65"):
        assert [accepted(game, ranks) for game in GAMES] == [{STAND}, {HIT, STAND}] * 3


@cache
def empty_chart(rules):
    return played_chart(Decisions(), rules)


@pytest.mark.parametrize("game", GAMES)
@given(ranks=st.text("A23456789T", min_size=2, max_size=4).filter(is_reached_by_hitting))
def test_the_seats_the_advice_and_the_charts_agree_with_the_table(game, ranks):
    table, _ = waiting_for_a_move(game, ranks)
    (place,) = table.places
    assert set(place.legal) == accepted(game, ranks)
    assert place.total == 21 or set(advise(table, place)) == set(place.legal)
    row = empty_chart(table.rules)[position_of(place.cards, place.legal)]
    assert all(square.best in place.legal for square in row)


@pytest.mark.parametrize("game", GAMES)
def test_the_protocols_know_the_moves_that_the_table_does(game):
    known = {move for move in Move if parse_move(move.name.encode(), game.rule_set.moves)}
    assert known == accepted(game, "55")


def test_a_report_names_the_preset_and_each_rule_that_differs():
    assert Game(rules="lab", decks=2, max_bet=9).rules_name == "lab rules"
    assert (
        Game(rules="casino", peek=False, surrender="late").rules_name
        == 'casino rules with surrender = "late" and peek = false'
    )
