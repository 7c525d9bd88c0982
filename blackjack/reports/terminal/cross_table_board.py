"""The board of a round robin: the standings, and a grid of who beat whom."""

from collections.abc import Iterable

from blackjack.reports.terminal.board import Board
from blackjack.terminal.lines import BAD, FAINT, GOOD, Line, heading, shortened, width_of
from blackjack.terminal.look import Look

_MOST_IN_A_CROSS_TABLE = 20
_LEAST_CELL, _WIDEST_NAME = 4, 20


class CrossTableBoard(Board):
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
