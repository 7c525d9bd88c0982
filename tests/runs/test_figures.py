"""The figures that decided a match, from games at the real table, and wherever they are shown."""

import io
import re
from contextlib import closing
from unittest.mock import patch

import pytest
from msgspec.structs import replace

from blackjack.game.rules import Game
from blackjack.odds.estimates import Skill, Sums
from blackjack.reports.anonymous import read_anonymous_report
from blackjack.reports.bracket_layout import bracket_columns
from blackjack.reports.html.run_page import html_report
from blackjack.reports.pseudonyms import pseudonyms_of
from blackjack.reports.report import read_report
from blackjack.reports.terminal.watch import board_for, stored_report
from blackjack.runs.figures import BROKE, deciding_figures, figures_to_keep
from blackjack.runs.storage.store import Store
from blackjack.terminal.look import Look
from blackjack.tournament.matches import DecidedBy
from tests.reports.runs import stored_run

NAMES = [f"student-{number:02}" for number in range(13)]
BY_EDGE = {"decide_by": "edge", "game": Game(rounds=60, chips=25)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures") / "run"
    return stored_run(folder, "elimination", NAMES, faulty=NAMES[:1], **BY_EDGE)


@pytest.fixture(scope="module")
def store(folder):
    with closing(Store(folder)) as store:
        yield store


def figures_in(record, settings):
    return deciding_figures(record.outcome, figures_to_keep(record, settings), BROKE)


def played_places(state):
    return [place for column in bracket_columns(state) for place in column if place.figure]


def test_the_winner_has_the_better_figure_even_with_fewer_chips(store):
    seen = set()
    for record in store.records():
        outcome, figures = record.outcome, figures_in(record, store.settings)
        winner, loser = outcome.winner, 1 - outcome.winner
        seen.add((outcome.decided_by, outcome.scores[winner] < outcome.scores[loser]))
        if outcome.decided_by is DecidedBy.EDGE:
            edges = [float(figure.removesuffix("%")) / 100 for figure in figures]
            assert edges[winner] > edges[loser]
            assert edges == pytest.approx([s.skill.mean_edge for s in record.seats], abs=5e-5)
        elif outcome.decided_by is DecidedBy.SURVIVAL:
            rounds = [seat.skill.hands for seat in record.seats]
            lasted = "lasted" if outcome.scores[winner] else f"broke in {rounds[winner]}"
            assert (figures[winner], figures[loser]) == (lasted, f"broke in {rounds[loser]}")
        else:
            assert (figures[winner], figures[loser]) == ("", "fault")
    assert {("edge", True), ("survival", False)} <= seen and "fault" in dict(seen)


@pytest.mark.parametrize(
    ("decide_by", "way", "edges", "expected"),
    [
        ("edge", "edge", (-0.0231, 0.004), ("-2.31%", "+0.40%")),
        ("edge", "edge", (-0.02311, -0.02312), ("-2.311%", "-2.312%")),
        ("edge", "edge", (1e-7, -1e-7), ("+0.00001%", "-0.00001%")),
        ("edge", "coin", (-0.02314999999, -0.02315000001), None),
        ("chips", "coin", (0.1, 0.2), ("1,200", "1,200")),
    ],
)
def test_figures_differ_unless_a_coin_decided(store, decide_by, way, edges, expected):
    record = next(store.records())
    skills = (Skill(hands=1, edge_sums=Sums(x=edge)) for edge in edges)
    record = replace(
        record,
        seats=tuple(replace(record.seats[0], skill=skill) for skill in skills),
        outcome=replace(record.outcome, decided_by=DecidedBy(way), scores=(1200, 1200)),
    )
    figures = figures_in(record, replace(store.settings, decide_by=decide_by))
    assert figures == (expected or figures[:1] * 2)


def test_each_player_keeps_its_figure_under_a_pseudonym(folder, store, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    alias = pseudonyms_of(folder, store)
    expected = sorted(
        (record.pairing.stage, name, figure)
        for record in store.records()
        for name, figure in zip(
            record.pairing.players, figures_in(record, store.settings), strict=True
        )
        if figure
    )
    for read, rename in ((read_report, {}), (read_anonymous_report, alias)):
        shown = [(p.match.stage, p.name, p.figure) for p in played_places(read(folder).state)]
        assert sorted(shown) == sorted((s, rename.get(n, n), f) for s, n, f in expected)


@pytest.mark.parametrize("width", [60, 80, 120])
def test_the_terminal_shows_every_figure_at_any_width(folder, width):
    state, look = read_report(folder).state, Look(width)
    with patch.object(Look, "of", return_value=look):
        report = stored_report(state, io.StringIO())
    for place in played_places(state):
        assert f"{place.name} {place.figure} " in report
    assert "The higher edge wins" in " ".join(report.split())
    latest = look.render(board_for(state).latest(look, width // 2, 40))
    for match_id, (_, outcome) in state.schedule.played.items():
        figures = state.figures_of(match_id)
        if outcome.decided_by is DecidedBy.EDGE:
            assert f"{figures[outcome.winner]} to {figures[1 - outcome.winner]}" in latest


def test_the_page_shows_every_figure_of_a_bracket(folder):
    report = read_report(folder)
    seats = re.findall(r'(?s)<div class="seat.*?</div>', html_report(report).decode())
    for place in played_places(report.state):
        assert any(place.name in s and place.figure.replace("-", "−") in s for s in seats)
