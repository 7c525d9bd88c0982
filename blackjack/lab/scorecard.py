"""The result of a game at the lab's table: its JSON document, and a summary for the student."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import cast

from blackjack.config.game_keys import as_options
from blackjack.game.callbacks import Corrections
from blackjack.game.moves import SPLIT
from blackjack.game.rules import Game
from blackjack.lab import USUAL_RULES
from blackjack.lab.session import STUDENT, Session
from blackjack.odds.best_possible import best_bet_gain, best_edge
from blackjack.odds.decisions import COUNTER_NOTE, habits
from blackjack.odds.estimates import (
    Estimate,
    Method,
    chips_parts,
    digits_beside,
    edge_parts,
    percent,
)
from blackjack.odds.scoring import ScoredGame
from blackjack.reports.wording import best_bettor_line
from blackjack.runs.results import HabitResult, MatchResult, Results, StandingResult, shared_fields
from blackjack.terminal.lines import BAD, CAUTION, FAINT, GOOD, STRONG, Line, ends, heading
from blackjack.terminal.look import Look
from blackjack.text import counted
from blackjack.tournament.matches import DecidedBy, Offence
from blackjack.tournament.standings import Standing, shared_ranks

Curve = Sequence[tuple[int, int]]
"""The student's chips during a game, as pairs of (hand, chips)."""

_CURVE_POINTS = 400
_CARDS_IN_A_ROUND = 13.5  # for four seats and the dealer
_PLOT_HEIGHT = 7
_WIDEST = 100
_LABEL_WIDTH = 17
_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # bits, by row and column


class LabStanding(StandingResult, frozen=True, kw_only=True):
    bet_gain: Estimate | None
    chips: int
    habits: list[HabitResult]
    corrections: Corrections


class LabResults(Results, frozen=True, kw_only=True):
    """What `--json` prints. Ranks go by edge, but the student is always first in `standings`."""

    rules_name: str
    best_edge: float
    best_bet_gain: float | None


def score(session: Session) -> tuple[LabResults, Curve]:
    table, names, fault = session.table, session.names, session.fault
    table.game = session.game  # at its planned length: no hand could know that it would end early
    scored = ScoredGame(table, with_bets=True).seats
    skills = [each.skill() for each in scored]
    records = {  # ranked last if it faulted or played no hand, and otherwise by edge
        seat: (bool(fault and seat == STUDENT), not skill.hands, -skill.compared_edge)
        for seat, skill in enumerate(skills)
    }
    ranks = shared_ranks(records)
    is_decided = session.finished and table.rounds_settled > 0
    winners = [names[seat] for seat, rank in ranks.items() if rank == 1 and is_decided]

    def standing(seat: int) -> LabStanding:
        skill, name = skills[seat], names[seat]
        offences = (Offence(name, 1, fault, True),) if fault and seat == STUDENT else ()
        wins, losses = int(name in winners), int(is_decided and name not in winners)
        row = Standing(ranks[seat], name, wins, losses, False, bool(offences), offences)
        # A habit's cost is a share of the edge, so it means nothing until the edge is known.
        costliest = habits(scored[seat].decisions(), skill.hands, table.rules) if skill.edge else []
        return LabStanding(
            **shared_fields(row, skill),
            wins=wins,
            losses=losses,
            bet_gain=skill.bet_gain,
            chips=table.places[seat].chips,
            habits=[HabitResult.of(habit) for habit in costliest],
            corrections=session.corrections if seat == STUDENT else Corrections(),
        )

    opponents = sorted(range(STUDENT), key=ranks.__getitem__)
    match = MatchResult(
        id=1,
        stage=1,
        players=tuple(names),
        rounds=table.rounds_settled,
        chips=tuple(place.chips for place in table.places),
        winner=winners[0] if len(winners) == 1 else None,
        decided_by=DecidedBy.FAULT if fault else DecidedBy.EDGE,
    )
    document = LabResults(
        kind="lab",
        seed=str(session.seed),
        finished=session.finished,
        winners=winners,
        standings=[standing(STUDENT), *map(standing, opponents)],
        matches=[match],
        game=session.game,
        decide_by="edge",
        method=Method.OWN_CHART,
        rules_name=session.game.rules_name,
        best_edge=best_edge(session.game),
        best_bet_gain=best_bet_gain(session.game),
    )
    return document, scored[STUDENT].chips_curve(_CURVE_POINTS)


