"""A real round robin of 300 C players at 20 rounds, beside one of 30, on two workers.

Memory is the sum of the peak resident sizes of the main process and its workers, sampled ten times
a second; players are left out, and shared pages count once for each process. Time per match is that
of the whole command, less that of a run of four entrants, which is nearly all start-up. Memory per
match is the total over the matches, which fixed costs flatter, so the growth for each added match
has a limit of its own. `python -m benchmarks.scale N` tries N entrants in place of 300.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import harness

TINY, SMALL, LARGE = 4, 30, 300
MEMORY_LIMIT = 300e6
FLAT = 1.25
GROWTH_LIMIT = 4000  # bytes a match: what 300 MB leaves for 44,850 of them, after the fixed costs


class Cost(NamedTuple):
    matches: int
    seconds: float
    cpu: float
    memory: int


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(folder: Path, entrants: int) -> Cost:
    players = harness.write_players(folder, entrants)
    arguments = ["round-robin", players, "--seed", 1, "--rounds", 20, "--workers", 2]
    peaks: dict[int, int] = {}
    cpu_before = children_cpu()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(harness.timed, "bj-tourney", arguments, folder)
        while wait([running], timeout=0.1).not_done:
            with suppress(psutil.Error):
                for main in psutil.Process().children():
                    for process in (main, *main.children()):
                        size = process.memory_info().rss
                        peaks[process.pid] = max(peaks.get(process.pid, 0), size)
    seconds, results = running.result()
    played = sum(match["rounds"] == 20 for match in results["matches"])
    if played != entrants * (entrants - 1) // 2:
        sys.exit(f"Only {played:,} matches were played in full.")
    return Cost(played, seconds, children_cpu() - cpu_before, sum(peaks.values()))


def run(entrants: int = LARGE) -> bool:
    with harness.workshop() as folder:
        tiny, small = (
            min((measure(folder, size) for _ in range(3)), key=lambda cost: cost.seconds)
            for size in (TINY, SMALL)
        )
        large = measure(folder, entrants)

    def per_match(cost: Cost) -> float:
        return (cost.seconds - tiny.seconds) / (cost.matches - tiny.matches)

    for cost in (small, large):
        cpu = (cost.cpu - tiny.cpu) / (cost.matches - tiny.matches)
        print(
            f"{cost.matches:7,} matches in {cost.seconds:.1f} s and {cost.memory / 1e6:.0f} MB; "
            f"each {per_match(cost) * 1000:.2f} ms ({cpu * 1000:.2f} ms of CPU, players included) "
            f"and {cost.memory / cost.matches / 1000:.1f} kB"
        )
    slowdown = per_match(large) / per_match(small)
    growth = (large.memory - small.memory) / (large.matches - small.matches)
    checks = [
        ("memory, MB", large.memory / 1e6, MEMORY_LIMIT / 1e6),
        ("time per match, large over small", slowdown, FLAT),
        ("memory for each added match, kB", growth / 1000, GROWTH_LIMIT / 1000),
    ]
    met = [
        harness.report(what, f"{figure:.2f}", f"under {limit:g}", figure < limit)
        for what, figure, limit in checks
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not run(*map(int, sys.argv[1:])))
