"""Addresses, listening and connecting, each with an error that says what to mend."""

import errno
import ipaddress
import os
import re
import socket
import ssl
from contextlib import suppress
from typing import NamedTuple, Self

import anyio
from anyio.abc import ByteStream, SocketAttribute
from anyio.streams.tls import TLSStream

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
"""Every way in which a stream says that the other end is gone, or does not speak TLS.

It is busy if the other end provokes a TLS alert while we are sending.
"""

_ADDRESS = re.compile(r"(?:(?:\[([^\]]+)\]|([^:\s\[\]/]*)):)?([0-9]{1,5})")
_BACKLOG = 4096
_CONNECT_SECONDS = 30
_IDLE_SECONDS = 60
_BIND_HINTS = {
    errno.EADDRINUSE: "the port is in use. Stop the program that has it, or choose another port",
    errno.EACCES: "this user may not open that port. Choose one above 1023",
    errno.EADDRNOTAVAIL: "that is no address of this machine. 0.0.0.0 stands for all of them",
}


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """`HOST:PORT` or `[IPv6]:PORT`. A port alone is on loopback."""
        found = _ADDRESS.fullmatch(text)
        if not found or int(found[3]) > 65535:
            raise InputError(
                f"{quoted(text)} is no address. Write HOST:PORT, as localhost:8106 or [::1]:8106, "
                "with a port up to 65535"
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
    """Port 0 lets the system choose. Of a name's addresses, IPv4 is preferred."""
    try:
        found = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)
        family, *_, where = min(found, key=lambda each: each[0] != socket.AF_INET)
        return socket.create_server(where, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        reason = _BIND_HINTS.get(getattr(error, "errno", 0)) or _reason(error)
        raise InputError(f"cannot listen on {address}: {reason}") from None


async def connect(address: Address, tls: ssl.SSLContext | None = None) -> ByteStream:
    try:
        with anyio.fail_after(_CONNECT_SECONDS):
            stream = await anyio.connect_tcp(*address)
            tune(stream.extra(SocketAttribute.raw_socket))
            return stream if tls is None else await _encrypt(stream, tls, address.host)
    except ssl.SSLCertVerificationError as error:
        reason = (
            f"its certificate is not trusted: {error.verify_message.rstrip('.')}. "
            "Use the name that it was issued for, and --tls-ca if the host made it itself"
        )
    except (ssl.SSLError, anyio.BrokenResourceError, anyio.EndOfStream):
        reason = "it does not speak TLS. Ask the host whether the link is encrypted"
    except TimeoutError:
        reason = f"no answer within {_CONNECT_SECONDS} s. Is a firewall in the way?"
    except (OSError, UnicodeError) as error:
        reason = _reason(error)
    raise InputError(f"cannot connect to {address}: {reason}")


async def _encrypt(stream: ByteStream, tls: ssl.SSLContext, server: str) -> TLSStream:
    """As the client of `server`. A failure closes `stream`.

    A JSON value shows its own end, so TLS's closing handshake is neither sent nor awaited.
    """
    try:
        return await TLSStream.wrap(
            stream,
            server_side=False,
            hostname=server,
            ssl_context=tls,
            standard_compatible=False,
        )
    except BaseException:
        await anyio.aclose_forcefully(stream)
        raise


def tune(raw: socket.socket) -> None:
    """Send each message at once, and keep the line alive.

    Routers forget a connection that is idle in a lobby, and a dead machine sends no reset.
    """
    with suppress(OSError, AttributeError):
        raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        idle = getattr(socket, "TCP_KEEPIDLE", None) or getattr(socket, "TCP_KEEPALIVE")  # noqa: B009
        raw.setsockopt(socket.IPPROTO_TCP, idle, _IDLE_SECONDS)


def _reason(error: BaseException) -> str:
    """anyio wraps the failure of each address that it tried."""
    while cause := error.exceptions[0] if isinstance(error, ExceptionGroup) else error.__cause__:
        error = cause
    if isinstance(error, ConnectionRefusedError):
        return "nothing listens there. The lobby is not open yet, or play has begun"
    if isinstance(error, OSError) and not isinstance(error, socket.gaierror):
        return os.strerror(error.errno) if error.errno else str(error)
    return "no such host is known"
