"""A round robin's standings."""

from collections.abc import Sequence

from blackjack.odds.summary import Skill
from blackjack.reports.terminal.head_to_head import MOST_ENTRANTS, head_to_head
from blackjack.reports.terminal.matches import MatchBoard
from blackjack.reports.terminal.skill import skill_columns, skill_legend
from blackjack.runs.state import RunState
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import ACCENT, BAD, CAUTION, FAINT, WINNER, Line, heading
from blackjack.terminal.look import Look
from blackjack.tournament.standings import Standing

_BAR_WIDTH = 12


class StandingsBoard(MatchBoard):
    title = "Round robin"

    def sample(self) -> None:
        self._rows = self.state.schedule.standings()
        is_small = len(self._rows) <= MOST_ENTRANTS
        self._verdicts = list(self.state.schedule.verdicts()) if is_small else []

    def live(self, look: Look, width: int, height: int) -> list[Line]:
        rows = self._rows[: max(0, height - 2)]
        note = f"first {len(rows)} of {len(self._rows):,}" if len(rows) < len(self._rows) else ""
        table = _table(rows, self.state, look, width)
        lines = [heading("Standings", width, note), *table]
        if self._verdicts and height > 2 * len(lines):
            lines += [Line(), *head_to_head([r.name for r in rows], self._verdicts, look, width)]
        return lines[:height]

    def final(self, look: Look) -> list[Line]:
        return final_table(self._rows, self.state, look)


def final_table(rows: Sequence[Standing], state: RunState, look: Look) -> list[Line]:
    return _table(rows, state, look, look.width) + skill_legend(_skills(rows, state), look)


def _table(rows: Sequence[Standing], state: RunState, look: Look, width: int) -> list[Line]:
    most = max([1, *(row.wins for row in rows)])
    scale = min(1, _BAR_WIDTH / most)
    out = any(row.disqualified for row in rows)
    columns = [
        Column("#", [Line(str(row.rank), FAINT) for row in rows]),
        Column("Player", [Line(look.text(row.name), _style(row)) for row in rows], names=True),
        Column("Won", [Line(f"{row.wins:,}") for row in rows]),
        Column("Lost", [Line(f"{row.losses:,}") for row in rows]),
        *skill_columns(_skills(rows, state), look),
        Column("", [_showing(row, scale) for row in rows], right=False, spare=1 if out else 5),
        Column("Forgiven", [_forgiven(row) for row in rows], spare=2),
    ]
    return grid(columns, width)


def _skills(rows: Sequence[Standing], state: RunState) -> list[Skill]:
    return [state.skills[row.name] for row in rows]


def _style(row: Standing) -> str:
    if row.disqualified:
        return BAD
    return WINNER if row.rank == 1 and row.wins else FAINT if row.filler else ""


def _showing(row: Standing, scale: float) -> Line:
    if row.disqualified:
        return Line("disqualified", BAD)
    return Line("■" * round(row.wins * scale), ACCENT)


def _forgiven(row: Standing) -> Line:
    count = sum(not offence.disqualifies for offence in row.offences)
    return Line(f"{count:,}" if count else "", CAUTION)
