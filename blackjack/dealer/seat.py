"""What the dealer needs of whoever sits at a place, be it a process, a socket or a function.

A seat for a player that is an object in this process.
"""

from blackjack.process.retry import RetryReason
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum
from typing import Final, NamedTuple, Protocol, TypeAlias

from blackjack.faults import Fault, FaultKind
from blackjack.game.corrections import Corrections
from blackjack.game.table import Move, Place, Table
from blackjack.process.clock import TimeUsed
from blackjack.process.retry import Doubt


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
    spent = TimeUsed()
    """The time that it took, once it has left, if it was timed."""
    corrections = Corrections()
    """How many of its answers were replaced by legal ones. Only a strategy's ever are."""
    outstayed = False
    """Whether it was still running when its time to end by itself was over."""
    retry_reason = RetryReason.NONE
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


class Bot(Protocol):
    """Our own code, so it is trusted with the table and is not timed."""

    def bet(self, table: Table, place: Place) -> int: ...

    def move(self, table: Table, place: Place) -> Move: ...


class BotSeat(Seat):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def bet(self) -> Reply:
        return self._bot.bet(self.table, self.place)

    def move(self) -> Reply:
        return self._bot.move(self.table, self.place)
