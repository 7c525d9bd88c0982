"""A match with remote seats, and how such a seat reaches its player."""

from collections.abc import Callable, Mapping
from typing import Protocol, TypeAlias

from blackjack.config.settings import Entrant
from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.seat import LATER, Reply, Seat
from blackjack.execution.jobs import Job, Record
from blackjack.execution.match import Match
from blackjack.faults import Fault, FaultKind
from blackjack.game.cards import CARD_TEXT
from blackjack.game.moves import STAND
from blackjack.game.rules import Game
from blackjack.game.table import SHUFFLED
from blackjack.net.peer import Peer
from blackjack.process.retry import RetryReason
from blackjack.remote.messages import (
    BET_REPLY,
    INSURE_REPLY,
    BetRequest,
    MoveRequest,
    ReportedFault,
    Seen,
    SettledRound,
    card_names,
    move_reply,
)

OnAnswer: TypeAlias = Callable[[int | None], None]
LastRounds: TypeAlias = dict[str, SettledRound | None]
"""For each remote player's name, the last round's result if it has not been sent yet."""


class Channel(Protocol):
    """A seat's way to its player, whose connection may belong to another process."""

    def ask(self, request: BetRequest | MoveRequest, on_answer: OnAnswer) -> bool:
        """Ask, or return False. `on_answer` will get a bet, a `Move`, or None for a fault."""

    async def explain(self, round_number: int, why_illegal: str) -> Fault:
        """Return the dropped player's fault. `why_illegal` describes its illegal answer, if any."""


class RemoteSeat(Seat):
    """A seat whose questions go through a `Channel`, and whose answers always come later."""

    def __init__(self, channel: Channel) -> None:
        self.unsent: SettledRound | None = None  # it is sent with the next bet, or with `end-game`
        self._channel = channel
        self._sent = 0  # how many of this round's cards were sent

    def bet(self) -> Reply:
        request = BetRequest(self.table.round, self.place.chips, self.unsent)
        self.unsent = None
        return LATER if self._channel.ask(request, self.dealer.answer) else None

    def move(self) -> Reply:
        table, place = self.table, self.place
        # Under any other rules the player may speak the classic protocol, which always asks.
        if len(place.legal) == 1 and table.rules.needs_prompts:
            return STAND
        up, legal = CARD_TEXT[table.dealer[0]], tuple(move.name for move in place.legal)
        request = MoveRequest(card_names(place.cards), place.total, up, legal, self._unsent_cards())
        self._sent = len(table.shown)
        return LATER if self._channel.ask(request, self.dealer.answer) else None

    def settle(self) -> None:
        table, place = self.table, self.place
        assert place.result is not None
        cards, dealer = card_names(place.cards), card_names(table.dealer)
        shuffled = table.reshuffled and place.playing
        results = tuple(hand.result for hand in place.hands if hand.result)
        seen, self._sent = self._unsent_cards(and_shuffle=table.reshuffled), 0
        self.unsent = SettledRound(
            cards, dealer, place.result, place.chips, shuffled, results, seen
        )

    def _unsent_cards(self, and_shuffle: bool = False) -> Seen:
        return tuple(card_names([*self.table.shown[self._sent :], *[SHUFFLED] * and_shuffle]))

    async def leave(self) -> Fault | None:
        if self.place.dropped_in is None:
            return None
        return await self._channel.explain(self.place.dropped_in, self.place.why_illegal)


class PeerChannel:
    """The `Channel` to a connection of this process, for one game."""

    def __init__(self, peer: Peer, game: Game) -> None:
        self._peer = peer
        self._move_reply = move_reply(game)
        self._reported: ReportedFault | None = None

    def ask(self, request: BetRequest | MoveRequest, on_answer: OnAnswer) -> bool:
        def on_reply(reply: int | ReportedFault | None) -> None:
            if isinstance(reply, ReportedFault):
                self._reported = reply
                self._peer.blame(reply.kind, reply.message)
                reply = None
            on_answer(reply)

        if isinstance(request, BetRequest):
            return self._peer.ask({"bet": request}, BET_REPLY, on_reply)
        if request.is_insurance:
            return self._peer.ask({"insure": request}, INSURE_REPLY, on_reply)
        return self._peer.ask({"move": request}, self._move_reply, on_reply)

    async def explain(self, round_number: int, why_illegal: str) -> Fault:
        peer = self._peer
        if self._reported:
            return self._reported.as_fault(round_number, peer.without_secret)
        if why_illegal:
            peer.blame(FaultKind.ILLEGAL, why_illegal)
            return Fault(FaultKind.ILLEGAL, round_number, why_illegal, peer.transcript())
        fault = peer.fault(round_number, f"in round {round_number}")
        assert fault is not None
        return fault


class RemoteMatch(Match):
    """A match in which each remote entrant plays through its channel in `channels`."""

    def __init__(self, job: Job, channels: Mapping[str, Channel], listeners: Listeners) -> None:
        super().__init__(job, listeners)
        self.last_rounds: LastRounds = {}
        self._channels = channels
        self._remote: dict[str, RemoteSeat] = {}

    async def _play_once(self) -> tuple[Record, RetryReason]:
        self._remote = {name: RemoteSeat(channel) for name, channel in self._channels.items()}
        played = await super()._play_once()
        self.last_rounds = {name: seat.unsent for name, seat in self._remote.items()}
        return played

    def _seat_for(self, entrant: Entrant | None) -> Seat:
        if entrant and entrant.remote:
            return self._remote[entrant.name]
        return super()._seat_for(entrant)
