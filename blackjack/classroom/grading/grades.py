"""Each entrant's grade, as a function of the stored run, its checks and the rubric."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from blackjack.classroom.checklist import CONFINED, Caveat, CheckReport
from blackjack.classroom.grading.course import Authors, Course
from blackjack.classroom.grading.scoring import (
    Item,
    check_items,
    edge_item,
    strategy_items,
    total,
)
from blackjack.faults import Fault, FaultKind
from blackjack.odds.summary import Estimate
from blackjack.process.suspected_limits import CONFINEMENT
from blackjack.reports.report import Player, Report
from blackjack.tournament.matches import Offence


@dataclass(frozen=True)
class Grade:
    """It holds nothing of any other entrant. `match` is the game to replay first in an appeal."""

    player: Player
    authors: Authors
    checks: list[Item]
    skill: Item
    warnings: Sequence[Caveat]
    match: int

    @property
    def name(self) -> str:
        return self.player.name

    @property
    def ids(self) -> tuple[str, ...]:
        return self.authors.ids or (self.name,)

    @property
    def items(self) -> list[Item]:
        return [*self.checks, self.skill]

    @property
    def points(self) -> float:
        return total([item.points for item in self.items])

    @property
    def out_of(self) -> float:
        return total([item.out_of for item in self.items])

    @property
    def failures(self) -> list[Item]:
        return [item for item in self.checks if item.verdict == "failed"]

    @property
    def offence(self) -> Offence | None:
        return next(iter(self.player.offences), None)

    @property
    def faulted_only_in_play(self) -> bool:
        """`full-game` is passed only by one whose failures, if any, cannot end a game."""
        passed = (item.id for item in self.checks if item.verdict == "passed")
        return self.offence is not None and "full-game" in passed

    @property
    def edge(self) -> Estimate | None:
        """None unless it counts."""
        return self.player.edge if self.skill.verdict == "measured" else None

    @property
    def status(self) -> str:
        if self.authors.unplaced:
            return "unplaced"
        if self.offence and self.offence.fault.kind is FaultKind.NO_START:
            return "no_start"
        return "faulted" if self.offence else "failed_checks" if self.failures else "ok"

    @property
    def review(self) -> list[str]:
        """Why an instructor should look before this grade goes out."""
        reasons = [item.review for item in self.items if item.review]
        fault = self.offence.fault if self.offence else None
        if self.authors.unplaced:
            reasons.append("no player was found")
        elif fault and fault.kind is FaultKind.NO_START:
            reasons.append("did not build or start")
        checks = (item.check.limit for item in self.checks if item.check)
        if limits := list(filter(None, [_limit_behind(fault), *checks])):
            reasons += [f"may have been stopped by {limit}" for limit in limits]
        elif any(warning.topic == CONFINED for warning in self.warnings):
            reasons.append("died at once, perhaps of a file that it could not write")
        elif (
            fault
            and fault.kind is FaultKind.EXITED
            and not (self.player.skill.hands or fault.transcript)
        ):
            reasons.append(
                "ended before its first bet: see whether this host lacks a library or version"
            )
        reasons += [f"intake guessed: {guess}" for guess in self.authors.guessed]
        if self.faulted_only_in_play:
            reasons.append("faulted in play, in a way that no check showed")
        return list(dict.fromkeys(reasons))


def _limit_behind(fault: Fault | None) -> str:
    if fault and "Perhaps confinement stopped it" in fault.message:  # as release 0.1 stored it
        return CONFINEMENT.name
    return fault.limit if fault else ""


def grades_of(course: Course, report: Report, checks: Mapping[str, CheckReport]) -> list[Grade]:
    """In the file's order. `checks` lacks only strategies."""
    settings, rubric = report.state.settings, course.rubric
    assert settings.bench
    players = {player.name: player for player in report.players}
    first_games = {entrant.name: game for game, entrant in enumerate(settings.entrants, start=1)}
    grades = []
    for name, authors in course.authors.items():
        player, checked = players[name], checks.get(name)
        offence = next(iter(player.offences), None)
        fault = offence.fault if offence else None
        grades.append(
            Grade(
                player,
                authors,
                check_items(checked, rubric)
                if checked
                else strategy_items(fault, player.skill, rubric),
                edge_item(fault, player.skill, rubric, settings.bench.precision),
                checked.warnings if checked else (),
                offence.match if offence else first_games[name],
            )
        )
    return grades


class Tallied(NamedTuple):
    check: str
    diagnosis: str
    title: str
    names: list[str]


def tally(grades: Sequence[Grade]) -> list[Tallied]:
    """The commonest first. A fault in play counts only where no failed check stands for it."""
    found: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for grade in grades:
        if grade.authors.unplaced:
            found["intake", "unplaced", "A player is found in the submission"].append(grade.name)
            continue
        kind = grade.offence.fault.kind.value if grade.offence else ""
        for item in grade.failures:
            diagnosis = item.check.diagnosis if item.check else kind
            found[item.id, diagnosis, item.title].append(grade.name)
        if grade.faulted_only_in_play:
            found["bench", kind, "It plays long games without a fault"].append(grade.name)
    rows = [Tallied(*key, names) for key, names in found.items()]
    return sorted(rows, key=lambda row: (-len(row.names), row.check, row.diagnosis))
