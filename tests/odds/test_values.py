"""Exact values against the published figures that docs/skill.md credits."""

import pytest

from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER
from blackjack.game.rules import Game
from blackjack.odds.best_possible import ShoeEffects, best_bet_gain, best_edge
from blackjack.odds.estimates import Method
from blackjack.odds.positions import HANDS, ONE_CARD, RANKS, HandState
from blackjack.odds.values import best_chart, best_values


def test_best_edge_from_an_infinite_deck():
    assert best_values("classic").edge == pytest.approx(-0.024208, abs=5e-7)


def test_dealer_busts_as_in_krigmans_table():
    busts = best_values("classic").dealer_average(lambda strength: strength == 0)
    percent = [100 * busts[ONE_CARD + points - 1] for points in (7, 8, 9, 10, 1)]
    assert percent == pytest.approx([26.23, 24.47, 22.84, 21.22, 11.52], abs=0.01)


def test_classic_chart_is_the_usual_one():
    for hand, moves in best_chart("classic").items():
        if hand.soft:
            stands = range(2, 9) if hand.total == 18 else range(1, 11) if hand.total > 18 else ()
        elif hand.total < 17:
            stands = range(4, 7) if hand.total == 12 else range(2, 7) if hand.total > 12 else ()
        else:
            stands = range(1, 11)
        assert moves == tuple(STAND if up in stands else HIT for up in range(1, 11)), hand


def test_lab_chart_knows_that_the_dealer_does_not_peek():
    chart = best_chart("lab")
    assert chart[HandState(11)] == (HIT, *[DOUBLE] * 8, HIT)
    assert chart[HandState(16)] == (SURRENDER, *[STAND] * 5, HIT, HIT, SURRENDER, SURRENDER)
    assert set(chart[HandState(21, soft=True)]) == {STAND}


def test_finite_shoe_correction_meets_farmers_exact_figure():
    mimic = [[{HIT if hand.total < 17 else STAND: 1} for hand in HANDS] for _ in RANKS]
    edge = ShoeEffects("classic", mimic).edge_from_a_full_shoe(Game(decks=6))
    assert edge == pytest.approx(-0.056756, abs=5e-6)


@pytest.mark.parametrize(
    ("decks", "played", "error", "from_a_full_shoe"),
    [(6, -0.02360, 1e-5, -0.02347), (2, -0.02234, 6e-5, -0.022)],
)
def test_best_edge_is_the_charts_down_to_the_reshuffle(decks, played, error, from_a_full_shoe):
    assert best_edge(Game(decks=decks)) == pytest.approx(played, abs=error)
    assert best_edge(Game(decks=decks), Method.BEST_CHART) == from_a_full_shoe


def test_best_bet_gain_depends_on_the_ratio_of_the_limits():
    assert best_bet_gain(Game(min_bet=2, max_bet=24)) == pytest.approx(0.0114, abs=1e-4)
    assert best_bet_gain(Game(min_bet=2, max_bet=24)) == best_bet_gain(Game(max_bet=12))
    assert best_bet_gain(Game(min_bet=5, max_bet=5)) == 0
    assert best_bet_gain(Game(min_bet=2)) is None
