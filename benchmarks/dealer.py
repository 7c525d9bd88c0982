"""A whole round robin on one core, beside the bare C dealer with the same players."""

from benchmarks import harness

ENTRANTS = 20
TARGET = 0.5


def run() -> bool:
    baseline = product = 0.0
    with harness.workshop() as folder, harness.one_core():
        players = harness.write_players(folder, ENTRANTS)
        for _ in range(harness.TRIES):
            baseline = max(baseline, harness.baseline_rate(folder))
            product = max(product, harness.round_robin_rate(players, "--workers", 1))
    print(f"C baseline:  {baseline:9,.0f} hands/s")
    print(f"round robin: {product:9,.0f} hands/s, with start-up, timeouts and the database")
    ratio = product / baseline
    return harness.report("ratio", f"{ratio:.2f}", f"{TARGET} or more", ratio >= TARGET)
