"""A clock that charges a player for its own time only.

Wall time would blame a player for a busy host. So a slow tick samples a player that keeps us
waiting. The player is charged the CPU time that it gained, and the ticks at which it was asleep
with its answer not yet given. Waiting for a CPU, for the disk or for us is not charged.
"""

import asyncio
from collections.abc import Callable
from enum import Enum
from math import inf
from time import monotonic
from typing import NamedTuple

import anyio
from msgspec import Struct

from blackjack.errors import HostError
from blackjack.process import procfs
from blackjack.process.procfs import Activity

_SUSPENDED_AFTER = 0.5
"""A tick this many seconds late means that the whole run was suspended."""

_SHORTEST_SAMPLED = 0.002
"""A wait of fewer seconds than this is not sampled, unless such waits add up."""

_NEGLIGIBLE = 0.02
"""The share of its time for the game that a player may use before every answer is timed."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.02


class Allowance(NamedTuple):
    """The seconds allowed for the first answer, for each later one, and for all later ones.

    `host` is how long the host may delay one answer before we stop the run.
    """

    start: float
    move: float
    game: float
    host: float


class Limit(Enum):
    START = "start"
    MOVE = "move"
    GAME = "game"


class Timed:
    """The player that a clock times. The defaults suit one that we cannot see, as over TCP."""

    def activity(self) -> Activity:
        return Activity(cpu=0.0, asleep=True)

    def look_again(self) -> None:
        """Take an answer that has arrived in the meantime, which stops the clock."""

    def time_is_up(self, limit: Limit) -> None:
        raise NotImplementedError


class TimeUsed(Struct, frozen=True, array_like=True, gc=False):
    """The seconds that the clock charged, summed over `starts` processes that ever answered."""

    starts: int = 0
    starting: float = 0.0  # until the first answer
    answering: float = 0.0  # on all later ones
    slowest: float = 0.0  # of the later ones; 0 if none was slow enough for the clock to see

    def __add__(self, other: "TimeUsed") -> "TimeUsed":
        return TimeUsed(
            self.starts + other.starts,
            self.starting + other.starting,
            self.answering + other.answering,
            max(self.slowest, other.slowest),
        )


class _Sample(NamedTuple):
    asked_at: float
    waited: float
    cpu: float


class Clock:
    """One player's clock. Call `start` at each question that is timed, and `stop` at its answer."""

    def __init__(
        self,
        allowance: Allowance,
        player: Timed,
        on_overload: Callable[[], None],
        on_error: Callable[[Exception], None],
        on_tick: Callable[[], None] = lambda: None,
    ) -> None:
        self.allowance = allowance
        self.charged = 0.0  # for the answer that we are waiting for
        self.computed = 0.0  # the part of `charged` that was CPU time
        self._player = player
        self._on_overload = on_overload
        self._on_error = on_error
        self._on_tick = on_tick
        self._asked_at = 0.0  # 0 while no answer is expected
        self._starting = True
        self._waited = 0.0  # wall time of the timed later answers: the most that can be charged
        self._game_cpu = self._game_asleep = 0.0
        self._start_time = self._start_cpu = self._slowest = 0.0
        self._elapsed = 0.0  # since the first sample of the current wait
        self._last_sample: _Sample | None = None
        self._interval = min(max(min(allowance.move, allowance.game) / 20, 0.005), 0.05)
        self._set_timer()

    @property
    def untimed_cpu(self) -> float:
        """The CPU time up to which a player's quick answers need not be timed."""
        return inf if self._starting else self._start_cpu + self.allowance.game * _NEGLIGIBLE

    def start(self) -> None:
        self._asked_at = monotonic()

    def stop(self) -> None:
        if self._starting:
            self._starting = False
            self._start_cpu = self._player.activity().cpu
            self._last_sample = _Sample(0.0, 0.0, self._start_cpu)
            own_time = self._start_cpu + self.charged - self.computed
            self._start_time = own_time if procfs.AVAILABLE else monotonic() - self._asked_at
        else:
            self._waited += monotonic() - self._asked_at
        self._asked_at = 0.0

    def spent(self) -> TimeUsed:
        """Return the time used so far, or wall time without /proc. The player must still run."""
        if self._starting:
            return TimeUsed()
        cpu = max(self._player.activity().cpu - self._start_cpu, self._game_cpu)
        answering = cpu + self._game_asleep if procfs.AVAILABLE else self._waited
        return TimeUsed(1, self._start_time, answering, self._slowest)

    def close(self) -> None:
        self._asked_at = 0.0
        self._timer.cancel()

    def _set_timer(self) -> None:
        self._ticked_at = monotonic()
        self._timer = asyncio.get_running_loop().call_later(self._interval, self._tick)

    def _tick(self) -> None:
        previous_tick = self._ticked_at
        self._set_timer()
        self._on_tick()
        now, asked_at = self._ticked_at, self._asked_at
        if not asked_at or (
            now - asked_at < _SHORTEST_SAMPLED and self._waited < self.allowance.game * _NEGLIGIBLE
        ):
            return
        try:
            self._take_sample(now, asked_at, now - previous_tick)
        except Exception as error:
            self._on_error(error)

    def _take_sample(self, now: float, asked_at: float, elapsed: float) -> None:
        # Sample first, and look for an answer second. A player that was asleep and still has not
        # answered cannot have been waiting for us.
        activity = self._player.activity()
        sample = _Sample(
            asked_at, 0.0 if self._starting else self._waited + now - asked_at, activity.cpu
        )
        last, self._last_sample = self._last_sample or sample, sample
        was_suspended = elapsed > self._interval + _SUSPENDED_AFTER
        cpu = 0.0 if was_suspended else max(sample.cpu - last.cpu, 0.0)
        self._game_cpu += min(cpu, sample.waited - last.waited)
        if not self._game_time_is_up(sample):
            self._player.look_again()
        if self._asked_at != asked_at:
            return
        slept = min(elapsed, 2 * self._interval) if activity.asleep and not was_suspended else 0.0
        self._game_asleep += 0.0 if self._starting else slept
        if last is sample or last.asked_at != asked_at:
            self.charged = self.computed = self._elapsed = 0.0
        else:
            self._charge(min(cpu, elapsed), slept, _SUSPENDED_AFTER if was_suspended else elapsed)
        self._judge(sample)

    def _charge(self, cpu: float, slept: float, elapsed: float) -> None:
        self._elapsed += elapsed
        self.computed += cpu
        # Sampling may overestimate, but a player cannot have used more time than has passed.
        self.charged = min(self.charged + cpu + slept, self._elapsed)

    def _game_time_is_up(self, sample: _Sample) -> bool:
        return min(self._game_cpu + self._game_asleep, sample.waited) >= self.allowance.game

    def _judge(self, sample: _Sample) -> None:
        allowance = self.allowance
        limit = allowance.start if self._starting else allowance.move
        if not self._starting and self.charged >= self._interval / 2:
            self._slowest = max(self._slowest, self.charged)
        if self.charged >= limit:
            self._player.time_is_up(Limit.START if self._starting else Limit.MOVE)
        elif self._game_time_is_up(sample):
            self.charged, self.computed = self._game_cpu + self._game_asleep, self._game_cpu
            self._player.time_is_up(Limit.GAME)
        elif self._elapsed - self.charged >= allowance.host:
            raise HostError(
                f"the host is overloaded: a player had to wait {allowance.host:g} s for a CPU "
                "during one answer. Close other programs, or play fewer --tables at once"
            )
        elif self._elapsed - self.charged >= limit:
            self._on_overload()


class _Wait(Timed):
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self.over = False
        self.error: Exception | None = None

    def activity(self) -> Activity:
        return procfs.activity(self._pid)

    def time_is_up(self, limit: Limit) -> None:
        self.over = True

    def fail(self, error: Exception) -> None:
        self.error = error


async def wait_until(condition: Callable[[], bool], pid: int, seconds: float, host: float) -> bool:
    """Wait for `condition`. Return False once `pid` and its descendants are charged `seconds`."""
    wait = _Wait(pid)
    clock = Clock(Allowance(seconds, seconds, inf, host), wait, lambda: None, wait.fail)
    clock.start()
    pause = _FIRST_PAUSE
    try:
        while not condition():
            if wait.error:
                raise wait.error
            if wait.over:
                return False
            await anyio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)
        return True
    finally:
        clock.close()
