"""Who beat whom in a round robin, with the players in order of rank."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from blackjack.tournament.matches import DecidedBy, Verdict

_BY_A_FAULT = {DecidedBy.FAULT, DecidedBy.FORFEIT, DecidedBy.AWARDED}


class Cell(NamedTuple):
    """The style is `W` or `L`, in lower case if a fault decided it; or `open`, or `self`."""

    style: str
    score: int | None = None


class CrossTable:
    def __init__(self, names: Sequence[str], verdicts: Sequence[Verdict], numbered: bool) -> None:
        self._names = names
        self._numbered = numbered
        index: dict[str | None, int] = {name: place for place, name in enumerate(names)}
        self._grid: list[list[Verdict | None]] = [[None] * len(names) for _ in names]
        for verdict in verdicts:
            one, other = (index[name] for name in verdict.players)
            self._grid[one][other] = self._grid[other][one] = verdict
        self.rows = [
            [_cell(name, verdict) for verdict in row]
            for name, row in zip(names, self._grid, strict=True)
        ]

    def path(self, style: str) -> str:
        """The cells of one style as an SVG path, far lighter than an element for each."""
        strokes = []
        for y, row in enumerate(self.rows):
            strokes.append(f"M0 {y}")
            for wanted, run in groupby(cell.style == style for cell in row):
                length = len(list(run))
                strokes.append(f"h{length}" if wanted else f"m{length} 0")
        return "".join(strokes)

    def for_script(self) -> dict[str, list[str]]:
        """Each player's matches with those below it, as `ending,id,score,score;...`."""
        endings: dict[str, int] = {}

        def entry(name: str, verdict: Verdict) -> str:
            ending = endings.setdefault(_ending(name, verdict), len(endings))
            if not (verdict.outcome and verdict.outcome.scores):
                return str(ending)
            x, y = verdict.outcome.scores[:: 1 if verdict.players[0] == name else -1]
            return f"{ending},{verdict.id if self._numbered else ''},{x},{y}"

        matches = [
            ";".join(entry(name, verdict) for verdict in row[place:] if verdict)
            for place, (name, row) in enumerate(zip(self._names, self._grid, strict=True))
        ]
        return {"endings": list(endings), "matches": matches}


def _cell(name: str, verdict: Verdict | None) -> Cell:
    if verdict is None or verdict.decided_by is None:
        return Cell("open" if verdict else "self")
    style = "W" if verdict.winner == name else "L"
    if verdict.decided_by in _BY_A_FAULT:
        return Cell(style.lower())
    scores = verdict.outcome and verdict.outcome.scores
    return Cell(style, scores[verdict.players.index(name)] if scores else None)


def _ending(name: str, verdict: Verdict) -> str:
    """A sentence for the script to fill in, where `{a}` is `name`."""
    if verdict.decided_by is None:
        return "{a} and {b} have not met yet."
    if verdict.winner is None:
        return "{a} and {b} both lose this match, because of faults."
    who = "{a} beat {b}" if verdict.winner == name else "{b} beat {a}"
    was_played_out = verdict.decided_by not in (DecidedBy.FAULT, DecidedBy.FORFEIT)
    return f"{who} {verdict.decided_by.phrase}." + " Chips: {a} {x}, {b} {y}." * was_played_out
