"""The timing of a match's race, and the standings that a round robin's race goes through."""

from contextlib import closing
from functools import cache

import pytest
from msgspec.structs import replace

from blackjack.faults import FaultKind
from blackjack.game.rules import Game
from blackjack.reports.anonymous import read_anonymous_report
from blackjack.reports.html.match_history import history_of
from blackjack.reports.html.match_race import race_of
from blackjack.reports.html.standings_race import standings_frames
from blackjack.reports.report import read_report
from blackjack.runs.replay import load_match
from blackjack.runs.storage.store import Store
from tests.reports.html.played_runs import played_run

SHORT = Game(rounds=4, chips=500)
CRASHES = {"p0": (4, 1), "p3": (2, 1), "p5": (6, 1)}


def raced(folder, game, **options):
    match = load_match(played_run(folder / "run", "elimination", ["a", "b"], game, **options), 1)
    race = race_of(match, ["a", "b"])
    held = [leg.round for leg in race.legs if leg.steps]
    return match, race, held, sum(leg.seconds + race.hold * len(leg.steps) for leg in race.legs)


@pytest.mark.parametrize("rounds", [30, 2500])
@pytest.mark.parametrize("decide_by", ["chips", "edge"])
def test_a_race_takes_twenty_seconds_and_slows_down_three_times(tmp_path, rounds, decide_by):
    match, race, held, seconds = raced(
        tmp_path, Game(rounds=rounds, chips=10**5), decide_by=decide_by
    )
    assert seconds == pytest.approx(20, abs=0.1) and len(held) == 3
    assert race.legs[-1].round == rounds and len(race.match.rounds) <= 1000
    history, kept = history_of(match), {each.number: each for each in race.match.rounds}
    weights = history.swings if decide_by == "chips" else abs(history.costs[0] - history.costs[1])
    assert max(weights[held]) >= sorted(weights)[-2]
    for leg in race.legs:
        if leg.steps:
            steps = kept[leg.round].steps
            assert leg.round - 1 in (0, *kept) and leg.steps[-1] == len(steps) - 1
            assert bool(steps[leg.steps[0]].mistake) == (decide_by == "edge")
    last, winner = kept[rounds], match.record.outcome.winner
    assert last.leader == winner and (decide_by == "chips" or last.ahead[winner] > 0)


def test_a_race_stops_where_a_player_goes_broke_and_then_hurries(tmp_path):
    match, race, held, _ = raced(tmp_path, Game(rounds=1000, chips=900), decide_by="edge")
    broke_in = min(r.number for r in match.rounds() if any(seat.is_broke for seat in r.seats))
    assert held[-1] == broke_in < 400 and race.legs[-1].seconds < 2 and len(held) == 3
    after = race.match.rounds[broke_in:]
    assert all(each.ahead == [None, None] and "broke" in each.out for each in after)
    assert {each.leader for each in race.match.rounds[broke_in:]} == {match.record.outcome.winner}


@pytest.mark.parametrize("decide_by", ["chips", "edge"])
def test_the_winner_leads_at_the_end_even_if_both_go_broke(tmp_path, decide_by):
    game, ways = Game(rounds=300, chips=45, min_bet=10), set()
    for seed in range(12):
        match, race, _, _ = raced(tmp_path / str(seed), game, seed=seed, decide_by=decide_by)
        outcome = match.record.outcome
        ways.add((outcome.decided_by, max(outcome.scores) < 10))
        assert race.match.rounds[-1].leader == outcome.winner or outcome.decided_by == "coin"
    assert ("chips" if decide_by == "chips" else "survival", True) in ways


@pytest.mark.parametrize("round_", [1, 200])
def test_a_race_ends_at_a_fault(tmp_path, round_):
    _, race, held, seconds = raced(tmp_path, Game(chips=10**5), crashes={"a": (1, round_)})
    assert held[-1] == race.legs[-1].round == round_ and seconds <= 20.1


def round_robin(folder, entrants, **options):
    names = [f"p{number}" for number in range(entrants)]
    return played_run(folder / "run", "round-robin", names, SHORT, **options)


def rows_of(frame):
    return [(row.rank, row.name, row.wins, bool(row.note)) for row in frame.rows]


@pytest.mark.parametrize("forgive", [(), (FaultKind.EXITED,)])
@pytest.mark.parametrize("entrants", [7, 8])
def test_each_frame_is_the_standings_at_its_time(tmp_path, entrants, forgive):
    folder = round_robin(tmp_path, entrants, crashes=CRASHES, forgive=forgive)
    state = read_report(folder).state
    frames = standings_frames(state, hide_order=False)
    assert len(frames) == 8 and not any(frame.seconds for frame in frames)
    with closing(Store(folder)) as store:
        records = list(store.records())
    for stage, frame in enumerate(frames):
        then = type(state.schedule)(state.schedule.names, state.settings.seed, forgive)
        for record in records:
            if record.pairing.stage <= stage:
                then.record(record.pairing, record.outcome)
        winners = [verdict.winner for verdict in then.decided() if verdict.stage <= stage]
        assert {row.name: (row.wins, bool(row.note)) for row in frame.rows} == {
            name: (winners.count(name), name in then.disqualified) for name in then.names
        }
    assert rows_of(frames[-1]) == [
        (row.rank, row.name, row.wins, row.disqualified) for row in state.schedule.standings()
    ]
    assert bool(state.schedule.disqualified) != bool(forgive)


def test_a_large_race_runs_by_itself_and_waits_before_the_last_stage(tmp_path):
    state = read_report(round_robin(tmp_path, 14)).state
    *frames, before_last, last = standings_frames(state, hide_order=False)
    assert [bool(frame.seconds) for frame in frames] == [False] + [True] * 11
    assert (before_last.title, before_last.seconds) == ("One stage to go", 0)
    assert len(last.rows) == 10 and last.rest.startswith("and 4 more")
    assert not any(row.met for frame in frames for row in frame.rows)


def test_an_anonymous_race_does_not_follow_the_real_stages(tmp_path, monkeypatch):
    state = read_anonymous_report(round_robin(tmp_path, 8, crashes=CRASHES)).state
    frames = standings_frames(state, hide_order=True)
    assert rows_of(frames[-1]) == [
        (row.rank, row.name, row.wins, row.disqualified) for row in state.schedule.standings()
    ]
    assert min(row.wins for frame in frames for row in frame.rows) == 0
    assert not [row for frame in frames for row in frame.rows if row.note and "beat" in row.met]
    verdicts = [replace(each, stage=8 - each.stage) for each in state.schedule.decided()]
    monkeypatch.setattr(state.schedule, "decided", cache(lambda: verdicts))
    assert standings_frames(state, hide_order=True) == frames
