"""The board of a bench: each edge beside the best chart's, and then habits and gates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from blackjack.odds.best_possible import best_edge
from blackjack.odds.decisions import COUNTER_NOTE
from blackjack.odds.estimates import Estimate, digits_beside, percent, percent_range
from blackjack.reports.columns import BET_GAIN, EDGE, Row
from blackjack.reports.terminal.board import DECORATION, Board
from blackjack.reports.wording import BET_GAIN_MEANS, best_bettor_line, betting_verdict
from blackjack.runs.bench_schedule import BenchEntrant, StoppedBy
from blackjack.runs.profiles import AnswerTimes
from blackjack.runs.results import BenchStanding, bench_results_of
from blackjack.runs.state import RunState
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import ACCENT, BAD, CAUTION, FAINT, GOOD, STRONG, Line, bar, heading
from blackjack.terminal.look import Look
from blackjack.text import counted

_NAME_WIDTH = 40
_PLOT_WIDTH = 21
_BAR_WIDTH = 10


class BenchBoard(Board):
    def __init__(self, state: RunState) -> None:
        super().__init__(state)
        assert state.bench
        self._bench = state.bench
        self._best = best_edge(state.settings.game, state.settings.method)

    def plan(self) -> str:
        entrants = counted(len(self._bench.names), "entrant")
        return f"{entrants}, to a precision of {100 * self._bench.plan.precision:g}%"

    def count(self) -> str:
        entrants = self._bench.entrants.values()
        done = sum(entrant.stopped_by is not None for entrant in entrants)
        return f"{done:,} of {counted(len(entrants), 'entrant')} done"

    def latest(self, look: Look, width: int, height: int) -> list[Line]:
        """Draw nothing: a game that is played alone has no winner."""
        return []

    def live(self, look: Look, width: int, height: int) -> list[Line]:
        rows, note = self.first_rows(height - 3)
        return [heading("Edges", width, note), *self.table(rows, look, width)][:height]

    def final(self, look: Look) -> list[Line]:
        rows = bench_results_of(self.state).standings
        lines = super().final(look)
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
            return Line("No result: each player faulted, or played too few hands.", STRONG)
        edge = self.state.skills[winners[0]].edge
        assert edge
        names = Line(", ").join(_name(name, look) for name in winners)
        return Line("Best edge: ", STRONG) + names + f", {percent_range(edge)}"

    def table(self, rows: Sequence[Row], look: Look, width: int) -> list[Line]:
        """Draw the standings, under a first row that gives the best chart's edge."""
        edges = [row.skill.edge for row in rows]
        standings = [row.standing for row in rows]
        ranked = [None if row.standing.disqualified else row.skill.edge for row in rows]
        names = [Line(look.text(s.name), BAD if s.disqualified else STRONG) for s in standings]
        gaps = [Line(percent(e.value - self._best, digits_beside([e])) if e else "") for e in edges]
        statuses = [_status(self._bench.entrants[row.name]) for row in rows]

        figures = self.figure_columns(rows, look)
        edge = figures.pop(EDGE.key)
        if not self._bets_matter:
            figures[BET_GAIN.key] = replace(figures[BET_GAIN.key], priority=DECORATION + 2)
        best = Line(percent(self._best, digits_beside(edges)), FAINT)
        best = best.fit(max(edge.width, best.width))
        columns = [
            Column("#", [Line(), *(Line(str(each.rank), FAINT) for each in standings)]),
            Column("Player", [Line("best chart", FAINT), *names], names=True),
            Column(edge.title, [best, *edge.cells]),
            Column("Against best", [Line(), *gaps], priority=DECORATION + 1),
            Column("", _plots(ranked, self._best), right=False, priority=DECORATION),
            *(replace(column, cells=[Line(), *column.cells]) for column in figures.values()),
            Column("", [Line(), *statuses], right=False, priority=1),
        ]
        return grid(columns, width)

    @property
    def _bets_matter(self) -> bool:
        """False if all bets are flat at a table with no largest bet."""
        gains = (row.skill.bet_gain for row in self.rows)
        return any(gain and (gain.high or self.state.settings.game.max_bet) for gain in gains)

    def _legend(self, look: Look) -> list[Line]:
        lines, game = super()._legend(look), self.state.settings.game
        if self._bets_matter:
            text = f"Bet gain: {BET_GAIN_MEANS} {best_bettor_line(game)}"
            lines += Line(text, FAINT).wrap(look.width)
        return lines

    def _caveats(self, rows: Sequence[BenchStanding], look: Look) -> Iterator[Line]:
        if any(row.faults and row.edge and not row.disqualified for row in rows):
            yield Line("A player that faulted is ranked by the low end of its interval.", CAUTION)
        for row in rows:
            if not row.faults and (verdict := betting_verdict(self.state.skills[row.name])):
                yield _name(row.name, look) + f" {verdict}."
            for note in self._bench.entrants[row.name].profile.corrections.notes():
                yield _name(row.name, look) + Line(f": {note}", CAUTION)
        if short := sum(row.stopped_by is StoppedBy.MAX_ROUNDS for row in rows):
            limit = counted(self._bench.plan.max_rounds, "round")
            yield Line(
                f"{counted(short, 'entrant')} reached the limit of {limit} before the result was "
                "precise enough. For a narrower interval, raise --max-rounds.",
                CAUTION,
            )

    def _habits(self, row: BenchStanding, look: Look) -> list[Line]:
        profile = self._bench.entrants[row.name].profile
        times = profile.answer_times()
        facts = _answer_times(times) if times else []
        if row.restarts:
            facts.append(f"went broke and was restarted {counted(row.restarts, 'time')}")
        title = _name(row.name, look) + Line(f"  {', '.join(facts)}", FAINT)
        texts = [habit.text for habit in row.habits] or ["always plays as the best chart does"]
        lines = [title, *(Line(f"  {text}") for text in texts)]
        if rest := profile.habits(None)[len(row.habits) :]:
            cost = sum(habit.cost for habit in rest)
            more = (
                f"  and {len(rest):,} more, which cost {cost:.2%} together. --html shows them all"
            )
            lines.append(Line(more, FAINT))
        return [part for line in lines for part in line.wrap(look.width, indent=4)]


