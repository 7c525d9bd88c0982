"""The show, driven in a real browser."""

import pytest

from blackjack.game.rules import Game
from blackjack.reports.anonymous import read_anonymous_report
from blackjack.reports.html.run_page import html_report
from blackjack.reports.html.show_page import html_show
from blackjack.reports.report import read_report
from blackjack.runs.replay import load_match
from blackjack.text import visible
from tests.browser import PHONE
from tests.reports.html.played_runs import SECRET, number, played_run, whole_text
from tests.reports.runs import AWKWARD_NAMES

SCREENS = [{"width": 1280, "height": 720}, {"width": 1920, "height": 1080}, PHONE]
FOUR = ["Ada Lovelace", "Bob", "Oluwaseun Adeyemi", "Di"]

# Presses the space bar to the end. For each screen it returns what can be read, and how well.
EVERY_SCREEN = """() => {
    const stage = document.querySelector(".stage");
    const seen = (selector, root = stage) =>
        [...root.querySelectorAll(selector)].filter((each) => each.checkVisibility({ visibilityProperty: true }));
    const texts = (selector, root) => seen(selector, root).map((each) => each.textContent.trim());
    const screens = [];
    while (screens.length < 2 || screens.at(-1).html !== screens.at(-2).html) {
        const words = seen(":not(.unseen, .lead-sign, .hand *)").filter((each) =>
            [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
        const boxes = words.map((each) => each.getBoundingClientRect());
        screens.push({
            html: stage.innerHTML,
            kind: stage.firstElementChild.className.split(" ")[0],
            phase: stage.firstElementChild.dataset.phase,
            text: stage.innerText,
            names: texts("bdi"),
            figures: texts(".score b, .wins"),
            round: texts(".count b")[0],
            bouts: seen(".bout").map((bout) => seen(".seat", bout).map((seat) =>
                [texts("bdi", seat)[0] ?? null, texts(".figure", seat)[0]])),
            watchable: seen("[data-match]").map((each) => Number(each.dataset.match)),
            smallest: Math.min(...words.map((each) => parseFloat(getComputedStyle(each).fontSize))),
            right: Math.max(...boxes.map((box) => box.right)),
            bottom: Math.max(...boxes.map((box) => box.bottom)),
            hands: seen(".place .hand").length,
            underTable: seen(".says").map((caption) =>
                caption.getBoundingClientRect().top - seen(".places")[0].getBoundingClientRect().bottom),
            moving: document.getAnimations().length,
        });
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: " ", bubbles: true }));
    }
    return screens.slice(0, -1);
}"""  # noqa: E501


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    home, game = tmp_path_factory.mktemp("shows"), Game(rounds=12, chips=20_000)
    crowd = [f"Student Number {number:03}" for number in range(300)]
    crashes = {name: (1 + at % 5, 3) for at, name in enumerate(crowd[::7])}
    return {
        "large": played_run(home / "a", "elimination", crowd, game, crashes, decide_by="edge"),
        "four": played_run(
            home / "b",
            "elimination",
            FOUR,
            Game(rounds=60, chips=900),
            {"Di": (1, 40)},
            is_seeded=True,
        ),
        "round robin": played_run(home / "c", "round-robin", crowd[:12], game, crashes),
        "small round robin": played_run(home / "d", "round-robin", FOUR, game, {"Di": (2, 3)}),
    }


@pytest.fixture
def present(show):
    def open_show(html, **options):
        page = show(html, **options)
        page.wait_for_selector(".opening")
        return page

    return open_show


def screens_of(page):
    screens = page.evaluate(EVERY_SCREEN)
    assert (screens[0]["kind"], screens[-1]["kind"]) == ("opening", "podium")
    return screens


def podium_of(state):
    return [
        row.name for row in state.schedule.standings() if row.rank <= 3 and not row.disqualified
    ]


