"""The viewer, driven in a real browser."""

import pytest

from blackjack.game.cards import CARD_TEXT
from blackjack.game.rules import Game
from blackjack.reports.html import match_page
from blackjack.reports.html.match_page import html_match
from blackjack.runs.replay import load_match
from blackjack.text import visible
from tests.browser import PHONE, fits_its_window
from tests.reports.html.played_runs import SECRET, number, packed_in, played_run
from tests.reports.runs import AWKWARD_NAMES

GAME = Game(rules="casino", rounds=200, chips=9000)
ON_THE_TABLE = """() => {
    const all = (selector, root = document) => [...root.querySelectorAll(selector)];
    const cards = (hand) => all(".card", hand).map(({ textContent }) => textContent);
    return {
        round: Number(document.querySelector(".round").value),
        dealer: cards(document.querySelector(".dealer")),
        seats: all(".place").map((place) => ({
            chips: place.querySelector(".chips").textContent,
            hands: all(".hand", place).map((hand) => [cards(hand), hand.querySelector(".call").textContent]),
        })),
        says: document.querySelector(".says").textContent,
    };
}"""  # noqa: E501


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer") / "run"
    crashes = {"bob": (1, 180)}
    return load_match(played_run(folder, "round-robin", ["ada", "bob"], GAME, crashes), 1)


@pytest.fixture(scope="module")
def html(match):
    return html_match(match)


@pytest.fixture
def watch(show, html):
    def open_viewer(page=html, **options):
        opened = show(page, **options)
        opened.wait_for_selector(".place")
        return opened

    return open_viewer


def faces(cards):
    suits = str.maketrans("HDCS", "♥♦♣♠")
    return [CARD_TEXT[card].replace("T", "10").translate(suits) + "\ufe0e" for card in cards]


def round_of(page):
    return int(page.input_value(".round"))


def test_each_round_on_the_table_is_the_stored_one(watch, match):
    page = watch()
    ends = page.evaluate(f"""() => {{
        const press = (key, shiftKey) =>
            document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key, shiftKey, bubbles: true }}));
        return Array.from({{ length: 60 }}, () => {{
            press("ArrowRight", true);
            press("ArrowLeft");
            const seen = ({ON_THE_TABLE})();
            press("ArrowRight");
            return seen;
        }});
    }}""")  # noqa: E501
    for seen, played in zip(ends, match.rounds(), strict=False):
        assert (seen["round"], seen["dealer"]) == (played.number, faces(played.dealer))
        for drawn, seat in zip(seen["seats"], played.seats, strict=True):
            assert number(drawn["chips"]) == seat.chips
            assert drawn["hands"] == [[faces(h.cards), h.result] for h in seat.hands if h.result]
    assert any(seat["hands"][1:] for seen in ends for seat in seen["seats"])
    page.keyboard.press("End")
    edges = [100 * seat.skill.mean_edge for seat in match.record.seats]
    figures = list(map(number, page.locator("[data-figure]").all_text_contents()))
    assert figures == pytest.approx([*match.record.outcome.scores, *edges], abs=0.0006)


def test_it_plays_pauses_and_changes_speed(watch):
    page = watch()
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.keyboard.press("Space")
    page.clock.run_for(10_000)
    slow = round_of(page)
    assert slow in (2, 3) and page.text_content("[data-do=play]") == "Pause"
    for _ in range(3):
        page.keyboard.press("+")
    page.clock.run_for(5000)
    assert round_of(page) - slow in range(5, 12) and page.input_value(".speed") == "10"
    page.click("[data-do=play]")
    paused = page.evaluate(ON_THE_TABLE)
    page.clock.run_for(2000)
    assert page.evaluate(ON_THE_TABLE) == paused and page.url.endswith(f"#round={paused['round']}")
    page.select_option(".speed", "100")
    page.fill(".round", "170")
    page.keyboard.press("Enter")
    page.keyboard.press("Space")
    page.clock.run_for(2000)
    assert round_of(page) == 180 and page.text_content("[data-do=play]") == "Play"


