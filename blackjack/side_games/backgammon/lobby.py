"""Backgammon's lobby: the first to arrive take the places, under names of their choosing."""

from collections.abc import Callable
from typing import Any

import anyio

from blackjack.config.names import MAX_NAME_LENGTH, Names
from blackjack.net.peer import Due, Peer, only
from blackjack.text import quoted


def _read_name(reply: Any) -> str | None:
    name = only(reply, "name")
    return name if isinstance(name, str) else None


_NAME = Due('{"name": "..."}', _read_name)


class BackgammonLobby:
    """One that fails "name" may be a broken entrant or a stranger, and nothing tells them apart.

    So it gets a place only if, for `wait` seconds, nobody who gives a name comes to take it.
    """

    def __init__(
        self, places: int, seconds: float, wait: float, tell: Callable[[str], None]
    ) -> None:
        self._tell = tell
        self._places = places
        self._seconds = seconds
        self._wait = wait
        self._named: list[tuple[str, Peer]] = []
        self._nameless: list[Peer] = []
        self._open = anyio.CancelScope()

    async def greet(self, peer: Peer) -> bool:
        name = await peer.request("name", _NAME, self._seconds)
        if self._open.cancel_called:
            return False
        if name is not None:
            self._named.append((name, peer))
            self._tell(f"{quoted(name)} joined ({len(self._named):,} of {self._places:,})")
        elif self._vacancies > len(self._nameless):
            self._nameless.append(peer)
            self._tell(f"A connection {_failure_of(peer)}. It gives way to any that has a name")
        else:
            return False  # and the wait goes on as it was, so a stream of them cannot stretch it
        if not self._vacancies:
            self._open.cancel()
        elif self._vacancies <= len(self._nameless):
            self._open.deadline = anyio.current_time() + self._wait
        return True

    async def fill(self) -> dict[str, Peer]:
        with self._open:
            await anyio.sleep_forever()
        nameless = [(None, peer) for peer in self._nameless[: self._vacancies]]
        return _by_unique_name([*self._named, *nameless])

    @property
    def _vacancies(self) -> int:
        return self._places - len(self._named)


def _failure_of(peer: Peer) -> str:
    assert peer.trouble
    return peer.trouble.deed + peer.trouble.detail


def _by_unique_name(arrivals: list[tuple[str | None, Peer]]) -> dict[str, Peer]:
    """The first to give a name keeps it."""
    given = [name and name[:MAX_NAME_LENGTH] for name, _ in arrivals]
    names = Names(given)
    peers = {}
    for number, (name, (_, peer)) in enumerate(zip(given, arrivals, strict=True), start=1):
        if name is None or names.first_with(name) != number:
            name = names.make_unique(name or "unnamed")
        peers[name] = peer
    return peers
