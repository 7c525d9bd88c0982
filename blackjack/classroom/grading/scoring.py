"""The rules that turn checks and an edge into points, each with its reason."""

from collections.abc import Sequence
from dataclasses import dataclass

from blackjack.classroom.check.catalogue import CHECKS
from blackjack.classroom.checklist import OUT_OF_TIME, CheckReport, CheckResult, State
from blackjack.classroom.grading.rubric import Band, Rubric
from blackjack.faults import Fault, FaultKind
from blackjack.odds.summary import Skill
from blackjack.reports.wording import percent, sentence
from blackjack.runs.bench_schedule import MIN_SHOES
from blackjack.text import counted

EDGE, PLAYS = "edge", "plays"


@dataclass(frozen=True)
class Item:
    """One line of a grade. `review` is what an instructor may want to look at in it."""

    id: str
    title: str
    points: float
    out_of: float
    verdict: str
    reason: str = ""
    check: CheckResult | None = None
    review: str = ""
    band: Band | None = None

    @property
    def is_met(self) -> bool:
        return self.verdict in ("passed", "excused", "measured") and self.points == self.out_of


def total(points: Sequence[float]) -> float:
    """Without a float's dust, and whole if it can be."""
    rounded = round(sum(points), 6)
    return int(rounded) if rounded == int(rounded) else rounded


def check_items(report: CheckReport, rubric: Rubric) -> list[Item]:
    """A corner that a legal strategy avoids earns its points. One behind a failure does not."""
    items = []
    for check in report.checks:
        worth, review = rubric.worth(check.id), ""
        if check.state is State.PASSED:
            verdict, reason = "passed", ""
        elif check.state is State.FAILED:
            verdict, reason = "failed", sentence(f"It {check.message}")
        elif check.blocked_by is None:
            verdict, reason = "excused", f"Not reached, through no fault: {check.message}."
        else:
            verdict, reason = "not reached", f"Could not be tried: {check.message}."
            review = "checks ran out of time" if check.blocked_by == OUT_OF_TIME else ""
        points = worth if verdict in ("passed", "excused") else 0
        items.append(Item(check.id, check.title, points, worth, verdict, reason, check, review))
    return items


def strategy_items(fault: Fault | None, skill: Skill, rubric: Rubric) -> list[Item]:
    """A strategy has no protocol, so the other checks' points are for playing without a fault."""
    worth = rubric.worth("starts")
    rest = total([rubric.worth(check) for check in CHECKS if check != "starts"])
    what = sentence(f"It {fault.message}") if fault else ""
    starts, plays = ("starts", "The strategy builds and loads"), (PLAYS, "It plays without a fault")
    if fault and fault.kind is FaultKind.NO_START:
        return [
            Item(*starts, 0, worth, "failed", what),
            Item(*plays, 0, rest, "not reached", "Could not be tried: mend starts first."),
        ]
    started = Item(*starts, worth, worth, "passed")
    if fault:
        return [started, Item(*plays, 0, rest, "failed", what)]
    if not skill.hands:
        return [started, Item(*plays, 0, rest, "not reached", "It has finished no game.")]
    reason = "A strategy speaks no protocol, so this stands for the checks of one."
    return [started, Item(*plays, rest, rest, "passed", reason)]


def edge_item(fault: Fault | None, skill: Skill, rubric: Rubric, precision: float) -> Item:
    """Doubt goes to the student, but by `precision` at most, or few hands would pay."""
    title, edge = "Playing skill", skill.edge
    most = rubric.bands[0].points if rubric.bands else 0
    if fault and not (rubric.edge_after_fault and skill.shoes >= MIN_SHOES):
        why = f"No edge counts, since it {fault.message}"
        return Item(EDGE, title, 0, most, "failed", sentence(why))
    if edge is None:
        why = f"It played {counted(skill.hands, 'hand')}, too few to measure an edge."
        return Item(EDGE, title, 0, most, "not reached", why, review="too few hands")
    band = _band_of(min(edge.high, edge.value + precision), rubric)
    reason = (
        f"Its edge is {percent(edge.value)}, with a 95% interval from {percent(edge.low)} to "
        f"{percent(edge.high)}, over {counted(skill.hands, 'hand')}."
    )
    if band:
        reason += f" That earns the band from {percent(band.edge)}"
        reason += "." if edge.value >= band.edge else ", with the benefit of the doubt."
    elif rubric.bands:
        reason += f" The lowest band starts at {percent(rubric.bands[-1].edge)}."
    if fault:
        reason += " " + sentence(f"This is of the hands before it {fault.message}")
    straddles = _band_of(edge.low, rubric) != _band_of(edge.high, rubric)
    review = "interval straddles a band" if straddles else ""
    points = band.points if band else 0
    return Item(EDGE, title, points, most, "measured", reason, review=review, band=band)


def _band_of(edge: float, rubric: Rubric) -> Band | None:
    return next((band for band in rubric.bands if edge >= band.edge), None)
