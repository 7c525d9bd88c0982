"""Checks a run's entrants, and keeps the reports in its folder, so that none is made twice."""

from collections.abc import Callable
from pathlib import Path

import anyio
import msgspec
from msgspec.structs import replace

from blackjack.classroom.check.run import check_players
from blackjack.classroom.check_output import checks_json
from blackjack.classroom.checklist import CheckReport
from blackjack.errors import InputError
from blackjack.runs.folder import write_whole
from blackjack.runs.settings import Settings
from blackjack.text import counted, quoted
from blackjack.transport.loop import task_group

CHECKS_FILE = "checks.json"

_TELL_INTERVAL = 5.0


class _Stored(msgspec.Struct):
    programs: list[CheckReport]


async def check_the_rest(
    settings: Settings,
    folder: Path,
    tell: Callable[[str], None],
    at_once: int | None = None,
    within: float | None = None,
) -> dict[str, CheckReport]:
    """Every report by name, strategies apart. However this ends, the finished ones are saved."""
    path = folder / CHECKS_FILE
    reports = _read(path)
    programs = [entrant for entrant in settings.entrants if not entrant.strategy]
    rest = tuple(entrant for entrant in programs if entrant.name not in reports)
    if not rest:
        return reports

    def save() -> None:
        write_whole(
            path, checks_json("check", [reports[e.name] for e in programs if e.name in reports])
        )

    def keep(report: CheckReport) -> None:
        reports[report.name] = report
        if report.failures:
            tell(f"  {quoted(report.name)} failed {', '.join(c.id for c in report.failures)}")

    async def save_and_tell() -> None:
        while True:
            await anyio.sleep(_TELL_INTERVAL)
            save()
            tell(f"  {len(reports):,} of {len(programs):,} checked")

    tell(f"Checking {counted(len(rest), 'entrant')}")
    try:
        async with task_group() as tasks:
            tasks.start_soon(save_and_tell)
            field = replace(settings, entrants=rest)
            await check_players(
                field, at_once=at_once, on_report=keep, in_order=False, within=within
            )
            tasks.cancel_scope.cancel()
    finally:
        save()
    return reports


def _read(path: Path) -> dict[str, CheckReport]:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
    except FileNotFoundError:
        return {}
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"cannot read {path}: {error}. Delete it, to check again") from None
    return {report.name: report for report in stored.programs}
