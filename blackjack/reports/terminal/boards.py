"""The part of the display that differs by kind of run. To add a kind, see `kinds.py`."""

from abc import ABC, abstractmethod
from typing import ClassVar

from blackjack.runs.state import RunState
from blackjack.terminal.lines import STRONG, WINNER, Line, shortened
from blackjack.terminal.look import Look
from blackjack.text import counted

_WINNER_NAME_WIDTH = 60


class Board(ABC):
    """Who is ahead. `sample` may be slow, and is called seldom if it is; `live` must be quick."""

    title: ClassVar[str]

    def __init__(self, state: RunState) -> None:
        self.state = state

    @abstractmethod
    def sample(self) -> None:
        """Take from the state what `live` and `final` draw."""

    @abstractmethod
    def live(self, look: Look, width: int, height: int) -> list[Line]:
        """A heading and what goes under it, in `height` lines at most."""

    @abstractmethod
    def final(self, look: Look) -> list[Line]:
        """The whole outcome, however many lines it takes."""

    def finale(self, look: Look) -> list[Line]:
        """What comes after the faults, so that it stays on a projector however many they are."""
        return []

    def plan(self) -> str:
        """What is to be played."""
        entrants = counted(len(self.state.settings.entrants), "entrant")
        if fillers := len(self.state.schedule.fillers):
            entrants += f" and {counted(fillers, 'Filler')}"
        matches = counted(self.state.schedule.total, "match", "matches")
        return f"{entrants}, {matches} of {counted(self.state.settings.game.rounds, 'round')}"

    def count(self) -> str:
        """How much of that is done."""
        schedule = self.state.schedule
        decided = schedule.total - schedule.undecided
        return f"{decided:,} of {counted(schedule.total, 'match', 'matches')}"

    def latest(self, look: Look, width: int, height: int) -> list[Line]:
        """Something to fill the room that a large window has to spare."""
        return []

    def conclusion(self, look: Look) -> Line:
        winners = self.state.schedule.winners()
        if not self.state.schedule.finished:
            return Line("No winner yet.", STRONG)
        if not winners:
            return Line("Nobody won: faults left no one standing.", STRONG)
        names = (Line(shortened(look.text(name), _WINNER_NAME_WIDTH), WINNER) for name in winners)
        label = "Winner: " if len(winners) == 1 else "Joint winners: "
        return Line(label, STRONG) + Line(", ").join(names)