@pytest.mark.parametrize("anonymous", [False, True])
@pytest.mark.parametrize("which", ["large", "four"])
def test_a_bracket_tells_each_stored_result_and_none_before_its_time(
    present, runs, which, anonymous
):
    html = html_show(runs[which], anonymous)
    state = (read_anonymous_report if anonymous else read_report)(runs[which]).state
    page = present(html, reduced_motion="reduce")
    assert page.title() == "Blackjack: Elimination" and len(html) < 3e6
    screens, verdicts = screens_of(page), list(state.schedule.verdicts())
    by_players = {frozenset(verdict.players): verdict for verdict in verdicts}
    closing, stage = verdicts[-7:], 0
    told = set(verdicts[:-7])  # of the closing matches, those whose race is over
    for screen in screens:
        if screen["kind"] == "brief":
            stage += 1
            through = {v.winner for v in verdicts if v.stage == stage} - state.schedule.fillers
            assert f"{len(through - {None})} of" in screen["text"]
            assert set(screen["names"]) == (through - {None} if len(through) <= 65 else set())
        elif screen["kind"] == "race":
            verdict = by_players[frozenset(screen["names"][:2])]
            is_over = screen["phase"] == "over"
            assert ("✓" in screen["text"], "wins" in screen["text"]) == (is_over, is_over)
            assert screen["watchable"] == [verdict.id] * is_over
            if is_over:
                told.add(verdict)
                figures = dict(zip(screen["names"], screen["figures"], strict=False))
                assert [
                    figures[name].replace("−", "-").strip(" ✓") for name in verdict.players
                ] == [*state.figures_of(verdict.id)]
                assert (
                    figures[verdict.winner].endswith("✓") and screen["names"][-1] == verdict.winner
                )
        elif screen["kind"] == "bracket" and len(screen["bouts"]) <= 7:
            for bout, verdict in zip(screen["bouts"], closing, strict=True):
                feeders = [v for v in verdicts if v.stage == verdict.stage - 1 and v in told]
                known = {v.winner for v in feeders} if verdict.stage > 1 else set(verdict.players)
                assert {name for name, _ in bout} - {None} == known & set(verdict.players)
                stored = state.figures_of(verdict.id) if verdict in told else ("", "")
                for name, figure in bout:
                    own = stored[verdict.players.index(name)] if name else ""
                    assert figure.replace("−", "-").strip(" ✓✗") == own
                    assert figure.endswith("✓") == (verdict in told and name == verdict.winner)
            assert sorted(screen["watchable"]) == [v.id for v in closing if v in told]
    assert told == set(verdicts) and screens[-1]["names"] == podium_of(state)
    assert not any(screen["moving"] for screen in screens)


def test_the_last_16_are_paired_before_they_are_told(present, runs):
    state = read_report(runs["large"]).state
    screens = screens_of(present(html_show(runs["large"]), reduced_motion="reduce"))
    before, after = (screen["bouts"] for screen in screens if len(screen["bouts"]) == 14)
    verdicts = list(state.schedule.verdicts())[-15:-7]
    assert [{name for name, _ in bout} for bout in before] == [
        *({*verdict.players} for verdict in verdicts),
        *[{None}] * 6,
    ]
    assert not any(figure for bout in before for _, figure in bout)
    assert [name for bout in after[8:12] for name, _ in bout] == [v.winner for v in verdicts]


@pytest.mark.parametrize("which", ["large", "four", "round robin", "small round robin"])
def test_every_screen_fits_and_can_be_read_from_the_back(present, runs, which):
    page = present(html_show(runs[which]), reduced_motion="reduce")
    for size in SCREENS:
        page.set_viewport_size(size)
        page.keyboard.press("Home")
        for screen in screens_of(page):
            assert screen["right"] <= size["width"], screen["text"]
            if size is not PHONE:
                assert screen["bottom"] <= size["height"], screen["text"]
                assert screen["smallest"] >= 0.03 * size["height"], screen["text"]


def test_a_race_runs_for_twenty_seconds_on_the_stored_chips(present, runs):
    page = present(html_show(runs["four"]))
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    for key in ("PageDown", "PageDown", "End", "PageDown", "PageDown"):
        page.keyboard.press(key)
    match = load_match(runs["four"], 2)
    chips = {0: [900, 900]} | {r.number: [seat.chips for seat in r.seats] for r in match.rounds()}
    state = """() => [document.querySelector(".race").dataset.phase,
        ...[...document.querySelectorAll(".count b, .running")].map((b) => b.textContent)]"""
    page.clock.run_for(1000)
    assert page.evaluate(state) == ["ready", "0", "900", "900"]
    page.keyboard.press("Space")
    phases = []
    for second in range(21):
        page.clock.run_for(1000)
        phase, round_, *figures = seen = page.evaluate(state)
        phases.append(phase)
        possible = [chips[int(round_)], *[chips.get(int(round_) - 1)] * (phase == "decisive")]
        assert list(map(number, figures)) in possible
        if second == 0:
            page.keyboard.press("b")
            page.clock.run_for(1000)
            assert page.evaluate(state) == seen
            page.keyboard.press("Space")
    assert phases.index("over") in (19, 20) and 9 <= phases.count("decisive") <= 12
    assert list(map(number, figures)) == list(match.record.outcome.scores)


