"""Where and how fast a run is played. None of it changes the results."""

from contextlib import AbstractAsyncContextManager

from msgspec import Struct

from blackjack.errors import InputError
from blackjack.runs.jobs import Executor
from blackjack.runs.pool import open_pool
from blackjack.runs.progress import Progress

MAX_WORKERS = 4096


class Execution(Struct, frozen=True, kw_only=True):
    """By default one worker for each usable core, with eight tables each."""

    workers: int | None = None
    tables: int | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"--workers must be from 1 to {MAX_WORKERS:,}, but is {self.workers}")
        if self.tables is not None and self.tables < 1:
            raise InputError(f"--tables must be 1 or more, but is {self.tables}")

    def open(self, progress: Progress) -> AbstractAsyncContextManager[Executor]:
        return open_pool(progress, self.workers, self.tables)
