"""`bj-tourney join`: plays a program in a tournament on another machine."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blackjack.errors import InputError

TOKEN_VARIABLE = "BJ_TOKEN"


def join(
    address: Annotated[str, Argument(metavar="HOST:PORT", help="Where the lobby is.")],
    command: Annotated[
        list[str], Argument(metavar="-- PLAYER...", help="The program, with any arguments.")
    ],
    token: Annotated[
        str | None,
        Option(metavar="TOKEN", help=f"Your place's secret. By default ${TOKEN_VARIABLE}."),
    ] = None,
    token_file: Annotated[
        Path | None, Option(metavar="FILE", help="Read the token from this file.")
    ] = None,
    tls: Annotated[bool, Option("--tls", help="Encrypt the link, and verify the host.")] = False,
    tls_ca: Annotated[
        Path | None, Option(metavar="FILE", help="As --tls, but trust this certificate.")
    ] = None,
    no_shuffle_signal: Annotated[
        bool, Option("--no-shuffle-signal", help="Spare a player that cannot take signals.")
    ] = False,
    verbose: Annotated[
        bool, Option("-v", "--verbose", help="Show the lines exchanged, and the player's stderr.")
    ] = False,
) -> None:
    """Play your program in a tournament that someone else hosts."""
    from blackjack.cli.joining import play_as_guest
    from blackjack.config import commands
    from blackjack.net.sockets import Address
    from blackjack.net.tls import client_tls
    from blackjack.process.executable import check_startable
    from blackjack.process.program import CannotStart

    where = Address.parse(address)
    secret = _token_from(token, token_file)
    try:
        words = commands.split_command(command[0] if len(command) == 1 else command, Path())
        program = commands.resolve(words, Path())
        check_startable(program)
    except CannotStart as reason:
        raise InputError(f"the player cannot be started: {reason}") from None
    context = client_tls(tls_ca) if tls or tls_ca else None
    play_as_guest(where, context, secret, program, not no_shuffle_signal, verbose)


def _token_from(given: str | None, file: Path | None) -> str:
    from blackjack.config import entrants, fields
    from blackjack.config.text_file import read_text

    if given is not None and file is not None:
        raise InputError("give either --token or --token-file")
    token = read_text(file, 1) if file else given or os.environ.get(TOKEN_VARIABLE)
    if file and not token:
        raise InputError(f"{file} is empty. Put in it the token that the host gave you")
    if not token:
        raise InputError(
            f"the token that the host gave you is needed: as --token, in ${TOKEN_VARIABLE}, or in "
            "a --token-file"
        )
    return str(fields.argument("the token", token.strip(), entrants.check_token))
