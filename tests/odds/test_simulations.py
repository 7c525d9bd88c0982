"""Seeded simulations on the real table: the estimates are right, unbiased and honest."""

import random

import pytest

from blackjack.game.rules import DOUBLE, HIT, STAND, SURRENDER, Game
from blackjack.odds.estimates import Skill
from tests.odds.games import RICH, by_chart, counting, hits_below, play, score

BEST = by_chart("classic")


@pytest.mark.parametrize(
    ("decks", "mover", "edge", "variance"),
    [
        (6, BEST, -0.02359, 152),
        (6, hits_below(17), -0.05677, 89),
        (6, hits_below(12), -0.08037, 41),
        (2, BEST, -0.02234, 211),
        (2, hits_below(17), -0.05680, 94),
    ],
)
def test_reference_edges_and_variance_ratios(decks, mover, edge, variance):
    [skill] = score(play(Game(rounds=120_000, decks=decks, chips=RICH), [mover]))
    assert skill.edge.half_width < 0.001
    assert skill.edge.value == pytest.approx(edge, abs=1.5 * skill.edge.half_width)
    ratio = (skill.estimate(skill.raw_edge_sums).half_width / skill.edge.half_width) ** 2
    assert ratio == pytest.approx(variance, rel=0.15)


def assert_means_agree(skill):
    pairs = ((skill.edge, skill.raw_edge_sums), (skill.chips_per_hand, skill.raw_chips_sums))
    for adjusted, raw_sums in pairs:
        raw = skill.estimate(raw_sums)
        assert adjusted.value == pytest.approx(raw.value, abs=1.5 * raw.half_width)
        assert adjusted.half_width < raw.half_width / 2


def test_a_counter_keeps_its_gain_at_a_table_of_two():
    game = Game(rounds=150_000, chips=RICH)
    skills = score(play(game, [BEST, BEST], bettor=counting))
    for skill in skills:
        assert_means_agree(skill)


class DealtDeep(Game, frozen=True):
    """Four seats hardly ever need the 20 cards that lab rules keep back."""

    reshuffle_below = 8


@pytest.mark.parametrize(("kind", "seats"), [(DealtDeep, 4), (Game, 8)])
def test_lab_moves_stay_unbiased_where_the_shoe_runs_dry(kind, seats):
    rng, chart = random.Random(1), by_chart("lab")

    def erratic(table, place):
        wild = place.total < 21 and rng.random() < 0.3
        return rng.choice([STAND, HIT, DOUBLE, SURRENDER]) if wild else chart(table, place)

    game = kind(rules="lab", rounds=40_000, decks=2, chips=RICH)
    movers = [hits_below(17), chart, chart, erratic] * (seats // 4)
    table = play(game, movers, bettor=lambda *_: rng.randint(1, 4))
    assert sum(not pile.is_whole_shoe for pile in table.shoe.piles) > 100
    skills = score(table)
    for skill in [*skills, sum(skills, Skill())]:
        assert_means_agree(skill)


@pytest.mark.parametrize(("rounds", "seeds"), [(13, 2000), (35, 2000), (300, 600)])
def test_about_95_in_100_intervals_cover_the_truth(rounds, seeds):
    """From a shoe and a bit to thirty shoes, the last of them only begun."""
    game = Game(rounds=rounds, decks=2, chips=RICH)
    edges = [score(play(game, [hits_below(17)], seed=seed))[0].edge for seed in range(seeds)]
    covered = [edge.low <= -0.05680 <= edge.high for edge in edges if edge]
    assert len(covered) > 0.9 * seeds
    assert 0.925 < sum(covered) / len(covered) < 0.98
