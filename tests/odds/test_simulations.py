"""Seeded simulations on the real table: the estimates are right, unbiased and honest."""

import random
from operator import mul

import pytest
from msgspec.structs import replace

from benchmarks.intervals import PLAYERS
from benchmarks.simulation import (
    RICH,
    at_random,
    bench,
    by_chart,
    by_the_count,
    hits_below,
    ramp,
    steering,
    true_count,
)
from blackjack.config.settings import BenchPlan
from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER, RuleSet
from blackjack.game.rules import Game
from blackjack.odds.decisions import Decisions
from blackjack.odds.estimates import Estimate, Method, Skill
from blackjack.odds.positions import RANK_OF, RANKS
from blackjack.odds.scoring import ScoredGame
from blackjack.odds.values import FAIR_CHANCES, Values
from tests.odds.games import counting, play, score
from tests.support import CASINO_GAME, LAB_GAME

BEST = by_chart()


def learnt_from(game, mover, seed=99):
    return ScoredGame(play(game, [mover], seed=seed)).seats[0].decisions()


def saving(skill):
    return (skill.estimate(skill.raw_edge_sums).half_width / skill.edge.half_width) ** 2


@pytest.mark.parametrize(
    ("decks", "mover", "edge", "error", "savings"),
    [
        (6, BEST, -0.02360, 1e-5, (153, 14_700)),
        (6, hits_below(17), -0.05676, 2e-5, (87, 16_400)),
        (6, hits_below(12), -0.08034, 5e-5, (40, 3_400)),
        (2, BEST, -0.02234, 5e-5, (211, 18_000)),
        (2, hits_below(17), -0.05682, 2e-5, (93, 24_300)),
    ],
)
def test_reference_edges_and_savings(decks, mover, edge, error, savings):
    table = play(Game(rounds=50_000, decks=decks, chips=RICH), [mover])
    learnt = learnt_from(Game(rounds=8000, decks=decks, chips=RICH), mover)
    [coarse], [fine] = score(table, Method.BEST_CHART), score(table, Method.OWN_CHART, learnt)
    for skill in (coarse, fine):
        assert skill.edge.value == pytest.approx(edge, abs=1.5 * skill.edge.half_width + error)
    assert saving(coarse) == pytest.approx(savings[0], rel=0.15)
    assert saving(fine) > 0.8 * savings[1]


def test_a_chart_from_other_games_helps_before_it_is_complete():
    mover = hits_below(12)
    tables = [play(Game(chips=RICH), [mover], seed=seed) for seed in range(15)]
    charts = [Decisions(), *(learnt_from(Game(rounds=n, chips=RICH), mover) for n in (1000, 4000))]
    none, first, second = (
        saving(sum((score(table, Method.OWN_CHART, chart)[0] for table in tables), Skill()))
        for chart in charts
    )
    assert none == pytest.approx(69, rel=0.25)
    assert first > 400 and second > 2000


def changing_midway(table, place):
    return (BEST if table.round < 500 else hits_below(12))(table, place)


@pytest.mark.parametrize(
    "make",
    [
        lambda: hits_below(17),
        lambda: hits_below(12),
        lambda: at_random(1),
        lambda: by_the_count,
        lambda: changing_midway,
        steering,
    ],
    ids=["fixed", "poor", "random", "counter", "changing", "steering"],
)
def test_no_player_can_move_its_edge(make):
    """Raw means are blunt, so it is also held to the method that learns nothing."""
    plan = BenchPlan(precision=1e-9, max_rounds=20_000)
    fine, coarse = (bench(make(), plan, method=method) for method in reversed(Method))
    assert fine.raw_edge_sums == coarse.raw_edge_sums
    assert_means_agree(fine, 0.6 if make is steering else 0.5)  # no chart foretells its moves
    assert fine.edge.value == pytest.approx(coarse.edge.value, abs=1.5 * coarse.edge.half_width)
    assert fine.edge.half_width < coarse.edge.half_width


