"""The HTML report, in a real browser."""

import pytest

from blackjack.config.settings import BenchPlan
from blackjack.game.rules import Game
from blackjack.odds.best_possible import best_edge
from blackjack.reports.html.page import environment
from blackjack.reports.html.run_page import html_report
from blackjack.reports.report import read_report
from blackjack.text import visible
from tests.browser import PHONE, fits_its_window
from tests.reports.runs import AWKWARD_NAMES, CRASH, stored_run
from tests.support import LAB_GAME

NAMES = ["ada", "Bob", "cy", "di", "eve", "flo"]
CLASS = [f"student-{number}" for number in range(300)]


@pytest.fixture(scope="module")
def round_robin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("six") / "run"
    return read_report(stored_run(folder, "round-robin", NAMES, faulty=["flo"]))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_standings_sort_by_any_column_and_both_ways(show, round_robin):
    page = show(html_report(round_robin))
    by_rank = [player.name for player in round_robin.players]
    by_edge = [p.name for p in sorted(round_robin.players, key=lambda p: -p.edge.value)]
    assert texts(page, ".standings bdi") == by_rank != by_edge
    for column, order in [
        ("Edge", by_edge),
        ("Edge", by_edge[::-1]),
        ("Player", NAMES),
        ("#", by_rank),
    ]:
        page.locator(".standings button", has_text=column).press("Enter")
        assert texts(page, ".standings bdi") == order
        assert texts(page, "[aria-sort]") == [column]


def test_intervals_are_drawn_where_the_axis_says(show, round_robin):
    drawn = show(html_report(round_robin)).evaluate("""() => {
        const box = (element) => element.getBoundingClientRect();
        const middle = (element) => box(element).x + box(element).width / 2;
        const all = (selector) => [...document.querySelectorAll(selector)];
        const ticks = all(".axis span").map((tick) => [
            middle(tick), parseFloat(tick.textContent.replace("−", "-")) / 100]);
        const [[x0, e0], [x1, e1]] = [ticks[0], ticks.at(-1)];
        const edge = (x) => e0 + ((x - x0) * (e1 - e0)) / (x1 - x0);
        const best = edge(middle(document.querySelector(".axis b")));
        return Object.fromEntries([["best", best], ...all(".forest li").map((row) => {
            const bar = box(row.querySelector("i"));
            return [row.firstChild.textContent, [edge(bar.left), edge(bar.right)]];
        })]);
    }""")
    assert drawn["best"] == pytest.approx(best_edge(Game()), abs=0.0005)
    for player in round_robin.players:
        assert drawn[player.name] == pytest.approx([player.edge.low, player.edge.high], abs=0.0005)


def test_the_cross_table_holds_each_result_even_without_scripts(show, round_robin):
    page = show(html_report(round_robin), java_script_enabled=False)
    names = texts(page, ".cross bdi")
    cells = texts(page, ".cross td")
    for match in round_robin.document.matches:
        for seat, name in enumerate(match.players):
            cell = cells[len(names) * names.index(name) + names.index(match.players[1 - seat])]
            score = f"{match.chips[seat]:,}" if match.decided_by == "chips" else "*"
            assert cell == ("W" if name == match.winner else "L") + score


def test_the_chart_marks_exactly_the_mistakes_and_not_by_colour_alone(show, round_robin):
    page = show(html_report(round_robin))
    ada, bob = (page.locator(f".player:has(summary:has-text('{name}'))") for name in NAMES[:2])
    assert ada.locator(".chart .x, .chart .o").count() == 0
    sixteen = bob.locator("[aria-label='Hard totals'] tr:has(th:text-is('16'))")
    assert texts(sixteen, "td") == ["H"] * 10
    marks = sixteen.locator("td").evaluate_all(
        "cells => cells.map(cell => getComputedStyle(cell).textDecorationLine)"
    )
    assert marks == ["underline"] * 5 + ["none"] * 5  # it should stand against 2 to 6


