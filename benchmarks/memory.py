"""The memory of one game of 1,000,000 rounds, beside one of 100,000.

Memory is the peak resident size of the largest process of a command: a round robin of two C
players, the replay of its last round, and its HTML report.
"""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks import harness

SHORT, LONG = 100_000, 1_000_000
TARGET = 1.3


def peak_of(arguments: list[object], folder: Path) -> int:
    """In bytes. A small Python starts the command, since a child's peak begins at its parent's."""
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    argv = [sys.executable, "-c", measure, harness.BIN / "bj-tourney", *map(str, arguments)]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{arguments[0]} failed:\n{done.stderr}")
    return int(done.stdout) * (1 if sys.platform == "darwin" else 1024)


def peaks(folder: Path, rounds: int) -> dict[str, int]:
    players, out = harness.write_players(folder, 2), f"run-{rounds}"
    commands = {
        "round-robin": [players, "--seed", 1, "--rounds", rounds, "--out", out, "--fail-on-fault"],
        "replay": [out, 1, "--round", rounds],
        "report": [out, "--html", os.devnull],
    }
    return {name: peak_of([name, *words], folder) for name, words in commands.items()}


def run() -> bool:
    with harness.workshop() as folder:
        short, long = peaks(folder, SHORT), peaks(folder, LONG)
    met = []
    for name in short:
        ratio = long[name] / short[name]
        figure = f"{long[name] / 1e6:.0f} MB against {short[name] / 1e6:.0f}: {ratio:.2f}"
        met.append(harness.report(name, figure, f"{TARGET} or less", ratio <= TARGET))
    return all(met)
