"""Plays all the matches of a schedule, for any game."""

from collections.abc import Awaitable, Callable
from itertools import islice
from typing import Any

from blackjack.process.event_loop import task_group
from blackjack.tournament.matches import Outcome, Pairing
from blackjack.tournament.schedule import Schedule


async def play_schedule(
    schedule: Schedule,
    play: Callable[[Pairing], Awaitable[Outcome]],
    tables: int,
    order: Callable[[Pairing], Any] | None = None,
) -> None:
    """Start each match as soon as it is ready and one of `tables` is free.

    `order` is a sort key for matches that are ready together. It changes no result.
    """
    free = tables
    taken: list[Pairing] = []

    def take_next() -> Pairing | None:
        if order and not taken:
            ready = islice(iter(schedule.take_ready, None), len(schedule.names))
            taken.extend(sorted(ready, key=order, reverse=True))
        return taken.pop() if taken else schedule.take_ready()

    def fill_tables() -> None:
        nonlocal free
        while free and (pairing := take_next()):
            free -= 1
            matches.start_soon(play_one, pairing)

    async def play_one(pairing: Pairing) -> None:
        nonlocal free
        schedule.record(pairing, await play(pairing))
        free += 1
        fill_tables()

    async with task_group() as matches:
        fill_tables()
