"""Skill in a tournament's standings, and matches decided by edge."""

import pytest
from msgspec.structs import replace

import blackjack
from blackjack.dealer.timeouts import Timeouts
from blackjack.execution.jobs import Job
from blackjack.execution.match import decide
from blackjack.faults import Fault, FaultKind
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.odds.estimates import Skill, Sums
from blackjack.reports.report import read_report
from blackjack.tournament.matches import pair
from tests.field import faulty, honest, write_field

SETTINGS = "[game]\nrounds = 150\n[timeouts]\nstart = 600\nmove = 60\n[tournament]\nseed = 5\n"
FIELD = {name: honest(name) for name in ("basic_chart", "mimic_dealer", "never_bust")}


def test_standings_and_profiles_add_up_every_match(tmp_path):
    path = write_field(tmp_path, FIELD | {"mute": faulty("bets_zero")}, SETTINGS)
    results = blackjack.round_robin(path, out=tmp_path / "run")
    rows = {row.name: row for row in results.standings}
    report = read_report(tmp_path / "run")
    profiles, restored = report.profiles, report.state
    for name, truth in zip(FIELD, (-0.0236, -0.0568, -0.0804), strict=True):
        row, profile = rows[name], profiles[name]
        played = [m for m in results.matches if name in m.players and m.rounds]
        assert row.hands == sum(match.rounds for match in played) >= 300
        assert abs(row.edge.value - truth) < 2 * row.edge.half_width < 0.06
        assert row.edge == profile.skill.edge == restored.skills[name].edge
        assert bool(profile.habits()) == (name != "basic_chart")
        for curve, match in zip(profile.curves, played, strict=True):
            seat = match.players.index(name)
            assert curve.opponents == (match.players[1 - seat],)
            assert curve.points[0] == (0, 1000)
            assert curve.points[-1] == (match.rounds, match.chips[seat])


def test_the_better_play_wins_by_edge_whatever_the_chips(tmp_path):
    commands = {"chart": honest("basic_chart")} | {f"bold {n}": honest("bold") for n in range(3)}
    path = write_field(tmp_path, commands, SETTINGS + 'decide_by = "edge"')
    results = blackjack.round_robin(path, rounds=400, out=tmp_path / "run")
    own = [match for match in results.matches if "chart" in match.players]
    assert [match.winner for match in own] == ["chart"] * 3
    assert any(
        match.decided_by == "edge" and match.chips[match.players.index("chart")] < max(match.chips)
        for match in own
    )


def decided(edges, broke_in=(None, None), seed=1, by="edge", had=(5000, 10), faults=(None, None)):
    job = Job(pair(seed, "test", 1, 1, "ab"), (None, None), Game(), Timeouts(), by)
    table = Table(job.game, 2, Shoe(6, 1))
    table.round = 1000
    for place, round_, chips in zip(table.places, broke_in, had, strict=True):
        place.broke_in, place.chips = round_, 0 if round_ else chips
    skills = [replace(Skill(hands=1, shoes=1), edge_sums=Sums(edge)) for edge in edges]
    outcome = decide(job, table, faults, skills)
    return outcome.winner, outcome.decided_by


@pytest.mark.parametrize(
    ("edges", "broke_in", "expected"),
    [
        ((-0.05, -0.02), (None, None), (1, "edge")),
        ((0.5, -0.5), (1000, None), (1, "survival")),
        ((0.5, -0.5), (3, 4), (1, "survival")),
        ((0.5, -0.5), (4, 4), (0, "edge")),
    ],
)
def test_going_broke_loses_and_one_hand_is_enough_for_a_verdict(edges, broke_in, expected):
    assert decided(edges, broke_in) == expected


def test_equal_edges_go_to_a_coin_and_not_to_the_chips():
    verdicts = {decided((-0.02, -0.02 + 1e-12), seed=seed) for seed in range(20)}
    assert verdicts == {(0, "coin"), (1, "coin")}


CRASH = Fault(FaultKind.EXITED, 3, "crashed")


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ({"had": (11, 10)}, (0, "chips")),
        ({"had": (10, 11)}, (1, "chips")),
        ({"broke_in": (3, None)}, (1, "chips")),
        ({"broke_in": (3, 4)}, (1, "survival")),
        ({"broke_in": (4, 3)}, (0, "survival")),
        ({"faults": (CRASH, None)}, (1, "fault")),
        ({"faults": (CRASH, CRASH)}, (None, "fault")),
    ],
)
def test_a_fault_decides_and_then_the_chips_and_then_who_went_broke_later(ending, expected):
    assert decided((0.5, -0.5), by="chips", **ending) == expected