def test_steering_would_work_on_a_chart_that_was_learnt_with_hindsight():
    tables = [play(Game(rounds=300, chips=RICH), [steering()], seed=seed) for seed in range(30)]
    seats = [ScoredGame(table, Method.BEST_CHART).seats[0] for table in tables]

    def bias(games_back):
        charts = (seats[number - games_back].decisions() for number in range(len(seats)))
        fine = (score(t, Method.OWN_CHART, c)[0] for t, c in zip(tables, charts, strict=True))
        return sum(fine, Skill()).mean_edge - sum((s.skill() for s in seats), Skill()).mean_edge

    assert abs(bias(1)) < 0.015 and bias(0) > 0.03


def assert_means_agree(skill, widest=0.5):
    pairs = ((skill.edge, skill.raw_edge_sums), (skill.chips_per_hand, skill.raw_chips_sums))
    for adjusted, raw_sums in pairs:
        raw = skill.estimate(raw_sums)
        assert adjusted.value == pytest.approx(raw.value, abs=1.5 * raw.half_width)
        assert adjusted.half_width < widest * raw.half_width


def test_a_counter_keeps_its_gain_at_a_table_of_two():
    table = play(Game(rounds=60_000, chips=RICH), [BEST, BEST], bettor=counting)
    for fine, coarse in zip(score(table), score(table, Method.BEST_CHART), strict=True):
        assert_means_agree(fine)
        found, expected = fine.chips_per_hand, coarse.chips_per_hand
        assert found.value == pytest.approx(expected.value, abs=1.5 * expected.half_width)


