"""`bj-tourney join`: plays a program in a tournament on another machine."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blackjack.cli.app import emit, run_until_stopped, say
from blackjack.cli.options import ProtocolName, Verbose
from blackjack.errors import InputError
from blackjack.text import visible

TOKEN_VARIABLE = "BJ_TOKEN"


def join(
    address: Annotated[str, Argument(metavar="HOST:PORT", help="The address of the lobby.")],
    command: Annotated[
        list[str], Argument(metavar="-- PLAYER...", help="The program, with any arguments.")
    ],
    token: Annotated[
        str | None,
        Option(metavar="TOKEN", help=f"Your token from the host. By default ${TOKEN_VARIABLE}."),
    ] = None,
    token_file: Annotated[
        Path | None, Option(metavar="FILE", help="Read the token from this file.")
    ] = None,
    tls: Annotated[bool, Option("--tls", help="Encrypt, and verify the host.")] = False,
    tls_ca: Annotated[
        Path | None, Option(metavar="FILE", help="Like --tls, but trust this certificate.")
    ] = None,
    protocol: ProtocolName = None,
    no_shuffle_signal: Annotated[
        bool, Option("--no-shuffle-signal", help="Send the player no shuffle signal.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """Play your program in a tournament that someone else hosts.

    \b
    Example:
      bj-tourney join HOST:PORT --token TOKEN -- ./mine
    """
    from blackjack.config import commands
    from blackjack.config.game_keys import checked_options
    from blackjack.dealer.pipe_seat import Listeners
    from blackjack.net.sockets import Address, client_tls, connect
    from blackjack.process.executable import check_startable
    from blackjack.process.program import CannotStart
    from blackjack.remote.bridge import Bridge

    where = Address.parse(address)
    secret = _token_from(token, token_file)
    spoken = checked_options({"protocol": protocol}).get("protocol")
    try:
        words = commands.split_command(command[0] if len(command) == 1 else command, Path())
        program = commands.resolve(words, Path())
        check_startable(program)
    except CannotStart as reason:
        raise InputError(f"the player cannot be started: {reason}") from None
    context = client_tls(tls_ca) if tls or tls_ca else None
    listeners = Listeners()
    if verbose:
        listeners = Listeners(on_stderr=lambda data: emit(data, sys.stderr), on_line=say)
    bridge = Bridge(program, secret, _print, not no_shuffle_signal, listeners, spoken)

    async def play() -> None:
        await bridge.play(await connect(where, context), say)

    run_until_stopped(play, as_parent=True)


def _print(line: str) -> None:
    emit(f"{visible(line)}\n")


def _token_from(given: str | None, file: Path | None) -> str:
    from blackjack.config import entrants, fields
    from blackjack.config.text_file import read_text

    if given is not None and file is not None:
        raise InputError("give either --token or --token-file, not both")
    token = read_text(file, 1) if file else given or os.environ.get(TOKEN_VARIABLE)
    if file and not token:
        raise InputError(f"{file} is empty. Put in it the token that the host gave you")
    if not token:
        raise InputError(
            "no token was given. Pass the one from the host with --token or --token-file, or in "
            f"${TOKEN_VARIABLE}"
        )
    return str(fields.argument("the token", token.strip(), entrants.check_token))
