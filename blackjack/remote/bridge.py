"""Plays a pipe player at a table that is somewhere else.

It seats the program as any dealer would, at a copy of the table that the messages keep up to date.
So the program hears the same lines and signals, is timed by the same clock, and fails in the same
words.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, TypeVar

import anyio
import msgspec
from msgspec.structs import asdict, replace

from blackjack.dealer.pipe_seat import Listeners, PipeSeat
from blackjack.dealer.seat import LATER, Desk, Reply, Seat
from blackjack.faults import Fault
from blackjack.game.cards import CARD_BY_TEXT
from blackjack.game.rules import MAX_ROUNDS, MIN_DECKS
from blackjack.game.shoe import Shoe
from blackjack.game.table import Move, Table
from blackjack.net.client import StrangeRequest
from blackjack.process.limits import Limits
from blackjack.process.program import Program
from blackjack.remote.messages import (
    BetRequest,
    Closing,
    MoveRequest,
    Opening,
    OwnFault,
    SettledRound,
)

T = TypeVar("T")


class Owner(Protocol):
    """Whoever is to hear how the program fares."""

    def hear_welcome(self, name: str) -> None: ...

    def hear_warning(self, warning: str) -> None: ...

    def hear_opening(self, opening: Opening) -> None: ...

    def hear_fault(self, match: int, fault: Fault) -> None: ...

    def hear_result(self, match: int, closing: Closing, won: bool) -> None: ...


def content_as(kind: type[T], content: object) -> T:
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError:
        raise StrangeRequest from None


class Bridge:
    """Answers the requests of each game, from `start-game` to `end-game`. Close it after use."""

    def __init__(
        self,
        program: Program,
        owner: Owner,
        *,
        shuffle_signal: bool = True,
        listeners: Listeners = Listeners(),  # noqa: B008
    ) -> None:
        self.owner = owner
        self._program = program
        self._make_seat = partial(PipeSeat, shuffle_signal=shuffle_signal, listeners=listeners)
        self._seat: Seat | None = None
        self._table: _Mirror | None = None
        self._match = 0
        self._answer: asyncio.Future[int | None] | None = None

    async def answer(self, request: str, content: Any) -> object:
        seat, table = self._seat, self._table
        if request == "move" and seat and table:
            table.show_hand(content_as(MoveRequest, content))
            move = await self._wait_for(seat.move)
            if move is not None and table.takes_move(Move(move)):
                return {"move": Move(move).name}
            return await self._own_up(seat, table)
        if request == "bet" and seat and table:
            due = content_as(BetRequest, content)
            _settle(seat, table, due.last)
            table.round = due.round
            bet = await self._wait_for(seat.bet)
            if bet is not None and table.takes_bet(bet):
                return {"bet": bet}
            return await self._own_up(seat, table)
        if request == "start-game" and not table:
            await self._start(content_as(Opening, content))
        elif request == "end-game" and table:
            await self._end(table, *content_as(tuple[Closing, bool], content))
        else:
            raise StrangeRequest
        return "okay"

    async def close(self) -> None:
        seat, self._seat = self._seat, None
        if seat:
            with anyio.CancelScope(shield=True):
                await seat.close()

    async def _start(self, opening: Opening) -> None:
        if not 0 < opening.game.rounds <= MAX_ROUNDS:
            raise StrangeRequest
        self.owner.hear_opening(opening)
        self._match = opening.match
        self._table = table = _Mirror(opening)
        program = replace(self._program, limits=Limits(**asdict(opening.limits)))
        seat = self._make_seat(program, opening.timeouts)
        await seat.sit(table, table.own, Desk(self._take_answer, self._fail))
        self._seat = seat

    async def _end(self, table: "_Mirror", closing: Closing, won: bool) -> None:
        if self._seat:
            _settle(self._seat, table, closing.last)
            await self._seat.leave()
        await self.close()
        self._table = None
        self.owner.hear_result(self._match, closing, won)

    async def _own_up(self, seat: Seat, table: "_Mirror") -> object:
        """The owner hears first: the server says nothing more to one that it disqualifies."""
        table.own.dropped_in = table.round
        fault = await seat.leave()
        assert fault is not None
        await self.close()
        self.owner.hear_fault(self._match, fault)
        return {"fault": OwnFault(fault.kind, fault.message, fault.transcript, fault.stderr)}

    async def _wait_for(self, ask: Callable[[], Reply]) -> int | None:
        self._answer = asyncio.get_running_loop().create_future()
        reply = ask()
        return await self._answer if reply is LATER else reply

    def _take_answer(self, answer: int | None) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(answer)

    def _fail(self, error: Exception) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_exception(error)


def _settle(seat: Seat, table: "_Mirror", hand: SettledRound | None) -> None:
    if hand:
        table.show_result(hand)
        seat.settle()


class _Mirror(Table):
    """As much of the real table as one seat may see. It deals nothing, but knows a foul."""

    def __init__(self, opening: Opening) -> None:
        super().__init__(opening.game, opening.players, Shoe(MIN_DECKS, 0))
        self.own = self.places[0]

    def show_hand(self, request: MoveRequest) -> None:
        self.own.cards, self.own.total = _cards(request.cards), request.total
        self.dealer = _cards([request.up])

    def show_result(self, hand: SettledRound) -> None:
        self.own.cards, self.dealer = _cards(hand.cards), _cards(hand.dealer)
        self.own.result, self.own.chips = hand.result, hand.chips
        self.own.playing = hand.chips > 0
        self.reshuffled = hand.shuffled

    def takes_bet(self, bet: int) -> bool:
        if not 0 < bet <= self.own.chips:
            self.own.foul = self._foul_in_bet(self.own, bet)
        return not self.own.foul

    def takes_move(self, move: Move) -> bool:
        self.own.move = move
        if move is not Move.STAND:
            self.own.foul = self._foul_in_move(self.own, move)
        return not self.own.foul


def _cards(names: list[str]) -> bytearray:
    return bytearray(CARD_BY_TEXT[name] for name in names)
