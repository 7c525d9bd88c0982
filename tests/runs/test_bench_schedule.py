"""The stopping rule and the gates, with real games that are played in this process."""

from functools import cache
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.simulation import RICH, flat, hits_below
from blackjack.config.settings import BenchPlan, Entrant, Settings
from blackjack.execution.match import Recorder
from blackjack.faults import Fault, FaultKind
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.odds.estimates import Estimate, Method
from blackjack.process.program import Program
from blackjack.runs.gates import judge
from blackjack.runs.results import bench_results_of
from blackjack.runs.state import RunState
from blackjack.tournament.matches import Offence
from tests.odds.games import counting, play


def state_for(names, seed=1, rounds=200, forgive=(), method=Method.OWN_CHART, most=None, **plan):
    """`17` hits below 17, and `17x3` also faults in its third game."""
    entrants = tuple(Entrant(name, Program(("/unused",), "/")) for name in names)
    game, bench = Game(rounds=rounds, decks=6, chips=RICH, max_bet=most), BenchPlan(**plan)
    return RunState(
        Settings(
            kind="bench",
            seed=seed,
            entrants=entrants,
            game=game,
            bench=bench,
            forgive=forgive,
            method=method,
        )
    )


def record_for(state, pairing):
    return recorded(replace(state.job_for(pairing), entrants=(None,)))


@cache
def recorded(job):
    pairing, game = job.pairing, job.game
    limit, _, fatal = pairing.players[0].partition("x")
    mover, faults = hits_below(int(limit)), [None]
    if fatal == str(pairing.stage):
        mover, faults = (lambda *_: None), [Fault(FaultKind.EXITED, 1, "crashed")]
    shoe, bettor = Shoe(game.decks, pairing.seed), counting if game.max_bet else flat
    table = play(game, [mover], bettor=bettor, shoe=shoe, stop_at_fault=True)
    return Recorder(job, table).finish(faults)


def play_out(state, tables=1, choose=lambda in_play: 0):
    """Returns the records to store, and every pairing that was handed out."""
    in_play, stored, handed_out = [], [], []
    while True:
        while len(in_play) < tables and (pairing := state.schedule.take_ready()):
            in_play.append(pairing)
            handed_out.append(pairing)
        if not in_play:
            assert state.schedule.finished
            return stored, handed_out
        pairing = in_play.pop(choose(in_play))
        stored += state.add_finished(record_for(state, pairing))


def rows_of(state):
    play_out(state)
    return {row.name: row for row in bench_results_of(state).standings}


FIELD = ("17", "12", "16x4", "15x1")


@settings(max_examples=25)
@given(st.integers(1, 40), st.randoms(use_true_random=False))
def test_results_do_not_depend_on_the_tables_or_on_the_order_in_which_games_end(tables, random):
    alone, together = (state_for(FIELD, precision=0.0015) for _ in range(2))
    expected, _ = play_out(alone)
    stored, handed_out = play_out(together, tables, lambda in_play: random.randrange(len(in_play)))
    assert bench_results_of(together).to_json() == bench_results_of(alone).to_json()
    assert sorted(stored, key=lambda record: record.pairing.id) == sorted(
        expected, key=lambda record: record.pairing.id
    )
    assert len(set(handed_out)) == len(handed_out)
    assert sum(pairing.players == ("15x1",) for pairing in handed_out) == 1


@settings(max_examples=15)
@given(st.integers(0, 45))
def test_a_bench_restored_at_any_point_plays_only_the_rest(kept):
    whole, resumed = (state_for(FIELD, precision=0.0015) for _ in range(2))
    stored, _ = play_out(whole, tables=7, choose=lambda in_play: -1)
    for record in sorted(stored[:kept], key=lambda record: record.pairing.id):
        resumed.add_finished(record)
    _, handed_out = play_out(resumed)
    assert set(handed_out) == {record.pairing for record in stored[kept:]}
    assert bench_results_of(resumed) == bench_results_of(whole)


def test_one_player_fills_many_tables_but_a_game_waits_for_the_chart_that_scores_it():
    state = state_for(["17"], precision=0.0001)
    batches, learnt = [], {}
    while len(batches) < 3:
        batches.append(list(iter(state.schedule.take_ready, None)))
        for pairing in batches[-1]:
            learnt[pairing.stage] = sum(state.job_for(pairing).learnt.counts())
            state.add_finished(record_for(state, pairing))
    assert [len(batch) for batch in batches] == [1, 4, 15]
    first_five = (record_for(state, pairing).seats[0] for pairing in batches[0] + batches[1])
    moves = sum(sum(seat.decisions.counts()) for seat in first_five)
    assert list(learnt.values()) == [0] * 5 + [moves] * 15


@pytest.mark.parametrize(("method", "precision"), [(Method(1), 0.005), (Method(2), 0.001)])
def test_a_player_stops_with_the_first_game_that_brings_the_precision(method, precision):
    plan = {"method": method, "precision": precision}
    row = rows_of(state_for(["12"], **plan))["12"]
    assert row.stopped_by == "precision" and row.edge.half_width <= precision
    sooner = rows_of(state_for(["12"], max_rounds=row.hands - 200, **plan))["12"]
    assert sooner.stopped_by == "max_rounds" and sooner.edge.half_width > precision


def test_with_a_largest_bet_the_precision_governs_the_bet_gain_too():
    loose, fine = (rows_of(state_for(["17"], most=15, precision=p))["17"] for p in (1, 0.0006))
    assert 400 * 47 <= loose.hands < 400 * 48 < fine.hands
    assert fine.edge.half_width < 0.0002 and 0.00055 < fine.bet_gain.half_width <= 0.0006


