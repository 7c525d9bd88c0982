"""The server's side of TLS, as a layer between a socket and the protocol that speaks over it.

asyncio's own layer gives each connection 256 KiB before its handshake, and after a failed one keeps
that until the cycle collector runs. A crowd of strangers would hold hundreds of megabytes.
"""

import asyncio
import ssl
from typing import cast

_RECORD_SIZE = 16 * 1024


class TlsLayer(asyncio.Protocol, asyncio.Transport):
    """A protocol to the socket, and a transport to `inner` once the handshake has succeeded.

    A JSON value shows its own end, so TLS's closing handshake is neither sent nor awaited.
    """

    _socket: asyncio.Transport

    def __init__(self, inner: asyncio.Protocol, context: ssl.SSLContext) -> None:
        super().__init__()
        self.settled = asyncio.Event()  # the handshake is over, one way or the other
        self.is_secure = False
        self._inner = inner
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_side=True)
        self._failure: ssl.SSLError | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._incoming.write(data)
        plain, has_ended = bytearray(), False
        try:
            if not self.is_secure:
                self._session.do_handshake()
                self.is_secure = True
                self._inner.connection_made(self)
                self.settled.set()
            while part := self._session.read(_RECORD_SIZE):
                plain += part
            has_ended = True
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError as error:
            self._failure, has_ended = error.with_traceback(None), True
        self._flush()
        if plain:
            self._inner.data_received(bytes(plain))
        if has_ended:
            self.abort()

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self.settled.set()
        if self.is_secure:
            self._inner.connection_lost(exc or self._failure)
        del self._session, self._incoming, self._outgoing  # `inner` may be kept for long

    def write(self, data: bytes | bytearray | memoryview) -> None:
        try:
            self._session.write(data)
        except ssl.SSLError as error:
            self._failure = error.with_traceback(None)
            self.abort()
        self._flush()

    def abort(self) -> None:
        self._socket.abort()

    def _flush(self) -> None:
        if self._outgoing.pending and not self._socket.is_closing():
            self._socket.write(self._outgoing.read())
