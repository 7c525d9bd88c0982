"""The boards that show a table of wins and losses, with or without a grid of who beat whom."""

from collections.abc import Iterable, Sequence

from blackjack.reports.columns import Row
from blackjack.reports.terminal.board import DECORATION, Board
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import (
    ACCENT,
    BAD,
    CAUTION,
    FAINT,
    GOOD,
    WINNER,
    Line,
    heading,
    shortened,
    width_of,
)
from blackjack.terminal.look import Look
from blackjack.tournament.standings import Standing

_BAR_WIDTH = 12
_MOST_IN_A_CROSS_TABLE = 20
_LEAST_CELL, _WIDEST_NAME = 4, 20


class StandingsBoard(Board):
    def live(self, look: Look, width: int, height: int) -> list[Line]:
        rows, note = self.first_rows(height - 2)
        return [heading("Standings", width, note), *self._table(rows, look, width)][:height]

    def final(self, look: Look) -> list[Line]:
        return self._table(self.rows, look, look.width) + self.legend(look)

    def _table(self, rows: Sequence[Row], look: Look, width: int) -> list[Line]:
        standings = [row.standing for row in rows]
        scale = min(1, _BAR_WIDTH / max([1, *(each.wins for each in standings)]))
        bars = [_wins_bar(each, scale) for each in standings]
        bars_spare = 1 if any(each.disqualified for each in standings) else DECORATION
        forgiven = [f"{row.forgiven_faults:,}" if row.forgiven_faults else "" for row in rows]
        names = [Line(look.text(each.name), _name_style(each)) for each in standings]
        columns = [
            Column("#", [Line(str(each.rank), FAINT) for each in standings]),
            Column("Player", names, names=True),
            *self.figure_columns(rows, look).values(),
            Column("", bars, right=False, spare=bars_spare),
            Column("Forgiven", [Line(count, CAUTION) for count in forgiven], spare=2),
        ]
        return grid(columns, width)


class CrossTableBoard(StandingsBoard):
    """The standings, and under them who beat whom, if the field is small and the window large."""

    def sample(self) -> None:
        super().sample()
        is_small = len(self.rows) <= _MOST_IN_A_CROSS_TABLE
        decided = self.state.schedule.decided() if is_small else ()
        self._winners = {frozenset(each.players): each.winner for each in decided}

    def live(self, look: Look, width: int, height: int) -> list[Line]:
        lines = super().live(look, width, height)
        if len(self.rows) <= _MOST_IN_A_CROSS_TABLE and height > 2 * len(lines):
            lines += [Line(), *self._head_to_head(look, width)]
        return lines[:height]

    def _head_to_head(self, look: Look, width: int) -> list[Line]:
        """Draw the grid, or nothing if it is too wide."""
        names, winners = [row.name for row in self.rows], self._winners
        shown = [look.text(name) for name in names]
        label = min(max(map(width_of, shown)), _WIDEST_NAME)
        cell = min(max(label, _LEAST_CELL), (width - label - 1) // len(names) - 1)
        if cell < _LEAST_CELL:
            return []

        def result(name: str, opponent: str) -> Line:
            if (pair := frozenset((name, opponent))) not in winners:
                return Line("" if name == opponent else "·", FAINT)
            return Line("won", GOOD) if winners[pair] == name else Line("lost", f"{FAINT} {BAD}")

        def row(title: str, cells: Iterable[Line]) -> Line:
            start = Line(shortened(title, label)).fit(label + 2)
            return start + Line(" ").join(each.fit(cell) for each in cells)

        lines = [heading("Head to head", width)]
        lines.append(row("", (Line(shortened(title, cell), FAINT) for title in shown)))
        for name, title in zip(names, shown, strict=True):
            lines.append(row(title, (result(name, opponent) for opponent in names)))
        return lines


def _name_style(row: Standing) -> str:
    if row.disqualified:
        return BAD
    return WINNER if row.rank == 1 and row.wins else FAINT if row.filler else ""


def _wins_bar(row: Standing, scale: float) -> Line:
    if row.disqualified:
        return Line("disqualified", BAD)
    return Line("■" * round(row.wins * scale), ACCENT)
