"""Addresses, listening, connecting and TLS settings, with errors that say what to fix."""

import errno
import ipaddress
import os
import re
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

import anyio
from anyio.abc import ByteStream, SocketAttribute

from blackjack.errors import InputError
from blackjack.text import quoted

LOOPBACK = "127.0.0.1"

BROKEN = (
    anyio.EndOfStream,
    anyio.BrokenResourceError,
    anyio.ClosedResourceError,
    anyio.BusyResourceError,
    OSError,
)
"""The errors by which a stream says that the other end is gone, or does not speak TLS.

BusyResourceError is raised if the other end causes a TLS alert while we are sending.
"""

_ADDRESS = re.compile(r"(?:(?:\[([^\]]+)\]|([^:\s\[\]/]*)):)?([0-9]{1,5})")
_BACKLOG = 4096
_CONNECT_SECONDS = 30
_IDLE_SECONDS = 60
_BIND_HINTS = {
    errno.EADDRINUSE: "the port is in use. Stop the program that has it, or choose another port",
    errno.EACCES: "this user may not open that port. Choose one above 1023",
    errno.EADDRNOTAVAIL: "this machine does not have that address. Use 0.0.0.0 for all that it has",
}


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `HOST:PORT` or `[IPv6]:PORT`. A port without a host is on loopback."""
        found = _ADDRESS.fullmatch(text)
        if not found or int(found[3]) > 65535:
            raise InputError(
                f"{quoted(text)} is not an address. Write HOST:PORT, such as localhost:8106 or "
                "[::1]:8106, with a port up to 65535"
            )
        return cls(found[1] or found[2] or LOOPBACK, int(found[3]))

    @classmethod
    def of(cls, listening: socket.socket) -> Self:
        return cls(*listening.getsockname()[:2])

    @property
    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self.host).is_loopback
        return self.host == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def listen(address: Address) -> socket.socket:
    """Open a listening socket, on IPv4 if the name allows. Port 0 lets the system choose."""
    try:
        found = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)
        family, *_, where = min(found, key=lambda each: each[0] != socket.AF_INET)
        return socket.create_server(where, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        reason = _BIND_HINTS.get(getattr(error, "errno", 0)) or _reason(error)
        raise InputError(f"cannot listen on {address}: {reason}") from None


async def connect(address: Address, tls: ssl.SSLContext | None = None) -> ByteStream:
    """Connect to a server. A JSON value shows its own end, so TLS needs no closing handshake."""
    try:
        with anyio.fail_after(_CONNECT_SECONDS):
            stream = await anyio.connect_tcp(
                *address,
                ssl_context=tls,  # type: ignore[arg-type]  # None means no TLS
                tls_standard_compatible=False,
            )
    except ssl.SSLCertVerificationError as error:
        reason = (
            f"its certificate is not trusted: {error.verify_message.rstrip('.')}. "
            "Use the name that is in the certificate. If the host made its own, add --tls-ca"
        )
    except (ssl.SSLError, anyio.BrokenResourceError, anyio.EndOfStream):
        reason = "it does not use TLS. Ask the host whether the connection is encrypted"
    except TimeoutError:
        reason = f"no answer within {_CONNECT_SECONDS} s. Is a firewall in the way?"
    except (OSError, UnicodeError) as error:
        reason = _reason(error)
    else:
        tune(stream.extra(SocketAttribute.raw_socket))
        return stream
    raise InputError(f"cannot connect to {address}: {reason}")


def tune(raw: socket.socket) -> None:
    """Make the socket send each message at once, and send keep-alive packets.

    Routers forget a connection that is idle in a lobby, and a dead machine sends no reset.
    """
    with suppress(OSError, AttributeError):
        raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        idle = getattr(socket, "TCP_KEEPIDLE", None) or getattr(socket, "TCP_KEEPALIVE")  # noqa: B009
        raw.setsockopt(socket.IPPROTO_TCP, idle, _IDLE_SECONDS)


def _reason(error: BaseException) -> str:
    """Explain a failure to listen or connect. anyio wraps one error for each address it tried."""
    while cause := error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__:
        error = cause
    if isinstance(error, ConnectionRefusedError):
        return "nothing is listening there. The lobby is not open yet, or play has already begun"
    if isinstance(error, OSError) and not isinstance(error, socket.gaierror):
        return os.strerror(error.errno) if error.errno else str(error)
    return "no host has that name. Check its spelling"


def server_tls(certificate: Path, key: Path | None) -> ssl.SSLContext:
    """Load the server's TLS settings. Without `key`, the key is in the certificate's file."""

    def refuse_passphrase() -> NoReturn:
        raise InputError(f"{key or certificate} has a passphrase. Use a copy that has none")

    _check_readable(certificate)
    _check_readable(key or certificate)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, refuse_passphrase)
    except ssl.SSLError:
        raise InputError(
            f"cannot load the certificate in {certificate} with its private key in "
            f"{key or 'the same file'}. Both must be in PEM form, and must belong together"
        ) from None
    return context


def client_tls(authority: Path | None) -> ssl.SSLContext:
    """Return TLS settings that verify the server, by `authority` or the system's authorities."""
    if authority is not None:
        _check_readable(authority)
    try:
        return ssl.create_default_context(cafile=authority)
    except ssl.SSLError:
        raise InputError(f"{authority} holds no certificate in PEM form") from None


def _check_readable(path: Path) -> None:
    """Refuse what is not a readable file. OpenSSL would hang on a named pipe or a device."""
    is_from_the_shell = path.is_relative_to("/dev/fd")  # as <(...) gives
    if not (os.path.isfile(path) or is_from_the_shell) or not os.access(path, os.R_OK):
        raise InputError(f"there is no file {path} that this user can read")
