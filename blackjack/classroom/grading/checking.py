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
from blackjack.process.event_loop import task_group
from blackjack.runs.run import Run
from blackjack.runs.storage.folder import CHECKS_FILE, write_whole
from blackjack.text import counted, quoted

_TELL_INTERVAL = 5.0


class _Stored(msgspec.Struct):
    programs: list[CheckReport]


async def check_the_rest(
    run: Run,
    tell: Callable[[str], None],
    at_once: int | None = None,
    within: float | None = None,
) -> dict[str, CheckReport]:
    """Every report by name, strategies apart. However this ends, the finished ones are saved."""
    settings, path = run.state.settings, run.folder / CHECKS_FILE
    programs = [entrant for entrant in settings.entrants if not entrant.strategy]
    reports = _taken_over(run) | _read(path)
    if len(reports) < len(programs) and not run.is_of_this_release:
        reports = {}  # or one half of the class would meet other checks than the rest
    rest = tuple(entrant for entrant in programs if entrant.name not in reports)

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

    if reports:
        tell(f"Keeping the checks of {counted(len(reports), 'entrant')}")
    if rest:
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


def _taken_over(run: Run) -> dict[str, CheckReport]:
    """A program whose first game is reused is unchanged, and so must its grade be.

    Checked again, one with a race could gain or lose points because a classmate was regraded.
    """
    bench = run.state.bench
    assert bench
    earlier = _read(run.checks_from / CHECKS_FILE) if run.checks_from else {}
    return {
        name: earlier[name]
        for first_game, name in enumerate(bench.names, start=1)
        if name in earlier
        and run.takes_over(bench.pairing(first_game))
        and not earlier[name].ran_out_of_time
    }


def _read(path: Path) -> dict[str, CheckReport]:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=_Stored)
    except FileNotFoundError:
        return {}
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"cannot read {path}: {error}. Delete it, to check again") from None
    return {report.name: report for report in stored.programs}
