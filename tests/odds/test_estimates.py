import subprocess
import sys

import pytest

from blackjack.odds.estimates import (
    Estimate,
    Skill,
    Sums,
    distinguishable,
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


def test_adding_up_needs_no_numpy():
    modules = "blackjack.odds.estimates, blackjack.odds.decisions, blackjack.odds.values"
    code = f"import sys, {modules}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
