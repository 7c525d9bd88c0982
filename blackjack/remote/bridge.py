"""The bridge behind `join`, which plays a local program in a tournament on another machine.

It seats the program as any dealer would, at a copy of the table that the messages keep up to date.
So the program gets the same lines and signals, is timed by the same clock, and its faults have the
same messages.
"""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import anyio
import msgspec
from anyio.abc import ByteStream
from msgspec.structs import asdict, replace

from blackjack.config.fields import Mistake
from blackjack.config.game_keys import GAME_KEYS
from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.prompted_seat import SEAT_FOR
from blackjack.dealer.seat import LATER, DealerCallbacks, Reply, Seat
from blackjack.errors import HostError, InputError
from blackjack.game.moves import INSURANCE, SPLIT, STAND, Move
from blackjack.game.place import Hand
from blackjack.game.rules import Game, Protocol
from blackjack.game.shoe import Shoe
from blackjack.game.table import SHUFFLED, Table
from blackjack.net.client import UnknownRequest, answer_requests
from blackjack.process.program import Limits, Program
from blackjack.remote.messages import (
    NAME_OF,
    VERSION,
    BetRequest,
    Closing,
    FinalRank,
    MoveRequest,
    Opening,
    ReportedFault,
    Seen,
    SettledRound,
    Welcome,
)
from blackjack.text import counted

T = TypeVar("T")

_NAMED = {name: card for card, name in NAME_OF.items()}
_MOST_SHOWN = 2000  # more cards than any round can have


class Bridge:
    """The client of one tournament. `say` gets each line for the program's owner to read.

    `protocol` is the one that the program speaks. By default it is the game's.
    """

    def __init__(
        self,
        program: Program,
        token: str,
        say: Callable[[str], None],
        shuffle_signal: bool,
        listeners: Listeners,
        protocol: Protocol | None = None,
    ) -> None:
        self._program = program
        self._token = token
        self._say = say
        self._shuffle_signal = shuffle_signal
        self._listeners = listeners
        self._protocol = protocol
        self._rules_said = ""
        self._name = self._last_request = ""
        self._has_faulted = False  # in its answer to the last request
        self._rank: FinalRank | None = None
        self._match = 0
        self._seat: Seat | None = None
        self._table: _Mirror | None = None
        self._answer: asyncio.Future[int | None] | None = None

    async def play(self, stream: ByteStream, warn: Callable[[str], None]) -> None:
        """Play until the final rank or a disqualification. Raise an error at any other end."""
        try:
            await answer_requests(stream, self._reply_to, warn)
        finally:
            await self._close_seat()
        if rank := self._rank:
            record = f"{counted(rank.wins, 'win')} and {counted(rank.losses, 'loss', 'losses')}"
            winners = ", ".join(rank.winners) or "nobody"
            self._say(f"Rank {rank.rank}, with {record}. The tournament was won by {winners}.")
        elif self._has_faulted:
            self._say("Disqualified for that fault.")
        else:
            raise _explain_closing(self._last_request)

    async def _reply_to(self, request: str, content: Any) -> object:
        self._last_request, self._has_faulted = request, False
        seat, table = self._seat, self._table
        if request in ("move", "insure") and seat and table and table.own.bet:
            table.show_hand(_convert(content, MoveRequest), is_insurance=request == "insure")
            move = await self._wait_for(seat.move)
            if move is not None and table.takes_move(Move(move)):
                return {request: Move(move).name}
            return await self._report_fault(seat, table)
        if request == "bet" and seat and table:
            asked = _convert(content, BetRequest)
            _settle(seat, table, asked.last)
            table.round, table.own.chips = asked.round, asked.chips
            bet = await self._wait_for(seat.bet)
            if bet is not None and table.takes_bet(bet):
                return {"bet": bet}
            return await self._report_fault(seat, table)
        if request == "name":
            return {"token": self._token, "version": VERSION}
        if request == "refused":
            reason = _convert(content, str)
            raise InputError(f"the host refused you: {reason}. Ask the host for your token")
        if request == "welcome":
            self._enter(_convert(content, Welcome))
        elif request == "start-game" and not table:
            await self._start(_convert(content, Opening))
        elif request == "end-game" and table:
            await self._end(table, *_convert(content, tuple[Closing, bool]))
        elif request == "end-tournament":
            self._rank = _convert(content, FinalRank)
        else:
            raise UnknownRequest
        return "okay"

    def _enter(self, welcome: Welcome) -> None:
        """Take the place, unless the program cannot play. Until we reply, the place stays free."""
        protocol = welcome.game and self._protocol_for(welcome.game)
        if not protocol and self._protocol == "prompted":
            raise InputError(
                "the host runs release 0.1 of bj-tourney, which has only the classic protocol. "
                "Ask the host to upgrade, or join with a program for the classic protocol"
            )
        self._name = welcome.name
        self._say(f"Joined as {self._name}. Waiting for play to begin.")
        if welcome.game and protocol:
            self._say_rules(welcome.game, protocol)

    def _protocol_for(self, game: Game) -> Protocol:
        """Return the program's protocol in the host's game. Raise an error if it cannot play."""
        try:
            for key, value in asdict(game).items():
                if value is not None:
                    GAME_KEYS[key](value)
        except Mistake:
            raise UnknownRequest from None
        protocol = self._protocol or game.protocol
        if problem := game.why_not(protocol):
            raise InputError(f"the host plays {game.rules_name}: {problem}")
        return protocol

    def _say_rules(self, game: Game, protocol: Protocol) -> None:
        rules = f"The host plays {game.rules_and_decks}. "
        rules += f"Your program must use the {protocol} protocol."
        if rules != self._rules_said:
            self._rules_said = rules
            self._say(rules)

    async def _start(self, opening: Opening) -> None:
        protocol = self._protocol_for(opening.game)
        self._say_rules(opening.game, protocol)  # a host of release 0.1 tells them only now
        self._match = opening.match
        self._say(f"Match {self._match}: playing {counted(opening.game.rounds, 'round')}")
        self._table = table = _Mirror(opening)
        program = replace(self._program, limits=Limits(**asdict(opening.limits)))
        seat = SEAT_FOR[protocol](
            program,
            opening.timeouts,
            shuffle_signal=self._shuffle_signal,
            listeners=self._listeners,
        )
        await seat.sit(table, table.own, DealerCallbacks(self._take_answer, self._fail))
        self._seat = seat

    async def _end(self, table: "_Mirror", closing: Closing, won: bool) -> None:
        if self._seat:
            _settle(self._seat, table, closing.last)
            await self._seat.leave()
        await self._close_seat()
        self._table = None
        how = "" if closing.decided_by == "chips" else f" by {closing.decided_by}"
        self._say(
            f"Match {self._match}: {'won' if won else 'lost'}{how} against {closing.opponent}, "
            f"with {counted(closing.chips, 'chip')} to {closing.opponent_chips:,} after "
            f"{counted(closing.rounds, 'round')}"
        )

    async def _report_fault(self, seat: Seat, table: "_Mirror") -> object:
        """Report the fault to the owner first, since the host may then close the connection."""
        table.own.dropped_in = table.round
        fault = await seat.leave()
        assert fault is not None
        await self._close_seat()
        self._has_faulted = True
        self._say(f"Match {self._match}: {self._name} {fault.message} ({fault.kind})")
        for title, lines in fault.evidence():
            self._say(f"  {title}:")
            for line in lines:
                self._say(f"    {line}")
        return {"fault": ReportedFault(fault.kind, fault.message, fault.transcript, fault.stderr)}

    async def _close_seat(self) -> None:
        seat, self._seat = self._seat, None
        if seat:
            with anyio.CancelScope(shield=True):
                await seat.close()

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


