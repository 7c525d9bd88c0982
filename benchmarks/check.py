"""How long `bj-tourney check` takes for one correct C player, for a class, and for a dealer.

Wall time of the whole command, start-up included: the best of several runs for one player or
dealer, and one run for the class. The second dealer sleeps for a second in each game, as many do.
"""

import subprocess
import time
from pathlib import Path

from benchmarks.harness import BIN, HERE, TRIES, report, workshop, write_players

TARGET, DEALER_TARGET = 2.0, 5.0
DEALER = HERE.parent / "tests" / "classroom" / "dealer_check" / "dealers" / "honest_dealer.c"
CLASS = 100


def seconds_to_check(what: object, folder: Path, command: str = "check") -> float:
    began = time.perf_counter()
    argv = [BIN / "bj-tourney", command, str(what)]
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
        subprocess.run(["cc", "-O2", "-w", "-o", "dealer", DEALER], cwd=folder, check=True)
        sleeper = """sh -c 'sleep 1; exec ./dealer "$@"' sh"""
        for what, dealer in (("one C dealer", "./dealer"), ("one that sleeps", sleeper)):
            took = min(seconds_to_check(dealer, folder, "check-dealer") for _ in range(TRIES))
            target = f"under {DEALER_TARGET:g} s"
            met &= report(f"Checking {what}", f"{took:.2f} s", target, took < DEALER_TARGET)
    return met
