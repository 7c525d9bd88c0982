"""Accepts connections, and keeps those that are not admitted from blocking a real player."""

import asyncio
import errno
import socket
import ssl
from asyncio.sslproto import SSLProtocol
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from typing import TypeAlias

import anyio
from anyio.abc import TaskGroup

from blackjack.errors import HostError
from blackjack.net.peer import Peer
from blackjack.net.sockets import tune
from blackjack.process import host
from blackjack.process.event_loop import task_group

MAX_PENDING = 256
"""The most connections that may wait to be admitted. A new one then replaces an old one."""

_TLS_SECONDS = 10
_PAUSE_AFTER_ERROR = 0.02

Greeter: TypeAlias = Callable[[Peer], Awaitable[bool]]
"""A function that questions a new connection, within a time limit, and returns True to admit it."""


@asynccontextmanager
async def open_server(
    listening: socket.socket, greet: Greeter, tls: ssl.SSLContext | None = None
) -> AsyncIterator["Server"]:
    """Accept connections on `listening`. On leaving, close it and every connection."""
    host.make_room_for_children()  # which raises the limit on open files
    async with task_group() as tasks:
        server = Server(tasks, greet, tls)
        tasks.start_soon(server.accept_from, listening)
        yield server
        tasks.cancel_scope.cancel()


class Server:
    """A listener that greets each new connection, and keeps it if `greet` admits it."""

    def __init__(self, tasks: TaskGroup, greet: Greeter, tls: ssl.SSLContext | None) -> None:
        self._tasks = tasks
        self._greet = greet
        self._tls = tls
        self._accepting = anyio.CancelScope()
        self._pending: dict[anyio.CancelScope, str] = {}  # the address of each, oldest first

    def stop_accepting(self) -> None:
        """Stop listening, and close the connections that are not admitted yet."""
        self._accepting.cancel()
        for greeting in self._pending:
            greeting.cancel()

    async def accept_from(self, listening: socket.socket) -> None:
        listening.setblocking(False)
        with listening, self._accepting:
            while True:
                await anyio.wait_readable(listening)
                await self._accept(listening)

    async def _accept(self, listening: socket.socket) -> None:
        try:
            connection, (origin, *_) = listening.accept()
        except BlockingIOError:
            return
        except OSError as error:  # the client has left already, or we are out of descriptors
            if error.errno in (errno.EMFILE, errno.ENFILE) and not self._pending:
                raise HostError(
                    f"cannot let another player in: {error.strerror}. Raise `ulimit -n`"
                ) from None
            self._drop_one_pending()
            await anyio.sleep(_PAUSE_AFTER_ERROR)
            return
        if len(self._pending) >= MAX_PENDING:
            self._drop_one_pending()
        greeting = anyio.CancelScope()
        self._pending[greeting] = origin
        if self._accepting.cancel_called:
            greeting.cancel()
        self._tasks.start_soon(self._admit_or_close, connection, greeting)

    def _drop_one_pending(self) -> None:
        """Close the oldest pending connection from the address that has the most of them."""
        for busiest, _ in Counter(self._pending.values()).most_common(1):
            oldest = next(each for each, origin in self._pending.items() if origin == busiest)
            del self._pending[oldest]
            oldest.cancel()

    async def _admit_or_close(self, connection: socket.socket, greeting: anyio.CancelScope) -> None:
        peer, admitted = Peer(), False
        try:
            with greeting:
                if await self._connect(peer, connection):
                    self._tasks.start_soon(peer.wait_closed)
                    admitted = await self._greet(peer)
        finally:
            self._pending.pop(greeting, None)
            if not admitted:
                peer.close()

    async def _connect(self, peer: Peer, connection: socket.socket) -> bool:
        """Hand `connection` to the event loop. Return False if its TLS handshake fails."""
        tune(connection)
        try:
            if self._tls:
                await _accept_tls(peer, connection, self._tls)
            else:
                await asyncio.get_running_loop().connect_accepted_socket(lambda: peer, connection)
        except OSError as error:
            # The traceback is part of a cycle that would keep the TLS buffers until a collection.
            error.__traceback__ = None
            return False
        return True


class _SmallBufferTLS(SSLProtocol):
    """asyncio's TLS layer, without its 256 KiB for each connection, which no option can lower."""

    max_size = 16 * 1024


async def _accept_tls(peer: Peer, connection: socket.socket, context: ssl.SSLContext) -> None:
    """Do what `connect_accepted_socket` does when it is given `ssl`, but with a small buffer."""
    loop = asyncio.get_running_loop()
    handshake = loop.create_future()
    layer = _SmallBufferTLS(
        loop, peer, context, handshake, server_side=True, ssl_handshake_timeout=_TLS_SECONDS
    )
    with ExitStack() as undo:
        undo.callback(handshake.cancel)  # without this, asyncio reports an unawaited error
        transport, _ = await loop.connect_accepted_socket(lambda: layer, connection)
        undo.callback(transport.abort)
        await handshake
        undo.pop_all()