def _convert(content: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError:
        raise UnknownRequest from None


def _explain_closing(last_request: str) -> Exception:
    closed = "the host closed the connection"
    if last_request in ("", "name"):
        return InputError(f"{closed} before it let you in. If it uses TLS, add --tls")
    if last_request == "welcome":
        return HostError(
            f"{closed} before your first match: it stopped, or someone joined with the same token"
        )
    return HostError(
        f"{closed} before the end: it stopped, or the network failed or was too slow. "
        "If it resumes the run, join again"
    )


def _settle(seat: Seat, table: "_Mirror", last: SettledRound | None) -> None:
    if last:
        table.show_result(last)
        seat.settle()
        table.shown.clear()


class _Mirror(Table):
    """The part of the real table that one seat sees. It deals nothing, but judges the answers."""

    def __init__(self, opening: Opening) -> None:
        super().__init__(opening.game, opening.players, Shoe(1, 0))
        self.own = self.places[0]

    def show_hand(self, request: MoveRequest, is_insurance: bool = False) -> None:
        own, rules = self.own, self.rules
        own.cards, own.total = _cards(request.cards), request.total
        self.dealer = _cards([request.up])
        self._show(request.seen)
        if is_insurance and rules.insurance:
            own.legal = INSURANCE
            return
        own.legal = tuple(move for move in rules.moves if move.name in request.legal)
        if not request.legal:  # in release 0.1, the total alone decides
            own.legal = rules.legal_moves(own.total)
        if is_insurance or STAND not in own.legal:
            raise UnknownRequest

    def show_result(self, last: SettledRound) -> None:
        own = self.own
        if not own.bet:
            raise UnknownRequest
        own.cards, self.dealer = _cards(last.cards), _cards(last.dealer)
        own.result, own.chips = last.result, last.chips
        own.playing = last.chips >= self.game.min_bet
        own.earlier = tuple(Hand(bytearray(), 0) for _ in last.results[:-1])
        for hand, result in zip(own.earlier, last.results, strict=False):
            hand.result = result
        # A broke player gets no shuffle signal, but it does see the shuffle that ends its round.
        ends_in_shuffle = last.seen[-1:] == (NAME_OF[SHUFFLED],)
        self._show(last.seen[:-1] if ends_in_shuffle else last.seen)
        self.reshuffled = last.shuffled or ends_in_shuffle

    def _show(self, seen: Seen) -> None:
        self.shown += _cards(seen)
        if len(self.shown) > _MOST_SHOWN:
            raise UnknownRequest

    def takes_bet(self, bet: int) -> bool:
        self.own.bet, self.own.hand_count = bet, 1
        if bet != self.game.nearest_bet(bet, self.own.chips):
            self.own.why_illegal = self._why_illegal_bet(self.own, bet)
        return not self.own.why_illegal

    def takes_move(self, move: Move) -> bool:
        self.own.move = move
        self.own.why_illegal = self._why_illegal_move(self.own, move)
        self.own.hand_count += move is SPLIT
        return not self.own.why_illegal


def _cards(names: Iterable[str]) -> bytearray:
    return bytearray(_NAMED[name] for name in names)
