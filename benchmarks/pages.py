"""The size of the viewer and the show, and the time to write them.

C players play a bracket of 300 at 1,000 rounds, a round robin of 300 at 5 rounds, and one match of
a million rounds. Each page is written by the whole command, and its time is set against that of
playing its run.
"""

import subprocess
import time

from benchmarks import harness

SIZE_LIMIT = 3e6
TIME_LIMIT = 1.0  # times that of the run

CASES = [
    ("Show of a bracket of 300", "elimination", 300, 1000, ["show"]),
    ("Show of a round robin of 300", "round-robin", 300, 5, ["show"]),
    ("Viewer of 1,000,000 rounds", "elimination", 2, 1_000_000, ["replay", "1"]),
]


def run() -> bool:
    met = []
    with harness.workshop() as folder:
        for number, (title, kind, entrants, rounds, (command, *rest)) in enumerate(CASES):
            players, out = harness.write_players(folder, entrants), folder / f"run-{number}"
            arguments = [kind, players, "--seed", 1, "--rounds", rounds, "--out", out]
            playing, _ = harness.timed("bj-tourney", arguments, folder)
            began = time.perf_counter()
            argv = [harness.BIN / "bj-tourney", command, out, *rest, "--html", "-"]
            size = len(subprocess.run(argv, capture_output=True, check=True).stdout)
            seconds = time.perf_counter() - began
            took = f"{seconds:.1f} s, {seconds / playing:.2f} of the run's {playing:.0f} s"
            met += [
                harness.report(title, f"{size / 1e6:.2f} MB", "under 3", size < SIZE_LIMIT),
                harness.report(title, took, "under 1", seconds < TIME_LIMIT * playing),
            ]
    return all(met)
