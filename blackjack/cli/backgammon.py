"""`bj-backgammon` and `bj-backgammon player`. Both take their settings as JSON on stdin."""

import json
import os
import secrets
from collections.abc import Mapping
from functools import partial
from typing import Any

import typer

from blackjack.cli.app import emit, new_app, run_app, run_until_stopped, say
from blackjack.cli.options import Version
from blackjack.config import fields
from blackjack.errors import HostError, InputError
from blackjack.text import quoted
from blackjack.tournament.seeds import SEED_BITS

_SERVER_EXAMPLE = {"players": 5, "port": 8106, "type": "round robin"}
_PLAYER_EXAMPLE = {"host": "localhost", "port": 8106}
_MAX_PLAYERS = 1000

app = new_app(
    "Hold a backgammon tournament over TCP.\n\n"
    f"Reads {json.dumps(_SERVER_EXAMPLE)} on stdin; the other type is "
    '"single elimination". It listens on loopback, unless "host" names another address.'
)


@app.callback(invoke_without_command=True)
def serve(context: typer.Context, version: Version = False) -> None:
    if context.invoked_subcommand is not None:
        return
    from blackjack.net.sockets import LOOPBACK, Address, listen
    from blackjack.side_games.backgammon import tournament_server as server

    checks = {
        "players": fields.whole(1, _MAX_PLAYERS),
        "port": fields.whole(0, 65535),
        "type": fields.one_of(*server.FORMATS),
        "host": fields.text,
        "seed": fields.seed,
        "wait": fields.number(0, 86_400, "a number of seconds"),
    }
    given = _read_settings(checks, _SERVER_EXAMPLE)
    kind, result_of = server.FORMATS[given["type"]]
    seed = given.get("seed", secrets.randbits(SEED_BITS))
    players, wait = given["players"], given.get("wait", server.DEFAULT_WAIT)
    with listen(Address(given.get("host", LOOPBACK), given["port"])) as listening:
        if not given["port"]:
            say(f"Listening on {Address.of(listening)}")
        emit('"started"\n')
        tournament = partial(server.hold_tournament, listening, kind, players, seed, wait, say)
        schedule = run_until_stopped(tournament)
    emit(json.dumps(result_of(schedule)) + "\n")


@app.command(short_help="Connect to a tournament, and play legal turns at random.")
def player() -> None:
    """Connect to a tournament, and play legal turns at random.

    Reads {"host": "localhost", "port": 8106} on stdin, and optionally a "name" and a "seed".
    """
    from blackjack.net.client import answer_requests
    from blackjack.net.sockets import Address, connect
    from blackjack.side_games.backgammon.game import RandomPlayer

    checks = {"host": fields.text, "port": fields.whole(1, 65535), "name": fields.text}
    given = _read_settings(checks | {"seed": fields.seed}, _PLAYER_EXAMPLE)
    entrant = RandomPlayer(given.get("name", "random"), given.get("seed"))

    async def play() -> None:
        stream = await connect(Address(given["host"], given["port"]))
        await answer_requests(stream, entrant.answer, say)

    run_until_stopped(play)
    if entrant.in_game:
        raise HostError("the server closed the connection in the middle of a game")


def _read_settings(checks: Mapping[str, fields.Check], example: Mapping[str, object]) -> Any:
    """Read the first JSON value on stdin, which may stay open. The example's keys are required."""
    from blackjack.config.text_file import decoded_pieces
    from blackjack.net.json_stream import INCOMPLETE, BadMessage, JsonStream

    wanted = f"Give it settings such as {json.dumps(example)}"
    if os.isatty(0):
        say(f"Type the settings, such as {json.dumps(example)}")
    incoming = JsonStream()
    pieces = decoded_pieces(iter(lambda: os.read(0, 4096), b""))
    try:
        while (value := incoming.take()) is INCOMPLETE:
            if (piece := next(pieces, None)) is None:
                raise InputError(f"stdin ended before a whole JSON value. {wanted}")
            incoming.feed(piece.encode())
    except UnicodeError:
        raise InputError("stdin is not UTF-8. Save the settings as UTF-8") from None
    except BadMessage as what:
        if any(quote.encode() in incoming.taken for quote in "“”"):
            wanted = 'Use straight quotes ("), not curly ones'
        raise InputError(f"stdin holds {what}: {quoted(incoming.taken)}. {wanted}") from None
    if not isinstance(value, dict):
        raise InputError(f"stdin holds {quoted(incoming.taken)}, which is not an object. {wanted}")
    value = fields.with_lower_keys(json.loads(incoming.taken, parse_float=fields.parse_decimal))
    mistakes = fields.Mistakes("stdin")
    given = mistakes.check_table("settings", value, checks)
    for key in example:
        if key not in value:
            mistakes.add(
                "settings", f'"{key}" is missing. Add it, such as {json.dumps(example[key])}'
            )
    mistakes.raise_any()
    return given


def main() -> None:
    run_app(app, "bj-backgammon")
