"""A whole round robin on one core, beside the bare C dealer, under classic and casino rules."""

import subprocess

from benchmarks import harness

ENTRANTS = 20
TARGETS = {"classic": 0.5, "casino": 0.4}


def run() -> bool:
    baseline, rates = 0.0, dict.fromkeys(TARGETS, 0.0)
    with harness.workshop() as folder, harness.one_core():
        (casino := folder / "casino").mkdir()
        source = harness.HERE.parent / "players" / "prompted.c"
        subprocess.run(["cc", "-O2", "-o", casino / "player", source], check=True)
        files = {
            "classic": harness.write_players(folder, ENTRANTS),
            "casino": harness.write_players(casino, ENTRANTS, 'rules = "casino"\nmin_bet = 2'),
        }
        for _ in range(harness.TRIES):
            baseline = max(baseline, harness.baseline_rate(folder))
            for rules, file in files.items():
                rates[rules] = max(rates[rules], harness.round_robin_rate(file, "--workers", 1))
    print(f"C baseline: {baseline:9,.0f} hands/s")
    met = []
    for rules, target in TARGETS.items():
        print(f"{rules + ':':11} {rates[rules]:9,.0f} hands/s, with start-up, clocks and database")
        ratio = rates[rules] / baseline
        met.append(harness.report("ratio", f"{ratio:.2f}", f"{target} or more", ratio >= target))
    return all(met)
