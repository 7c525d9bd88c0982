"""The rubric, and the rules that turn findings into points."""

import tomllib
from types import SimpleNamespace

import pytest

from blackjack.classroom.checklist import PLAYER_CHECKS, Checklist, Finding
from blackjack.classroom.grading.course import load_course
from blackjack.classroom.grading.grades import check_items, skill_items, strategy_items
from blackjack.classroom.grading.rubric import Band, Rubric, read_rubric
from blackjack.config.fields import Mistakes
from blackjack.errors import InputError
from blackjack.faults import Fault, FaultKind
from blackjack.odds.estimates import Estimate

BANDS = (Band(-0.03, 30), Band(-0.06, 20))
CRASH = Fault(FaultKind.EXITED, 12, "crashed in round 12")


def skill(value=None, half_width=0.002, shoes=100):
    edge = None if value is None else Estimate(value, value - half_width, value + half_width)
    measured = SimpleNamespace(hands=30 * shoes)
    return SimpleNamespace(
        edge=edge, bet_gain=edge, shoes=shoes, hands=40 * shoes, measured=measured
    )


def edge_item(*arguments):
    return skill_items(*arguments)[0]


@pytest.mark.parametrize(
    ("measured", "points", "flagged"),
    [
        (skill(-0.024), 30, False),
        (skill(-0.029), 30, True),
        (skill(-0.0315), 30, True),  # the benefit of the doubt
        (skill(-0.0325), 20, False),
        (skill(-0.04, half_width=0.05), 20, True),  # a wide interval buys nothing
        (skill(-0.08), 0, False),
        (skill(None), 0, True),
    ],
)
def test_bands(measured, points, flagged):
    item = edge_item(None, measured, Rubric(bands=BANDS), 0.002)
    assert (item.points, item.out_of, bool(item.review)) == (points, 30, flagged)


@pytest.mark.parametrize(
    ("edge", "ending"),
    [
        (-0.05, "An edge of at least -6.00% earns 20 of the 30 points."),
        (-0.0315, "It gets these points because its true edge may be as high as -3.00%."),
        (-0.08, "To earn points, the edge must be at least -6.00%."),
    ],
)
def test_the_reason_says_what_the_edge_earns(edge, ending):
    reason = edge_item(None, skill(edge), Rubric(bands=BANDS), 0.002).reason
    assert reason.replace("\N{MINUS SIGN}", "-").endswith(ending)
    assert "over 3,000 hands, after a warm-up of 1,000." in reason


@pytest.mark.parametrize(
    ("lenient", "shoes", "points"), [(False, 100, 0), (True, 100, 30), (True, 29, 0)]
)
def test_a_fault_in_the_bench(lenient, shoes, points):
    rubric = Rubric(bands=BANDS, edge_after_fault=lenient)
    item = edge_item(CRASH, skill(-0.024, shoes=shoes), rubric, 0.002)
    assert item.points == points and "crashed in round 12" in item.reason


@pytest.mark.parametrize(
    ("fault", "gain", "points", "reason"),
    [
        (None, skill(0.0068, 0.0005), 10, "A bet gain of at least +0.50% earns 10 of the 10"),
        (None, skill(0.0047, 0.0005), 10, "its true bet gain may be as high as +0.50%."),
        (None, skill(0.002, 0.0005), 4, "at least +0.125% earns 4"),
        (None, skill(0, 0), 0, "was 0.00% over 4,000 hands. To earn points"),
        (None, skill(0, 0.02), 0, "must be at least +0.125%."),  # wild bets buy nothing
        (None, skill(-0.0068, 0.0005), 0, "between -0.730% and -0.630%"),
        (CRASH, skill(0.0068, 0.0005), 0, "The bet gain earns no points, because"),
    ],
)
def test_bands_for_the_bet_gain(fault, gain, points, reason):
    rubric = Rubric(bet_gain_bands=(Band(0.005, 10), Band(0.00125, 4)))
    _, item = skill_items(fault, gain, rubric, 0.0005)
    assert (item.points, item.out_of, rubric.out_of) == (points, 10, 10 + len(PLAYER_CHECKS))
    assert reason in item.reason.replace("\N{MINUS SIGN}", "-")


@pytest.mark.parametrize(("gain", "points"), [(0.006, 0), (0.0071, 10)])
def test_a_bettor_gains_nothing_by_a_fault_in_a_lucky_spell(gain, points):
    rubric = Rubric(bet_gain_bands=(Band(0.005, 10),), edge_after_fault=True)
    assert skill_items(CRASH, skill(gain), rubric, 0.002)[1].points == points


