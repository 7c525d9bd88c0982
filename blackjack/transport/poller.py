"""Calls back when a pipe can be read, at less cost for each call than the event loop's own."""

import asyncio
import select
import sys
from collections.abc import Callable
from time import monotonic
from weakref import WeakKeyDictionary

_TURN = 0.002
"""Seconds for which pipes may keep the loop from its timers and tasks."""

_PATIENCE = 0.001
"""How long to wait here for a prompt reply, which is cheaper than going round the loop."""


class _Epoll:
    """All watched pipes stand in the loop as one descriptor, and are served in a tight loop."""

    def __init__(self) -> None:
        self._epoll = select.epoll()
        self._callbacks: dict[int, Callable[[], object]] = {}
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
        patience = 0.0
        while callbacks and (events := poll(patience, 32)):
            patience = 0.0
            for fd, _ in events:
                if fd in callbacks and callbacks[fd]() is True:
                    patience = _PATIENCE
            if monotonic() > until:
                return


_POLLERS: WeakKeyDictionary[asyncio.AbstractEventLoop, _Epoll] = WeakKeyDictionary()


def watch(fd: int, callback: Callable[[], object]) -> None:
    """A callback that returns True expects more to read at once, on this pipe or another."""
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
