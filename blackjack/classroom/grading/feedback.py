"""A page for each student. Its template gets one grade, and nothing of the class or the seed."""

from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import ChoiceLoader, PackageLoader, Template

from blackjack.classroom.grading.grades import Grade
from blackjack.classroom.grading.rubric import Band
from blackjack.classroom.grading.scoring import total
from blackjack.classroom.names import FileNames
from blackjack.game.rules import Game
from blackjack.odds.values import best_edge
from blackjack.reports.html.page import environment
from blackjack.runs.storage.folder import FEEDBACK_FOLDER


def students_of(grades: Sequence[Grade]) -> Iterator[tuple[str, Grade, str]]:
    """Each student's id, grade and page. The members of a group share a grade."""
    names = FileNames()
    for grade in grades:
        for student in grade.ids:
            yield student, grade, f"{FEEDBACK_FOLDER}/{names.new(student)}.html"


def feedback_page(student: str, grade: Grade, bands: Sequence[Band], game: Game) -> bytes:
    page = _template().render(
        student=student, grade=grade, bands=bands, game=game, best=best_edge(game), total=total
    )
    return page.encode()


@cache
def _template() -> Template:
    shared = environment()
    assert shared.loader
    loader = ChoiceLoader([PackageLoader("blackjack.classroom.grading"), shared.loader])
    return shared.overlay(loader=loader).get_template("feedback.html")
