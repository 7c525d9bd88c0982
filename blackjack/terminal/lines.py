"""Styled lines of a known width. Text is never parsed, so a name cannot be taken for markup.

`Line` does the work of rich's `Text`, which is too slow here: with it a frame of the dashboard
takes three times the CPU, and a long replay twice. rich does measure emoji and wide scripts, and
styles are written in its syntax.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

ACCENT, GOOD, BAD, CAUTION, FAINT, STRONG = "cyan", "green", "red", "yellow", "dim", "bold"
WINNER = "bold yellow"

# Latin letters, and the signs that we draw with. Text with only these does not load rich.
_NARROW = re.compile("[ -~\xa0-\xac\xae-\u024f\u2010-\u2027←-⋿─-◼★♠-♧✗\u2800-\u28ff]*")


def width_of(text: str) -> int:
    """Return the number of cells that the text fills on a terminal."""
    if text.isascii() or _NARROW.fullmatch(text):
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _part_that_fits(text: str, width: int, from_end: bool = False) -> str:
    """Return the longest start or end of the text that fits. No emoji or accent is split."""
    if text.isascii() or _NARROW.fullmatch(text):
        return text[max(len(text) - width, 0) :] if from_end else text[: max(width, 0)]
    from rich.cells import split_graphemes

    graphemes, _ = split_graphemes(text)
    for start, end, cells in reversed(graphemes) if from_end else graphemes:
        width -= cells
        if width < 0:
            return text[end:] if from_end else text[:start]
    return text


def shortened(name: str, width: int) -> str:
    """Cut out the middle of a name that is too wide. Long names tend to differ at their ends."""
    if width_of(name) <= width:
        return name
    if width < 1:
        return ""
    tail = _part_that_fits(name, (width - 1) // 2, from_end=True)
    return f"{_part_that_fits(name, width - 1 - width_of(tail))}…{tail}"


class Line:
    """A line of styled text: `Line("a", GOOD) + "b"`. Pass players' text through `Look.text`."""

    __slots__ = ("spans", "width")

    def __init__(self, text: str = "", style: str = "") -> None:
        self.spans: tuple[tuple[str, str], ...] = ((text, style),) if text else ()
        self.width = width_of(text)

    def __add__(self, other: "Line | str") -> "Line":
        if isinstance(other, str):
            other = Line(other)
        return _line_of(self.spans + other.spans, self.width + other.width)

    def __str__(self) -> str:
        return "".join(text for text, _ in self.spans)

    def join(self, parts: Iterable["Line"]) -> "Line":
        joined = Line()
        for index, part in enumerate(parts):
            joined += self + part if index else part
        return joined

    def over(self, base: str) -> "Line":
        """Return the line with `base` as its default style. Its own styles take priority."""
        return _line_of(tuple((text, f"{base} {style}") for text, style in self.spans), self.width)

    def cut(self, width: int) -> "Line":
        """Return the line, cut short with `…` if it is wider than `width`."""
        if self.width <= width:
            return self
        kept = Line()
        for text, style in self.spans if width > 0 else ():
            head = _part_that_fits(text, width - 1 - kept.width)
            if head != text:
                return kept + Line(f"{head}…", style)
            kept += Line(text, style)
        return kept

    def fit(self, width: int, right: bool = False) -> "Line":
        """Return the line, cut or padded to exactly `width`."""
        line = self.cut(width)
        if line.width >= width:
            return line
        padding = Line(" " * (width - line.width))
        return padding + line if right else line + padding

    def wrap(self, width: int, indent: int = 0) -> list["Line"]:
        """Break the line between words, or inside a word that is too long. Indent later lines."""
        indent = min(indent, width // 4)
        lines = [Line()]
        gap = Line()
        for text, style in self.spans:
            for word in re.findall(" +|[^ ]+", text):
                if word[0] == " ":
                    gap += word
                    continue
                overflows = lines[-1].width + gap.width + width_of(word) > width
                if overflows and gap.width and lines[-1].width > indent:
                    lines.append(Line(" " * indent))
                else:
                    lines[-1] += gap
                gap = Line()
                while word:
                    head = _part_that_fits(word, width - lines[-1].width) or word[0]
                    lines[-1] += Line(head, style)
                    if word := word[len(head) :]:
                        lines.append(Line(" " * indent))
        return lines


def _line_of(spans: tuple[tuple[str, str], ...], width: int) -> Line:
    line = Line.__new__(Line)
    line.spans, line.width = spans, width
    return line


def ends(left: Line, right: Line, width: int) -> Line:
    """Put `left` and `right` at the two ends of a line. Leave out `right` if there is no room."""
    if left.width + 1 + right.width > width:
        return left.fit(width)
    return left.fit(width - right.width) + right


def side_by_side(blocks: Sequence[Sequence[Line]], widths: Sequence[int], gap: int) -> list[Line]:
    return [
        Line(" " * gap).join(line.fit(width) for line, width in zip(row, widths, strict=True))
        for row in zip_longest(*blocks, fillvalue=Line())
    ]


def heading(title: str, width: int, note: str = "") -> Line:
    left = Line(title, f"{STRONG} {ACCENT}") + " "
    right = f" {note}" if note and left.width + width_of(note) + 3 <= width else ""
    return (left + Line("─" * (width - left.width - width_of(right)) + right, FAINT)).cut(width)


def bar(fraction: float, width: int, style: str = ACCENT) -> Line:
    full = int(min(max(fraction, 0), 1) * max(width, 0))
    return Line("━" * full, style) + Line("─" * (width - full), FAINT)
