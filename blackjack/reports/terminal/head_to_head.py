"""Who beat whom, for a small round robin in a large window."""

from collections.abc import Iterable, Sequence

from blackjack.terminal.lines import BAD, FAINT, GOOD, Line, heading, shortened, width_of
from blackjack.terminal.look import Look
from blackjack.tournament.matches import Verdict

MOST_ENTRANTS = 20
_LEAST_CELL, _WIDEST_NAME = 4, 20


def head_to_head(
    names: Sequence[str], verdicts: Iterable[Verdict], look: Look, width: int
) -> list[Line]:
    """Nothing if it does not fit."""
    shown = [look.text(name) for name in names]
    label = min(max(map(width_of, shown)), _WIDEST_NAME)
    cell = min(max(label, _LEAST_CELL), (width - label - 1) // len(names) - 1)
    if cell < _LEAST_CELL:
        return []
    winners = {frozenset(each.players): each.winner for each in verdicts if each.decided_by}

    def result(name: str, opponent: str) -> Line:
        if (pair := frozenset((name, opponent))) not in winners:
            return Line("" if name == opponent else "·", FAINT)
        return Line("won", GOOD) if winners[pair] == name else Line("lost", f"{FAINT} {BAD}")

    def row(title: str, cells: Iterable[Line]) -> Line:
        start = Line(shortened(title, label)).fit(label + 2)
        return start + Line(" ").join(each.fit(cell) for each in cells)

    lines = [heading("Head to head", width)]
    lines.append(row("", (Line(shortened(title, cell), FAINT) for title in shown)))
    for name, title in zip(names, shown, strict=True):
        lines.append(row(title, (result(name, opponent) for opponent in names)))
    return lines
