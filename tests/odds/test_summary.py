import struct
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blackjack.game.rules import Game
from blackjack.game.table import DOUBLE, HIT, STAND
from blackjack.odds.decisions import CELLS, Decisions, Habit, habits
from blackjack.odds.luck import ScoredGame
from blackjack.odds.states import HandState
from blackjack.odds.summary import (
    Estimate,
    Skill,
    Sums,
    distinguishable,
    significantly_worse,
    student_t,
)
from tests.odds.games import RICH, by_chart, hits_below, play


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


@given(st.lists(st.dictionaries(st.integers(0, CELLS - 1), st.integers(0, 2**29)), max_size=4))
def test_decisions_add_up(parts):
    rows = [[part.get(cell, 0) for cell in range(CELLS)] for part in parts]
    packed = [Decisions.pack(struct.pack(f"<{CELLS}I", *row)) for row in rows]
    assert sum(packed, Decisions()) == Decisions.total(packed)
    assert Decisions.total(packed).counts() == tuple(map(sum, zip([0] * CELLS, *rows, strict=True)))


def test_habits_account_for_the_edge_that_is_lost():
    scored = ScoredGame(
        play(Game(rounds=20_000, chips=RICH), [by_chart("classic"), hits_below(17)])
    )
    (best, mimic), decisions = scored.skills(), scored.decisions()
    assert habits(decisions[0], best.hands, "classic") == []
    found = habits(decisions[1], mimic.hands, "classic", limit=None)
    assert (found[0].hand, found[0].move, found[0].best) == (HandState(16), HIT, STAND)
    lost = best.edge.value - mimic.edge.value
    assert sum(habit.cost for habit in found) == pytest.approx(lost, abs=0.003)
    stored = msgspec.json.encode((mimic, decisions[1]))
    assert len(stored) < 900
    assert msgspec.json.decode(stored, type=tuple[Skill, Decisions]) == (mimic, decisions[1])


@pytest.mark.parametrize(
    ("cost", "share"), [(0.002, "0.2"), (0.01234, "1.2"), (0.2, "20"), (1e-7, "under 0.001")]
)
def test_a_habit_in_words(cost, share):
    habit = Habit(HandState(16), 9, STAND, HIT, 412, cost)
    assert str(habit) == f"stands on hard 16 against a ten: 412 times, {share} points of edge"


def test_adding_up_needs_no_numpy():
    modules = "blackjack.odds.summary, blackjack.odds.decisions, blackjack.odds.values"
    code = f"import sys, {modules}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_habit_names_the_better_move_where_there_are_more_than_two():
    habit = Habit(HandState(11, False), 5, HIT, DOUBLE, 3, 0.01)
    assert str(habit) == "hits hard 11 against a 6: 3 times, 1 point of edge; better to double"
