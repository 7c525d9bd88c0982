"""A player's side of a connection: it answers each request, and says nothing else."""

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

_FIRST_WORD_SECONDS = 5.0
_SILENCE_WARNING = (
    "Connected, but the server has said nothing yet, and a tournament speaks first. Still waiting: "
    "check the address, the port, and whether it wants TLS"
)


class StrangeRequest(Exception):
    """Raised by whoever answers, for a request that is no part of its game."""


async def answer_requests(
    stream: ByteStream,
    answer: Callable[[str, Any], Awaitable[object]],
    warn: Callable[[str], None],
) -> None:
    """Until the server closes the connection, which also cancels an answer in the making.

    `answer` gets a request's name and its content: None for one that is a name alone.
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

    silence = asyncio.get_running_loop().call_later(_FIRST_WORD_SECONDS, warn, _SILENCE_WARNING)
    try:
        async with stream, task_group() as tasks:
            tasks.start_soon(reply_to)
            with suppress(*BROKEN):
                while True:
                    incoming.feed(await stream.receive())
                    while (request := incoming.take()) is not INCOMPLETE:
                        await requests.put(request)
            tasks.cancel_scope.cancel()
    except (BadMessage, StrangeRequest):
        raise HostError(
            f"the server sent {quoted(incoming.taken)}, which is no request of this game. "
            "Check the address and the port"
        ) from None
    finally:
        silence.cancel()


def _name_and_content(request: object) -> tuple[str, Any]:
    if isinstance(request, str):
        return request, None
    if isinstance(request, dict) and len(request) == 1:
        return request.popitem()
    raise StrangeRequest
