"""A timed conversation of requests and replies with one player over a stream."""

import asyncio
import errno
import math
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, Generic, NamedTuple, TypeVar, cast

from blackjack.errors import HostError
from blackjack.faults import Fault, FaultKind
from blackjack.net.json_stream import INCOMPLETE, MAX_MESSAGE, BadMessage, JsonStream, encode
from blackjack.process.clock import Allowance, Clock, Limit
from blackjack.process.procfs import Activity
from blackjack.text import visible

T = TypeVar("T")

_TRANSCRIPT_LINES = 12
_TRANSCRIPT_WIDTH = 400
_QUOTE_WIDTH = 60
_FAILURES_AT_OUR_END = (errno.ENOBUFS, errno.ENOMEM, errno.ENETDOWN)


class Due(NamedTuple, Generic[T]):
    """A reply: how it looks, for a message, and what it means, or None for any other shape."""

    form: str
    read: Callable[[Any], T | None]


OKAY = Due('"okay"', lambda reply: reply == "okay" or None)


def only(reply: Any, key: str) -> Any:
    """The value in `{key: value}`; None for anything else."""
    return reply.get(key) if isinstance(reply, dict) and len(reply) == 1 else None


class PeerFault(NamedTuple):
    """A fault, but for the round: `deed` comes before that in the message, and `detail` after."""

    kind: FaultKind
    deed: str
    detail: str = ""
    between_games: bool = False


