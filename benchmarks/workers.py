"""A round robin of 30 C players on two workers, beside the same on one.

Whole commands are timed, start-up included, and the best of several interleaved runs counts.
"""

from benchmarks import harness
from blackjack.process.host import usable_cores

ENTRANTS = 30
TARGET = 1.7
TRIES = 3


def run() -> bool:
    if usable_cores() < 2:
        print("Not measured: this needs two cores.")
        return True
    one = two = 0.0
    with harness.workshop() as folder:
        players = harness.write_players(folder, ENTRANTS)
        for _ in range(TRIES):
            one = max(one, harness.round_robin_rate(players, "--workers", 1))
            two = max(two, harness.round_robin_rate(players, "--workers", 2))
    print(f"1 worker:  {one:9,.0f} hands/s")
    print(f"2 workers: {two:9,.0f} hands/s")
    return harness.report("ratio", f"{two / one:.2f}", f"{TARGET} or more", two / one >= TARGET)
