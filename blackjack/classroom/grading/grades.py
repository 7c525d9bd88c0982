"""Each entrant's grade: the rules that turn its checks and its skill into points, with reasons.

A grade depends only on the stored run, the checks and the rubric. Students appeal against the
reasons, so each must say in full what was found and what that earns.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from blackjack.classroom.checklist import (
    CONFINED,
    DEALER_CHECKS,
    OUT_OF_TIME,
    Checklist,
    CheckReport,
    CheckResult,
    CheckWarning,
    Finding,
    State,
)
from blackjack.classroom.dealer_check.final_report import UNREAD_REPORT
from blackjack.classroom.dealer_check.rule_checks import FORGED
from blackjack.classroom.grading.course import Authors, Course
from blackjack.classroom.grading.rubric import Band, Rubric, band_of
from blackjack.errors import InputError
from blackjack.faults import Fault, FaultKind
from blackjack.game.rules import Protocol
from blackjack.odds.estimates import Estimate, Skill
from blackjack.reports.report import Player, Report
from blackjack.reports.wording import hands_behind_the_edge, percent, sentence
from blackjack.runs.bench_schedule import MIN_SHOES
from blackjack.text import counted, quoted
from blackjack.tournament.matches import Offence

EDGE, BET_GAIN, PLAYS = "edge", "bet_gain", "plays"
DEALER = "dealer:"
"""What comes before the id of a dealer's check, since a player's check may have the same id."""

_NO_DEALER = Finding(
    "starts",
    "no-dealer",
    "was not found in the submission",
    "Hand in its source code in a file with dealer in its name, such as bjdealer.c",
)


@dataclass(frozen=True)
class Item:
    """One line of a grade. `reason` is for the student, and `review` for the instructor."""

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


@dataclass(frozen=True)
class Grade:
    """One entrant's grade, with no data of others. `match` is the game to replay in an appeal."""

    player: Player
    authors: Authors
    checks: list[Item]
    skill: Item
    warnings: Sequence[CheckWarning]
    match: int
    rubric: Rubric
    dealer: CheckReport | None = None
    """The dealer's results, if the rubric grades dealers."""
    betting: Item | None = None
    """The points for the bet gain, if the rubric has bands for it."""
    protocol: Protocol | None = None
    """The protocol that its player was checked with. A lab strategy has none."""

    @cached_property
    def dealer_checks(self) -> list[Item]:
        return check_items(self.dealer, self.rubric.dealer_worth, DEALER) if self.dealer else []

    @property
    def dealer_points(self) -> float:
        return tidy(sum(item.points for item in self.dealer_checks))

    @property
    def check_points(self) -> float:
        return tidy(sum(item.points for item in self.checks))

    @property
    def name(self) -> str:
        return self.player.name

    @property
    def ids(self) -> tuple[str, ...]:
        return self.authors.ids or (self.name,)

    @property
    def items(self) -> list[Item]:
        return [*self.checks, self.skill, *filter(None, [self.betting]), *self.dealer_checks]

    @property
    def points(self) -> float:
        return tidy(sum(item.points for item in self.items))

    @property
    def failures(self) -> list[Item]:
        return [item for item in (*self.checks, *self.dealer_checks) if item.verdict == "failed"]

    @property
    def offence(self) -> Offence | None:
        return next(iter(self.player.offences), None)

    @property
    def faulted_only_in_play(self) -> bool:
        """True if it had a fault in the bench, although it passed the check `full-game`."""
        passed = (item.id for item in self.checks if item.verdict == "passed")
        return self.offence is not None and "full-game" in passed

    @property
    def edge(self) -> Estimate | None:
        """The edge, or None if no edge counts for the grade."""
        return self.player.edge if self.skill.verdict == "measured" else None

    @property
    def bet_gain(self) -> Estimate | None:
        """The bet gain, whether or not it earns points. It counts whenever the edge does."""
        return self.player.skill.bet_gain if self.edge else None

    @property
    def status(self) -> str:
        if self.authors.unplaced:
            return "unplaced"
        if self.offence and self.offence.fault.kind is FaultKind.NO_START:
            return "no_start"
        return "faulted" if self.offence else "failed_checks" if self.failures else "ok"

    @property
    def review(self) -> list[str]:
        """The reasons why an instructor should look at this grade before handing it out."""
        reasons = [item.review for item in self.items if item.review]
        if self.status == "unplaced":
            reasons.append("no player was found")
        elif self.status == "no_start":
            reasons.append("did not build or start")
        fault = self.offence.fault if self.offence else None
        checks = (item.check.limit for item in self.checks if item.check)
        never_bet = fault and not (self.player.skill.hands or fault.transcript)
        if limits := list(filter(None, [fault.limit if fault else "", *checks])):
            reasons += [f"may have been stopped by {limit}" for limit in limits]
        elif any(warning.topic == CONFINED for warning in self.warnings):
            reasons.append("ended at once, perhaps because it could not write a file")
        elif fault and fault.kind is FaultKind.EXITED and never_bet:
            reasons.append(
                "ended before its first bet: check that this host has the libraries it needs"
            )
        reasons += [f"intake guessed: {guess}" for guess in self.authors.guessed]
        if any(item.check and item.check.diagnosis == "wrong-protocol" for item in self.checks):
            reasons.append("was written for the other protocol: see that [game] has your rules")
        if self.faulted_only_in_play:
            reasons.append("had a fault in the bench that no check found")
        if self.dealer:
            reasons += _doubts_about(self.dealer)
            reasons += [f"intake guessed: {guess}" for guess in self.authors.dealer_guessed]
        return list(dict.fromkeys(reasons))


