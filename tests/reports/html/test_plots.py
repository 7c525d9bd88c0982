from hypothesis import given
from hypothesis import strategies as st

from blackjack.odds.estimates import Estimate
from blackjack.reports.html.plots import Axis, EdgePlot

BEST = -0.0235


def edge(value, half_width=0.002):
    return Estimate(value, value - half_width, value + half_width)


@given(st.integers(-(10**12), 10**12), st.integers(0, 10**12))
def test_an_axis_covers_its_range_in_a_few_whole_steps(low, span):
    ticks = Axis.around(low, low + span, finest=1).ticks
    assert ticks[0] <= low and low + span <= ticks[-1]
    assert 2 <= len(ticks) <= 7 and all(tick == int(tick) for tick in ticks)


@given(st.lists(st.builds(edge, st.floats(-1, 1), st.floats(0, 5)), min_size=1))
def test_any_edges_can_be_plotted_beside_the_best(edges):
    plot = EdgePlot(edges, BEST)
    assert 0 <= plot.best <= 100
    assert len({label for _, label in plot.ticks}) == len(plot.ticks)
    for low, _, high in map(plot.interval, edges):
        assert 0 <= low <= high <= 100


def test_a_wild_player_falls_off_the_scale_and_squeezes_nobody():
    sane, wild = [edge(value) for value in (-0.024, -0.03, -0.057, -0.08)], edge(-0.85)
    plot = EdgePlot([*sane, wild], BEST)
    assert plot.ticks == EdgePlot(sane, BEST).ticks
    assert plot.interval(wild).value < 0
