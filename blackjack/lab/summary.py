"""How a game at the lab's table ended, for the student to read."""

from collections.abc import Iterator, Sequence

from blackjack.lab.plot import chips_plot
from blackjack.lab.results import Scored
from blackjack.odds.decisions import COUNTER_NOTE
from blackjack.odds.figures import chips_parts, edge_parts, percent
from blackjack.odds.summary import Estimate
from blackjack.terminal.lines import BAD, CAUTION, FAINT, GOOD, STRONG, Line, heading
from blackjack.terminal.look import Look
from blackjack.text import counted

_PLOT_HEIGHT = 7
_WIDEST = 100
_LABEL_WIDTH = 17


def summary(scored: Scored, look: Look, printed: Sequence[str] = ()) -> list[Line]:
    """`printed` holds the strategy's last lines, if they are no longer on the screen."""
    width = min(look.width, _WIDEST)
    lines = list(_figures(scored, look, width)) if scored.student.hands else []
    if notes := scored.student.corrections.notes():
        lines += [Line(), heading("Answers that the dealer corrected", width)]
        lines += [Line(note, CAUTION) for note in notes]
    if printed:
        lines += [Line(), heading("The last lines that it printed", width)]
        lines += [Line(look.text(line)) for line in printed]
    for fault in scored.student.faults:
        name = Line(look.text(scored.student.name), f"{STRONG} {BAD}")
        lines += [Line(), name + f" {look.text(fault.message)}"]
        if asked := [line for line in fault.transcript if line[0] == "<"][-1:]:
            lines += [Line(f"  {words}", FAINT) for words in _last_question(asked[0][2:])]
    if not lines:
        lines.append(Line("No hand was played."))
    lines.append(Line(f"The same cards again: --seed {scored.document.seed}", FAINT))
    return [part for line in lines for part in line.wrap(width, 2)]


def _last_question(line: str) -> Iterator[str]:
    """The adapter's line in words: a student would read `bet 5000` as an order."""
    call, _, given = line.partition(" ")
    if call == "bet":
        yield f"It was last asked for a bet, with a credit of {int(given):,}."
    elif call == "move":
        mine, _, dealer = given.partition("|")
        yield f"It was last asked for a move, holding {mine} against the dealer's {dealer}."


def _figures(scored: Scored, look: Look, width: int) -> Iterator[Line]:
    student, document = scored.student, scored.document
    change = student.chips - document.game.chips
    hands = counted(student.hands, "hand")
    yield heading(
        look.text(student.name), width, hands if document.finished else f"stopped, {hands}"
    )
    yield (
        _label("Chips")
        + Line(f"{student.chips:,}", STRONG)
        + Line(f"  {change:+,}" if change else "", GOOD if change > 0 else BAD)
        + Line("" if student.chips else "  broke", f"{STRONG} {BAD}")
    )
    yield from chips_plot(scored.curve, look, width, _PLOT_HEIGHT)
    yield Line()
    for label, figure in _skill(scored, look):
        first, *others = figure.wrap(max(width - _LABEL_WIDTH, _LABEL_WIDTH))
        yield _label(label) + first
        yield from (_label("") + line for line in others)
    if student.edge:
        yield Line()
        yield heading("Costliest habits", width)
        yield from (Line(f"  {habit.text}") for habit in student.habits)
        if student.habits:
            yield Line("For the best move in each, which may be to double: bj-lab chart")
            yield Line(COUNTER_NOTE, FAINT)
        else:
            yield Line("  none: each move was the chart's")


def _skill(scored: Scored, look: Look) -> Iterator[tuple[str, Line]]:
    edge, chips = scored.student.edge, scored.student.chips_per_hand
    best, sign = scored.document.best_edge, look.plus_minus
    if edge:
        note = Line("  of each bet, luck taken out, 95% interval", FAINT)
        value, reach = edge_parts(edge)
        yield "Edge", Line(value, STRONG) + f" {sign}{reach}%" + note
    else:
        yield "Edge and habits", Line("not known yet: it takes two shoes, about 30 hands")
    yield "Best possible", Line(percent(best), STRONG) + _against(edge, best)
    if chips:
        value, reach = chips_parts(chips)
        figure = Line(value, STRONG) + f" {sign}{reach}"
        yield "Chips a hand", figure + Line("  at these bets, luck taken out", FAINT)


def _against(edge: Estimate | None, best: float) -> Line:
    if edge and edge.high < best:
        return Line(f" without counting, so there is {best - edge.value:.2%} to gain")
    if edge and edge.low > best:
        return Line(" without counting, and this is above it", GOOD)
    return Line(" without counting" + (", which is within the interval above" if edge else ""))


def _label(text: str) -> Line:
    return Line(f"{text:<{_LABEL_WIDTH}}")
