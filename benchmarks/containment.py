"""A whole round robin on one core with `confine = true`, beside the same without it.

The entrants are C programs, for which starting and system calls weigh most. The figure is the ratio
of the best of several interleaved runs of each, with start-up and the database included.
"""

import sys

from benchmarks import harness

ENTRANTS = 16
TARGET = 0.9


def run() -> bool:
    if sys.platform != "linux":
        print("Confinement needs Linux.")
        return True
    best = {"false": 0.0, "true": 0.0}
    with harness.workshop() as folder, harness.one_core():
        for _ in range(harness.TRIES):
            for confine in best:
                players = harness.write_players(folder, ENTRANTS, f"[limits]\nconfine = {confine}")
                best[confine] = max(
                    best[confine], harness.round_robin_rate(players, "--workers", 1)
                )
    print(f"default limits: {best['false']:9,.0f} hands/s")
    print(f"confined:       {best['true']:9,.0f} hands/s")
    ratio = best["true"] / best["false"]
    return harness.report("ratio", f"{ratio:.2f}", f"{TARGET} or more", ratio >= TARGET)
