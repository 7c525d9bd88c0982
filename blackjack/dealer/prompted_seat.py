"""A seat for a program that speaks the prompted protocol."""

from blackjack.dealer.pipe_seat import PipeSeat
from blackjack.dealer.seat import LATER, DealerCallbacks, Reply
from blackjack.faults import Fault
from blackjack.game.moves import STAND
from blackjack.game.place import Place
from blackjack.game.prompted import Briefing
from blackjack.game.protocol import MOVE_NAMED
from blackjack.game.rules import Protocol
from blackjack.game.table import Table


class PromptedSeat(PipeSeat):
    protocol: Protocol = "prompted"
    brief = False
    """True if the program must not get the `rules` and `result` lines."""
    _question = b""

    async def sit(self, table: Table, place: Place, dealer: DealerCallbacks) -> None:
        await super().sit(table, place, dealer)
        self._briefing = Briefing(table, place, brief=self.brief)

    def bet(self) -> Reply:
        if self._not_started:
            return None
        self._expects_bet = True
        self._question = question = self._briefing.ask_bet()
        line = self.link.ask(question)
        return LATER if line is None else self._read_bet(line)

    def move(self) -> Reply:
        legal = self.place.legal
        if len(legal) == 1:
            return STAND
        self._expects_bet = False
        self._question = question = self._briefing.ask_move()
        line = self.link.ask(question)
        if line is None:
            return LATER
        return move if (move := MOVE_NAMED.get(line)) in legal else self._read_move(line)

    def settle(self) -> None:
        self._briefing.note_settled()

    async def leave(self) -> Fault | None:
        if not self._not_started and (news := self._briefing.take_news()):
            self.spent = self.link.clock.spent()  # it may exit once it has its last result
            self.link.tell(news)
        return await super().leave()


SEAT_FOR: dict[Protocol, type[PipeSeat]] = {"classic": PipeSeat, "prompted": PromptedSeat}
