import struct

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.simulation import RICH, by_chart, hits_below, play_out
from blackjack.game.moves import DOUBLE, HIT, INSURANCE, NO, SPLIT, STAND, YES, RuleSet
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.odds.decisions import Decisions, Habit, cells_for, habits, played_chart
from blackjack.odds.estimates import Skill
from blackjack.odds.positions import EMPTY, HANDS, HandState, Position
from blackjack.odds.scoring import ScoredGame
from tests.odds.games import play
from tests.support import CASINO_GAME

CELLS = cells_for(RuleSet())


def hard(total, *more):
    return Position(HANDS.index(HandState(total)), (STAND, HIT, *more))


@given(st.lists(st.dictionaries(st.integers(0, CELLS - 1), st.integers(0, 2**29)), max_size=4))
def test_decisions_add_up(parts):
    rows = [[part.get(cell, 0) for cell in range(CELLS)] for part in parts]
    packed = [Decisions.pack(struct.pack(f"<{CELLS}I", *row)) for row in rows]
    assert Decisions.total(packed).counts() == tuple(map(sum, zip([0] * CELLS, *rows, strict=True)))


def test_habits_account_for_the_edge_that_is_lost():
    table = play(Game(rounds=20_000, chips=RICH), [by_chart(), hits_below(17)])
    seats = ScoredGame(table).seats
    (best, mimic), decisions = [s.skill() for s in seats], [s.decisions() for s in seats]
    assert habits(decisions[0], best.hands, RuleSet()) == []
    found = habits(decisions[1], mimic.hands, RuleSet(), limit=None)
    assert (found[0].position, found[0].move, found[0].best) == (hard(16), HIT, STAND)
    lost = best.edge.value - mimic.edge.value
    assert sum(habit.cost for habit in found) == pytest.approx(lost, abs=0.003)
    stored = msgspec.json.encode((mimic, decisions[1]))
    assert len(stored) < 900
    assert msgspec.json.decode(stored, type=tuple[Skill, Decisions]) == (mimic, decisions[1])


@pytest.mark.parametrize(
    ("cost", "share"), [(0.002, "0.2"), (0.01234, "1.2"), (0.2, "20"), (1e-7, "under 0.001")]
)
def test_a_habit_in_words(cost, share):
    habit = Habit(hard(16), 9, STAND, HIT, 412, cost)
    expected = f"stands on hard 16 against a ten: 412 times, costs {share}% of a bet per hand"
    assert str(habit) == expected


def test_only_a_move_that_loses_almost_nothing_is_called_close():
    table = play(Game(rounds=5_000, chips=RICH), [hits_below(16)])
    (seat,) = ScoredGame(table).seats
    found = {h.action: h for h in habits(seat.decisions(), 5_000, RuleSet(), limit=None)}
    assert "so close" in str(found["stands on hard 16 against a ten"])
    assert not found["stands on hard 16 against a 7"].caveat


def test_a_habit_names_the_better_move_where_there_are_more_than_two():
    habit = Habit(hard(11, DOUBLE), 5, HIT, DOUBLE, 3, 0.01)
    expected = "hits hard 11 against a 6: 3 times, costs 1% of a bet per hand; better to double"
    assert str(habit) == expected


def test_the_habits_of_casino_play_account_for_the_edge_that_is_lost():
    game = replace(CASINO_GAME, rounds=20_000, chips=RICH, surrender="late")
    best_play = by_chart(game.rule_set)

    def eager(table, place):
        wanted = [move for move in (YES, SPLIT) if move in place.legal]
        return wanted[0] if wanted else best_play(table, place)

    table = play(game, [best_play, eager], bettor=lambda *_: 2)
    best, other = ScoredGame(table).seats
    assert habits(best.decisions(), game.rounds, game.rule_set) == []
    found = habits(other.decisions(), game.rounds, game.rule_set, limit=None)
    assert {habit.move for habit in found} == {SPLIT, YES}
    (insures,) = (habit for habit in found if habit.move is YES)
    assert insures.cost == pytest.approx(1 / 13 * 1 / 26, rel=0.1)
    lost = best.skill().edge.value - other.skill().edge.value
    assert sum(habit.cost for habit in found) == pytest.approx(lost, rel=0.05)
    assert Decisions.total([Decisions(), other.decisions()]) == other.decisions()
    assert other.decisions().are_legal(game.rule_set)


def test_a_move_that_it_could_not_afford_is_no_habit():
    game = replace(CASINO_GAME, rounds=3000, chips=RICH)

    def all_in(table, place):
        place.chips = 10
        return 10

    def refill(table, place):
        place.chips, place.playing = 10, True

    table = Table(game, 1, Shoe(6, 1))
    while table.round < game.rounds:
        play_out(table, [by_chart(game.rule_set)], all_in, refill)
    seen = ScoredGame(table).seats[0].decisions()
    assert habits(seen, game.rounds, game.rule_set) == []
    chart = played_chart(seen, game.rule_set)
    assert chart[hard(11)][5].made.keys() == {HIT} and not chart[hard(11, DOUBLE)][5].made


@pytest.mark.parametrize(
    ("position", "up", "move", "best", "words"),
    [
        (hard(20, DOUBLE, SPLIT), 5, SPLIT, STAND, "splits a pair of tens against a 6"),
        (hard(16, SPLIT), 9, HIT, SPLIT, "hits a pair of 8s against a ten"),
        (Position(EMPTY, INSURANCE), 0, YES, NO, "takes insurance against an ace"),
    ],
)
def test_a_casino_habit_in_words(position, up, move, best, words):
    assert Habit(position, up, move, best, 1, 0.01).action == words
