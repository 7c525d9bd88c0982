"""class.html for 300 students, in a real browser."""

import random
from urllib.parse import unquote

import pytest

from blackjack.classroom.checklist import DEALER_CHECKS, PLAYER_CHECKS
from blackjack.classroom.gradebooks.roster import read_roster
from blackjack.classroom.grading.changes import GradeChange
from blackjack.classroom.grading.class_page import distribution
from blackjack.classroom.grading.gradebook import write_files
from blackjack.classroom.grading.rubric import Rubric
from tests.browser import PHONE
from tests.classroom.grading.made_up import grade, grading, report

HOSTILE = "<img src=x onerror=alert(1)> Zoë"


def a_class(folder):
    chance, grades = random.Random(1), []
    for n in range(297):
        player = report(
            PLAYER_CHECKS,
            "aces" if n < 40 else chance.choice(["", "bust", "signal"]) * (n % 9 == 0),
        )
        dealer = report(DEALER_CHECKS, "starts", blocks=True) if n % 50 == 0 else None
        source = "copied" if n in (7, 8, 9) else "" if n < 3 else str(n)
        grades.append(grade(f"e{n}", player, dealer, ids=(f"id{n}",), source=source, late=n > 280))
    rows = "".join(f"id{n},{HOSTILE if n == 7 else f'Student {n}'}\n" for n in range(300))
    (folder / "roster.csv").write_text(f"id,name\n{rows}")
    roster = read_roster(folder / "roster.csv", {g.ids[0]: g.name for g in grades}, None, None)
    changes = [GradeChange("id7", HOSTILE, None, 99, [HOSTILE])]
    write_files(grading(folder, grades, roster, changes=changes))
    return (folder / "class.html").read_bytes()


def test_the_instructors_view(show, tmp_path):
    html = a_class(tmp_path)
    page = show(html)
    bars = [int(text or 0) for text in page.locator(".histogram b").all_inner_texts()]
    assert (sum(bars), len(bars), bars[4] + bars[5]) == (297, 21, 6)
    reasons = page.locator("#review summary").all_inner_texts()
    assert [text.split(maxsplit=1) for text in reasons] == [
        ["6", "The dealer did not build, or did not start its players"],
        ["3", "Handed in nothing"],
    ]
    commonest = page.locator("#faults details").first
    assert commonest.inner_text().startswith("40") and "counts aces" in commonest.inner_text()
    commonest.locator("summary").click()
    assert commonest.locator("a:visible").count() == 40
    identical = page.locator("#identical")
    assert identical.locator("a").all_inner_texts() == [HOSTILE, "Student 8", "Student 9"]
    assert "no sign of copying" in identical.inner_text() and "MOSS" in identical.inner_text()
    assert page.locator("img").count() == 0 and HOSTILE in page.inner_text("#changes")

    rows = page.locator("#students tbody tr:visible")
    assert rows.count() == 300
    for _ in range(2):
        page.get_by_role("button", name="Points").click()
    assert "missing" in rows.first.inner_text()
    page.get_by_label("Find a student").fill("zoe")
    assert (tmp_path / unquote(rows.locator("a").get_attribute("href"))).name == "id7.html"
    assert (tmp_path / "feedback" / "id7.html").exists()

    phone = show(html, viewport=PHONE)
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize(("each", "width"), [(0, 0.05), (0.04, 0.05), (1, 2), (4, 5), (400, 500)])
def test_bars_have_a_round_width_and_hold_full_marks(tmp_path, each, width):
    bars = distribution(grading(tmp_path, [grade("a", rubric=Rubric(each_check=each))]).students)
    assert bars[1].low == width and sum(bar.students for bar in bars) == 1
    assert bars[-1 if each else 0].students == 1
