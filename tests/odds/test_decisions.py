import struct

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulation import RICH, by_chart, hits_below
from blackjack.game.moves import DOUBLE, HIT, STAND
from blackjack.game.rules import Game
from blackjack.odds.decisions import CELLS, Decisions, Habit, habits
from blackjack.odds.estimates import Skill
from blackjack.odds.positions import HandState
from blackjack.odds.scoring import ScoredGame
from tests.odds.games import play


@given(st.lists(st.dictionaries(st.integers(0, CELLS - 1), st.integers(0, 2**29)), max_size=4))
def test_decisions_add_up(parts):
    rows = [[part.get(cell, 0) for cell in range(CELLS)] for part in parts]
    packed = [Decisions.pack(struct.pack(f"<{CELLS}I", *row)) for row in rows]
    assert Decisions.total(packed).counts() == tuple(map(sum, zip([0] * CELLS, *rows, strict=True)))


def test_habits_account_for_the_edge_that_is_lost():
    table = play(Game(rounds=20_000, chips=RICH), [by_chart("classic"), hits_below(17)])
    seats = ScoredGame(table).seats
    (best, mimic), decisions = [s.skill() for s in seats], [s.decisions() for s in seats]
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
    expected = f"stands on hard 16 against a ten: 412 times, costs {share}% of a bet per hand"
    assert str(habit) == expected


def test_a_habit_names_the_better_move_where_there_are_more_than_two():
    habit = Habit(HandState(11, False), 5, HIT, DOUBLE, 3, 0.01)
    expected = "hits hard 11 against a 6: 3 times, costs 1% of a bet per hand; better to double"
    assert str(habit) == expected
