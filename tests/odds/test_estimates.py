import subprocess
import sys

import pytest
from msgspec.structs import replace

from blackjack.odds.estimates import (
    Estimate,
    Skill,
    Sums,
    distinguishable,
    edge_parts,
    significantly_worse,
    student_t,
)


def shoe(hands, won):
    return Skill(hands, 1, hands**2, Sums(won, won**2, won * hands))


def test_equal_shoes_give_the_textbook_interval():
    edge = (shoe(10, 1) + shoe(10, 2) + shoe(10, 3)).edge
    assert (edge.value, edge.half_width) == pytest.approx((0.2, 0.248414), abs=1e-6)


def test_one_shoe_has_a_mean_but_no_interval():
    assert (shoe(10, 1).edge, shoe(10, 1).mean_edge) == (None, 0.1)
    assert (Skill().chips_per_hand, Skill().mean_edge) == (None, None)


def test_student_t_meets_the_tables():
    points = [student_t(freedom) for freedom in (1, 2, 3, 5, 29, 10**6)]
    assert points == pytest.approx([12.706, 4.303, 3.182, 2.571, 2.045, 1.960], rel=0.0012)


def test_comparisons():
    low, near, far = (Estimate(value, value - 1, value + 1) for value in (0, 1.4, 1.5))
    assert distinguishable(low, far) and distinguishable(far, low)
    assert not distinguishable(low, near)
    assert significantly_worse(low, far) and not significantly_worse(far, low)


@pytest.mark.parametrize(
    ("half_width", "parts"),
    [
        (0.05, ("-2.36%", "5.00")),
        (0.002, ("-2.36%", "0.20")),
        (0.000996, ("-2.36%", "0.10")),
        (0.00034, ("-2.359%", "0.034")),
        (0.000009, ("-2.35921%", "0.00090")),
        (0, ("-2.36%", "0.00")),
    ],
)
def test_an_edge_has_the_digits_that_its_interval_supports(half_width, parts):
    edge = Estimate(-0.0235921, -0.0235921 - half_width, -0.0235921 + half_width)
    assert edge_parts(edge) == parts


def test_the_warm_up_leaves_the_edge_once_it_is_the_smaller_half():
    def later(won):
        return replace(shoe(10, won), after_warm_up=shoe(10, won))

    warm_up = shoe(10, 9) + shoe(10, 9) + shoe(10, 9)
    assert (warm_up + later(1) + later(2)).edge.value == pytest.approx(0.6)
    assert (warm_up + later(1) + later(2) + later(3)).edge.value == pytest.approx(0.2)


def test_adding_up_needs_no_numpy():
    modules = "blackjack.odds.estimates, blackjack.odds.decisions, blackjack.odds.values"
    code = f"import sys, {modules}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
