"""A student's final points, the page that accounts for them, and what a regrade changed."""

import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blackjack.classroom.checklist import DEALER_CHECKS, PLAYER_CHECKS
from blackjack.classroom.gradebooks.adjustments import Adjustment, Change
from blackjack.classroom.gradebooks.roster import read_roster
from blackjack.classroom.grading.changes import changes_between
from blackjack.classroom.grading.course import load_course
from blackjack.classroom.grading.gradebook import write_files
from blackjack.errors import InputError
from tests.classroom.grading.made_up import RUBRIC, grade, grading, report

FAILS_A_CHECK = report(PLAYER_CHECKS, "aces")


def student(adjustment=None, **more):
    adjustments = {"ada": adjustment} if adjustment else {}
    return grading(Path(), [grade("ada", **more)], adjustments=adjustments).students[0]


def adjusted(*points, late_days=None):
    return Adjustment(tuple(Change(each, f"for {each}") for each in points), late_days)


@pytest.mark.parametrize(
    ("late", "adjustment", "points"),
    [
        (False, None, 100),
        (True, None, 90),
        (True, adjusted(late_days=0), 100),
        (True, adjusted(5), 95),  # added after the penalty
        (False, adjusted(4, -1.5, late_days=2.5), 77.5),
        (True, adjusted(3, late_days=30), 3),
        (False, adjusted(-200), 0),
        (False, adjusted(5), 105),
    ],
)
def test_late_days_and_adjustments(late, adjustment, points):
    assert student(adjustment, late=late).points == points


def test_the_penalty_is_a_share_of_what_was_earned():
    assert student(late=True, player=FAILS_A_CHECK).points == 89.1


def test_a_group_shares_its_grade_but_not_its_adjustments():
    group = [grade("team", ids=("ada", "bob"), late=True)]
    ada, bob = grading(Path(), group, adjustments={"ada": adjusted(1, late_days=0)}).students
    assert (ada.points, bob.points) == (101, 90) and "different late days" in bob.review[0]


def test_late_days_without_a_penalty_are_pointed_out():
    found = student(adjusted(late_days=2), rubric=replace(RUBRIC, late_penalty=0))
    assert found.points == 100 and "no late_penalty" in found.review[0]


@pytest.mark.parametrize(
    ("dealer", "points", "reason"),
    [
        (report(DEALER_CHECKS, "payouts"), 98, None),
        (report(DEALER_CHECKS, "starts", blocks=True), 25, "did not build"),
        (report(DEALER_CHECKS, "ends", limit="confinement"), 98, "stopped by confinement"),
        (report(DEALER_CHECKS, "report", diagnosis="unread-report"), 98, "read it yourself"),
    ],
)
def test_a_dealers_points_and_doubts(dealer, points, reason):
    found = student(dealer=dealer)
    assert found.points == points and len(found.review) == bool(reason)
    assert all(reason in each for each in found.review)


def test_a_guess_about_the_dealer_counts_only_if_dealers_do():
    guess = {"dealer_guessed": ("chose a.c",)}
    assert student(**guess).review == ["intake guessed: chose a.c"]
    assert (
        student(**guess, rubric=replace(RUBRIC, each_dealer_check=0, dealer_checks={})).review == []
    )


@settings(max_examples=25)
@given(
    st.lists(st.decimals(-80, 20, places=2).map(float), max_size=3),
    st.none() | st.decimals(0, 12, places=1).map(float),
    st.booleans(),
)
def test_the_page_accounts_for_every_point(tmp_path_factory, points, days, late):
    ada = grade("ada", FAILS_A_CHECK, report(DEALER_CHECKS, "seed shoe"), late=late)
    folder = tmp_path_factory.mktemp("page")
    done = grading(folder, [ada], adjustments={"ada": adjusted(*points, late_days=days)})
    write_files(done)
    page = (folder / "feedback" / "ada.html").read_text()
    account = page[page.index('id="account"') :].partition("</section>")[0].replace("−", "-")
    *parts, total = map(Decimal, re.findall(r"<td>([-+]?[\d.]+)(?: of \d+)?\s*(?=<t|</t)", account))
    assert sum(parts) == total == Decimal(str(done.results().students[0].points))
    assert parts[:2] == [24, 71] and all(f"for {each}" in account for each in points)
    assert "Your dealer failed: “The option -s repeats a game”" in page and "<b>wrong" not in page


