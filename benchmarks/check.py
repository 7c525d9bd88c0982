"""How long `bj-tourney check` takes for one correct C player, and for a class of them.

Wall time of the whole command, start-up included: the best of several runs for one player, and one
run for the class.
"""

import subprocess
import time
from pathlib import Path

from benchmarks.harness import BIN, HERE, TRIES, report, workshop, write_players

TARGET = 2.0
CLASS = 100


def seconds_to_check(what: object, folder: Path) -> float:
    began = time.perf_counter()
    argv = [BIN / "bj-tourney", "check", str(what)]
    subprocess.run(argv, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def run() -> bool:
    with workshop() as folder:
        source = HERE.parent / "players" / "ace_five.c"
        subprocess.run(["cc", "-O2", "-o", "player", source], cwd=folder, check=True)
        one = min(seconds_to_check("./player", folder) for _ in range(TRIES))
        met = report("Checking one C player", f"{one:.2f} s", f"under {TARGET:g} s", one < TARGET)
        many = seconds_to_check(write_players(folder, CLASS), folder)
        print(f"Checking {CLASS} of them: {many:.1f} s")
    return met