def test_the_presenter_can_go_back_reload_and_open_the_viewer(present, runs):
    page, match = present(html_show(runs["four"])), load_match(runs["four"], 1)
    page.click(".opening h1")
    assert page.locator(".seed").all_text_contents()[:2] in (["#1", "#4"], ["#4", "#1"])
    page.keyboard.down("Space")
    for _ in range(5):
        page.keyboard.down("Space")  # as a key that is held
    page.keyboard.up("Space")
    page.keyboard.press("v")
    assert page.get_attribute(".race", "data-phase") == "ready" and not page.is_visible("dialog")
    for key in ("End", "v", "f", "Space", "Space"):
        page.keyboard.press(key)
    assert page.locator("dialog .who").all_text_contents() == list(match.job.pairing.players)
    page.keyboard.press("End")
    assert page.text_content("dialog .says") == "Di crashed or exited in round 40."
    page.keyboard.press("Escape")
    page.keyboard.press("Space")
    page.reload()
    page.click(".bout[data-match='1']")
    assert page.input_value("dialog .round") == "1"
    page.click("dialog form button")
    page.keyboard.press("PageUp")
    assert page.get_attribute(".race", "data-phase") == "over"
    page.keyboard.press("PageUp")
    assert page.get_attribute(".race", "data-phase") == "ready"


def test_a_round_robin_races_to_the_stored_standings(present, runs):
    standings = read_report(runs["round robin"]).state.schedule.standings()
    page = present(html_show(runs["round robin"]))
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    for _ in range(2):
        page.keyboard.press("Space")
    page.clock.run_for(20_000)
    assert page.text_content("h2") == "One stage to go"
    page.keyboard.press("Space")
    rows = zip(
        *(page.locator(f"li {s}").all_text_contents() for s in (".rank", "bdi", ".wins")),
        strict=True,
    )
    assert list(rows) == [(str(row.rank), row.name, str(row.wins)) for row in standings[:10]]
    places = page.evaluate("[...document.querySelectorAll('li')].map((li) => li.style.cssText)")
    assert all(f"--place: {place};" in style for place, style in enumerate(places))


@pytest.mark.parametrize("which", ["large", "four", "round robin", "small round robin"])
def test_the_file_has_nothing_that_a_program_wrote_and_no_name_if_anonymous(runs, which):
    state = read_report(runs[which]).state
    named, anonymous = (whole_text(html_show(runs[which], hide)) for hide in (False, True))
    assert state.schedule.offences and state.schedule.winners()[0] in named
    assert SECRET not in named.replace("Ada Lovelace", "") and str(state.settings.seed) not in named
    assert not [name for name in state.schedule.names if name != "Di" and name in anonymous]
    assert SECRET not in anonymous and "#1" not in anonymous.partition("</style>")[2]


@pytest.mark.parametrize("kind", ["elimination", "round-robin"])
def test_names_stay_text(present, tmp_path, kind):
    game = Game(rules="casino", rounds=40, chips=5000)
    folder = played_run(tmp_path / "run", kind, AWKWARD_NAMES, game, decide_by="edge")
    page = present(html_show(folder), reduced_motion="reduce", viewport=SCREENS[0])
    screens = screens_of(page)
    names = {name for screen in screens for name in screen["names"]}
    for name in map(visible, AWKWARD_NAMES):
        assert any(shown.startswith(name[:9]) and shown.endswith(name[-9:]) for shown in names)
    assert not page.evaluate("window.ran")
    assert all(screen["right"] <= 1280 and screen["bottom"] <= 700 for screen in screens)


def test_the_caption_stays_under_the_table_when_a_split_takes_the_whole_width(present, tmp_path):
    game = Game(rules="casino", rounds=300, chips=9000)
    html = html_show(played_run(tmp_path / "run", "elimination", FOUR, game))
    screens = screens_of(present(html, reduced_motion="reduce", viewport=SCREENS[0]))
    assert max(screen["hands"] for screen in screens) > 2
    assert min(gap for screen in screens for gap in screen["underTable"]) >= 0


def test_if_both_finalists_fault_their_victims_do_not_get_the_podium(tmp_path):
    folder = played_run(tmp_path / "run", "elimination", FOUR, crashes=dict.fromkeys(FOUR, (2, 0)))
    podium = html_show(folder).decode().partition('<section class="podium">')[2]
    assert "Nobody won" in podium and not [name for name in FOUR if f">{name}<" in podium]


def test_a_report_that_nobody_won_has_no_podium(tmp_path):
    crashes = {"a": (1, 0), "b": (2, 0), "c": (2, 0), "d": (2, 0)}
    folder = played_run(tmp_path / "run", "elimination", "abcd", crashes=crashes)
    page = html_report(read_report(folder)).decode()
    assert "Nobody won" in page and '<ol class="podium"' not in page


@pytest.mark.parametrize("names", ["a", "abc", "abcd"])
def test_a_field_in_which_all_fault_has_nobody_on_its_podium(present, tmp_path, names):
    crashes = dict.fromkeys(names, (1, 0))
    folder = played_run(tmp_path / "run", "elimination", names, Game(rounds=3), crashes)
    *_, last = screens_of(present(html_show(folder), reduced_motion="reduce"))
    winners = read_report(folder).state.schedule.winners()
    assert last["names"] == winners and set(winners) <= {"Filler1"}
    assert ("Nobody won" in last["text"]) == (not winners)
