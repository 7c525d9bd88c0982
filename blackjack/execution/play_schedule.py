"""Plays all the matches of a schedule, for any game."""

from collections.abc import Awaitable, Callable

from blackjack.process.event_loop import task_group
from blackjack.tournament.matches import Outcome, Pairing
from blackjack.tournament.schedule import Schedule


async def play_schedule(
    schedule: Schedule, play: Callable[[Pairing], Awaitable[Outcome]], tables: int
) -> None:
    """Start each match as soon as it is ready and one of `tables` is free."""
    free = tables

    def fill_tables() -> None:
        nonlocal free
        while free and (pairing := schedule.take_ready()):
            free -= 1
            matches.start_soon(play_one, pairing)

    async def play_one(pairing: Pairing) -> None:
        nonlocal free
        schedule.record(pairing, await play(pairing))
        free += 1
        fill_tables()

    async with task_group() as matches:
        fill_tables()