def test_a_regrade_says_whose_grade_changed_and_why():
    broken = report(DEALER_CHECKS, "starts", blocks=True)
    before = [
        grade("same"),
        grade("fixed", dealer=broken, source="1"),
        grade("late"),
        grade("gone"),
    ]
    after = [grade("same", source="2"), grade("fixed", FAILS_A_CHECK, source="2"), grade("late")]
    adjustments = {"late": adjusted(2, late_days=1), "same": adjusted(1, -1)}
    later = grading(Path(), [*after, grade("new")], adjustments=adjustments).students
    changes = changes_between(grading(Path(), before).students, later)
    assert [(c.id, c.before, c.after, "; ".join(c.reasons)) for c in changes] == [
        (
            "fixed", 25, 99,
            "the source code changed; now passes dealer:starts; now fails aces; "
            "passes 18 checks that could not run before",
        ),
        (
            "late", 100, 92,
            "late penalty from 0 to 10 points (0 to 1 late days); "
            "adjustment from 0 to 2 points (for 2)",
        ),
        ("new", None, 100, "is new in the class"),
        ("gone", 100, None, "is no longer in players.toml or on the roster"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("keys", "out_of"),
    [("", 25), ("each_dealer_check = 2", 63), ("dealer_checks = { seed = 5 }", 30)],
)
def test_a_dealer_is_read_only_if_the_rubric_gives_it_points(tmp_path, keys, out_of):
    file = tmp_path / "players.toml"
    file.write_text(f'[grading]\n{keys}\n[[player]]\ncommand = "bjplayer"\ndealer = "true"')
    settings, course = load_course(str(file))
    assert (course.rubric.out_of, len(settings.dealers)) == (out_of, int(bool(keys)))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("late_penalty = 10", "such as 10% or 0.1"),
        ("checks = { payouts = 1 }", r"belongs under \[grading.dealer_checks\]"),
        ("each_dealer_check = 1", 'dealer: there is no "./absent"'),
    ],
)
def test_mistakes_about_dealers_and_late_work(tmp_path, keys, words):
    file = tmp_path / "players.toml"
    file.write_text(f'[grading]\n{keys}\n[[player]]\ncommand = "bjplayer"\ndealer = "./absent"')
    with pytest.raises(InputError, match=words):
        load_course(str(file))


def test_sources_are_the_same_whatever_their_names_and_line_endings(tmp_path):
    text = ""
    for name, file, code in (
        ("a", "bot.py", b"x = 1\n"),
        ("b", "mine.py", b"x = 1  \r\n\r\n"),
        ("c", "bot.py", b"x = 2\n"),
        ("d", "notes.txt", b"x = 1\n"),
    ):
        (tmp_path / name).mkdir()
        (tmp_path / name / file).write_bytes(code)
        (tmp_path / name / "Makefile").write_text(f"# {name}")
        text += f'[[player]]\nname = "{name}"\ndir = "{name}"\ncommand = "true"\n'
    (tmp_path / "players.toml").write_text(text)
    a, b, c, d = (
        each.source for each in load_course(f"{tmp_path}/players.toml")[1].authors.values()
    )
    assert a == b != c != d == ""


def test_the_upload_gives_a_missing_student_0_only_where_that_is_sure(tmp_path):
    rows = "id,name,Grade\n1,Ada Byron,5\n2,Bo Wu,\n3,Cy Young,60\n4,Di Fox,\n5,Ed Kay,\n"
    (tmp_path / "roster.csv").write_text(rows)
    submitted = {"1": "Ada Byron", "5": "Ed Kay", "22": "Bo Wu"}
    roster = read_roster(tmp_path / "roster.csv", submitted, "Grade", "id")
    done = grading(tmp_path, [grade(name, ids=(key,)) for key, name in submitted.items()], roster)
    write_files(done)
    cells = [line.split(",")[-1] for line in (tmp_path / "upload.csv").read_text().splitlines()]
    assert cells == ["Grade", "100", "", "60", "0", "100"]
    assert 'upload.csv leaves the cell at "60"' in done.to_review()


def test_what_moodle_says_or_would_skip_is_marked_for_review(tmp_path):
    late = "Submitted for grading - 2 days 3 hours late"
    rows = [f"Participant {n},Name {n},{late if n < 3 else 'Submitted'},,100" for n in range(1, 5)]
    header = "Identifier,Full name,Status,Grade,Maximum Grade"
    (file := tmp_path / "roster.csv").write_text("\n".join([header, *rows]))
    submitted = {str(n): f"Name {n}" for n in range(1, 5)}
    grades = [grade(name, ids=(key,)) for key, name in submitted.items()]
    adjustments = {"2": adjusted(late_days=0), "3": adjusted(4)}
    done = grading(tmp_path, grades, read_roster(file, submitted, None, None), adjustments)
    reasons = {reason: [each.id for each in group] for reason, group in done.to_review().items()}
    assert list(reasons.values()) == [["1"], ["3"]]
    assert "late_days" in min(reasons, key=reasons.get) and "maximum" in max(
        reasons, key=reasons.get
    )
    with pytest.raises(InputError, match="Moodle"):
        read_roster(file, submitted, "Status", None)