@pytest.mark.parametrize(("reshuffle_below", "seats"), [(8, 4), (20, 8)])
def test_lab_moves_stay_unbiased_where_the_shoe_runs_dry(reshuffle_below, seats):
    rng, chart = random.Random(1), by_chart(LAB_GAME.rule_set)

    def erratic(table, place):
        wild = place.total < 21 and rng.random() < 0.3
        return rng.choice([STAND, HIT, DOUBLE, SURRENDER]) if wild else chart(table, place)

    game = Game(rules="lab", rounds=20_000, decks=2, reshuffle_below=reshuffle_below, chips=RICH)
    movers = [hits_below(17), chart, chart, erratic] * (seats // 4)
    table = play(game, movers, bettor=lambda *_: rng.randint(1, 4))
    assert sum(not pile.is_whole_shoe for pile in table.shoe.piles) > 50
    skills = score(table)
    for skill in [*skills, sum(skills, Skill())]:
        assert_means_agree(skill)


@pytest.mark.parametrize(("rounds", "seeds"), [(13, 1000), (35, 1000), (300, 400)])
def test_intervals_of_one_game_cover_the_truth(rounds, seeds):
    """From a shoe and a bit to thirty shoes, the last of them only begun."""
    game = Game(rounds=rounds, decks=2, chips=RICH)
    tables = [play(game, [hits_below(17)], seed=seed) for seed in range(seeds)]
    for method in Method:
        # Method 2 leaves little but mistakes, and two shoes often show none.
        least = 0.89 if (method, rounds) == (Method.OWN_CHART, 13) else 0.925
        edges = [score(table, method)[0].edge for table in tables]
        covered = [edge.low <= -0.05682 <= edge.high for edge in edges if edge]
        assert len(covered) > 0.9 * seeds
        assert least < sum(covered) / len(covered) < 0.98


def test_a_benchs_intervals_cover_the_truth():
    """A sample of the benchmark `intervals`, whose long runs gave these edges."""
    truths = {
        "the best chart": -0.02359,
        "hits below 12": -0.08033,
        "a counter": -0.02286,
        "moves at random": -0.2985,
    }
    plan = BenchPlan(max_rounds=4000)
    covered = [
        (edge := bench(PLAYERS[name](seed), plan, seed).edge).low <= truth <= edge.high
        for name, truth in truths.items()
        for seed in range(30)
    ]
    assert 0.89 < sum(covered) / len(covered) < 1


def test_method_1s_intervals_cover_the_truth_although_they_decide_when_to_stop():
    plan, game = BenchPlan(precision=0.005), Game(rounds=400, chips=RICH)
    edges = [
        bench(hits_below(17), plan, seed, game, method=Method.BEST_CHART).edge
        for seed in range(150)
    ]
    assert 135 <= sum(edge.low <= -0.05677 <= edge.high for edge in edges) <= 149


def the_best_bettor():
    richer = [
        [0.999 * p + 0.001 * (r == rank) for r, p in enumerate(FAIR_CHANCES)] for rank in RANKS
    ]
    fair = Values(RuleSet())
    slopes = [1000 * (Values(RuleSet(), fair.mix, chances=c).edge - fair.edge) for c in richer]

    def bet(table, place):
        ranks = table.unseen_cards().translate(RANK_OF)
        return 24 if sum(map(mul, slopes, map(ranks.count, RANKS))) > 0.0114 * len(ranks) else 2

    return bet


def a_random_bettor():
    rng = random.Random(1)
    return lambda *_: rng.randint(2, 24)


def fives_less_aces(table):
    ranks = table.unseen_cards().translate(RANK_OF)
    return 3 * (ranks.count(0) - ranks.count(4)) * 52 / len(ranks)


@pytest.mark.parametrize(
    ("make", "gain"),
    [
        (the_best_bettor, 0.0114),
        (lambda: ramp(true_count), 0.0068),
        (lambda: ramp(fives_less_aces), 0.0055),
        (a_random_bettor, 0),
        (lambda: ramp(lambda table: -true_count(table)), -0.0068),
    ],
    ids=["best", "hi-lo", "ace-five", "random", "backwards"],
)
def test_reference_bet_gains(make, gain):
    game = Game(rounds=40_000, chips=RICH, min_bet=2, max_bet=24)
    [skill] = score(play(game, [hits_below(17)], bettor=make()), with_bets=True)
    assert skill.bet_gain.half_width < 0.0008
    assert skill.bet_gain.value == pytest.approx(gain, abs=1.5 * skill.bet_gain.half_width)


def test_flat_bets_gain_exactly_nothing_and_scaling_bets_changes_nothing():
    def gain(bettor):
        table = play(Game(rounds=2000, chips=10**12), [BEST], bettor=bettor)
        return score(table, with_bets=True)[0].bet_gain

    assert gain(lambda *_: 7) == gain(lambda *_: 999_983) == Estimate(0, 0, 0)
    assert gain(counting) == gain(lambda *both: 1000 * counting(*both))


def test_under_casino_rules_the_best_chart_is_thousands_of_times_less_variable():
    game = replace(CASINO_GAME, rounds=30_000, chips=RICH, min_bet=2, max_bet=24)
    best = by_chart(game.rule_set)
    table = play(game, [best, best], bettor=ramp(true_count))
    for skill in score(table):
        assert saving(skill) > 10_000
        assert skill.edge.value == pytest.approx(-0.00641, abs=1.5 * skill.edge.half_width + 1e-4)


def test_under_casino_rules_a_bet_gain_is_what_the_bets_really_add():
    """The chips of a ramp, for each chip that it bets, are its edge plus its gain."""
    game = replace(CASINO_GAME, rounds=40_000, chips=RICH, min_bet=2, max_bet=24)
    table = play(game, [by_chart(game.rule_set)], bettor=ramp(true_count))
    [skill] = score(table, with_bets=True)
    mean_bet, chips = skill.betting.mean_bet, skill.chips_per_hand
    assert skill.bet_gain.low > 0.005
    expected = skill.edge.value + skill.bet_gain.value
    assert chips.value / mean_bet == pytest.approx(expected, abs=1.5 * chips.half_width / mean_bet)
