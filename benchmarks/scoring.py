"""What scoring costs, as a share of the CPU time that matches between C players take.

The players are the fastest there are, so the share is the largest. Matches of 1,000 rounds are
played on one core, eight at once as in a worker, and then turned into records: luck, decisions,
chips curve and packed moves. The best time of each part counts. Loading numpy, which a worker does
once, is left out.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks import harness
from blackjack.config.players_file import settings_for
from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import PipeSeat
from blackjack.execution.jobs import Job
from blackjack.execution.match import Recorder, table_to_play
from blackjack.execution.pool import TABLES_PER_WORKER
from blackjack.process.event_loop import run_as_parent, task_group
from blackjack.runs.state import RunState
from blackjack.tournament.matches import pair

MATCHES = 24
TARGET = 0.10


def _cpu_time() -> float:
    """Ours and the players', so that other work on the core cannot make the share look smaller."""
    players = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + players.ru_utime + players.ru_stime


async def _time_matches(jobs: list[Job]) -> tuple[float, float]:
    """Seconds in all, and those of scoring. A match is scored as it ends, with a cold cache."""
    waiting, scoring = iter(jobs), 0.0

    async def keep_a_table_busy() -> None:
        nonlocal scoring
        for job in waiting:
            table = table_to_play(job)
            seats = [PipeSeat(entrant.program, job.timeouts) for entrant in job.entrants]
            faults = await deal(table, seats)
            assert not any(faults), faults
            before = time.thread_time()
            Recorder(job, table).finish(faults)
            scoring += time.thread_time() - before

    began = _cpu_time()
    async with task_group() as tables:
        for _ in range(TABLES_PER_WORKER):
            tables.start_soon(keep_a_table_busy)
    return _cpu_time() - began, scoring


def _as_a_worker(jobs: list[Job]) -> tuple[float, float]:
    """It changes how its process is scheduled, which no other benchmark may inherit."""
    return run_as_parent(lambda: _time_matches(jobs))


def run() -> bool:
    with harness.workshop() as folder, harness.one_core():
        state = RunState(settings_for(harness.write_players(folder, 2), "round-robin"))
        jobs = [state.job_for(pair(n, "scoring", n, 1, ["p0", "p1"])) for n in range(MATCHES)]
        with ProcessPoolExecutor(1, get_context("spawn")) as elsewhere:
            tries = list(elsewhere.map(_as_a_worker, [jobs] * harness.TRIES))
    whole, scoring = (1000 * min(times) / MATCHES for times in zip(*tries, strict=True))
    print(f"a match: {whole:.2f} ms, of which scoring: {scoring:.2f} ms")
    share = scoring / whole
    return harness.report("share", f"{share:.1%}", f"{TARGET:.0%} or less", share <= TARGET)
