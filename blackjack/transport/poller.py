"""Calls back when a pipe can be read, at less cost for each call than the event loop's own."""

import asyncio
import select
import sys
from collections.abc import Callable
from time import monotonic
from weakref import WeakKeyDictionary

_TURN = 0.004
"""Seconds for which pipes may keep the loop from its timers and tasks."""

_PATIENCE = 0.001
"""How long to wait here for a prompt reply, which is cheaper than going round the loop."""

_IMPATIENT_TURNS = 50
"""Turns without that, once it was in vain: the next word may be due from a task or a socket."""


class _Epoll:
    """All watched pipes stand in the loop as one descriptor, and are served in a tight loop."""

    def __init__(self) -> None:
        self._epoll = select.epoll()
        self._callbacks: dict[int, Callable[[], object]] = {}
        self._impatient_for = 0
        asyncio.get_running_loop().add_reader(self._epoll.fileno(), self._serve)

    def watch(self, fd: int, callback: Callable[[], object]) -> None:
        self._callbacks[fd] = callback
        self._epoll.register(fd, select.EPOLLIN)

    def unwatch(self, fd: int) -> None:
        if self._callbacks.pop(fd, None) is None:
            return
        self._epoll.unregister(fd)
        if not self._callbacks:
            loop = asyncio.get_running_loop()
            loop.remove_reader(self._epoll.fileno())
            self._epoll.close()
            del _POLLERS[loop]

    def _serve(self) -> None:
        callbacks, poll = self._callbacks, self._epoll.poll
        until = monotonic() + _TURN
        self._impatient_for -= 1
        patience = 0.0 if self._impatient_for > 0 else _PATIENCE
        while callbacks:
            if not (events := poll(patience, 32)):
                self._impatient_for = _IMPATIENT_TURNS if patience else self._impatient_for
                return
            for fd, _ in events:
                if fd in callbacks:
                    callbacks[fd]()
            if monotonic() > until:
                return


_POLLERS: WeakKeyDictionary[asyncio.AbstractEventLoop, _Epoll] = WeakKeyDictionary()


def watch(fd: int, callback: Callable[[], object]) -> None:
    loop = asyncio.get_running_loop()
    if sys.platform != "linux":
        loop.add_reader(fd, callback)
        return
    if loop not in _POLLERS:
        _POLLERS[loop] = _Epoll()
    _POLLERS[loop].watch(fd, callback)


def unwatch(fd: int) -> None:
    """Harmless for a pipe that is not watched."""
    loop = asyncio.get_running_loop()
    if loop in _POLLERS:
        _POLLERS[loop].unwatch(fd)
    else:
        loop.remove_reader(fd)
