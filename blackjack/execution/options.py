"""The options for where a run is played, and how many matches at once. None changes a result."""

from contextlib import AbstractAsyncContextManager
from importlib.util import find_spec
from numbers import Integral

from msgspec import Struct

from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.execution.jobs import Executor
from blackjack.execution.pool import open_pool
from blackjack.execution.table_view import Observer

MAX_WORKERS = 4096


class Execution(Struct, frozen=True, kw_only=True):
    """The checked options. The default is one worker for each core, with eight tables each."""

    workers: int | None = None
    tables: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        for name, count in (("--workers", self.workers), ("--tables", self.tables)):
            if count is not None and not isinstance(count, Integral):
                raise InputError(f"{name} must be a whole number, but is {count!r}")
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"--workers must be from 1 to {MAX_WORKERS:,}, but is {self.workers}")
        if self.tables is not None and self.tables < 1:
            raise InputError(f"--tables must be 1 or more, but is {self.tables}")
        if self.cluster is not None:
            _check_cluster(self.cluster, self.workers)

    def open(
        self, observer: Observer, settings: Settings, most_tables: int
    ) -> AbstractAsyncContextManager[Executor]:
        """Start the workers. `most_tables` is how many the schedule can keep busy."""
        if self.cluster is None:
            return open_pool(observer, self.workers, self.tables)
        from blackjack.execution.cluster import open_cluster

        return open_cluster(observer, settings, self.cluster, self.tables or most_tables)


def _check_cluster(address: str, workers: int | None) -> None:
    if workers is not None:
        raise InputError("--cluster uses all of the cluster's workers. Leave out --workers")
    if find_spec("distributed") is None:
        raise InputError("--cluster needs Dask. Install it with: pip install 'bj-tourney[cluster]'")
    from blackjack.execution.cluster import check_address, check_certificates

    check_address(address)
    check_certificates(address)
