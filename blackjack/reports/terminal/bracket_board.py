"""The board of an elimination: the bracket, drawn with lines."""

from itertools import pairwise
from math import ceil

from blackjack.reports.bracket_layout import BracketPlace, bracket_columns, section, stage_name
from blackjack.reports.terminal.board import Board
from blackjack.reports.wording import figures_legend
from blackjack.terminal.lines import ACCENT, BAD, FAINT, WINNER, Line, bar, heading, width_of
from blackjack.terminal.look import Look

_JOINT = 4  # cells of a column that are not the name's: " ─┬ "
_NAME_WIDTH_KEPT = 16  # a bracket is cut into sections before a name is cut shorter than this
_NAME_WIDTH_KEPT_FOR_TWO = 10  # sections of one stage no longer look like a bracket
_NAME_WIDTH_MOST = 32
_NAME_WIDTH_LEAST = 4  # with a figure and a joint, this leaves room for "Quarter-finals"
_FIGURE_WIDTH = len(" -2.31%")  # kept free from the start, so that the columns seldom move
_MOST_STAGES = 5  # in one section, so that a section is not much taller than a screen
_LINES_BELOW = 11  # after a final bracket: the legend, the winner, the seed, the files and a prompt


class BracketBoard(Board):
    def sample(self) -> None:
        super().sample()
        self._columns = bracket_columns(self.state)
        self._open = [  # for each stage, the indices of its matches that are not decided
            [k // 2 for k in range(0, len(column), 2) if following[k // 2].pending]
            for column, following in pairwise(self._columns)
        ]
        self._beside_names = [  # for each stage, the cells of its figures and its joints
            _JOINT + max(_FIGURE_WIDTH, *(len(place.figure) + 1 for place in column))
            for column in self._columns[:-1]
        ]
        self._longest: int | None = None

    def live(self, look: Look, width: int, height: int) -> list[Line]:
        """Draw as much as fits, around the earliest match that is still open."""
        total = len(self._open)
        stages = min(total, self._stages_across(look, width), max(2, height - 2).bit_length() - 1)
        current = next((stage for stage, matches in enumerate(self._open) if matches), total - 1)
        first = min(current, total - stages)
        index = self._open[first][0] >> (stages - 1) if self._open[first] else 0
        parts = len(self._columns[first + stages])
        note = f"{self.state.settings.decide_by} in each match"
        note += f", part {index + 1} of {parts}" * (parts > 1)
        spaced = 2 << stages <= height - 1
        lines = [heading("Bracket", width, note)]
        lines += self._draw(first, stages, index, look, width, spaced)
        if parts > 1 and height - len(lines) >= 2:
            lines += [Line()] * (height - len(lines) > total)
            lines += [self._stage_progress(stage, width) for stage in range(current, total)]
        return lines[:height]

    def after_faults(self, look: Look) -> list[Line]:
        total = len(self._open)
        tiers = ceil(total / self._stages_across(look, look.width))
        lines: list[Line] = []
        first = 0
        for tiers_left in range(tiers, 0, -1):
            stages = ceil((total - first) / tiers_left)
            parts = len(self._columns[first + stages])
            spaced = parts == 1 and 2 << stages <= look.height - _LINES_BELOW
            for index in range(parts):
                if tiers > 1:
                    title = f"Part {index + 1} of {parts}" if parts > 1 else "Closing stages"
                    lines.append(heading(title, look.width))
                lines += [*self._draw(first, stages, index, look, look.width, spaced), Line()]
            first += stages
        return [*lines, *Line(figures_legend(self.state), FAINT).wrap(look.width)]

    def _longest_name(self, look: Look) -> int:
        if self._longest is None:
            widths = (width_of(look.text(place.name or "")) for place in self._columns[0])
            self._longest = min(max(widths), _NAME_WIDTH_MOST)
        return self._longest

    def _stages_across(self, look: Look, width: int) -> int:
        """Return how many stages fit side by side with their figures, whichever they are."""
        widest, longest = sorted(self._beside_names, reverse=True), self._longest_name(look)
        across = 1
        for stages in range(2, min(len(widest), _MOST_STAGES) + 1):
            kept = _NAME_WIDTH_KEPT if stages > 2 else _NAME_WIDTH_KEPT_FOR_TWO
            if _room_for_names(widest[:stages], width) >= min(longest, kept):
                across = stages
        return across

    def _stage_progress(self, stage: int, width: int) -> Line:
        matches = len(self._columns[stage + 1])
        done = matches - len(self._open[stage])
        label = Line(stage_name(2 * matches)).fit(15)
        count = Line(f" {done:,} of {matches:,}", FAINT)
        return (label + bar(done / matches, min(40, width - 32)) + count).cut(width)

    def _draw(
        self, first: int, stages: int, index: int, look: Look, width: int, spaced: bool
    ) -> list[Line]:
        """Draw a section: the stages' names, and a line for each place. `spaced` adds gaps."""
        *columns, (last,) = section(self._columns, first, stages, index)
        beside_names = self._beside_names[first : first + stages]
        room = _room_for_names(beside_names, width)
        name_width = max(min(max(self._longest_name(look), _NAME_WIDTH_LEAST), room), 1)
        steps = [name_width + beside for beside in beside_names]

        rows = [Line()] * ((2 << stages) - 1 if spaced else 1 << stages)
        titles = Line()
        at = list(range(0, len(rows), 2 if spaced else 1))  # the row of each place in a stage
        for depth, (places, step) in enumerate(zip(columns, steps, strict=True)):
            cells = [Line(" " * step)] * len(rows)
            pairs = list(zip(at[::2], at[1::2], strict=True))
            onward = [(top + bottom) // 2 if spaced else top for top, bottom in pairs]
            for k, (top, bottom) in enumerate(pairs):
                for row in range(top + 1, bottom):
                    joint = "├ " if row == onward[k] else "│ "
                    cells[row] = Line(" " * (step - 2) + joint, FAINT)
                for row, place, joint in (
                    (top, places[2 * k], "┐ " if spaced else "┬ "),
                    (bottom, places[2 * k + 1], "┘ "),
                ):
                    cells[row] = _entry(place, look, step - 2) + Line(joint, FAINT)
            rows = [row + cell for row, cell in zip(rows, cells, strict=True)]
            title = stage_name(len(self._columns[first + depth]))
            if len(title) >= step:
                title = title.split("-")[0] + "s"  # as "Semis"
            titles += Line(title, FAINT).fit(step)
            at = onward
        rows[at[0]] += _last_entry(last, look, width - sum(steps))
        titles += Line(stage_name(len(self._columns[first + stages])), FAINT)
        return [line.cut(width) for line in (titles, *rows)]


def _room_for_names(beside_names: list[int], width: int) -> int:
    """Return the cells that are left for each name, in these stages and in the one after them."""
    return (width - sum(beside_names) - len("★ ")) // (len(beside_names) + 1)


def _entry(place: BracketPlace, look: Look, width: int) -> Line:
    """Draw one place: the name, its figure, and the line that leads to the next stage."""
    if place.pending:
        return Line("─" * width, FAINT)
    match = place.match
    is_open = match and match.decided_by is None and None not in match.players
    style = BAD if place.faulted else FAINT if place.lost or not place.name else ""
    mark = place.figure and f" {place.figure}"
    name = look.name(place.name or "(nobody)", width - 1 - len(mark))
    label = Line(name, ACCENT if is_open else style) + Line(mark, BAD if place.faulted else FAINT)
    return (label + Line(" " + "─" * (width - label.width - 1), FAINT)).fit(width)


def _last_entry(place: BracketPlace, look: Look, width: int) -> Line:
    if place.name is None:
        return Line("?" if place.pending else "(nobody)", FAINT)
    if place.match:
        return Line(look.name(place.name, width))
    return Line(f"★ {look.name(place.name, width - 2)}", WINNER)
