"""A round robin's standings."""

from collections.abc import Sequence

from blackjack.reports.terminal.grid import Column, grid
from blackjack.reports.terminal.lines import ACCENT, BAD, CAUTION, FAINT, WINNER, Line, heading
from blackjack.reports.terminal.look import Look
from blackjack.reports.terminal.matches import MatchBoard
from blackjack.runs.state import RunState
from blackjack.tournament.standings import Standing

_BAR_WIDTH = 12


class StandingsBoard(MatchBoard):
    title = "Round robin"

    def sample(self) -> None:
        self._rows = self.state.schedule.standings()

    def live(self, look: Look, width: int, height: int) -> list[Line]:
        rows = self._rows[: max(0, height - 2)]
        note = f"first {len(rows)} of {len(self._rows):,}" if len(rows) < len(self._rows) else ""
        table = standings_table(rows, self.state, look, width)
        return [heading("Standings", width, note), *table][:height]

    def final(self, look: Look) -> list[Line]:
        return standings_table(self._rows, self.state, look, look.width)


def standings_table(
    rows: Sequence[Standing], state: RunState, look: Look, width: int
) -> list[Line]:
    most = max([1, *(row.wins for row in rows)])
    scale = min(1, _BAR_WIDTH / most)
    columns = [
        Column("#", [Line(str(row.rank), FAINT) for row in rows]),
        Column("Player", [Line(look.text(row.name), _style(row)) for row in rows], names=True),
        Column("Won", [Line(f"{row.wins:,}") for row in rows]),
        Column("Lost", [Line(f"{row.losses:,}") for row in rows]),
        Column("", [Line("■" * round(r.wins * scale), ACCENT) for r in rows], False, spare=4),
        Column("", [_remark(row) for row in rows], right=False, spare=1),
    ]
    return grid(columns, width)


def _style(row: Standing) -> str:
    if row.disqualified:
        return BAD
    return WINNER if row.rank == 1 and row.wins else FAINT if row.filler else ""


def _remark(row: Standing) -> Line:
    if row.disqualified:
        return Line("disqualified", BAD)
    return Line(f"{len(row.offences):,} forgiven" if row.offences else "", CAUTION)
