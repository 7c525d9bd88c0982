"""A seat for a player that is an object in this process."""

from typing import Protocol

from blackjack.dealer.seat import Reply, Seat
from blackjack.game.table import Move, Place, Table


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