def course_with(folder, lines):
    (folder / "players.toml").write_text(f'player = [{{ command = "bjplayer" }}]\n{lines}')
    return load_course(str(folder / "players.toml"))


def test_bands_for_the_bet_gain_need_a_largest_bet(tmp_path):
    with pytest.raises(InputError, match=r"bet_gain_bands: needs max_bet under \[game\]"):
        course_with(tmp_path, "grading.bet_gain_bands = [{ gain = 0.005, points = 10 }]")


@pytest.mark.parametrize(
    ("gain", "most", "warnings"),
    [
        (0.005, 12, []),
        (0.05, 12, ["is out of reach"]),
        (0.001, 12, ["can be reached by chance"]),
        (0.005, 300, ["Set chips to 12,000 or more"]),
    ],
)
def test_bands_that_would_mislead_get_a_warning(tmp_path, gain, most, warnings):
    lines = f"game.max_bet = {most}\ngrading.bet_gain_bands = [{{ gain = {gain}, points = 10 }}]"
    settings, course = course_with(tmp_path, lines)
    for note, warning in zip(course.notes(settings), warnings, strict=True):
        assert warning in note


def test_a_check_that_does_not_apply_earns_its_points_and_one_that_is_blocked_does_not():
    found = Checklist(PLAYER_CHECKS)
    found.passes("starts")
    found.misses("bust", "its strategy never led there")
    found.fails(Finding("aces", "aces", "stood on 12"))
    found.blocks_the_rest("aces")
    items = check_items(found.report("a"), Rubric(each_check=2, checks={"bust": 5}).worth)
    assert {item.id: item.points for item in items if item.points} == {"starts": 2, "bust": 5}


@pytest.mark.parametrize(
    ("fault", "points"), [(None, 34), (CRASH, 10), (Fault(FaultKind.NO_START, 0, "no"), 0)]
)
def test_a_strategy_can_earn_as_much_as_a_program(fault, points):
    items = strategy_items(fault, skill(-0.02), Rubric(checks={"starts": 10}))
    assert sum(item.points for item in items) == points
    assert sum(item.out_of for item in items) == 10 + len(PLAYER_CHECKS) - 1


@pytest.mark.parametrize(
    ("text", "worth"),
    [("", (1, 1)), ("checks.aces = 5", (5, 0)), ("each_check = 0.5\nchecks.aces = 5", (5, 0.5))],
)
def test_what_an_unnamed_check_is_worth(text, worth):
    rubric = read_rubric(tomllib.loads(text), Mistakes(""))
    assert (rubric.worth("aces"), rubric.worth("bust")) == worth


def test_the_rubric_s_mistakes_come_with_the_file_s_others(tmp_path):
    file = tmp_path / "players.toml"
    file.write_text(
        """
        game.rounds = 0
        player = [
            { command = "bjplayer", id = "007" },
            { command = "bjplayer", id = ["8", "007"] },
            { command = "bjplayer", id = 1.5, unplaced = "nothing" },
        ]
        [grading]
        signal = 3
        checks = { first_bet = 1, aces = -1 }
        bands = [
            { edge = -3, points = 1 }, { edge = -0.03 },
            { edge = 0.06, points = 1 }, { edge = -0.03, points = 2 },
        ]
        """
    )
    with pytest.raises(InputError) as refusal:
        load_course(str(file))
    for part in (
        "has 10 mistakes",
        "[game], rounds",
        'entrant 1 has "007" already',
        "[[player]] 3, id",
        "unplaced: it has a program now",
        "belongs under [grading.checks]",
        'Did you mean "first-bet"?',
        "aces: must be a number of points",
        "band 1, edge: must be a number from -1 to 1, such as -3% or -0.03",
        "band 2: has no points",
        "Is a minus sign missing?",
    ):
        assert part in str(refusal.value)


@pytest.mark.parametrize("export", [".", "submissions.zip"])
def test_an_export_is_sent_to_intake(export):
    with pytest.raises(InputError, match="bj-tourney intake"):
        load_course(export)


def test_the_largest_bet_may_come_from_an_option(tmp_path):
    bands = "grading.bet_gain_bands = [{ gain = 0.005, points = 10 }]"
    (file := tmp_path / "players.toml").write_text(
        f'player = [{{ command = "bjplayer" }}]\n{bands}'
    )
    settings, course = load_course(str(file), game={"max_bet": 24})
    assert (settings.game.max_bet, course.rubric.out_of) == (24, 35)
