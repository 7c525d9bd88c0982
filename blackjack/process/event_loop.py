"""Running the event loop, with task groups and signals, so that no error is wrapped or lost."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import anyio
from anyio.abc import TaskGroup

from blackjack.process import orphans

T = TypeVar("T")


@asynccontextmanager
async def task_group() -> AsyncIterator[TaskGroup]:
    """Open an anyio task group that raises its first error, and not an ExceptionGroup."""
    try:
        async with anyio.create_task_group() as group:
            yield group
    except BaseExceptionGroup as failures:
        first: BaseException = failures
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise first from first.__cause__


class Stop:
    """The result of `stop_signals`: the signal that arrived, if any."""

    signal: int | None = None


@asynccontextmanager
async def stop_signals(*numbers: signal.Signals) -> AsyncIterator[Stop]:
    """Cancel the block at any of these signals. Later signals do not interrupt its clean-up."""
    stop = Stop()
    # Under nohup, SIGHUP is meant to be ignored.
    handled = [
        n for n in numbers if n != signal.SIGHUP or signal.getsignal(n) is not signal.SIG_IGN
    ]

    async def cancel_at_signal(received: AsyncIterator[signal.Signals]) -> None:
        stop.signal = await anext(received)
        tasks.cancel_scope.cancel()

    with anyio.open_signal_receiver(*handled) as received:
        async with task_group() as tasks:
            tasks.start_soon(cancel_at_signal, received)
            yield stop
            tasks.cancel_scope.cancel()


def run_as_parent(main: Callable[[], Awaitable[T]]) -> T:
    """Run `main` in a process whose job is to start players. This changes the whole process.

    The loop is asyncio's own, which spawns with vfork. uvloop forks, and that costs more than it
    saves, since a quick player's moves never pass through the loop.
    """
    _pass_on_default_signals()
    orphans.adopt_orphans()
    if sys.version_info < (3, 12) and sys.platform == "linux":
        with suppress(AttributeError, OSError):  # without pidfds, asyncio uses a thread per child
            os.close(os.pidfd_open(os.getpid()))
            asyncio.set_child_watcher(asyncio.PidfdChildWatcher())
    return anyio.run(_stop_at_callback_errors, main)


async def _stop_at_callback_errors(main: Callable[[], Awaitable[T]]) -> T:
    """Raise a callback's error. asyncio would only log it, and a player would seem to time out."""
    errors: list[BaseException] = []

    def stop(_: object, context: dict[str, Any]) -> None:
        errors.append(context.get("exception") or RuntimeError(context["message"]))
        scope.cancel()

    with anyio.CancelScope() as scope:
        asyncio.get_running_loop().set_exception_handler(stop)
        return await main()
    raise errors[0]


def _pass_on_default_signals() -> None:
    """Reset blocked and ignored signals, since a child inherits them. It inherits no handlers."""
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if signal.getsignal(signal.SIGUSR1) is signal.SIG_IGN:
        signal.signal(signal.SIGUSR1, lambda *_: None)
