"""A seat for a player at the other end of a connection."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from blackjack.dealer.seat import LATER, Reply, Seat
from blackjack.faults import Fault, FaultKind
from blackjack.game.cards import CARD_TEXT
from blackjack.game.rules import Game
from blackjack.net.peer import Peer
from blackjack.remote.messages import (
    BET_DUE,
    BetRequest,
    MoveRequest,
    OwnFault,
    SettledRound,
    card_names,
    move_due,
)

OnAnswer: TypeAlias = Callable[[int | None], None]


class Channel(Protocol):
    """How a seat reaches its player, whose connection may be held by another process."""

    def ask(self, request: BetRequest | MoveRequest, on_answer: OnAnswer) -> bool:
        """Whether it could be asked. Then `on_answer` gets a bet, a `Move`, or None for a fault."""

    async def explain(self, round_number: int, foul: str) -> Fault:
        """Why it was dropped. `foul` is what the rules refused, if they did."""


class RemoteSeat(Seat):
    def __init__(self, channel: Channel) -> None:
        self.untold: SettledRound | None = None  # it goes out with the next bet, or with `end-game`
        self._channel = channel

    def bet(self) -> Reply:
        request = BetRequest(self.table.round, self.place.chips, self.untold)
        self.untold = None
        return LATER if self._channel.ask(request, self.desk.answer) else None

    def move(self) -> Reply:
        place = self.place
        request = MoveRequest(card_names(place.cards), place.total, CARD_TEXT[self.table.dealer[0]])
        return LATER if self._channel.ask(request, self.desk.answer) else None

    def settle(self) -> None:
        table, place = self.table, self.place
        assert place.result is not None
        cards, dealer = card_names(place.cards), card_names(table.dealer)
        shuffled = table.reshuffled and place.playing
        self.untold = SettledRound(cards, dealer, place.result, place.chips, shuffled)

    async def leave(self) -> Fault | None:
        if self.place.dropped_in is None:
            return None
        return await self._channel.explain(self.place.dropped_in, self.place.foul)


class PeerChannel:
    """The `Channel` to a connection of this process, for one game."""

    def __init__(self, peer: Peer, game: Game) -> None:
        self._peer = peer
        self._move_due = move_due(game)
        self._own_fault: OwnFault | None = None

    def ask(self, request: BetRequest | MoveRequest, on_answer: OnAnswer) -> bool:
        def on_reply(reply: int | OwnFault | None) -> None:
            if isinstance(reply, OwnFault):
                self._own_fault = reply
                self._peer.blame(reply.kind, reply.message)
                reply = None
            on_answer(reply)

        if isinstance(request, BetRequest):
            return self._peer.ask({"bet": request}, BET_DUE, on_reply)
        return self._peer.ask({"move": request}, self._move_due, on_reply)

    async def explain(self, round_number: int, foul: str) -> Fault:
        peer = self._peer
        if self._own_fault:
            return self._own_fault.as_fault(round_number, peer.without_secret)
        if foul:
            peer.blame(FaultKind.ILLEGAL, foul)
            return Fault(FaultKind.ILLEGAL, round_number, foul, peer.transcript())
        fault = peer.fault(round_number, f"in round {round_number}")
        assert fault is not None
        return fault
