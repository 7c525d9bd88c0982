"""Exact values against the published figures that docs/benchmarks.md credits."""

import pytest

from benchmarks.published import PUBLISHED
from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER, RuleSet
from blackjack.game.rules import Game
from blackjack.odds.best_possible import ShoeEffects, best_bet_gain, best_edge
from blackjack.odds.decisions import LETTERS
from blackjack.odds.estimates import Method
from blackjack.odds.positions import HANDS, ONE_CARD, RANKS, HandState, chart_rows
from blackjack.odds.values import best_values
from tests.support import CASINO_GAME, LAB_GAME

CLASSIC = RuleSet()


def best_chart(rules):
    values = best_values(rules)
    later = values.positions.all[: len(HANDS)]
    return {at.hand: tuple(values.best_move(at, up) for up in RANKS) for at in later}


def test_best_edge_from_an_infinite_deck():
    assert best_values(CLASSIC).edge == pytest.approx(-0.024208, abs=5e-7)


def test_dealer_busts_as_in_krigmans_table():
    busts = best_values(CLASSIC).dealer_average(lambda strength: strength == 0)
    percent = [100 * busts[ONE_CARD + points - 1] for points in (7, 8, 9, 10, 1)]
    assert percent == pytest.approx([26.23, 24.47, 22.84, 21.22, 11.52], abs=0.01)


def test_classic_chart_is_the_usual_one():
    for hand, moves in best_chart(CLASSIC).items():
        if hand.soft:
            stands = range(2, 9) if hand.total == 18 else range(1, 11) if hand.total > 18 else ()
        elif hand.total < 17:
            stands = range(4, 7) if hand.total == 12 else range(2, 7) if hand.total > 12 else ()
        else:
            stands = range(1, 11)
        assert moves == tuple(STAND if up in stands else HIT for up in range(1, 11)), hand


def test_lab_chart_knows_that_the_dealer_does_not_peek():
    chart = best_chart(LAB_GAME.rule_set)
    assert chart[HandState(11)] == (HIT, *[DOUBLE] * 8, HIT)
    assert chart[HandState(16)] == (SURRENDER, *[STAND] * 5, HIT, HIT, SURRENDER, SURRENDER)
    assert set(chart[HandState(21, soft=True)]) == {STAND}


def test_finite_shoe_correction_meets_farmers_exact_figure():
    mimic = [[{HIT if hand.total < 17 else STAND: 1} for hand in HANDS] for _ in RANKS]
    edge = ShoeEffects(CLASSIC, mimic).edge_from_a_full_shoe(Game(decks=6))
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


@pytest.mark.parametrize(
    ("hit_soft_17", "surrender", "percent"),
    [
        (True, "never", -0.731),
        (False, "never", -0.512),
        (True, "late", -0.629),
        (False, "late", -0.426),
    ],
)
def test_casino_edges_from_an_infinite_deck(hit_soft_17, surrender, percent):
    rules = CASINO_GAME.rule_set._replace(hit_soft_17=hit_soft_17, surrender=surrender)
    assert round(100 * best_values(rules).edge, 3) == percent


@pytest.mark.parametrize(("keys", "percent"), PUBLISHED)
def test_the_computed_best_edge_is_each_published_one(keys, percent):
    game = Game(rules="casino", rounds=10**6, **keys)
    assert 100 * best_edge(game) == pytest.approx(percent, abs=0.003)


def test_the_casino_chart_has_the_usual_pairs_and_doubles():
    rules = CASINO_GAME.rule_set._replace(surrender="late")
    values, parts = best_values(rules), chart_rows(rules)

    def row(part, label):
        ups = (*RANKS[1:], RANKS[0])
        return "".join(LETTERS[values.best_move(parts[part][label][0], up)] for up in ups)

    assert {label: row("Pairs", label) for label in parts["Pairs"]} == {
        "2,2": "PPPPPPHHHH",
        "3,3": "PPPPPPHHHH",
        "4,4": "HHHPPHHHHH",
        "5,5": "DDDDDDDDHH",
        "6,6": "PPPPPHHHHH",
        "7,7": "PPPPPPHHHH",
        "8,8": "PPPPPPPPPR",
        "9,9": "PPPPPSPPSS",
        "T,T": "SSSSSSSSSS",
        "A,A": "PPPPPPPPPP",
    }
    assert (row("Hard", "9"), row("Hard", "16")) == ("HDDDDHHHHH", "SSSSSHHRRR")


def test_each_rule_moves_the_edge_the_way_that_it_should():
    def gain(**keys):
        casino = CASINO_GAME.rule_set
        return best_values(casino._replace(**keys)).edge - best_values(casino).edge

    assert gain(double="10-11") < gain(double="9-11") < 0 < gain(double="any-time")
    assert 0 < gain(resplit_aces=True) < gain(surrender="late") < gain(surrender="any-time")
    naturals = 2 * 4 / 169 * (1 - 2 * 4 / 169)
    assert gain(natural_pays="2:1") == pytest.approx(naturals / 2) == -gain(natural_pays="1:1")
    assert gain(peek=False, surrender="late") < gain(surrender="late") - 0.001
    assert gain(insurance=False) == pytest.approx(0)


def test_a_shoe_that_is_shuffled_after_every_round_gives_a_bettor_nothing():
    assert best_bet_gain(Game(rules="casino", reshuffle_below=312, max_bet=12)) == 0
