"""The registry of formats: every kind of run, and all that other packages need to know of it.

Ask a `Format` for what you need, and never compare its name. docs/architecture.md tells how to add
one. `bj-tourney --help` reads this module, so it loads no schedule until one is needed.
"""

from dataclasses import dataclass
from enum import Enum, auto
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from blackjack.tournament.schedule import Schedule


class Layout(Enum):
    """How the reports draw a run."""

    STANDINGS = auto()
    """A table of wins and losses."""
    CROSS_TABLE = auto()
    """That table, and a grid of who beat whom. It needs every pair to meet once."""
    BRACKET = auto()
    EDGES = auto()
    """Each entrant's edge beside the best one possible."""


@dataclass(frozen=True, kw_only=True)
class Format:
    """One kind of run."""

    name: str
    """The command's name, and the `kind` that is stored."""
    title: str = ""
    summary: str = ""
    """The command's line in `--help`."""
    schedule: str = ""
    """The module in this package and the `Schedule` class in it, as `elimination:Bracket`.

    A format with a schedule gets a command of its own. A bench has `runs/bench_schedule.py`.
    """
    least_entrants: int = 1
    layout: Layout = Layout.STANDINGS

    @property
    def has_matches(self) -> bool:
        """Whether entrants meet each other. If not, each plays its games alone."""
        return bool(self.schedule)

    @property
    def match_nouns(self) -> tuple[str, str]:
        """The word for what is played, in the singular and in the plural."""
        return ("match", "matches") if self.has_matches else ("game", "games")

    @property
    def disqualified_word(self) -> str:
        """The word for an entrant that a fault has put out."""
        return "disqualified" if self.has_matches else "faulted"

    def schedule_class(self) -> "type[Schedule]":
        found: type[Schedule] = resolve_name(f"{__package__}.{self.schedule}")
        return found


ROUND_ROBIN = Format(
    name="round-robin",
    title="Round robin",
    summary="Play a round robin: every entrant meets every other once.",
    schedule="round_robin:RoundRobin",
    least_entrants=2,
    layout=Layout.CROSS_TABLE,
)
ELIMINATION = Format(
    name="elimination",
    title="Elimination",
    summary="Play a knockout bracket, padded with Fillers.",
    schedule="elimination:Bracket",
    layout=Layout.BRACKET,
)
BENCH = Format(name="bench", title="Bench", layout=Layout.EDGES)

FORMATS = {each.name: each for each in (ROUND_ROBIN, ELIMINATION, BENCH)}


def format_named(kind: str) -> Format:
    """Return a registered format. Other commands, such as `check`, play each entrant alone."""
    return FORMATS.get(kind) or Format(name=kind)