def test_each_game_is_a_curve_that_ends_at_its_score(show, round_robin):
    player = show(html_report(round_robin)).locator(".player:has(summary:has-text('ada'))")
    low, *_, high = (int(label.replace(",", "")) for label in texts(player, ".y span"))
    ends = player.locator(".curve").evaluate_all(
        "paths => paths.map(path => 1 - path.getPointAtLength(path.getTotalLength()).y / 200)"
    )
    games = [m for m in round_robin.document.matches if "ada" in m.players and m.chips]
    scores = [match.chips[match.players.index("ada")] for match in games]
    assert [low + end * (high - low) for end in ends] == pytest.approx(scores, abs=1)


def test_dark_on_screen_is_still_light_in_print(show, round_robin):
    page = show(html_report(round_robin), color_scheme="dark")
    brightness = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert page.evaluate(brightness) < 50
    page.emulate_media(media="print")
    assert page.evaluate(brightness) == 255 and not page.is_visible("nav")


@pytest.mark.parametrize("kind", ["round-robin", "elimination", "bench"])
def test_names_and_output_stay_text_and_fit_a_phone(show, tmp_path, kind):
    plan = {"bench": BenchPlan(max_rounds=300, min_edge=-0.03)} if kind == "bench" else {}
    run = stored_run(tmp_path / "run", kind, AWKWARD_NAMES, faulty=AWKWARD_NAMES[:3], **plan)
    page = show(html_report(read_report(run)), viewport=PHONE)
    assert set(texts(page, "summary bdi")) == {visible(name) for name in AWKWARD_NAMES}
    assert visible(CRASH.stderr, keep="\n") in texts(page, "pre")
    assert page.locator("img").count() == 0 and page.evaluate("window.ran") is None
    assert fits_its_window(page)
    if kind == "round-robin":
        page.select_option(".lookup select >> nth=0", label=AWKWARD_NAMES[4])
        page.select_option(".lookup select >> nth=1", label=AWKWARD_NAMES[0])
        assert all(AWKWARD_NAMES[index] in page.text_content("output") for index in (0, 4))


def test_a_large_class_is_light_and_can_be_searched(show, tmp_path):
    run = stored_run(tmp_path / "run", "round-robin", CLASS, repeats=True, matches=1500)
    report = read_report(run)
    html = html_report(report)
    assert len(html) < 4_000_000
    page = show(html, viewport=PHONE)
    assert fits_its_window(page)

    names = [player.name for player in report.players]
    match = report.document.matches[-1]
    row, column = (names.index(name) for name in match.players)
    page.set_viewport_size({"width": 1200, "height": 900})
    grid = page.locator(".map svg")
    cell = grid.bounding_box()["width"] / len(names)
    grid.click(position={"x": (column + 0.5) * cell, "y": (row + 0.5) * cell})
    sentence = page.text_content("output")
    assert sentence.startswith(f"{match.winner} beat") and sentence.endswith(f"Match {match.id}.")
    assert f"{match.players[0]} {match.chips[0]:,}" in sentence
    is_marked = "(path, [x, y]) => path.isPointInStroke({x: x + 0.5, y})"
    marks = [grid.locator(".W").evaluate(is_marked, at) for at in ([column, row], [row, column])]
    assert marks == [name == match.winner for name in match.players]

    page.fill("#standings input", "Student-299")
    assert texts(page, ".standings tr:not([hidden]) bdi") == ["student-299"]
    page.click(".standings tr:not([hidden]) a")
    assert texts(page, ".player[open] summary bdi") == ["student-299"]


