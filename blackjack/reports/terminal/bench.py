"""A bench: each edge beside the best chart's, what cannot be told apart, habits and gates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from blackjack.odds.decisions import COUNTER_NOTE
from blackjack.odds.figures import percent
from blackjack.odds.summary import Estimate
from blackjack.odds.values import best_edge
from blackjack.reports.terminal.boards import Board
from blackjack.reports.terminal.skill import skill_columns, skill_legend
from blackjack.runs.bench_schedule import BenchEntrant, StoppedBy
from blackjack.runs.profiles import AnswerTimes
from blackjack.runs.results import BenchStanding, bench_results_of
from blackjack.runs.state import RunState
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import (
    ACCENT,
    BAD,
    CAUTION,
    FAINT,
    GOOD,
    STRONG,
    Line,
    bar,
    heading,
    shortened,
)
from blackjack.terminal.look import Look
from blackjack.text import counted
from blackjack.tournament.standings import Standing

_NAME_WIDTH = 40
_PLOT_WIDTH = 21
_BAR_WIDTH = 10


class BenchBoard(Board):
    title = "Bench"

    def __init__(self, state: RunState) -> None:
        super().__init__(state)
        assert state.bench
        self._bench = state.bench
        self._best = best_edge(state.settings.game)

    def plan(self) -> str:
        entrants = counted(len(self._bench.names), "player")
        return f"{entrants}, to a precision of {100 * self._bench.plan.precision:g}%"

    def count(self) -> str:
        lanes = self._bench.lanes.values()
        done = sum(lane.stopped_by is not None for lane in lanes)
        return f"{done:,} of {counted(len(lanes), 'player')} done"

    def sample(self) -> None:
        self._rows = self._bench.standings()

    def live(self, look: Look, width: int, height: int) -> list[Line]:
        rows = self._rows[: max(0, height - 3)]
        note = f"first {len(rows)} of {len(self._rows):,}" if len(rows) < len(self._rows) else ""
        return [heading("Edges", width, note), *self._table(rows, look, width)][:height]

    def final(self, look: Look) -> list[Line]:
        rows = bench_results_of(self.state).standings
        lines = self._table(self._rows, look, look.width)
        lines += skill_legend(list(self.state.skills.values()), look)
        notes = [*_too_close(rows, look), *self._caveats(rows, look)]
        if notes:
            lines += [Line(), *(line for note in notes for line in note.wrap(look.width, 2))]
        if played := [row for row in rows if row.edge]:
            lines += [Line(), heading("Costliest habits, and answer times", look.width)]
            lines += [line for row in played for line in self._habits(row, look)]
            if any(row.habits for row in played):
                lines += Line(COUNTER_NOTE, FAINT).wrap(look.width)
        if judged := [(row, row.gate) for row in rows if row.gate]:
            lines += [Line(), heading("Gates", look.width)]
            for row, gate in judged:
                mark = Line("pass", GOOD) if gate.passed else Line("FAIL", f"{STRONG} {BAD}")
                line = mark + "  " + _name(row.name, look) + f" {look.text(gate.reason)}"
                lines += line.wrap(look.width, indent=6)
        return lines

    def conclusion(self, look: Look) -> Line:
        if not self._bench.finished:
            return Line(f"Not finished: {self.count()}.", STRONG)
        if not (winners := self._bench.winners()):
            return Line("Nobody wins: each faulted, or played too little to have an edge.", STRONG)
        edge = self.state.skills[winners[0]].edge
        assert edge
        names = Line(", ").join(_name(name, look) for name in winners)
        return (
            Line("Best edge: ", STRONG)
            + names
            + f", {percent(edge.value)} ({percent(edge.low)} to {percent(edge.high)})"
        )

    def _table(self, rows: Sequence[Standing], look: Look, width: int) -> list[Line]:
        """Its first row is the best chart, to measure the others by."""
        lanes = [self._bench.lanes[row.name] for row in rows]
        skills = [lane.profile.skill for lane in lanes]
        edges = [skill.edge for skill in skills]
        ranked = [None if row.disqualified else e for row, e in zip(rows, edges, strict=True)]

        names = [Line(look.text(row.name), BAD if row.disqualified else STRONG) for row in rows]
        gaps = [Line(percent(edge.value - self._best) if edge else "") for edge in edges]
        edge, chips, hands = skill_columns(skills, look)
        best = Line(percent(self._best), FAINT).fit(max(edge.width, len("+0.00%")))

        def under(first: Line, column: Column, spare: int) -> Column:
            return replace(column, cells=[first, *column.cells], spare=spare)

        columns = [
            Column("#", [Line(), *(Line(str(row.rank), FAINT) for row in rows)]),
            Column("Player", [Line("best chart", FAINT), *names], names=True),
            under(best, edge, spare=0),
            Column("Against best", [Line(), *gaps], spare=5),
            Column("", _plots(ranked, self._best), right=False, spare=4),
            under(Line(), chips, spare=2),
            under(Line(), hands, spare=3),
            Column("", [Line(), *map(_status, lanes)], right=False, spare=1),
        ]
        return grid(columns, width)

    def _caveats(self, rows: Sequence[BenchStanding], look: Look) -> Iterator[Line]:
        if any(row.faults and row.edge and not row.disqualified for row in rows):
            yield Line("A player that faulted is ranked by the low end of its interval.", CAUTION)
        for row in rows:
            for note in self._bench.lanes[row.name].profile.corrections.notes():
                yield _name(row.name, look) + Line(f": {note}", CAUTION)
        if short := sum(row.stopped_by is StoppedBy.MAX_ROUNDS for row in rows):
            limit = counted(self._bench.plan.max_rounds, "round")
            yield Line(
                f"{counted(short, 'player')} reached the limit of {limit} before the precision. "
                "Raise --max-rounds to know more.",
                CAUTION,
            )

    def _habits(self, row: BenchStanding, look: Look) -> list[Line]:
        profile = self._bench.lanes[row.name].profile
        times = profile.answer_times()
        facts = _answer_times(times) if times else []
        if row.restarts:
            facts.append(f"went broke and was restarted {counted(row.restarts, 'time')}")
        title = _name(row.name, look) + Line(f"  {', '.join(facts)}", FAINT)
        texts = [habit.text for habit in row.habits] or ["never departs from the best chart"]
        lines = [title, *(Line(f"  {text}") for text in texts)]
        if rest := profile.habits(None)[len(row.habits) :]:
            points = 100 * sum(habit.cost for habit in rest)
            more = f"  and {len(rest):,} more, {points:.2f} in all; --html marks each on a chart"
            lines.append(Line(more, FAINT))
        return [part for line in lines for part in line.wrap(look.width, indent=4)]


def _name(name: str, look: Look) -> Line:
    return Line(shortened(look.text(name), _NAME_WIDTH), STRONG)


def _status(lane: BenchEntrant) -> Line:
    if lane.stopped_by is None:
        games = lane.profile.games
        return bar(games / (games + lane.games_left), _BAR_WIDTH)
    if lane.stopped_by is StoppedBy.FAULT:
        return Line("faulted", BAD)
    return Line("at limit" if lane.stopped_by is StoppedBy.MAX_ROUNDS else "", CAUTION)


def _plots(edges: Sequence[Estimate | None], best: float) -> list[Line]:
    """Each interval on one scale, after a line that has only the best chart's mark."""
    values = [best, *(edge.value for edge in edges if edge)]
    margin = max((max(values) - min(values)) / 10, 0.005)
    low, high = min(values) - margin, max(values) + margin

    def cell(value: float) -> int:
        return round(min(max((value - low) / (high - low), 0), 1) * (_PLOT_WIDTH - 1))

    def plot(edge: Estimate | None) -> Line:
        cells = [Line(" ")] * _PLOT_WIDTH
        cells[cell(best)] = Line("│", FAINT)
        if edge:
            for at in range(cell(edge.low), cell(edge.high) + 1):
                cells[at] = Line("●" if at == cell(edge.value) else "─", ACCENT)
        return Line().join(cells)

    return [plot(edge) for edge in (None, *edges)]


def _too_close(rows: Sequence[BenchStanding], look: Look) -> Iterator[Line]:
    """One line for each run of neighbours. Its two ends may well differ."""
    chain: list[Line] = []
    for row in rows:
        chain.append(_name(row.name, look))
        if not row.too_close_to_next:
            if len(chain) == 2:
                yield chain[0] + " and " + chain[1] + " cannot be told apart."
            elif len(chain) > 2:
                yield Line("Each cannot be told apart from the next: ") + Line(", ").join(chain)
            chain = []


def _answer_times(times: AnswerTimes) -> list[str]:
    facts = {"answers in": times.mean, "at the slowest": times.slowest, "starts in": times.start}
    return [f"{what} {_seconds(time)}" for what, time in facts.items() if time is not None]


def _seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{float(f'{seconds * 1000:.2g}'):g} ms"
