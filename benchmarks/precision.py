"""The time to know the C player's edge to ±0.001, beside the baseline's time from raw results.

The whole `bench` command is timed, start-up included. Raw results need 3.7 million hands for that
precision, and the C baseline is credited with its best rate, at a table of one or of two. Both run
on one core. Seeds differ in the hands that they need, so each try has its own, and the median
counts. The same command on all cores is shown beside it.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks import harness

PRECISION = 0.001
RAW_HANDS = 3_700_000
TARGET = 25


def _time(folder: Path, words: Sequence[object], seed: int) -> tuple[float, int]:
    command, *arguments = [*words, "--precision", PRECISION, "--seed", seed]
    seconds, results = harness.timed(command, arguments, folder)
    (row,) = results["standings"]
    assert row["stopped_by"] == "precision", row
    return seconds, row["hands"]


def measure(words: Sequence[object], target: int) -> bool:
    """`words` are a command that benches one player."""
    rate, on_one, on_all = 0.0, [], []
    with harness.workshop() as folder:
        for seed in range(harness.TRIES):
            with harness.one_core():
                rate = max(
                    rate, *(harness.baseline_rate(folder, seats, 30_000) for seats in (1, 2))
                )
                on_one.append(_time(folder, words, seed))
            on_all.append(_time(folder, words, seed))
    raw = RAW_HANDS / rate
    one, every = (median(seconds for seconds, _ in tries) for tries in (on_one, on_all))
    hands = median(hands for _, hands in on_one)
    print(f"C baseline:       {raw:6.2f} s for {RAW_HANDS:,} hands, at {rate:,.0f} hands/s")
    print(f"bench, one core:  {one:6.2f} s for {hands:,} hands")
    print(f"bench, all cores: {every:6.2f} s, {raw / every:.1f} times sooner")
    sooner = raw / one
    return harness.report("times sooner", f"{sooner:.1f}", f"{target} or more", sooner >= target)


def run() -> bool:
    return measure(["bj-tourney", "bench", "./player"], TARGET)
