"""What the dealer needs of whoever sits at a place, be it a process, a socket or a function."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum
from typing import Final, NamedTuple, TypeAlias

from blackjack.faults import Fault, FaultKind
from blackjack.game.corrections import Corrections
from blackjack.game.table import Place, Table
from blackjack.transport.doubt import Doubt
from blackjack.transport.spent import Spent


class Later(Enum):
    LATER = "later"


LATER: Final = Later.LATER

Reply: TypeAlias = int | Later | None
"""A bet or a `Move`; None if the seat has failed; or LATER, and it will call `Desk.answer`."""


class Desk(NamedTuple):
    """How a seat reaches its dealer, from a callback."""

    answer: Callable[[int | None], None]
    fail: Callable[[Exception], None]
    """For a failure of ours or the host's. It ends the game without a result."""


class Seat(ABC):
    """The dealer calls `sit`, then `bet`, `move` and `settle` as the table asks, then `leave`."""

    table: Table
    place: Place
    desk: Desk
    spent = Spent()
    """The time that it took, once it has left, if it was timed."""
    corrections = Corrections()
    """How many of its answers were replaced by legal ones. Only a strategy's ever are."""
    outstayed = False
    """Whether it was still running when its time to end by itself was over."""
    doubt = Doubt.NONE
    """Why its fault may not be its own."""

    async def sit(self, table: Table, place: Place, desk: Desk) -> None:
        self.table, self.place, self.desk = table, place, desk

    @abstractmethod
    def bet(self) -> Reply: ...

    @abstractmethod
    def move(self) -> Reply: ...

    def settle(self) -> None:  # noqa: B027
        """Its hand is paid. `table.reshuffled` and `place.playing` say what comes next."""

    async def leave(self) -> Fault | None:
        """The seat's game is over: it was dropped, is broke, or the game has ended."""
        if self.place.foul:
            return Fault(FaultKind.ILLEGAL, self.table.round, self.place.foul)
        return None

    async def close(self) -> None:  # noqa: B027
        """Free everything at once. Called after `leave`, or in its place when a game is cut off."""
