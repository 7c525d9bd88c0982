"""The server's side of one connection: it sends requests, times the replies and finds faults."""

import asyncio
import errno
import math
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar, cast

from blackjack.errors import HostError
from blackjack.faults import TRANSCRIPT_LINES, Fault, FaultKind
from blackjack.net.json_stream import INCOMPLETE, MAX_MESSAGE, BadMessage, JsonStream, encode
from blackjack.process.clock import Allowance, Clock, Limit, Timed
from blackjack.text import visible

T = TypeVar("T")

_TRANSCRIPT_WIDTH = 400
_QUOTE_WIDTH = 60
_FAILURES_AT_OUR_END = (errno.ENOBUFS, errno.ENOMEM, errno.ENETDOWN)


class Expected(NamedTuple, Generic[T]):
    """The reply that a request expects."""

    form: str  # how it looks, for a fault's message
    read: Callable[[Any], T | None]  # returns what it means, or None for a reply of another shape


OKAY = Expected('"okay"', lambda reply: reply == "okay" or None)


def only(reply: Any, key: str) -> Any:
    """Return the value in `{key: value}`, or None if the reply has any other shape."""
    return reply.get(key) if isinstance(reply, dict) and len(reply) == 1 else None


class PendingFault(NamedTuple):
    """A fault whose round is not known yet. Its message will be `action`, the round, `detail`."""

    kind: FaultKind
    action: str
    detail: str = ""
    between_games: bool = False


