"""CSV for spreadsheets: a writer whose text is never run as a formula, and a run's standings."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from blackjack.odds.estimates import Estimate
from blackjack.reports.columns import CHIPS_PER_HAND, csv_columns
from blackjack.reports.report import Player, Report
from blackjack.text import visible

Cell: TypeAlias = str | int | float | bool | None

# Where the comma is the decimal mark, a spreadsheet also starts a new cell at each semicolon.
_BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@－＝＋＠])')


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Return CSV in UTF-8. Pass numbers as numbers: the text `-0.02` would get an apostrophe."""
    sheet = io.StringIO()
    csv.writer(sheet).writerows([_safe(cell) for cell in row] for row in (header, *rows))
    return sheet.getvalue().encode()


def _safe(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, str):
        return _BEFORE_A_FORMULA.sub("'", visible(cell))
    return cell


def csv_report(report: Report) -> bytes:
    """Return the standings. The headers are the names that the results document uses."""
    rows = [_cells_of(player, report) for player in report.players]
    return csv_bytes(list(rows[0]), [list(row.values()) for row in rows])


def _cells_of(player: Player, report: Report) -> dict[str, Cell]:
    cells: dict[str, Cell] = {"rank": player.standing.rank, "name": player.name}
    for column in csv_columns(report.format):
        cells[column.key] = column.figure(player).value
        if column.estimate_format:
            estimate = column.value(player)
            ends = (estimate.low, estimate.high) if isinstance(estimate, Estimate) else (None, None)
            cells[f"{column.key}_low"], cells[f"{column.key}_high"] = ends
        if column is CHIPS_PER_HAND:  # a new column goes after these, so that no column moves
            cells |= _status_cells(player, report)
    return cells


def _status_cells(player: Player, report: Report) -> dict[str, Cell]:
    standing = player.standing
    fault = player.offences[0].fault if player.offences else None
    return {
        "filler": standing.filler,
        "disqualified": standing.disqualified,
        "faults": len(player.offences),
        "fault_kind": fault.kind if fault else None,
        "fault_message": fault.message if fault else None,
        "failed_gate": player.failure,
        "finished": report.state.schedule.finished,
        "rules": report.state.settings.game.rules_and_decks,
    }