class Peer(asyncio.Protocol):
    """The server's side of one connection. It is read all the time, asked or not.

    Its first trouble stands until it is pardoned, and meanwhile nothing is sent. Trouble of a kind
    that is not in `forgive`, and any that leaves the stream in doubt, closes the connection.

    A reply is judged, and the next request sent, in the event loop's own callback: a stream with a
    task for each direction costs several times as much as the game.
    """

    def __init__(self) -> None:
        self.trouble: PeerFault | None = None
        self.is_open = True
        self.forgive: Collection[FaultKind] = ()
        self.in_game = False
        self.secret = ""  # kept out of every fault
        self._transport: asyncio.Transport | None = None
        self._incoming = JsonStream()
        self._ignored = 0  # bytes, since its trouble began
        self._exchanged: deque[tuple[str, bytes]] = deque(maxlen=_TRANSCRIPT_LINES)
        self._clock: Clock | None = None
        self._pending: tuple[Due[Any], Callable[[Any], object]] | None = None
        self._is_backed_up = False  # it has left so much unread that the last request is still here
        self._ended = asyncio.Event()
        self._error: Exception | None = None

    @classmethod
    def absent(cls, deed: str) -> "Peer":
        """Stands in for a player that never connected."""
        peer = cls()
        peer.close()
        peer.trouble = PeerFault(FaultKind.NO_START, deed)
        return peer

    async def attend(self) -> None:
        """Until the connection is closed. A bug of ours in a callback is raised here."""
        try:
            await self._ended.wait()
        finally:
            self.close()
        if self._error:
            raise self._error

    @contextmanager
    def timed(self, allowance: Allowance) -> Iterator[None]:
        """Replies are held to `allowance` meanwhile. Our own lag is not charged to them."""
        self._clock = clock = Clock(allowance, self, lambda: None, self._fail)
        try:
            yield
        finally:
            clock.close()
            self._clock = self._pending = None

    def ask(self, request: object, due: Due[T], on_reply: Callable[[T | None], object]) -> bool:
        """Whether it could be asked. Then `on_reply` gets the reply, or None for trouble."""
        if self.trouble or not self.is_open or self._transport is None:
            return False
        assert self._pending is None, "the last request is not answered yet"
        self._pending = due, on_reply
        message = encode(request)
        self._exchanged.append(("<", message))
        if self._clock:
            self._clock.start()
        self._transport.write(message)
        return True

    async def request(self, request: object, due: Due[T], seconds: float) -> T | None:
        """The reply, or None if it is in trouble."""
        reply: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()

        def take(value: T | None) -> None:
            if not reply.cancelled():
                reply.set_result(value)

        with self.timed(Allowance(seconds, seconds, math.inf, math.inf)):
            return await reply if self.ask(request, due, take) else None

    def blame(self, kind: FaultKind, deed: str, detail: str = "", *, fatal: bool = False) -> None:
        """Also for what only the game can judge, such as an illegal move."""
        if self.trouble is None or fatal:
            self.trouble = PeerFault(kind, deed, detail, between_games=not self.in_game)
        if fatal or kind not in self.forgive:
            self.close()
        self._deliver(None)

    def fault(self, round_number: int, when: str) -> Fault | None:
        """Its trouble, if it has any, given such words as `in round 3`."""
        if self.trouble is None:
            return None
        kind, deed, detail, between_games = self.trouble
        if self._transport is not None:
            deed += " before this game" if between_games else f" {when}"
        return Fault(kind, round_number, deed + detail, self.transcript(), forgivable=self.is_open)

    def transcript(self) -> tuple[str, ...]:
        """The last messages exchanged, safe to show."""
        return tuple(
            f"{arrow} {self._shown(text.rstrip(), _TRANSCRIPT_WIDTH)}"
            for arrow, text in self._exchanged
        )

    def without_secret(self, text: str) -> str:
        return text.replace(self.secret, "[token]") if self.secret else text

    def pardon(self) -> None:
        """Start afresh, if the connection is still open."""
        if self.is_open:
            self.trouble, self._ignored = None, 0

    def forget_transcript(self) -> None:
        self._exchanged.clear()

    def close(self) -> None:
        """At once, and with nothing more sent."""
        if self.is_open and self._transport:
            self._transport.abort()
        self.is_open = False
        self._incoming = JsonStream()  # half a message from each of a crowd would add up
        self._ended.set()
        self._deliver(None)

    def activity(self) -> Activity:
        return Activity(cpu=0.0, asleep=True)

    def look_again(self) -> None:
        """A reply is taken as it comes, so there is none to look for."""

    def time_is_up(self, limit: Limit) -> None:
        assert self._clock is not None
        allowance = self._clock.allowance
        if limit is Limit.GAME:
            deed, detail = "ran out of time", f": it used up its {allowance.game:g} s a game"
        else:
            seconds = allowance.start if limit is Limit.START else allowance.move
            deed, detail = "timed out", f"{self._what_was_due()} within {seconds:g} s"
        self.blame(FaultKind.TIMEOUT, deed, detail + self._unfinished(), fatal=True)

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
                deed = "lost its connection" if exc else "closed its connection"
                detail = self._what_was_due() + self._unfinished()
                self.blame(FaultKind.EXITED, deed, detail, fatal=True)
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        self._error = self._error or error
        self._ended.set()

    def _take(self, data: bytes) -> None:
        if self.trouble:
            self._ignored += len(data)
            if self._ignored > MAX_MESSAGE:
                self.close()
            return
        incoming = self._incoming
        incoming.feed(data)
        if self._pending is None or self._is_backed_up:
            self._refuse_surplus("sent {} unasked")
            return
        try:
            value = incoming.take()
        except BadMessage as what:
            self._exchanged.append((">", incoming.taken))
            detail = f"{self._what_was_due()}. It began {self._quoted(incoming.taken)}"
            self.blame(FaultKind.MALFORMED, f"sent {what}", detail)
            return
        if value is INCOMPLETE:
            return
        self._exchanged.append((">", incoming.taken))
        reply = self._pending[0].read(value)
        if reply is None:
            deed = f"sent {self._quoted(incoming.taken)}"
            incoming.discard()
            self.blame(FaultKind.MALFORMED, deed, self._what_was_due())
        elif not self._refuse_surplus("sent {} after its reply"):
            self._deliver(reply)

    def _refuse_surplus(self, deed: str) -> bool:
        """Whether there was any. White space is none, up to the size of a message."""
        incoming = self._incoming
        if incoming.is_blank and len(incoming.unread) <= MAX_MESSAGE:
            return False
        incoming.discard()
        self._exchanged.append((">", incoming.taken))
        what = self._quoted(incoming.taken) if incoming.taken else "endless white space"
        self.blame(FaultKind.OUT_OF_TURN, deed.format(what), ". Send one reply to each request")
        return True

    def _deliver(self, reply: object) -> None:
        if self._pending:
            (_, on_reply), self._pending = self._pending, None
            if self._clock:
                self._clock.stop()
            on_reply(reply)

    def _what_was_due(self) -> str:
        return f", when {self._pending[0].form} was due" if self._pending else ""

    def _unfinished(self) -> str:
        if self._incoming.is_blank:
            return ""
        return f". Its reply had got as far as {self._quoted(bytes(self._incoming.unread).strip())}"

    def _quoted(self, text: bytes) -> str:
        return f"`{self._shown(text, _QUOTE_WIDTH)}`"  # JSON has quotes of its own

    def _shown(self, text: bytes, width: int) -> str:
        shown = visible(self.without_secret(text.decode(errors="backslashreplace"))[: width + 1])
        return shown if len(shown) <= width else f"{shown[:width]}..."
