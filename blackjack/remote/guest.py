"""A whole visit to someone else's tournament, from showing the token to the final rank."""

from typing import Any

from anyio.abc import ByteStream

from blackjack.errors import HostError, InputError
from blackjack.net.client import answer_requests
from blackjack.remote.bridge import Bridge, content_as
from blackjack.remote.messages import Farewell, Welcome


async def visit(stream: ByteStream, token: str, bridge: Bridge) -> Farewell | None:
    """How it ended, or None if the player was disqualified."""
    last_request, owned_up = "", False
    farewell = None

    async def answer(request: str, content: Any) -> object:
        nonlocal last_request, owned_up, farewell
        last_request, owned_up = request, False
        if request == "name":
            return {"token": token}
        if request == "refused":
            raise InputError(f"the host refused: {content_as(str, content)}. Ask it for yours")
        if request == "welcome":
            bridge.owner.hear_welcome(content_as(Welcome, content).name)
        elif request == "end-tournament":
            farewell = content_as(Farewell, content)
        else:
            reply = await bridge.answer(request, content)
            owned_up = isinstance(reply, dict) and "fault" in reply
            return reply
        return "okay"

    try:
        await answer_requests(stream, answer, bridge.owner.hear_warning)
    finally:
        await bridge.close()
    if farewell or owned_up:
        return farewell
    raise _explain_closing(last_request)


def _explain_closing(last_request: str) -> Exception:
    closed = "the host closed the connection"
    if last_request in ("", "name"):
        return InputError(f"{closed} before any welcome. If its link is encrypted, add --tls")
    if last_request == "welcome":
        return HostError(
            f"{closed} before your first match: it stopped, or someone joined with the same token"
        )
    return HostError(
        f"{closed} before the end: it stopped, or the network failed or was too slow. "
        "If it resumes the run, join again"
    )
