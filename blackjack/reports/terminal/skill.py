"""Luck-adjusted skill as columns of a grid. A figure is never shown without its interval."""

from collections.abc import Callable, Sequence

from blackjack.odds.figures import chips_parts, edge_parts
from blackjack.odds.summary import Estimate, Skill
from blackjack.terminal.grid import Column
from blackjack.terminal.lines import FAINT, Line
from blackjack.terminal.look import Look


def skill_columns(skills: Sequence[Skill], look: Look) -> list[Column]:
    edges = _aligned([skill.edge for skill in skills], edge_parts, look)
    chips = _aligned([skill.chips_per_hand for skill in skills], chips_parts, look)
    hands = [Line(f"{skill.hands:,}" if skill.hands else "") for skill in skills]
    return [
        Column("Edge", edges, spare=2),
        Column("Chips a hand", chips, spare=3),
        Column("Hands", hands, spare=4),
    ]


def skill_legend(skills: Sequence[Skill], look: Look) -> list[Line]:
    if not any(skill.edge for skill in skills):
        return []
    sign = look.plus_minus
    words = f"Edge: a flat bet's return with the luck taken out. {sign} is a 95% interval."
    return Line(words, FAINT).wrap(look.width)


def _aligned(
    estimates: Sequence[Estimate | None], words: Callable[[Estimate], tuple[str, str]], look: Look
) -> list[Line]:
    pairs = [words(estimate) if estimate else None for estimate in estimates]
    width = max((len(pair[1]) for pair in pairs if pair), default=0)
    return [
        Line(pair[0]) + Line(f" {look.plus_minus}{pair[1]:<{width}}", FAINT) if pair else Line()
        for pair in pairs
    ]