def summary(
    results: LabResults, curve: Curve, look: Look, printed: Sequence[str], can_split: bool
) -> list[Line]:
    """Describe the game. `printed` has the strategy's last lines, if they have left the screen."""
    student, width = _student(results), min(look.width, _WIDEST)
    lines = list(_figures(results, curve, look, width)) if student.hands else []
    if student.edge and SPLIT in results.game.rule_set.moves and not can_split:
        lines.append(Line("A strategy cannot split, so it cannot reach the best edge here.", FAINT))
    if notes := student.corrections.notes():
        lines += [Line(), heading("Answers that the dealer corrected", width)]
        lines += [Line(note, CAUTION) for note in notes]
    if printed:
        lines += [Line(), heading("The last lines that your strategy printed", width)]
        lines += [Line(look.text(line)) for line in printed]
    for fault in student.faults:
        name = Line(look.text(student.name), f"{STRONG} {BAD}")
        lines += [Line(), name + f" {look.text(fault.message)}"]
        lines += [Line(f"  {words}", FAINT) for words in _last_question(fault.transcript)]
    if not lines:
        lines.append(Line("No hand was played."))
    lines.append(Line(f"To get the same cards again, add --seed {results.seed}", FAINT))
    return [part for line in lines for part in line.wrap(width, 2)]


def _student(results: LabResults) -> LabStanding:
    return cast(LabStanding, results.standings[0])


def _last_question(transcript: Sequence[str]) -> Iterator[str]:
    """Put the dealer's last line into words. A student would read `bet 5000` as an order."""
    line = next((line[2:] for line in reversed(transcript) if line[0] == "<"), "")
    call, _, given = line.partition(" ")
    if call == "bet":
        yield f"It was last asked for a bet, with a credit of {int(given):,}."
    elif call == "move":
        mine, _, dealer = given.split()[0].partition("|")
        yield f"It was last asked for a move, holding {mine} against the dealer's {dealer}."


def _figures(results: LabResults, curve: Curve, look: Look, width: int) -> Iterator[Line]:
    student = _student(results)
    change = student.chips - results.game.chips
    hands = counted(student.hands, "hand")
    yield heading(
        look.text(student.name), width, hands if results.finished else f"stopped, {hands}"
    )
    yield from _labelled("Rules", Line(results.rules_name), width)
    yield (
        Line("Chips").fit(_LABEL_WIDTH)
        + Line(f"{student.chips:,}", STRONG)
        + Line(f"  {change:+,}" if change else "", GOOD if change > 0 else BAD)
        + Line("  broke" if student.chips < results.game.min_bet else "", f"{STRONG} {BAD}")
    )
    yield from chips_plot(curve, look, width, _PLOT_HEIGHT)
    yield Line()
    for label, figure in _skill(results, look):
        yield from _labelled(label, figure, width)
    if student.edge:
        yield Line()
        yield heading("Costliest habits", width)
        yield from (Line(f"  {habit.text}") for habit in student.habits)
        if student.habits:
            yield Line(f"To see the best moves, run: {_chart_command(results.game)}")
            yield Line(COUNTER_NOTE, FAINT)
        else:
            yield Line("  None: every move agreed with the best chart.")


def _labelled(label: str, text: Line, width: int) -> Iterator[Line]:
    first, *others = text.wrap(max(width - _LABEL_WIDTH, _LABEL_WIDTH))
    yield Line(label).fit(_LABEL_WIDTH) + first
    yield from (Line().fit(_LABEL_WIDTH) + line for line in others)


