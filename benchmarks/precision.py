"""The time to know the C player's edge, beside the baseline's time from raw results.

The whole `bench` command is timed, start-up included. Raw results need 3.7 million hands for
±0.001, and 370 million for ±0.0001. The C baseline is credited with its best rate, at a table of
one or of two. Both run on one core. Seeds differ in the hands that they need, so each try has its
own, and the median counts. The same command on all cores is shown beside it.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks import harness

RAW_SPREAD = 3.7  # the hands that raw results need, times the square of the precision
TARGETS = {0.001: 80, 0.0001: 1000}


def _time(folder: Path, words: Sequence[object], precision: float, seed: int) -> tuple[float, int]:
    command, *arguments = [*words, "--precision", precision, "--seed", seed]
    seconds, results = harness.timed(command, arguments, folder)
    (row,) = results["standings"]
    assert row["stopped_by"] == "precision", row
    return seconds, row["hands"]


def measure(words: Sequence[object], precision: float, target: int) -> bool:
    """`words` are a command that benches one player."""
    rate, on_one, on_all = 0.0, [], []
    with harness.workshop() as folder:
        for seed in range(harness.TRIES):
            with harness.one_core():
                rate = max(
                    rate, *(harness.baseline_rate(folder, seats, 30_000) for seats in (1, 2))
                )
                on_one.append(_time(folder, words, precision, seed))
            on_all.append(_time(folder, words, precision, seed))
    raw_hands = RAW_SPREAD / precision**2
    raw = raw_hands / rate
    one, every = (median(seconds for seconds, _ in tries) for tries in (on_one, on_all))
    hands = median(hands for _, hands in on_one)
    print(f"C baseline:       {raw:6.2f} s for {raw_hands:,.0f} hands, at {rate:,.0f} hands/s")
    print(f"bench, one core:  {one:6.2f} s for {hands:,} hands")
    print(f"bench, all cores: {every:6.2f} s, {raw / every:.1f} times sooner")
    sooner = raw / one
    what = f"times sooner to ±{precision}"
    return harness.report(what, f"{sooner:.1f}", f"{target} or more", sooner >= target)


def run() -> bool:
    met = [measure(["bj-tourney", "bench", "./player"], *each) for each in TARGETS.items()]
    return all(met)
