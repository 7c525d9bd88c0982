"""The progress of a run in play: its tables, its speed and its warnings."""

import logging
from collections import deque
from time import monotonic

import anyio

from blackjack.execution.jobs import Record
from blackjack.execution.table_view import TableView
from blackjack.runs.state import RunState

_TICK, _SHORTEST_STOP = 0.5, 2.0
_RECENT_SECONDS, _NEAR_THE_END = 5.0, 30.0

LOG = logging.getLogger("blackjack")
"""The logger of the Python API. It prints nothing unless the caller configures logging."""
LOG.addHandler(logging.NullHandler())


class Progress:
    """What the dashboard and the log show. Rates leave out restored and reused matches."""

    def __init__(self, state: RunState) -> None:
        self.state = state
        self.in_play: dict[int, TableView | None] = {}  # by match; None until first seen
        self.warnings: list[str] = []
        self.matches_played = 0
        self.matches_reused = 0
        self._hands_played = 0
        self._began = monotonic()
        self._recent: deque[tuple[float, float]] = deque()  # times, and the matches done by then

    def restart_clock(self) -> None:
        """Start the elapsed time again, to leave out a wait such as the lobby's."""
        self._began = monotonic()

    async def leave_out_stops(self) -> None:
        """Keep pauses by Ctrl-Z out of the elapsed time. A very late tick shows such a pause."""
        while True:
            expected = monotonic() + _TICK
            await anyio.sleep(_TICK)
            if (late := monotonic() - expected) > _SHORTEST_STOP:
                self._began += late

    def begin(self, match: int) -> None:
        self.in_play[match] = None

    def see(self, table: TableView) -> None:
        if table.match in self.in_play:
            self.in_play[table.match] = table

    def end(self, record: Record) -> None:
        del self.in_play[record.pairing.id]
        self.matches_played += 1
        self._hands_played += record.hands

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
            LOG.warning(warning)

    @property
    def tables(self) -> list[TableView]:
        return [table for _, table in sorted(self.in_play.items()) if table]

    @property
    def elapsed(self) -> float:
        return monotonic() - self._began

    @property
    def hands(self) -> int:
        """The hands of the whole run, including those of unfinished matches."""
        return self.state.hands + sum(table.hands for table in self.tables)

    @property
    def hands_per_second(self) -> float:
        return (self._hands_played + self.hands - self.state.hands) / max(self.elapsed, 1e-3)

    @property
    def fraction_done(self) -> float:
        schedule = self.state.schedule
        return 1 - (schedule.undecided - self._matches_under_way()) / max(schedule.total, 1)

    @property
    def seconds_left(self) -> float | None:
        """An estimate of the time left, or None if it is too early or play stands still.

        The slowest players are the last to finish. So near the end, the recent pace counts if it
        is slower than that of the whole run.
        """
        under_way, now, recent = self._matches_under_way(), self.elapsed, self._recent
        done, to_do = self.matches_played + under_way, self.state.schedule.undecided - under_way
        recent.append((now, done))
        while len(recent) > 1 and recent[1][0] <= now - _RECENT_SECONDS:
            recent.popleft()
        if not done or now < 1:
            return None
        left, (then, done_then) = now * to_do / done, recent[0]
        if left > _NEAR_THE_END or now - then < _RECENT_SECONDS:
            return left
        return max(left, (now - then) * to_do / (done - done_then)) if done > done_then else None

    def _matches_under_way(self) -> float:
        rounds = sum(max(table.round - 1, 0) for table in self.tables)
        return rounds / self.state.settings.game.rounds