def _chart_command(game: Game) -> str:
    return " ".join(["bj-lab", "chart", *as_options(game, usual_rules=USUAL_RULES)])


def _skill(results: LabResults, look: Look) -> Iterator[tuple[str, Line]]:
    student, best = _student(results), results.best_edge
    edge, chips = student.edge, student.chips_per_hand

    def measured(value: str, half_width: str, unit: str, note: str) -> Line:
        interval = f" {look.plus_minus}{half_width}{unit}"
        return Line(value, STRONG) + interval + Line(f"  {note}", FAINT)

    if edge:
        yield "Edge", measured(*edge_parts(edge), "%", "of each bet, luck taken out, 95% interval")
    else:
        in_a_shoe = max(1, results.game.cards_before_shuffle)
        hands = 10 * ceil(2 * in_a_shoe / _CARDS_IN_A_ROUND / 10)
        advice = f"not known yet. Play at least two shoes, about {hands} hands"
        yield "Edge and habits", Line(advice)
    figure = Line(percent(best, digits_beside([edge])), STRONG)
    yield "Best possible", figure + _compared_with_best(edge, best)
    if gain := student.bet_gain:
        note = "above 0 if you bet more when the cards that are left are good"
        yield "Bet gain", measured(*edge_parts(gain), "%", note)
        if results.best_bet_gain is not None:
            yield "", Line(best_bettor_line(results.game), FAINT)
    if chips:
        yield "Chips per hand", measured(*chips_parts(chips), "", "at these bets, luck taken out")


def _compared_with_best(edge: Estimate | None, best: float) -> Line:
    if edge and edge.high < best:
        gap = f"{best - edge.value:.{digits_beside([edge])}%}"
        return Line(f" without counting cards. Your edge is {gap} lower")
    if edge and edge.low > best:
        return Line(" without counting cards. Your edge is higher", GOOD)
    return Line(" without counting cards" + (". That is within your interval" if edge else ""))


def chips_plot(curve: Curve, look: Look, width: int, height: int) -> list[Line]:
    """Plot a curve of two or more points, in green above its start and in red below."""
    start, last_hand = curve[0][1], curve[-1][0]
    low, high = min(chips for _, chips in curve), max(chips for _, chips in curve)
    margin = len(f"{high:,}") + 1
    columns = max(2, width - margin - 1)

    def dot_row(chips: float) -> int:
        return round(((high - chips) / (high - low) if high > low else 0.5) * (4 * height - 1))

    cells = [[0] * columns for _ in range(height)]
    points = [
        (round(hand / last_hand * (2 * columns - 1)), dot_row(chips)) for hand, chips in curve
    ]
    for (x0, y0), (x1, y1) in pairwise(points):
        steps = max(x1 - x0, abs(y1 - y0), 1)
        for step in range(steps + 1):
            x, y = x0 + round((x1 - x0) * step / steps), y0 + round((y1 - y0) * step / steps)
            cells[y // 4][x // 2] |= _DOTS[y % 4][x % 2]

    level = dot_row(start) // 4
    labels = {dot_row(chips) // 4: f"{chips:,}" for chips in (start, low, high)}

    def cell(row: int, dots: int) -> Line:
        if not dots:
            return Line("·" if row == level else " ", FAINT)
        style = GOOD if row < level else BAD if row > level else ""
        return Line(chr(_BRAILLE + dots) if look.unicode else "*", style)

    lines = [
        Line(f"{labels.get(row, ''):>{margin - 1}} │", FAINT)
        + Line().join(cell(row, dots) for dots in cells[row])
        for row in range(height)
    ]
    scale = ends(Line("0"), Line(f"hand {last_hand:,}"), columns)
    return [*lines, (Line(" " * (margin + 1)) + scale).over(FAINT)]
