"""Checks a whole field of entrants, several at a time."""

from collections import deque
from collections.abc import Callable

import anyio

from blackjack.builds.control import control_compiler, control_start
from blackjack.builds.program_locks import ProgramWatch
from blackjack.classroom.check.examiner import Examiner
from blackjack.classroom.checklist import CheckReport
from blackjack.config.settings import Entrant, Settings
from blackjack.process import host
from blackjack.process.event_loop import task_group

_AT_ONCE_PER_CORE, _MOST_AT_ONCE = 8, 32


async def check_players(
    settings: Settings,
    *,
    at_once: int | None = None,
    on_report: Callable[[CheckReport], None] = lambda _: None,
    in_order: bool = True,
    within: float | None = None,
) -> list[CheckReport]:
    """A report for each entrant, in their order, which is how `on_report` gets them if `in_order`.

    `within` bounds the seconds for each entrant. Raises HostError if a failure may be the host's.
    Build the entrants first. Run it under `run_as_parent`, which finds what a player leaves behind.
    """
    at_once = at_once or min(_AT_ONCE_PER_CORE * host.usable_cores(), _MOST_AT_ONCE)
    room = anyio.Semaphore(max(1, min(at_once, host.make_room_for_children())))
    reports: dict[str, CheckReport] = {}
    programs = ProgramWatch(settings.local_entrants)
    untold = deque(settings.entrants)

    async def examine(entrant: Entrant) -> None:
        async with room:
            report = await Examiner(entrant, settings).examine(within)
            programs.check([entrant.name])
            if report.failures:
                await control_start(entrant, settings.timeouts.start)
            if any(check.id == "first-bet" for check in report.failures):
                await control_compiler(entrant)
            reports[entrant.name] = report
        if not in_order:
            on_report(reports[entrant.name])
        while in_order and untold and untold[0].name in reports:
            on_report(reports[untold.popleft().name])

    async with task_group() as tasks:
        for entrant in settings.entrants:
            tasks.start_soon(examine, entrant)
    return [reports[entrant.name] for entrant in settings.entrants]