def test_the_map_and_its_lookup_tell_of_matches_that_were_not_played(show, tmp_path):
    options = {"repeats": True, "matches": 50, "faulty": CLASS[3:6]}
    report = read_report(stored_run(tmp_path / "run", "round-robin", CLASS[:33], **options))
    names = [player.name for player in report.players]
    verdicts = list(report.state.schedule.verdicts())
    cells = [[names.index(name) for name in verdict.players] for verdict in verdicts]
    shown = show(html_report(report)).evaluate(
        """(cells) => cells.map(([row, column]) => {
            const [first, second] = document.querySelectorAll(".lookup select");
            [first.selectedIndex, second.selectedIndex] = [row, column];
            first.dispatchEvent(new Event("change", {bubbles: true}));
            const marks = [...document.querySelectorAll(".map path:not(.marker)")].filter(
                (path) => path.isPointInStroke({x: column + 0.5, y: row}));
            return [document.querySelector("output").textContent,
                    marks.map((path) => path.getAttribute("class")).join()];
        })""",
        cells,
    )
    assert {None, "forfeit", "chips"} <= {verdict.decided_by for verdict in verdicts}
    for verdict, (sentence, mark) in zip(verdicts, shown, strict=True):
        if verdict.winner:
            (loser,) = set(verdict.players) - {verdict.winner}
            assert sentence.startswith(f"{verdict.winner} beat {loser} {verdict.decided_by.phrase}")
            won = "w" if verdict.decided_by in ("fault", "forfeit", "awarded") else "W"
            assert mark == (won if verdict.winner == verdict.players[0] else "")
        elif verdict.decided_by:
            assert "both lose" in sentence and not mark
        else:
            assert "have not met yet" in sentence and mark == "open"


@pytest.mark.parametrize(("entrants", "matches"), [(1, None), (6, 2), (70, None)])
def test_a_bracket_shows_every_match_once(show, tmp_path, entrants, matches):
    run = stored_run(
        tmp_path / "run", "elimination", CLASS[:entrants], matches=matches, repeats=True
    )
    report = read_report(run)
    drawn = show(html_report(report)).evaluate("""() => [...document.querySelectorAll(".bout")].map(
        (bout) => [
            parseInt(bout.querySelector("small").textContent.slice(6)),
            [...bout.querySelectorAll("bdi")].map((name) => name.textContent).sort(),
            bout.querySelector(".won bdi")?.textContent ?? null,
        ])""")
    assert sorted(drawn) == [
        [verdict.id, sorted(filter(None, verdict.players)), verdict.winner]
        for verdict in report.state.schedule.verdicts()
    ]


def test_one_player_makes_a_page_alone(show, tmp_path):
    plan = BenchPlan(max_rounds=1000)
    run = stored_run(tmp_path / "run", "bench", NAMES[:2], bench=plan, game=LAB_GAME)
    template = environment().from_string("""
        {% extends "frame.html" %}{% from "player.html" import profile %}
        {% block title %}{{ player.name }}{% endblock %}
        {% block masthead %}<h1>{{ player.name }}</h1>{% endblock %}
        {% block main %}{{ profile(player) }}{% endblock %}""")
    page = show(template.render(player=read_report(run).players[0]).encode())
    assert page.title() == "ada" and "Bob" not in page.content()
    assert {"H", "S", "D", "R"} <= set(texts(page, ".chart td"))
    assert "surrenders" in page.text_content(".key")


def test_the_cross_table_and_its_lookup_give_the_figures_that_decided(show, tmp_path):
    settings = {"decide_by": "edge", "game": Game(rounds=60, chips=25)}
    report = read_report(stored_run(tmp_path / "run", "round-robin", NAMES[:5], **settings))
    page, names = show(html_report(report)), [player.name for player in report.players]
    cells, verdicts = texts(page, ".cross td"), list(report.state.schedule.verdicts())
    assert {verdict.decided_by for verdict in verdicts} == {"edge", "survival"}
    for verdict in verdicts:
        row, column = map(names.index, verdict.players)
        figure = report.state.figures_of(verdict.id)[0].replace("-", "−")
        assert cells[len(names) * row + column][1:] == figure
        page.locator(".cross td").nth(len(names) * row + column).dispatch_event("click")
        told = figure.replace("broke in", "went broke in round")
        assert f"{verdict.players[0]} {told}" in page.text_content("output")
