"""Who beat whom in a round robin, with the players in order of rank."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from blackjack.reports.wording import true_minus
from blackjack.runs.figures import BROKE, measure_of
from blackjack.runs.state import RunState
from blackjack.tournament.matches import DecidedBy, Verdict

_BY_A_FAULT = {DecidedBy.FAULT, DecidedBy.FORFEIT, DecidedBy.AWARDED}
_NOBODY_WON = "{a} and {b} both lose this match, because of faults."
_UNPLAYED_ENDINGS = (  # by how many of the two are disqualified
    "{a} and {b} have not met yet.",
    f"{{a}} beat {{b}} {DecidedBy.FORFEIT.phrase}.",
    _NOBODY_WON,
)
_FIGURE_SENTENCES = {
    DecidedBy.CHIPS: " Chips: {{a}} {}, {{b}} {}.",
    DecidedBy.EDGE: " Edges: {{a}} {}, {{b}} {}.",
    DecidedBy.SURVIVAL: " {{a}} {}, and {{b}} {}.",
}
_NUMBER = re.compile(r"\d[\d,.]*")


class MatchCell(NamedTuple):
    """One cell. Its style is `open`, `self`, `W` or `L`; or `w` or `l` if a fault decided it."""

    style: str
    figure: str = ""


class CrossTable:
    """The grid of results. It stores only played matches, as there may be millions of others.

    Disqualified players rank last, so the row and the column decide a cell that has no match.
    """

    def __init__(self, names: Sequence[str], state: RunState) -> None:
        schedule = state.schedule
        self._state = state
        self._names = names
        self._remaining = len(names) - len(schedule.disqualified)
        index: dict[str | None, int] = {name: place for place, name in enumerate(names)}
        self._played: list[dict[int, Verdict]] = [{} for _ in names]  # by row, then by column
        for verdict in filter(None, map(schedule.verdict, schedule.played)):
            one, other = (index[name] for name in verdict.players)
            self._played[one][other] = self._played[other][one] = verdict

    @property
    def rows(self) -> list[list[MatchCell]]:
        """Every cell, for a table that is small enough to show them."""
        places = range(len(self._names))
        return [[self._cell(row, column) for column in places] for row in places]

    def path(self, style: str) -> str:
        """Return the cells of one style as an SVG path, which is smaller than an element each."""
        strokes = []
        for row in range(len(self._names)):
            strokes.append(f"M0 {row}")
            for wanted, runs in groupby(self._runs(row), lambda run: run[0] == style):
                length = sum(cells for _, cells in runs)
                strokes.append(f"h{length}" if wanted else f"m{length} 0")
        return "".join(strokes)

    def for_script(self) -> dict[str, object]:
        """Return the data with which report.js looks up a match.

        A player's matches with those ranked below it are `skip,ending,id,x,y;...`.
        `skip` counts the opponents between this one and the one before, and is empty for none.
        `x` and `y` are the numbers in the two figures, so that matches can share their endings.
        """
        endings = {ending: number for number, ending in enumerate(_UNPLAYED_ENDINGS)}

        def entry(name: str, verdict: Verdict) -> str:
            assert verdict.outcome
            own, other = self._figures(name, verdict, broke="went broke in round")
            (own, x), (other, y) = _number_apart(own, "{x}"), _number_apart(other, "{y}")
            sentence = _ending(name, verdict)
            if verdict.winner is not None:
                measure = measure_of(verdict.outcome, self._state.settings)
                sentence += _FIGURE_SENTENCES.get(measure, "").format(own, other)
            ending = endings.setdefault(sentence, len(endings))
            return f"{ending},{verdict.id if self._state.numbers_matches else ''},{x},{y}"

        matches = [
            ";".join(
                f"{column - last - 1 or ''},{entry(name, played[column])}"
                for last, column in pairwise([row, *sorted(c for c in played if c > row)])
            )
            for row, (name, played) in enumerate(zip(self._names, self._played, strict=True))
        ]
        return {"endings": list(endings), "matches": matches, "remaining": self._remaining}

    def _runs(self, row: int) -> Iterator[tuple[str, int]]:
        """Yield a row as runs of equal cells: the style, and how many."""
        single = [row, *self._played[row]]
        edges = {0, self._remaining, len(self._names), *single, *(at + 1 for at in single)}
        for start, end in pairwise(sorted(edges)):
            yield self._cell(row, start).style, end - start

    def _cell(self, row: int, column: int) -> MatchCell:
        if row == column:
            return MatchCell("self")
        if (verdict := self._played[row].get(column)) is None:
            if row >= self._remaining:
                return MatchCell("l")
            return MatchCell("open" if column < self._remaining else "w")
        name = self._names[row]
        style = "W" if verdict.winner == name else "L"
        if verdict.decided_by in _BY_A_FAULT:
            return MatchCell(style.lower())
        return MatchCell(style, self._figures(name, verdict)[0])

    def _figures(self, name: str, verdict: Verdict, broke: str = BROKE) -> list[str]:
        """Return a played match's figures, with that of `name` first."""
        figures = [true_minus(figure) for figure in self._state.figures_of(verdict.id, broke)]
        return figures if verdict.players[0] == name else figures[::-1]


def _number_apart(figure: str, slot: str) -> tuple[str, str]:
    """Return the figure with `slot` in place of its number, and that number."""
    number = _NUMBER.search(figure)
    return _NUMBER.sub(slot, figure), number[0].replace(",", "") if number else ""


def _ending(name: str, verdict: Verdict) -> str:
    """Return how the match ended, as a sentence for the script to fill in. `{a}` is `name`."""
    if verdict.winner is None or verdict.decided_by is None:
        return _NOBODY_WON
    who = "{a} beat {b}" if verdict.winner == name else "{b} beat {a}"
    return f"{who} {verdict.decided_by.phrase}."
