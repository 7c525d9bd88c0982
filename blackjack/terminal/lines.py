"""Styled lines of a known width. Text is never parsed, so a name cannot be taken for markup.

Styles are written as rich spells them, but rich is not needed until a line is shown in colour.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest

ACCENT, GOOD, BAD, CAUTION, FAINT, STRONG = "cyan", "green", "red", "yellow", "dim", "bold"
WINNER = "bold yellow"


@lru_cache(maxsize=4096)
def _char_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf") or "\u1160" <= char <= "\u11ff":
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def width_of(text: str) -> int:
    """In a terminal's cells."""
    return len(text) if text.isascii() else sum(map(_char_width, text))


def _head(text: str, width: int) -> str:
    for index, char in enumerate(text):
        width -= _char_width(char)
        if width < 0:
            return text[:index]
    return text


def shortened(name: str, width: int) -> str:
    """Cut from the middle, since long names tend to differ at one end or the other."""
    if width_of(name) <= width:
        return name
    if width < 1:
        return ""
    tail = _head(name[::-1], (width - 1) // 2)[::-1]
    return f"{_head(name, width - 1 - width_of(tail))}…{tail}"


class Line:
    """`Line("a", GOOD) + "b"`. Other people's text must come through `Look.text`."""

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
        """With `base` as the style wherever its own say nothing."""
        return _line_of(tuple((text, f"{base} {style}") for text, style in self.spans), self.width)

    def cut(self, width: int) -> "Line":
        if self.width <= width:
            return self
        kept = Line()
        for text, style in self.spans if width > 0 else ():
            head = _head(text, width - 1 - kept.width)
            if head != text:
                return kept + Line(f"{head}…", style)
            kept += Line(text, style)
        return kept

    def fit(self, width: int, right: bool = False) -> "Line":
        """Cut or padded to exactly `width`."""
        line = self.cut(width)
        if line.width >= width:
            return line
        padding = Line(" " * (width - line.width))
        return padding + line if right else line + padding

    def wrap(self, width: int, indent: int = 0) -> list["Line"]:
        """Broken between words, or within one that is too long. Later lines are indented."""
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
                    head = _head(word, width - lines[-1].width) or word[0]
                    lines[-1] += Line(head, style)
                    if word := word[len(head) :]:
                        lines.append(Line(" " * indent))
        return lines


def _line_of(spans: tuple[tuple[str, str], ...], width: int) -> Line:
    line = Line.__new__(Line)
    line.spans, line.width = spans, width
    return line


def ends(left: Line, right: Line, width: int) -> Line:
    """One at each end of a line. `right` is left out if both do not fit."""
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
