"""The player's side of a connection, which sends one reply to each request."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from anyio.abc import ByteStream

from blackjack.errors import HostError
from blackjack.net.json_stream import INCOMPLETE, BadMessage, JsonStream, encode
from blackjack.net.sockets import BROKEN
from blackjack.process.event_loop import task_group
from blackjack.text import quoted

_FIRST_REQUEST_SECONDS = 5.0
_SILENCE_WARNING = (
    "Connected, but the server has sent nothing yet, and a tournament sends the first message. "
    "Still waiting. Check the address, the port, and whether the server uses TLS"
)


class UnknownRequest(Exception):
    """The error that an `answer` function raises for a request that is not part of its game."""


async def answer_requests(
    stream: ByteStream,
    answer: Callable[[str, Any], Awaitable[object]],
    warn: Callable[[str], None],
) -> None:
    """Answer requests until the server closes the connection, which cancels an unfinished answer.

    `answer` gets a request's name and its content. The content is None if the request is a string.
    """
    incoming = JsonStream()
    requests: asyncio.Queue[object] = asyncio.Queue(1)

    async def reply_to() -> None:
        while True:
            request = await requests.get()
            silence.cancel()
            reply = encode(await answer(*_name_and_content(request)))
            with suppress(*BROKEN):
                await stream.send(reply)

    silence = asyncio.get_running_loop().call_later(_FIRST_REQUEST_SECONDS, warn, _SILENCE_WARNING)
    try:
        async with stream, task_group() as tasks:
            tasks.start_soon(reply_to)
            with suppress(*BROKEN):
                while True:
                    incoming.feed(await stream.receive())
                    while (request := incoming.take()) is not INCOMPLETE:
                        await requests.put(request)
            tasks.cancel_scope.cancel()
    except (BadMessage, UnknownRequest):
        raise HostError(
            f"the server sent {quoted(incoming.taken)}, which is not a request of this game. "
            "Check the address and the port"
        ) from None
    finally:
        silence.cancel()


def _name_and_content(request: object) -> tuple[str, Any]:
    if isinstance(request, str):
        return request, None
    if isinstance(request, dict) and len(request) == 1:
        return request.popitem()
    raise UnknownRequest