def _name(name: str, look: Look) -> Line:
    return Line(look.name(name, _NAME_WIDTH), STRONG)


def _status(entrant: BenchEntrant) -> Line:
    if entrant.stopped_by is None:
        games = entrant.profile.games
        return bar(games / (games + entrant.games_left), _BAR_WIDTH)
    if entrant.stopped_by is StoppedBy.FAULT:
        return Line("faulted", BAD)
    return Line("at limit" if entrant.stopped_by is StoppedBy.MAX_ROUNDS else "", CAUTION)


def _plots(edges: Sequence[Estimate | None], best: float) -> list[Line]:
    """Draw each interval on one scale, after a first line with only the best chart's mark."""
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
    """Yield a line for each chain of neighbours whose edges are too close to tell apart."""
    chain: list[Line] = []
    for row in rows:
        chain.append(_name(row.name, look))
        if not row.too_close_to_next:
            if len(chain) == 2:
                yield chain[0] + " and " + chain[1] + " cannot be told apart by their edges."
            elif len(chain) > 2:
                names = Line(", ").join(chain)
                yield Line("By its edge, each cannot be told apart from the next: ") + names
            chain = []


def _answer_times(times: AnswerTimes) -> list[str]:
    facts = {"answers in": times.mean, "at the slowest": times.slowest, "starts in": times.start}
    return [f"{what} {_seconds(time)}" for what, time in facts.items() if time is not None]


def _seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{float(f'{seconds * 1000:.2g}'):g} ms"