def test_it_jumps_to_mistakes_swings_and_the_fault(watch, match, html):
    page, (data,) = watch(), packed_in(html)
    mistakes = [(r["number"], s) for r in data["rounds"] for s in r["steps"] if "mistake" in s]
    for key, (round_, step) in zip(
        ["m", "m", "Shift+M"], [*mistakes[:2], mistakes[0]], strict=True
    ):
        page.keyboard.press(key)
        seen = page.evaluate(ON_THE_TABLE)
        assert seen["round"] == round_ and seen["says"] == f"bob {step['says']}✗ {step['mistake']}"
        assert page.text_content(".move.wrong").startswith("✗ ")
    page.select_option(".whose", label="of ada")
    page.click("[data-do=mistake]")
    assert page.text_content(".status") == "There is no later mistake."
    for swing in data["swings"][:2]:
        page.keyboard.press("s")
        assert (round_of(page), page.text_content(".status")) == (swing["round"], swing["says"])
        one, other = map(number, page.locator(".change").all_text_contents())
        assert f": {abs(one - other):.0f} chips" in swing["says"]
    page.click("[data-do=fault]")
    assert round_of(page) == 180 and "bob crashed in round 180" in page.text_content(".says")
    assert page.locator(".lines pre").first.text_content() == f"> 10\n< {SECRET}"


def test_the_chart_is_the_scrubber_and_its_marks_are_where_its_axis_says(watch):
    page = watch(viewport={"width": 1280, "height": 720})
    box = page.locator(".area").first.bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 2 / 3, box["y"] + 900)
    page.mouse.up()
    assert round_of(page) == 120 and page.url.endswith("#round=120")
    low, *_, high = map(number, page.locator(".y").first.locator("span").all_text_contents())
    for seat in range(2):
        mark = page.locator(".area .mark").nth(seat).bounding_box()
        drawn = high - (high - low) * (mark["y"] + mark["height"] / 2 - box["y"]) / box["height"]
        chips = number(page.locator(".chips").nth(seat).text_content())
        assert drawn == pytest.approx(chips, abs=(high - low) / 50)
        assert mark["x"] + mark["width"] / 2 == pytest.approx(
            box["x"] + box["width"] * 2 / 3, abs=1
        )


def test_a_phone_fits_every_split_and_takes_taps(watch, match):
    page = watch(viewport=PHONE, has_touch=True, is_mobile=True)
    page.tap("[data-do=later]")
    assert round_of(page) == 2
    area = page.locator(".area").last
    area.tap(position={"x": area.bounding_box()["width"] / 2, "y": 10})
    assert round_of(page) in (89, 90, 91)
    fullest = max(match.rounds(), key=lambda r: sum(len(seat.hands) for seat in r.seats))
    page.evaluate(f"location.hash = 'round={fullest.number + 1}'")
    page.wait_for_function(f"() => document.querySelector('.round').value == {fullest.number + 1}")
    page.tap("[data-do=back]")
    felt = page.locator(".felt").bounding_box()
    cards = [card.bounding_box() for card in page.locator(".card").all()]
    assert page.locator(".place .hand").count() > 2 and fits_its_window(page)
    assert all(felt["x"] < c["x"] < felt["x"] + felt["width"] - c["width"] for c in cards)


def test_a_cut_page_opens_at_its_round_and_says_what_it_lacks(watch, match, monkeypatch):
    monkeypatch.setattr(match_page, "MOST_ROUNDS", 150)
    html = html_match(match, 70)
    page, kept = watch(html), {each["number"] for each in packed_in(html)[0]["rounds"]}
    assert round_of(page) == 70 and "of the game’s 180 rounds" in page.text_content(".charts")
    missing = min(set(range(1, 181)) - kept)
    page.goto(f"{page.url}#round={missing}")
    page.wait_for_selector(".status:not(:empty)")
    assert round_of(page) == missing - 1
    assert f"no round {missing}" in page.text_content(".status")


@pytest.mark.parametrize(("motion", "moves"), [("reduce", False), ("no-preference", True)])
def test_cards_move_only_if_motion_is_welcome(watch, motion, moves):
    page = watch(reduced_motion=motion)
    for key in ("Shift+ArrowRight", "ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    name = page.locator(".card").first.evaluate("(card) => getComputedStyle(card).animationName")
    assert (name != "none") == moves


def test_names_stay_text(watch, tmp_path):
    for at, names in enumerate([AWKWARD_NAMES[0:6:3], AWKWARD_NAMES[4:6]]):
        folder = played_run(tmp_path / str(at), "round-robin", names, crashes={names[0]: (1, 2)})
        match = load_match(folder, 1)
        page = watch(html_match(match), viewport=PHONE)
        page.keyboard.press("f")
        expected = list(map(visible, match.job.pairing.players))
        for selector in ("h1 bdi", ".who bdi"):
            assert page.locator(selector).all_text_contents() == expected
        assert page.locator("img, .says b").count() == 0 and fits_its_window(page)
