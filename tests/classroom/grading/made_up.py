"""Grades that are made from made-up check results, with no program run."""

from types import SimpleNamespace

from blackjack.classroom.checklist import DEALER_CHECKS, PLAYER_CHECKS, Checklist, Finding
from blackjack.classroom.grading.course import Authors, Course
from blackjack.classroom.grading.gradebook import Grading
from blackjack.classroom.grading.grades import Grade, Item, check_items
from blackjack.classroom.grading.rubric import Rubric
from blackjack.classroom.grading.students import students_of
from blackjack.config.settings import Settings
from blackjack.odds.estimates import Skill

RUBRIC = Rubric(each_check=1, each_dealer_check=2, dealer_checks={"starts": 39}, late_penalty=0.1)
"""25 points for the player, and 75 for the dealer."""


def report(checks, failed="", limit="", diagnosis="wrong", blocks=False):
    results = Checklist(checks)
    for check in failed.split():
        results.fails(Finding(check, diagnosis, "did <b>wrong</b>", limit=limit))
    if blocks:
        results.blocks_the_rest(failed)
    else:
        results.passes(*checks)
    return results.report("")


def grade(name, player=None, dealer=None, rubric=RUBRIC, **authors):
    items = check_items(player or report(PLAYER_CHECKS), rubric.worth)
    entrant = SimpleNamespace(name=name, offences=[], skill=Skill(), edge=None)
    skill = Item("edge", "Playing skill", 0, 0, "not reached")
    dealer = (dealer or report(DEALER_CHECKS)) if rubric.grades_dealers else None
    return Grade(entrant, Authors(**authors), items, skill, (), 1, rubric, dealer)


def grading(folder, grades, roster=None, adjustments=None, changes=None):
    authors = {each.name: each.authors for each in grades}
    course = Course(grades[0].rubric, authors, roster, adjustments or {})
    settings = Settings(kind="bench", seed=1, entrants=())
    return Grading(folder, course, settings, grades, students_of(course, grades), changes)
