"""A seat for a player at the other end of a connection."""

from contextlib import ExitStack

from blackjack.dealer.messages import (
    BET_DUE,
    BetRequest,
    Hand,
    MoveRequest,
    OwnFault,
    card_names,
    move_due,
)
from blackjack.dealer.seat import LATER, Desk, Reply, Seat
from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import Fault, FaultKind
from blackjack.game.cards import CARD_TEXT
from blackjack.game.table import Place, Table
from blackjack.transport.peer import Peer


class RemoteSeat(Seat):
    def __init__(self, peer: Peer, timeouts: Timeouts) -> None:
        self.untold: Hand | None = None  # it goes out with the next bet, or with `end-game`
        self._peer = peer
        self._timeouts = timeouts
        self._timing = ExitStack()
        self._own_fault: OwnFault | None = None

    async def sit(self, table: Table, place: Place, desk: Desk) -> None:
        await super().sit(table, place, desk)
        self._move_due = move_due(table.game)
        self._timing.enter_context(self._peer.timed(self._timeouts.over_network(table.game)))

    def bet(self) -> Reply:
        request = BetRequest(self.table.round, self.place.chips, self.untold)
        self.untold = None
        return LATER if self._peer.ask({"bet": request}, BET_DUE, self._on_reply) else None

    def move(self) -> Reply:
        place = self.place
        request = MoveRequest(card_names(place.cards), place.total, CARD_TEXT[self.table.dealer[0]])
        return LATER if self._peer.ask({"move": request}, self._move_due, self._on_reply) else None

    def settle(self) -> None:
        table, place = self.table, self.place
        assert place.result is not None
        cards, dealer = card_names(place.cards), card_names(table.dealer)
        shuffled = table.reshuffled and place.playing
        self.untold = Hand(cards, dealer, place.result, place.chips, shuffled)

    async def leave(self) -> Fault | None:
        peer, dropped_in = self._peer, self.place.dropped_in
        if dropped_in is None:
            return None
        if self._own_fault:
            return self._own_fault.as_fault(dropped_in, peer.without_secret)
        if self.place.foul:
            fault = Fault(FaultKind.ILLEGAL, dropped_in, self.place.foul, peer.transcript())
            peer.blame(fault.kind, fault.message)
            return fault
        return peer.fault(dropped_in, f"in round {dropped_in}")

    async def close(self) -> None:
        self._timing.close()

    def _on_reply(self, reply: int | OwnFault | None) -> None:
        if isinstance(reply, OwnFault):
            self._own_fault = reply
            self._peer.blame(reply.kind, reply.message)
            reply = None
        self.desk.answer(reply)