def _doubts_about(dealer: CheckReport) -> Iterator[str]:
    for check in dealer.failures:
        if check.limit:
            yield f"the dealer may have been stopped by {check.limit}"
        elif check.diagnosis == _NO_DEALER.diagnosis:
            yield "no dealer was found"
        elif check.diagnosis == FORGED:
            yield "the dealer wrote to the log of the players that check it"
        elif check.id == "starts":
            yield "the dealer did not build, or did not start its players"
        elif check.diagnosis == UNREAD_REPORT:
            yield "no chips could be read in the dealer's report, so read it yourself"


def grades_of(
    course: Course,
    report: Report,
    checks: Mapping[str, CheckReport],
    dealers: Mapping[str, CheckReport],
) -> list[Grade]:
    """Grade every entrant, in the order of players.toml. Lab strategies are not in `checks`."""
    settings, rubric = report.state.settings, course.rubric
    assert settings.bench
    players = {player.name: player for player in report.players}
    first_games = {entrant.name: game for game, entrant in enumerate(settings.entrants, start=1)}
    protocols = {e.name: e.protocol_in(settings.game) for e in settings.entrants if not e.strategy}
    has_dealer = {dealer.name for dealer in settings.dealers}
    if lost := has_dealer - dealers.keys():
        raise InputError(f"the checks of the dealer of {quoted(min(lost))} are not stored")
    grades = []
    for name, authors in course.authors.items():
        player, checked = players[name], checks.get(name)
        offence = next(iter(player.offences), None)
        fault, skill = offence.fault if offence else None, player.skill
        if checked:
            worths = rubric.worths([check.id for check in checked.checks])
            items, warnings = check_items(checked, worths.__getitem__), checked.warnings
        else:
            items, warnings = strategy_items(fault, skill, rubric), ()
        edge, gain = skill_items(fault, skill, rubric, settings.bench.precision)
        match = offence.match if offence else first_games[name]
        dealer = dealers.get(name, _without_a_dealer(name)) if rubric.grades_dealers else None
        betting = gain if rubric.bet_gain_bands else None
        parts = items, edge, warnings, match, rubric, dealer, betting, protocols.get(name)
        grades.append(Grade(player, authors, *parts))
    return grades


def _without_a_dealer(name: str) -> CheckReport:
    results = Checklist(DEALER_CHECKS)
    results.fails(_NO_DEALER)
    results.blocks_the_rest(_NO_DEALER.check)
    return results.report(name)


def check_items(
    report: CheckReport, worth_of: Callable[[str], float], prefix: str = ""
) -> list[Item]:
    """Score the checks. One that did not apply earns its points, but a blocked one does not."""
    items = []
    for check in report.checks:
        worth, review = worth_of(check.id), ""
        if check.state is State.PASSED:
            verdict, reason = "passed", ""
        elif check.state is State.FAILED:
            verdict, reason = "failed", sentence(f"It {check.message}")
        elif check.blocked_by is None:
            verdict, reason = "excused", f"This check does not apply: {check.message}."
        else:
            verdict, reason = "not reached", f"This check could not run: {check.message}."
            review = "checks ran out of time" if check.blocked_by == OUT_OF_TIME else ""
        points = worth if verdict in ("passed", "excused") else 0
        key = prefix + check.id
        items.append(Item(key, check.title, points, worth, verdict, reason, check, review))
    return items


