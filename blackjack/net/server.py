"""Accepts connections, and keeps strangers from standing in a player's way."""

import asyncio
import errno
import socket
import ssl
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeAlias

import anyio
from anyio.abc import TaskGroup

from blackjack.errors import HostError
from blackjack.net.peer import Peer
from blackjack.net.sockets import tune
from blackjack.net.tls import TlsLayer
from blackjack.process import host
from blackjack.process.event_loop import task_group

MAX_STRANGERS = 256
"""Connections that are not admitted yet. One more pushes another out, and is never turned away."""

_TLS_SECONDS = 10.0
_PAUSE_AFTER_ERROR = 0.02

Greeter: TypeAlias = Callable[[Peer], Awaitable[bool]]
"""Questions a newcomer, within a time limit, and says whether it is admitted."""


@asynccontextmanager
async def open_server(
    listening: socket.socket, greet: Greeter, tls: ssl.SSLContext | None = None
) -> AsyncIterator["Server"]:
    """The door takes `listening` over. On leaving, every connection is closed."""
    host.make_room_for_children()  # which raises the limit on open files
    async with task_group() as tasks:
        door = Server(tasks, greet, tls)
        tasks.start_soon(door.accept_from, listening)
        yield door
        tasks.cancel_scope.cancel()


class Server:
    def __init__(self, tasks: TaskGroup, greet: Greeter, tls: ssl.SSLContext | None) -> None:
        self._tasks = tasks
        self._greet = greet
        self._tls = tls
        self._accepting = anyio.CancelScope()
        self._strangers: dict[anyio.CancelScope, str] = {}  # where each is from, oldest first

    def shut(self) -> None:
        """Stop listening and drop the strangers. Those who were admitted stay connected."""
        self._accepting.cancel()
        for stranger in self._strangers:
            stranger.cancel()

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
        except OSError as error:  # it has left already, or we are out of descriptors
            if error.errno in (errno.EMFILE, errno.ENFILE) and not self._strangers:
                raise HostError(
                    f"cannot let another player in: {error.strerror}. Raise `ulimit -n`"
                ) from None
            self._push_one_out()
            await anyio.sleep(_PAUSE_AFTER_ERROR)
            return
        if len(self._strangers) >= MAX_STRANGERS:
            self._push_one_out()
        stranger = anyio.CancelScope()
        self._strangers[stranger] = origin
        if self._accepting.cancel_called:
            stranger.cancel()
        self._tasks.start_soon(self._receive, connection, stranger)

    def _push_one_out(self) -> None:
        """The oldest stranger from the address that has most of them."""
        for crowd, _ in Counter(self._strangers.values()).most_common(1):
            oldest = next(each for each, origin in self._strangers.items() if origin == crowd)
            del self._strangers[oldest]
            oldest.cancel()

    async def _receive(self, connection: socket.socket, stranger: anyio.CancelScope) -> None:
        peer, admitted = Peer(), False
        try:
            with stranger:
                if await self._connect(peer, connection):
                    self._tasks.start_soon(peer.attend)
                    admitted = await self._greet(peer)
        finally:
            self._strangers.pop(stranger, None)
            if not admitted:
                peer.close()

    async def _connect(self, peer: Peer, connection: socket.socket) -> bool:
        """The event loop takes `connection` over, also if the handshake fails."""
        tune(connection)
        attach = partial(asyncio.get_running_loop().connect_accepted_socket, sock=connection)
        if self._tls is None:
            await attach(lambda: peer)
            return True
        layer = TlsLayer(peer, self._tls)
        transport, _ = await attach(lambda: layer)
        try:
            with anyio.move_on_after(_TLS_SECONDS):
                await layer.settled.wait()
        finally:
            if not layer.is_secure:
                transport.abort()
        return layer.is_secure