class Peer(asyncio.Protocol, Timed):
    """The connection to one remote player. It is read all the time, also between requests.

    The first fault stays pending until it is cleared, and meanwhile nothing is sent. A fault closes
    the connection, unless its kind is in `forgive` and the stream can still be trusted.

    A reply is judged, and the next request sent, in the event loop's own callback. A stream with a
    task for each direction would cost several times as much as the game.
    """

    def __init__(self) -> None:
        self.pending_fault: PendingFault | None = None
        self.is_open = True
        self.forgive: Collection[FaultKind] = ()
        self.in_game = False
        self.secret = ""  # kept out of every fault
        self._transport: asyncio.Transport | None = None
        self._incoming = JsonStream()
        self._ignored = 0  # bytes received while a fault is pending
        self._exchanged: deque[tuple[str, bytes]] = deque(maxlen=TRANSCRIPT_LINES)
        self._clock: Clock | None = None
        self._awaited: tuple[Expected[Any], Callable[[Any], object]] | None = None
        self._is_backed_up = False  # the player does not read, so our last request is not sent yet
        self._ended = asyncio.Event()
        self._error: Exception | None = None

    @classmethod
    def absent(cls, action: str) -> "Peer":
        """Return a closed peer with a `no_start` fault, for a player that is not connected."""
        peer = cls()
        peer.close()
        peer.pending_fault = PendingFault(FaultKind.NO_START, action)
        return peer

    async def wait_closed(self) -> None:
        """Wait until the connection is closed. Raise any error of ours from a callback."""
        try:
            await self._ended.wait()
        finally:
            self.close()
        if self._error:
            raise self._error

    @contextmanager
    def timed(self, allowance: Allowance) -> Iterator[None]:
        """Time the replies against `allowance`. Our own delays are not charged to the player."""
        self._clock = clock = Clock(allowance, self, lambda: None, self._fail)
        try:
            yield
        finally:
            clock.close()
            self._clock = self._awaited = None

    def ask(
        self, request: object, reply: Expected[T], on_reply: Callable[[T | None], None]
    ) -> bool:
        """Send a request, or return False. `on_reply` will get the reply, or None for a fault."""
        if self.pending_fault or not self.is_open or self._transport is None:
            return False
        assert self._awaited is None, "the last request is not answered yet"
        self._awaited = reply, on_reply
        message = encode(request)
        self._exchanged.append(("<", message))
        if self._clock:
            self._clock.start()
        self._transport.write(message)
        return True

    async def request(self, request: object, expected: Expected[T], seconds: float) -> T | None:
        """Send a request and return its reply, or None for a fault."""
        reply: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

        def take(value: T | None) -> None:
            if not reply.cancelled():
                reply.set_result(value)

        with self.timed(Allowance(seconds, seconds, math.inf, math.inf)):
            return await reply if self.ask(request, expected, take) else None

    def blame(self, kind: FaultKind, action: str, detail: str = "", *, fatal: bool = False) -> None:
        """Record a fault. A game calls this too, for what only it can judge."""
        if self.pending_fault is None or fatal:
            self.pending_fault = PendingFault(kind, action, detail, between_games=not self.in_game)
        if fatal or kind not in self.forgive:
            self.close()
        self._deliver(None)

    def fault(self, round_number: int, when: str) -> Fault | None:
        """Return the pending fault, if there is one. `when` is a phrase such as `in round 3`."""
        if self.pending_fault is None:
            return None
        kind, action, detail, between_games = self.pending_fault
        if self._transport is not None:
            action += " before this game" if between_games else f" {when}"
        return Fault(
            kind, round_number, action + detail, self.transcript(), forgivable=self.is_open
        )

    def transcript(self) -> tuple[str, ...]:
        """Return the last messages exchanged, in a form that is safe to show."""
        return tuple(
            f"{arrow} {self._shown(text.rstrip(), _TRANSCRIPT_WIDTH)}"
            for arrow, text in self._exchanged
        )

    def without_secret(self, text: str) -> str:
        return text.replace(self.secret, "[token]") if self.secret else text

    def clear_fault(self) -> None:
        """Forget the pending fault, if the connection is still open."""
        if self.is_open:
            self.pending_fault, self._ignored = None, 0

    def forget_transcript(self) -> None:
        self._exchanged.clear()

    def close(self) -> None:
        """Close the connection at once, and send nothing more."""
        if self.is_open and self._transport:
            self._transport.abort()
        self.is_open = False
        self._incoming = JsonStream()  # unfinished messages of many connections would add up
        self._ended.set()
        self._deliver(None)

    def time_is_up(self, limit: Limit) -> None:
        assert self._clock is not None
        allowance = self._clock.allowance
        if limit is Limit.GAME:
            action = "ran out of time"
            detail = f": it used up its {allowance.game:g} s for the game"
        else:
            seconds = allowance.start if limit is Limit.START else allowance.move
            action, detail = "timed out", f"{self._what_was_expected()} within {seconds:g} s"
        self.blame(FaultKind.TIMEOUT, action, detail + self._unfinished(), fatal=True)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if not self.is_open:
            self._transport.abort()

    def data_received(self, data: bytes) -> None:
        try:
            if self.is_open:
                self._take(data)
        except Exception as error:
            self._fail(error)

    def pause_writing(self) -> None:
        self._is_backed_up = True

    def resume_writing(self) -> None:
        self._is_backed_up = False

    def connection_lost(self, exc: Exception | None) -> None:
        try:
            if isinstance(exc, MemoryError) or getattr(exc, "errno", 0) in _FAILURES_AT_OUR_END:
                raise HostError(f"this machine's network failed: {str(exc) or 'out of memory'}")
            if self.is_open:
                action = "lost its connection" if exc else "closed its connection"
                detail = self._what_was_expected() + self._unfinished()
                self.blame(FaultKind.EXITED, action, detail, fatal=True)
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._error = self._error or error
        self._ended.set()

    def _take(self, data: bytes) -> None:
        if self.pending_fault:
            self._ignored += len(data)
            if self._ignored > MAX_MESSAGE:
                self.close()
            return
        incoming = self._incoming
        incoming.feed(data)
        if self._awaited is None or self._is_backed_up:
            self._refuse_extra("sent {} without being asked")
            return
        try:
            value = incoming.take()
        except BadMessage as what:
            self._exchanged.append((">", incoming.taken))
            detail = f"{self._what_was_expected()}. It began {self._quoted(incoming.taken)}"
            self.blame(FaultKind.MALFORMED, f"sent {what}", detail)
            return
        if value is INCOMPLETE:
            return
        self._exchanged.append((">", incoming.taken))
        reply = self._awaited[0].read(value)
        if reply is None:
            action = f"sent {self._quoted(incoming.taken)}"
            incoming.discard()
            self.blame(FaultKind.MALFORMED, action, self._what_was_expected())
        elif not self._refuse_extra("sent {} after its reply"):
            self._deliver(reply)

    def _refuse_extra(self, action: str) -> bool:
        """Blame the player and return True if it sent anything more but a little white space."""
        incoming = self._incoming
        if incoming.is_blank and len(incoming.unread) <= MAX_MESSAGE:
            return False
        incoming.discard()
        self._exchanged.append((">", incoming.taken))
        what = self._quoted(incoming.taken) if incoming.taken else "endless white space"
        self.blame(FaultKind.OUT_OF_TURN, action.format(what), ". Send one reply to each request")
        return True

    def _deliver(self, reply: object) -> None:
        if self._awaited:
            (_, on_reply), self._awaited = self._awaited, None
            if self._clock:
                self._clock.stop()
            on_reply(reply)

    def _what_was_expected(self) -> str:
        return f", when {self._awaited[0].form} was expected" if self._awaited else ""

    def _unfinished(self) -> str:
        if self._incoming.is_blank:
            return ""
        return f". Its unfinished reply was {self._quoted(bytes(self._incoming.unread).strip())}"

    def _quoted(self, text: bytes) -> str:
        return f"`{self._shown(text, _QUOTE_WIDTH)}`"  # JSON has quotes of its own

    def _shown(self, text: bytes, width: int) -> str:
        shown = visible(self.without_secret(text.decode(errors="backslashreplace"))[: width + 1])
        return shown if len(shown) <= width else f"{shown[:width]}..."