def strategy_items(fault: Fault | None, skill: Skill, rubric: Rubric) -> list[Item]:
    """Score a lab strategy. The points of the protocol's checks go to playing without a fault."""
    worth = rubric.worth("starts")
    rest = tidy(sum(rubric.worth(check) for check in rubric.player_checks if check != "starts"))
    what = sentence(f"It {fault.message}") if fault else ""
    starts, plays = ("starts", "The strategy builds and loads"), (PLAYS, "It plays without a fault")
    if fault and fault.kind is FaultKind.NO_START:
        return [
            Item(*starts, 0, worth, "failed", what),
            Item(*plays, 0, rest, "not reached", "It cannot play until it builds and loads."),
        ]
    started = Item(*starts, worth, worth, "passed")
    if fault:
        return [started, Item(*plays, 0, rest, "failed", what)]
    if not skill.hands:
        return [started, Item(*plays, 0, rest, "not reached", "It did not finish a game.")]
    reason = "A lab strategy does not use the protocol, so this replaces the protocol's checks."
    return [started, Item(*plays, rest, rest, "passed", reason)]


def skill_items(
    fault: Fault | None, skill: Skill, rubric: Rubric, precision: float
) -> tuple[Item, Item]:
    """Score the edge and the bet gain, each by its bands and by the top of its interval.

    That benefit of the doubt is at most `precision`. Otherwise a program would gain by playing few
    hands, which gives a wide interval. After a fault the bet gain counts by its low end, because a
    counter knows when its gain happens to be high, and could stop then.
    """

    def item(key: str, title: str, found: Estimate | None, bands: Sequence[Band]) -> Item:
        noun, hands = key.replace("_", " "), counted(skill.hands, "hand")
        most = bands[0].points if bands else 0
        if fault and not (rubric.edge_after_fault and skill.shoes >= MIN_SHOES):
            why = f"The {noun} earns no points, because the program {fault.message}"
            return Item(key, title, 0, most, "failed", sentence(why))
        if found is None:
            why = f"It played only {hands}. That is too few to measure its {noun}."
            return Item(key, title, 0, most, "not reached", why, review="too few hands")
        is_strict = fault and key == BET_GAIN
        band = band_of(bands, found.low if is_strict else min(found.high, found.value + precision))
        value, low, high = (percent(n, found.digits) for n in (found.value, found.low, found.high))
        over = hands_behind_the_edge(skill) if key == EDGE else hands
        reason = f"Its {noun} was {value} over {over}."
        if low != high:  # flat bets gain exactly 0
            reason += f" With 95% confidence, its true {noun} is between {low} and {high}."
        if band:
            reason += (
                f" {'An' if key == EDGE else 'A'} {noun} of at least {band.border} earns "
                f"{tidy(band.points)} of the {tidy(most)} points."
            )
            if found.value < band.least:
                reason += (
                    f" It gets these points because its true {noun} may be as high as "
                    f"{band.border}."
                )
        elif bands:
            reason += f" To earn points, the {noun} must be at least {bands[-1].border}."
        if fault:
            reason += " " + sentence(
                f"Only the hands before its fault were counted: it {fault.message}"
            )
        if is_strict:
            reason += " After a fault, the low end of the interval decides the points."
        is_close = band_of(bands, found.low) != band_of(bands, found.high)
        review = f"the {noun} is close to the border of a band" if is_close else ""
        points = band.points if band else 0
        return Item(key, title, points, most, "measured", reason, review=review, band=band)

    return (
        item(EDGE, "Playing skill", skill.edge, rubric.bands),
        item(BET_GAIN, "Betting skill", skill.bet_gain, rubric.bet_gain_bands),
    )


def tidy(points: float) -> float:
    """Remove floating-point noise from points. A whole number is returned as an int."""
    rounded = round(points, 6)
    return int(rounded) if rounded == int(rounded) else rounded


class FaultCount(Struct, frozen=True):
    """One kind of failure, and the entrants that had it: a row of faults.csv."""

    check: str
    diagnosis: str
    title: str
    names: list[str]


def count_faults(grades: Sequence[Grade]) -> list[FaultCount]:
    """Group failures, most common first. A fault in the bench counts only if no check found it."""
    found: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for grade in grades:
        if grade.authors.unplaced:
            found["intake", "unplaced", "A player is found in the submission"].append(grade.name)
        kind = grade.offence.fault.kind.value if grade.offence else ""
        for item in grade.failures:
            if grade.authors.unplaced and item in grade.checks:
                continue
            diagnosis = item.check.diagnosis if item.check else kind
            found[item.id, diagnosis, item.title].append(grade.name)
        if grade.faulted_only_in_play:
            found["bench", kind, "It plays long games without a fault"].append(grade.name)
    rows = [FaultCount(*key, names) for key, names in found.items()]
    return sorted(rows, key=lambda row: (-len(row.names), row.check, row.diagnosis))
