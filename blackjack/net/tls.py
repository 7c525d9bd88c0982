"""The server's side of TLS, as a layer between a socket and the protocol that speaks over it.

asyncio's own layer gives each connection 256 KiB before its handshake, and after a failed one keeps
that until the cycle collector runs. A crowd of strangers would hold hundreds of megabytes.

TLS settings from PEM files, for each end, with errors that say what to mend.
"""

import asyncio
import os
import ssl
from pathlib import Path
from typing import NoReturn, cast

from blackjack.errors import InputError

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


def server_tls(certificate: Path, key: Path | None) -> ssl.SSLContext:
    """Without `key`, the certificate's file holds it too."""

    def refuse_passphrase() -> NoReturn:
        raise InputError(f"{key or certificate} is locked with a passphrase. Give a copy without")

    _check_readable(certificate)
    _check_readable(key or certificate)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, refuse_passphrase)
    except ssl.SSLError:
        raise InputError(
            f"{certificate} must hold a certificate and {key or 'also'} its private key, as PEM"
        ) from None
    return context


def client_tls(authority: Path | None) -> ssl.SSLContext:
    """It verifies the server and its name: against `authority`, or else the system's own."""
    if authority is not None:
        _check_readable(authority)
    try:
        return ssl.create_default_context(cafile=authority)
    except ssl.SSLError:
        raise InputError(f"{authority} holds no certificate in PEM form") from None


def _check_readable(path: Path) -> None:
    """OpenSSL would wait for ever at a named pipe, and read a device without end."""
    is_from_the_shell = path.is_relative_to("/dev/fd")  # as <(...) gives
    if not (os.path.isfile(path) or is_from_the_shell) or not os.access(path, os.R_OK):
        raise InputError(f"there is no file {path} that this user can read")
