"""The interface between the dealer and a player of any kind, and a seat for our own bots."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Enum
from typing import Final, NamedTuple, Protocol, TypeAlias

from blackjack.faults import Fault, FaultKind
from blackjack.game.callbacks import Corrections
from blackjack.game.moves import Move
from blackjack.game.place import Place
from blackjack.game.table import Table
from blackjack.process.clock import TimeUsed
from blackjack.process.retry import RetryReason


class Later(Enum):
    LATER = "later"


LATER: Final = Later.LATER

Reply: TypeAlias = int | Later | None
"""A bet, a `Move`, None if the seat has failed, or LATER if it will call `dealer.answer`."""


class DealerCallbacks(NamedTuple):
    """The dealer's callbacks, for a seat that has replied LATER."""

    answer: Callable[[int | None], None]
    fail: Callable[[Exception], None]
    """Ends the game without a result, after a failure of our code or of the host."""


class Seat(ABC):
    """A player's connection to a table.

    The dealer calls `sit`, then `bet`, `move` and `settle` in each round, then `leave` and `close`.
    """

    table: Table
    place: Place
    dealer: DealerCallbacks
    spent = TimeUsed()
    """The time that the player used. A timed seat sets it before `leave` returns."""
    corrections = Corrections()
    """The number of answers that were replaced by legal ones. Only a strategy gets this help."""
    had_to_be_killed = False
    """True if the player did not exit by itself in time after its game."""
    retry_reason = RetryReason.NONE
    """Reasons to think that the host, and not the player, caused the fault."""

    async def sit(self, table: Table, place: Place, dealer: DealerCallbacks) -> None:
        self.table, self.place, self.dealer = table, place, dealer

    @abstractmethod
    def bet(self) -> Reply: ...

    @abstractmethod
    def move(self) -> Reply: ...

    def settle(self) -> None:  # noqa: B027
        """Take the result of a hand. `table.reshuffled` and `place.playing` say what follows."""

    async def leave(self) -> Fault | None:
        """Return the player's fault, if any, once it is dropped or broke, or the game is over."""
        if self.place.why_illegal:
            return Fault(FaultKind.ILLEGAL, self.table.round, self.place.why_illegal)
        return None

    async def close(self) -> None:  # noqa: B027
        """Free all resources at once. If a game is cancelled, this is called without `leave`."""


class Bot(Protocol):
    """A player inside this process. It is our own code, so it sees the table and is not timed."""

    def bet(self, table: Table, place: Place) -> int: ...

    def move(self, table: Table, place: Place) -> Move: ...


class BotSeat(Seat):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    def bet(self) -> Reply:
        return self._bot.bet(self.table, self.place)

    def move(self) -> Reply:
        return self._bot.move(self.table, self.place)
