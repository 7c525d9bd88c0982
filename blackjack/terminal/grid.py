"""The one table layout. To fit a width, it drops optional columns and then shortens names.

rich's `Table` cannot drop columns, and takes 30 times the CPU: too much for a dashboard's frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from blackjack.terminal.lines import FAINT, Line, shortened, width_of

_GAP = 2
_NAME_WIDTH_KEPT = 20  # drop columns before cutting a name shorter than this


@dataclass(frozen=True)
class Column:
    """A column of a table. One column in each table holds the `names`, which may be shortened.

    A `priority` of 1 is the most important. The highest number is dropped first, and 0 never.
    """

    title: str
    cells: Sequence[Line]
    right: bool = True
    priority: int = 0
    names: bool = False

    @property
    def width(self) -> int:
        return max([width_of(self.title), *(cell.width for cell in self.cells)])


def grid(columns: Sequence[Column], width: int) -> list[Line]:
    """Return the line of titles and then the rows. Leave out optional columns that are empty."""
    shown = [(c, c.width) for c in columns if not c.priority or any(cell.width for cell in c.cells)]
    longest_name = max((need for column, need in shown if column.names), default=0)

    def room_for_names() -> int:
        return width + _GAP - sum(_GAP + (0 if column.names else need) for column, need in shown)

    while room_for_names() < min(longest_name, _NAME_WIDTH_KEPT):
        least_needed = max(shown, key=lambda each: each[0].priority)
        if not least_needed[0].priority:
            break
        shown.remove(least_needed)

    name_width = min(longest_name, max(room_for_names(), 4))
    blocks = [_cells(column, name_width if column.names else need) for column, need in shown]
    return [Line(" " * _GAP).join(row).cut(width) for row in zip(*blocks, strict=True)]


def _cells(column: Column, width: int) -> list[Line]:
    cells = [
        Line(shortened(str(cell), width), cell.spans[0][1]) if cell.width > width else cell
        for cell in column.cells
    ]
    right = column.right and not column.names
    return [cell.fit(width, right) for cell in (Line(column.title, FAINT), *cells)]