@pytest.mark.parametrize("rounds", [10, 200, 1420])
def test_a_loose_precision_still_takes_thirty_whole_shoes(rounds):
    row = rows_of(state_for(["17"], rounds=rounds, precision=1))["17"]
    assert row.stopped_by == "precision" and row.shoes >= 30
    assert 30 * 47 <= row.hands < 30 * 48 + rounds


def test_the_last_game_ends_at_max_rounds_exactly():
    row = rows_of(state_for(["17"], max_rounds=450))["17"]
    assert (row.hands, row.games, row.stopped_by) == (450, 3, "max_rounds")


def test_a_fault_ends_the_bench_and_ranks_last_unless_it_is_forgiven():
    rows = rows_of(state_for(["17x3", "12"], precision=0.01))
    assert [(name, row.rank, row.disqualified) for name, row in rows.items()] == [
        ("12", 1, False),
        ("17x3", 2, True),
    ]
    assert (rows["17x3"].hands, rows["17x3"].stopped_by) == (400, "fault")
    rows = rows_of(state_for(["17x6", "10"], precision=0.01, forgive=("exited",), min_edge=-1))
    assert (rows["17x6"].rank, rows["17x6"].hands, rows["17x6"].gate.passed) == (1, 1000, False)


def test_a_forgiven_fault_in_a_lucky_spell_does_not_win():
    for seed in (0, 1, 2):
        state = state_for(["17", "17x2"], seed, precision=0.01, forgive=("exited",))
        rows = rows_of(state)
        assert rows["17x2"].edge.value > rows["17"].edge.value
        assert state.schedule.winners() == ["17"]


def test_a_few_hands_show_no_habit():
    assert rows_of(state_for(["12"], max_rounds=20))["12"].habits == []
    assert rows_of(state_for(["12"], max_rounds=200))["12"].habits


def test_equal_players_share_a_rank_and_only_close_neighbours_are_marked():
    state = state_for(["17", "017", "20"], precision=0.01)
    marks = [(row.rank, row.too_close_to_next) for row in rows_of(state).values()]
    assert marks == [(1, True), (1, False), (3, False)]
    assert state.schedule.winners() == ["017", "17"]


def test_nobody_wins_without_an_edge():
    state = state_for(["17"], max_rounds=5)
    assert rows_of(state)["17"].edge is None and state.schedule.winners() == []


def about(value, reach=0.002):
    return Estimate(value, value - reach, value + reach)


@pytest.mark.parametrize(
    ("plan", "edge", "passed", "reason"),
    [
        ({"min_edge": -0.03}, about(-0.031), True, "its interval reaches --min-edge -3%"),
        ({"min_edge": -0.03}, about(-0.027), True, "its whole interval is above --min-edge -3%"),
        (
            {"min_edge": -0.03},
            about(-0.0321),
            False,
            "-3.21% (-3.41% to -3.01%): its whole interval",
        ),
        ({"min_edge": 0.0}, about(-0.02), False, "whole interval is below --min-edge 0%"),
        ({"min_edge": -1}, None, False, "has no edge"),
        ({"baseline": {}}, None, False, "has no edge"),
        ({"baseline": {}}, about(-0.5), True, "baseline has no edge"),
        ({"baseline": {"ada": about(-0.03)}}, about(-0.0328), True, "not significantly worse"),
        ({"baseline": {"ada": about(-0.03)}}, about(-0.0329), False, "than the baseline's -3.00%"),
        ({"baseline": {"ada": about(-0.03)}}, about(-0.01), True, "not significantly worse"),
        (
            {"baseline": {"ada": about(-0.03)}, "min_edge": -1},
            about(-0.05),
            False,
            "): it is significantly",
        ),
    ],
)
def test_gates(plan, edge, passed, reason):
    gate = judge(BenchPlan(**plan), "ada", SimpleNamespace(edge=edge), [])
    assert gate.passed is passed and reason in gate.reason


@pytest.mark.parametrize(
    ("plan", "passed", "reason"),
    [
        (
            {"min_bet_gain": 0.005},
            True,
            "has a bet gain of +0.40% (+0.20% to +0.60%): its interval",
        ),
        ({"min_bet_gain": 0.007}, False, "its whole interval is below --min-bet-gain 0.7%"),
        ({"min_bet_gain": 0.005, "min_edge": -0.03}, True, "--min-edge -3%. It has a bet gain"),
        ({"min_bet_gain": 0.005, "min_edge": -0.01}, False, "below --min-edge -1%"),
    ],
)
def test_the_gate_for_the_bet_gain(plan, passed, reason):
    skill = SimpleNamespace(edge=about(-0.024), bet_gain=about(0.004))
    gate = judge(BenchPlan(**plan), "ada", skill, [])
    assert gate.passed is passed and reason in gate.reason


def test_a_fault_fails_any_gate_and_no_gate_gives_no_verdict():
    offences = [Offence("ada", 1, Fault(FaultKind.TIMEOUT, 9, "hung in round 9"), False)]
    for plan in (BenchPlan(min_edge=-1), BenchPlan(min_bet_gain=-1), BenchPlan(baseline={})):
        gate = judge(plan, "ada", about(0.5), offences)
        assert (gate.passed, gate.reason) == (False, "hung in round 9")
    assert judge(BenchPlan(), "ada", None, offences) is None
