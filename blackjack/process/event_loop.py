"""Event loops and task groups in which a failure comes out as itself."""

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
    """anyio's task group, but it raises its first failure and not a group of them."""
    try:
        async with anyio.create_task_group() as group:
            yield group
    except BaseExceptionGroup as failures:
        first: BaseException = failures
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise first from first.__cause__


class Stop:
    """`signal` is the one that came, if any did."""

    signal: int | None = None


@asynccontextmanager
async def stop_signals(*numbers: signal.Signals) -> AsyncIterator[Stop]:
    """Cancel the block at any of these signals. More of them do not disturb its clean-up."""
    stop = Stop()
    # Under nohup, SIGHUP is meant to be ignored.
    heeded = [n for n in numbers if n != signal.SIGHUP or signal.getsignal(n) is not signal.SIG_IGN]

    async def cancel_at_signal(received: AsyncIterator[signal.Signals]) -> None:
        stop.signal = await anext(received)
        tasks.cancel_scope.cancel()

    with anyio.open_signal_receiver(*heeded) as received:
        async with task_group() as tasks:
            tasks.start_soon(cancel_at_signal, received)
            yield stop
            tasks.cancel_scope.cancel()


def run_as_parent(main: Callable[[], Awaitable[T]]) -> T:
    """Run `main` in a process that exists to start players, and may be changed to suit them.

    The loop is asyncio's own, which spawns with vfork. uvloop forks, and that costs more than it
    saves, since a prompt player's moves never pass through the loop.
    """
    _pass_on_default_signals()
    orphans.adopt_orphans()
    if sys.version_info < (3, 12) and _has_pidfd():
        asyncio.set_child_watcher(asyncio.PidfdChildWatcher())  # else a thread for each child
    return anyio.run(_stop_at_callback_errors, main)


async def _stop_at_callback_errors(main: Callable[[], Awaitable[T]]) -> T:
    """asyncio only logs a callback that fails. A player would then be blamed for the silence."""
    errors: list[BaseException] = []

    def stop(_: object, context: dict[str, Any]) -> None:
        errors.append(context.get("exception") or RuntimeError(context["message"]))
        scope.cancel()

    with anyio.CancelScope() as scope:
        asyncio.get_running_loop().set_exception_handler(stop)
        return await main()
    raise errors[0]


def _pass_on_default_signals() -> None:
    """A child inherits blocked and ignored signals, but not handlers."""
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if signal.getsignal(signal.SIGUSR1) is signal.SIG_IGN:
        signal.signal(signal.SIGUSR1, lambda *_: None)


def _has_pidfd() -> bool:
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            os.close(os.pidfd_open(os.getpid()))
            return True
    return False
