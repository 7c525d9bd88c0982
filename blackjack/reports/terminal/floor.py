"""The tables in play, as large as the room allows. A match keeps its place until it ends."""

from collections import deque
from math import ceil

from blackjack.reports.terminal.tile import TILE_SIZES, TileSize, free_tile, tile
from blackjack.runs.progress import Progress
from blackjack.terminal.lines import Line, side_by_side
from blackjack.terminal.look import Look

_GAP = 2
_WIDEST_TILE = 100
_STEADY_FRAMES = 15  # room is kept for a table this long, or every pause would move the others
_ENOUGH_FACES = 6  # this many tables with large cards are a better show than all with small ones


class Floor:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._counts: deque[int] = deque(maxlen=_STEADY_FRAMES)
        self._places: list[int | None] = []  # the match at each
        self._seats = 2

    def draw(self, look: Look, width: int, height: int) -> list[Line]:
        tables = {table.match: table for table in self._progress.tables}
        self._counts.append(len(self._progress.in_play))
        if tables:
            self._seats = len(next(iter(tables.values())).seats)
        wanted = max(self._counts)
        size = self._size_for(wanted, width, height)
        most_across, most_down = self._room(size, width, height)
        shown = min(wanted, most_across * most_down)
        if not shown:
            return []
        across = ceil(shown / ceil(shown / most_across))
        tile_width = min((width + _GAP) // across - _GAP, _WIDEST_TILE)
        self._seat(list(tables), shown)

        rounds = self._progress.state.settings.game.rounds
        tiles = [
            free_tile(size.height(self._seats), tile_width)
            if match is None
            else tile(tables[match], rounds, look, size, tile_width)
            for match in self._places
        ]
        margin = Line(" " * ((width + _GAP - across * (tile_width + _GAP)) // 2))
        lines: list[Line] = []
        for start in range(0, shown, across):
            row = tiles[start : start + across]
            lines += [Line()] * (start > 0 and size.card_height > 1)
            lines += [margin + line for line in side_by_side(row, [tile_width] * len(row), _GAP)]
        return lines

    def _size_for(self, tables: int, width: int, height: int) -> TileSize:
        for size in TILE_SIZES:
            across, down = self._room(size, width, height)
            if across * down >= (min(tables, _ENOUGH_FACES) if size.card_height == 3 else tables):
                return size
        return TILE_SIZES[-1]

    def _room(self, size: TileSize, width: int, height: int) -> tuple[int, int]:
        """Tiles across and down."""
        between = size.card_height > 1
        down = max(0, height + between) // (size.height(self._seats) + between)
        return (width + _GAP) // (size.least_width + _GAP), down

    def _seat(self, matches: list[int], places: int) -> None:
        kept = [match if match in matches else None for match in self._places[:places]]
        waiting = (match for match in matches if match not in kept)
        self._places = [
            next(waiting, None) if match is None else match
            for match in kept + [None] * (places - len(kept))
        ]
