"""The checks of a grading: runs those that are not stored yet, and stores them in the run."""

import hashlib
import os
from pathlib import Path

import anyio
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from blackjack.classroom.check.run import check_entrants, check_in_subprocess
from blackjack.classroom.check_output import checks_json
from blackjack.classroom.checklist import CheckReport, player_checks
from blackjack.classroom.dealer_check.dealer_checker import Demands
from blackjack.config.file_access import own_folders
from blackjack.config.program_files import hash_files, hash_folders
from blackjack.errors import InputError
from blackjack.process.event_loop import task_group
from blackjack.runs.play import Frontend
from blackjack.runs.run import Run
from blackjack.runs.storage.folder import CHECKS_FILE, DEALER_CHECKS_FILE, write_whole
from blackjack.text import counted, quoted

_SAVE_INTERVAL = 5.0


class StoredChecks(Struct):
    """What is read of checks.json and dealer_checks.json. Only dealers have `digests`."""

    programs: list[CheckReport] = []
    digests: dict[str, str] = {}

    @property
    def by_name(self) -> dict[str, CheckReport]:
        return {report.name: report for report in self.programs}


def read_checks(path: Path) -> StoredChecks:
    try:
        return msgspec.json.decode(path.read_bytes(), type=StoredChecks)
    except FileNotFoundError:
        return StoredChecks()
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"cannot read {path}: {error}. Delete it, to check again") from None


async def check_class(
    run: Run, frontend: Frontend, at_once: int | None, seconds_each: float | None, of_dealers: bool
) -> None:
    """Check the players or the dealers that have no report yet. Lab strategies are not checked.

    However this ends, the finished reports are saved.
    """
    settings, say = run.state.settings, frontend.say
    if of_dealers:
        path, kind, noun = run.folder / DEALER_CHECKS_FILE, "check-dealer", "dealer"
        programs, digests = settings.dealers, _dealer_digests(run)
        reports = _unchanged_dealers(run.checks_from, digests)
    else:
        path, kind, noun = run.folder / CHECKS_FILE, "check", "entrant"
        programs, digests = tuple(e for e in settings.entrants if not e.strategy), {}
        reports = _unchanged_players(run)
    stored = read_checks(path)  # what a resumed run has judged stays, whatever has changed since
    judged = stored.by_name
    reports |= judged
    digests |= {name: each for name, each in stored.digests.items() if name in judged}
    if len(reports) < len(programs) and not run.is_of_this_release:
        reports = {}  # another release made them, and all students must get the same checks
    rest = tuple(entrant for entrant in programs if entrant.name not in reports)

    def save() -> None:
        finished = [reports[each.name] for each in programs if each.name in reports]
        write_whole(path, checks_json(kind, finished, **{"digests": digests} if digests else {}))

    def keep(report: CheckReport) -> None:
        reports[report.name] = report
        if report.failures:
            say(f"  {quoted(report.name)} failed {', '.join(c.id for c in report.failures)}")

    async def save_regularly() -> None:
        while True:
            await anyio.sleep(_SAVE_INTERVAL)
            save()
            say(f"  {len(reports):,} of {len(programs):,} checked")

    if reports:
        say(f"Keeping the checks of {counted(len(reports), noun)}")
    try:
        if rest:
            say(f"Checking {counted(len(rest), noun)}")
            check = check_entrants if frontend.owns_process else check_in_subprocess
            async with task_group() as tasks:
                tasks.start_soon(save_regularly)
                unchecked = replace(settings, entrants=rest, dealers=())
                await check(
                    unchecked, at_once, keep, seconds_each, Demands() if of_dealers else None
                )
                tasks.cancel_scope.cancel()
    finally:
        save()


def _unchanged_players(run: Run) -> dict[str, CheckReport]:
    """Return the earlier run's reports of the players that have not changed.

    A player is unchanged if its first game is reused. If it were checked again, one with a race
    condition could gain or lose points because a classmate was regraded.
    """
    bench, game = run.state.bench, run.state.settings.game
    assert bench
    earlier = read_checks(run.checks_from / CHECKS_FILE).by_name if run.checks_from else {}
    ids = {e.name: [*player_checks(game, e.protocol_in(game))] for e in run.state.settings.entrants}
    return {
        name: earlier[name]
        for first_game, name in enumerate(bench.names, start=1)
        if name in earlier
        and run.can_reuse(bench.pairing(first_game))
        and not earlier[name].ran_out_of_time
        and [check.id for check in earlier[name].checks] == ids[name]
    }


def _unchanged_dealers(folder: Path | None, digests: dict[str, str]) -> dict[str, CheckReport]:
    stored = read_checks(folder / DEALER_CHECKS_FILE) if folder else StoredChecks()
    return {
        name: report
        for name, report in stored.by_name.items()
        if name in digests and stored.digests.get(name) == digests[name]
        if not report.ran_out_of_time
    }


def _dealer_digests(run: Run) -> dict[str, str]:
    """Hash all that decides each dealer's checks. As for a player, its whole folder counts."""
    settings = run.state.settings
    unconfined = [dealer for dealer in settings.dealers if not dealer.program.limits.confine]
    folders = own_folders(unconfined, run.folder, run.reuses)
    hashes, digests = hash_files(settings.dealers), {}
    for dealer in settings.dealers:
        program = dealer.program
        words = [word.replace(program.dir, ".") for word in program.argv]
        files = [(os.path.basename(path), each) for path, each in hashes[dealer.name].items()]
        files += hash_folders(folders.get(dealer.name, ())).items()
        limits = replace(program.limits, read=())
        facts = [words, files, program.env, limits, program.failure, settings.timeouts]
        digests[dealer.name] = hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
    return digests
