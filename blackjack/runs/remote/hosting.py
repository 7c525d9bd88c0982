"""Where and how remote entrants get in. None of it is stored with a run."""

import socket
import ssl
from os import PathLike
from pathlib import Path

from msgspec import Struct

from blackjack.errors import InputError
from blackjack.runs.inputs import fields
from blackjack.runs.settings import Settings
from blackjack.transport import sockets
from blackjack.transport.certificates import server_tls
from blackjack.transport.sockets import LOOPBACK, Address

DEFAULT_WAIT = 300.0


class Hosting(Struct, frozen=True, kw_only=True):
    """By default on loopback, at a port that the system chooses, and unencrypted."""

    listen: str | None = None
    wait: float | None = None
    tls_cert: str | PathLike[str] | None = None
    tls_key: str | PathLike[str] | None = None

    def __post_init__(self) -> None:
        fields.argument("--wait", self.wait, fields.seconds)

    def check(self, settings: Settings) -> None:
        """Raise now whatever opening the lobby would, before a run's folder is made."""
        if settings.has_remote_entrants:
            self.tls()
            self.open_socket().close()
        elif self != Hosting():
            raise InputError(
                "--listen, --wait and the --tls options are for entrants with remote = true, "
                "and there is none"
            )

    def open_socket(self) -> socket.socket:
        return sockets.listen(
            Address(LOOPBACK, 0) if self.listen is None else Address.parse(self.listen)
        )

    def tls(self) -> ssl.SSLContext | None:
        key = None if self.tls_key is None else Path(self.tls_key)
        if self.tls_cert is not None:
            return server_tls(Path(self.tls_cert), key)
        if key:
            raise InputError("--tls-key needs its certificate. Add --tls-cert")
        return None
