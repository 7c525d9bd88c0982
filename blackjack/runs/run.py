"""Opens a new or a stored run, plays its matches, and saves them several times a second."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import anyio
import msgspec

from blackjack.builds.build import LOGS_FOLDER, build_entrants, unless_removed
from blackjack.builds.control import control_compiler
from blackjack.builds.host_checks import check_host, warnings_about
from blackjack.builds.program_locks import ProgramWatch, lock_programs
from blackjack.config.file_access import hide_runs, own_folders
from blackjack.config.program_files import (
    changed_files,
    hash_files,
    hash_folders,
    listed_files,
    programs_gone,
)
from blackjack.config.settings import Settings
from blackjack.errors import HostError, InputError
from blackjack.execution.jobs import Executor, Job, Record
from blackjack.execution.options import Execution
from blackjack.execution.play_schedule import play_schedule
from blackjack.faults import FaultKind
from blackjack.net.peer import Peer
from blackjack.process.event_loop import task_group
from blackjack.process.user import account_for
from blackjack.runs.progress import Progress
from blackjack.runs.results import Document, write_results
from blackjack.runs.settings_warnings import settings_warnings
from blackjack.runs.state import RunState
from blackjack.runs.storage import folder as folders
from blackjack.runs.storage.folder import lock_run
from blackjack.runs.storage.store import Store
from blackjack.tournament.matches import Outcome, Pairing

_SAVE_INTERVAL = 0.25
_NOTHING_REUSED = (
    "--reuse found no match to reuse. A match is played again if the game or the timeouts have "
    "changed, or a player's name, folder, command or files"
)


class Run:
    """An open run. `new_run` and `resumed_run` make one, and lock its folder meanwhile."""

    def __init__(self, folder: Path, store: Store, earlier: Store | None = None) -> None:
        self.folder = folder
        self.state = RunState.restore(store)
        self.progress = Progress(self.state)
        of_settings = () if self.state.schedule.played else settings_warnings(store.settings)
        for warning in (*warnings_about(store.settings), *of_settings):
            self.progress.warn(warning)
        self.reuses = store.reuses if earlier else None
        # Another release may check differently, so its checks are not reused.
        self.checks_from = store.reuses if earlier and earlier.is_of_this_release else None
        self.is_of_this_release = store.is_of_this_release
        self._programs = ProgramWatch(store.settings.local_entrants)
        self._controlled: set[str] = set()
        self._store = store
        self._earlier = earlier
        self._unsaved: list[tuple[bytes, Record]] = []

    async def play_remaining(self, execution: Execution, peers: Mapping[str, Peer]) -> Document:
        """Play what is left. However this ends, the finished matches are saved.

        `peers` are the remote entrants, as `remote.hosting.remote_entrants` gives them.
        """
        state, is_new = self.state, not self.state.schedule.played
        self.progress.restart_clock()
        workers = execution.open(self.progress, state.settings, state.schedule.most_at_once)
        try:
            async with workers as executor, task_group() as tasks:
                if peers:
                    from blackjack.remote.tables import RemoteTables

                    executor = RemoteTables(executor, peers, self.progress, execution.tables)
                tasks.start_soon(self._save_regularly)
                tasks.start_soon(self.progress.leave_out_stops)
                play = partial(self._play_match, executor)
                await play_schedule(state.schedule, play, executor.tables, state.play_order)
                tasks.cancel_scope.cancel()
        except HostError:
            with suppress(HostError):  # the first error shows the cause
                self._save(self._take_unsaved())
            raise
        finally:
            self._save(self._take_unsaved())
        if is_new and self._earlier and not self.progress.matches_reused:
            self.progress.warn(_NOTHING_REUSED)
        return write_results(self.state, self.folder)

    def can_reuse(self, pairing: Pairing) -> bool:
        """Return True if the run that this one reuses has played the same match."""
        return self._earlier_record(self.state.job_for(pairing)) is not None

    def _earlier_record(self, job: Job) -> Record | None:
        if self._earlier is None or job.has_remote_seat:  # a remote program cannot be hashed
            return None
        record = self._earlier.record_like(job, self._store.file_hashes)
        plan = self.state.settings.bench
        if record and plan and plan.min_bet_gain is not None and not record.seats[0].skill.betting:
            return None  # release 0.1 did not score bets
        return record

    async def _play_match(self, executor: Executor, pairing: Pairing) -> Outcome:
        job = self.state.job_for(pairing)
        if record := self._earlier_record(job):
            record = msgspec.structs.replace(record, pairing=pairing)
            self.progress.matches_reused += 1
        else:
            self.progress.begin(pairing.id)
            record = await executor.play(job)
            self._programs.check(pairing.players)
            await self._control_early_exits(job, record)
            self.progress.end(record)
        self._unsaved += [
            (self._key_of(each.pairing), each) for each in self.state.add_finished(record)
        ]
        return record.outcome

    async def _control_early_exits(self, job: Job, record: Record) -> None:
        """Run the compiler's control for a player that exited at once.

        The worker has run `control_start`. This one runs here: a worker may have no compiler.
        """
        for entrant, fault in zip(job.entrants, record.outcome.faults, strict=True):
            is_early = fault and fault.kind is FaultKind.EXITED and fault.round <= 1
            if entrant and is_early and entrant.name not in self._controlled:
                await control_compiler(entrant)
                self._controlled.add(entrant.name)

    def _key_of(self, pairing: Pairing) -> bytes:
        return self._store.fingerprint(self.state.job_for(pairing))

    async def _save_regularly(self) -> None:
        while True:
            await anyio.sleep(_SAVE_INTERVAL)
            batch = self._take_unsaved()
            try:
                with anyio.CancelScope(shield=True):
                    await anyio.to_thread.run_sync(self._save, batch)
            except Exception:
                self._unsaved[:0] = batch  # no match may be stored without those before it
                raise

    def _take_unsaved(self) -> list[tuple[bytes, Record]]:
        batch, self._unsaved = self._unsaved, []
        return batch

    def _save(self, batch: list[tuple[bytes, Record]]) -> None:
        if batch:
            self._store.add(batch)


@contextmanager
def new_run(
    settings: Settings,
    out: Path | None = None,
    reuse: Path | None = None,
    say: Callable[[str], None] = lambda _: None,
    is_a_grading: bool = False,
) -> Iterator[Run]:
    """Make the run's folder, build the entrants, and store the settings.

    `say` gets lines of progress. Entrants are built only here, and never again on a resume. In a
    grading, a change to any file in an entrant's own folder prevents reuse, as under `confine`.
    """
    check_host(settings.programs)
    folder = folders.make_folder(out, settings.kind)
    with lock_run(folder), ExitStack() as locks:
        folders.refuse_to_overwrite(folder, is_a_grading)
        locks.enter_context(lock_programs(settings.programs, say))
        if any(account_for(entrant.program.limits) for entrant in settings.entrants):
            folders.make_private(folder, reuse)
        entrants, dealers = (
            hide_runs(each, folder, reuse) for each in (settings.entrants, settings.dealers)
        )
        # Dealers come first, so that a dealer's build cannot remove or replace a player.
        dealers = build_entrants(dealers, folder / LOGS_FOLDER / "dealers", say, "dealer")
        entrants = build_entrants(entrants, folder / LOGS_FOLDER, say)
        dealers = tuple(map(unless_removed, dealers))
        settings = msgspec.structs.replace(settings, entrants=entrants, dealers=dealers)
        hashes = hash_files(entrants)
        if is_a_grading:
            unconfined = [entrant for entrant in entrants if not entrant.program.limits.confine]
            for name, owned in own_folders(unconfined, folder, reuse).items():
                hashes[name] |= hash_folders(owned)
        with (
            closing(Store.create(folder, settings, hashes, reuse)) as store,
            _open(folder, store) as run,
        ):
            yield run


@contextmanager
def resumed_run(
    folder: Path, force: bool = False, say: Callable[[str], None] = lambda _: None
) -> Iterator[Run]:
    """Open a stored run. Raises InputError if its players have changed, unless `force` is set."""
    with (
        closing(Store(folder)) as store,
        lock_run(folder),
        lock_programs(store.settings.programs, say),
        _open(folder, store) as run,
    ):
        if not run.state.schedule.finished:
            check_host(store.settings.entrants)
            _check_files(store, force)
        yield run


@contextmanager
def _open(folder: Path, store: Store) -> Iterator[Run]:
    """Open the run, and also the run that it reuses if that is still there."""
    with ExitStack() as stack:
        earlier = None
        if store.reuses:
            with suppress(InputError):
                earlier = stack.enter_context(closing(Store(store.reuses)))
        yield Run(folder, store, earlier)


def _check_files(store: Store, force: bool) -> None:
    now = hash_files(store.settings.entrants)
    changed = changed_files(store.file_hashes, now)
    if gone := programs_gone(store.settings.entrants, store.file_hashes):
        raise InputError(
            f"programs of this run are no longer there:{listed_files(gone)}\n"
            "Put them back, and resume again. You may move a class together with its run, so "
            "that the relative path between the two folders stays the same"
        )
    if changed and not force:
        listed = listed_files(changed)
        if any(path not in now[name] and Path(path).is_file() for name, path in changed):
            listed += (
                "\nAn interpreter in this list is no longer on PATH. If it is in a virtual "
                "environment, activate that and resume again. Otherwise:"
            )
        raise InputError(
            f"players' files have changed since this run began:{listed}\n"
            "To play all matches of these players again, start a new run with --reuse and this "
            "folder. It copies the other matches.\n"
            "To keep the matches that the old files played, resume with --force"
        )
    if changed:
        store.replace_file_hashes(now)
