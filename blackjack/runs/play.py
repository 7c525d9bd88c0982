"""Plays an open run to its end. The commands, the Python API and grading all call `play_run`."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

import anyio

from blackjack.errors import HostError
from blackjack.execution.options import Execution
from blackjack.process.event_loop import task_group
from blackjack.remote.hosting import Hosting, Lobby, remote_entrants
from blackjack.runs.progress import LOG
from blackjack.runs.results import Document, document_of
from blackjack.runs.run import Run
from blackjack.runs.storage.folder import holds_a_grading

T = TypeVar("T")


class Frontend:
    """The way in which a run is shown and stopped.

    This class serves the Python API, which only logs. The commands have a subclass.
    """

    owns_process = False
    """Whether we may change this process to start players in it. A caller's process is not ours."""
    show_lobby: Callable[[Lobby], Coroutine[Any, Any, None]] | None = None

    def say(self, text: str) -> None:
        """Show one line of progress."""
        LOG.info(text)

    async def watch(self, run: Run) -> None:
        """Show the run while it is played. This task is cancelled when play ends."""
        LOG.info("the run is in %s", run.folder)

    def wait_for(self, work: Callable[[], Awaitable[T]], run: Run, as_parent: bool = False) -> T:
        """Do one step of the run in an event loop. If it is cut short, explain how to resume.

        `as_parent` is for a step that starts players in this process. It needs `owns_process`.
        """
        try:
            return anyio.run(work)
        except (HostError, KeyboardInterrupt) as stop:
            stop.add_note(f"{what_is_kept(run)} To continue: blackjack.resume({str(run.folder)!r})")
            raise


def play_run(
    run: Run,
    execution: Execution,
    hosting: Hosting,
    frontend: Frontend,
    time_limit: float | None = None,
) -> Document:
    """Wait for any remote entrants, play the matches that are left, and return the results.

    After `time_limit` seconds play stops, and the results are those of an unfinished run.
    """
    state = run.state

    async def play() -> Document:
        document = None
        async with (
            remote_entrants(state.settings, state.schedule, hosting, frontend.show_lobby) as peers,
            task_group() as tasks,
        ):
            tasks.start_soon(frontend.watch, run)
            with anyio.move_on_after(time_limit):
                document = await run.play_remaining(execution, peers)
            tasks.cancel_scope.cancel()
        return document or document_of(state)

    return frontend.wait_for(play, run)


def what_is_kept(run: Run) -> str:
    """Say, in a sentence, what a stopped run will not do again."""
    _, matches = run.state.settings.format.match_nouns
    kept = f"checks and {matches}" if holds_a_grading(run.folder) else matches
    return f"Finished {kept} are kept."
