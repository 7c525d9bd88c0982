"""TLS settings from PEM files, for each end, with errors that say what to mend."""

import os
import ssl
from pathlib import Path
from typing import NoReturn

from blackjack.errors import InputError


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
