"""One picture of a run, laid out for the window: progress, the board, the news and the tables."""

from blackjack.reports.terminal.boards import Board
from blackjack.reports.terminal.faults import fault_line
from blackjack.reports.terminal.floor import Floor
from blackjack.reports.terminal.plain import percent_done, progress_facts
from blackjack.runs.progress import Progress
from blackjack.terminal.lines import (
    ACCENT,
    CAUTION,
    FAINT,
    GOOD,
    STRONG,
    Line,
    bar,
    ends,
    heading,
    side_by_side,
)
from blackjack.terminal.look import Look
from blackjack.text import counted, duration

_WIDE = 116  # from here on the news stands beside the board
_TALL = 30  # from here on there are empty lines between the parts
_LEAST_BOARD = 11
_WIDEST_BOARD = 130
_LEAST_BAR = 6
_GAP = 3


class Frame:
    """The board must have been sampled."""

    def __init__(self, progress: Progress, board: Board) -> None:
        self._progress = progress
        self._board = board
        self._floor = Floor(progress)

    def draw(self, look: Look) -> list[Line]:
        """No more lines than the window has, and none wider."""
        width, height = look.width, look.height
        space = [Line()] * (height >= _TALL)
        header = [self._title(width), self._meter(width)][-height:] + space
        room = height - len(header) - len(space)

        wide = width >= _WIDE
        news = [] if wide else self._news(look, width, min(max(3, room // 6), room // 3))
        room -= len(news)
        board_width = min(width * 5 // 8, _WIDEST_BOARD) if wide else width
        board_height = min(room, max(_LEAST_BOARD, room * 2 // 5))
        board_height = len(self._board.live(look, board_width, board_height))
        if wide:
            board_height = min(room, max(_LEAST_BOARD, board_height))
        tables = self._floor.draw(look, width, room - board_height)
        room -= len(tables)

        top = self._board.live(look, board_width, room)
        if wide:
            side_width = width - board_width - _GAP
            side = self._news(look, side_width, room - room // 4)
            side += space * bool(side)
            side += self._board.latest(look, side_width, room - len(side))
            top = side_by_side([top, side], [board_width, side_width], _GAP)
        elif room - len(top) - len(space) >= 4:
            top += space + self._board.latest(look, width, room - len(top) - len(space))
        top += [Line()] * (room - len(top))
        return [line.cut(width) for line in (header + top + news + space + tables)[:height]]

    def _title(self, width: int) -> Line:
        progress = self._progress
        title = Line(self._board.title, f"{STRONG} {ACCENT}") + f"  {self._board.count()}"
        facts = [
            counted(len(progress.in_play), "table"),
            duration(progress.elapsed),
            self._board.plan(),
            f"seed {progress.state.settings.seed}",
        ]
        return ends(title, _as_many_as_fit(facts, width - title.width - 2).over(FAINT), width)

    def _meter(self, width: int) -> Line:
        progress = self._progress
        percent = Line(f"{percent_done(progress):>4} ", STRONG)
        # Of a fixed width, so that the bar does not breathe as the figures change.
        wanted = 43 if width < _WIDE else 74 if progress.matches_reused else 58
        facts_width = min(wanted, max(width - percent.width - _LEAST_BAR, 0))
        facts = _as_many_as_fit(progress_facts(progress), facts_width)
        meter = bar(progress.fraction_done, width - percent.width - facts_width - 1, GOOD)
        return meter + " " + percent + facts.fit(facts_width, right=True)

    def _news(self, look: Look, width: int, height: int) -> list[Line]:
        """The latest warnings and faults. Each is wrapped if there is room, and cut if not."""
        warnings = [
            Line(f"Warning: {look.text(warning)}", CAUTION)
            for warning in self._progress.warnings[::-1][: max(1, height // 3)]
        ]
        offences = self._progress.state.schedule.offences
        faults = [fault_line(offence, look, width // 3) for offence in offences[: -height - 1 : -1]]
        if faults:
            out = len(self._progress.state.schedule.disqualified)
            forgiven = sum(not offence.disqualifies for offence in offences)
            counts = ((out, "disqualified"), (forgiven, "forgiven"))
            note = ", ".join(f"{count:,} {what}" for count, what in counts if count)
            faults.insert(0, heading("Latest faults", width, note))
        items = (warnings + faults)[: max(height, 0)]
        lines: list[Line] = []
        for index, item in enumerate(items):
            # A tall panel gives the newest in full; a short one gives each its first line.
            kept_for_others = len(items) - index - 1 if height < 6 else 0
            wrapped = item.wrap(width, indent=2)
            fits = len(lines) + len(wrapped) + kept_for_others <= height
            lines += wrapped if fits else [item.cut(width)]
        return lines[: max(height, 0)]


def _as_many_as_fit(facts: list[str], width: int) -> Line:
    for count in range(len(facts), 0, -1):
        line = Line(" · ", FAINT).join(map(Line, facts[:count]))
        if line.width <= width:
            return line
    return Line()
