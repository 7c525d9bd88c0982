"""What the benchmarks share: the C baseline, C entrants, and timing a command on one core."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent
BIN = Path(sys.executable).parent
CHIPS = 100_000_000  # as the baseline gives: nobody goes broke
TRIES = 5  # the baseline swings by a third, so compare the best of several interleaved runs


@contextmanager
def workshop() -> Iterator[Path]:
    """A scratch folder with `floor` and `player` built in it."""
    if not shutil.which("cc"):
        sys.exit("The benchmarks need a C compiler, as `cc`.")
    with tempfile.TemporaryDirectory(prefix="bj-bench-") as scratch:
        for name in ("floor", "player"):
            subprocess.run(["cc", "-O2", "-o", name, HERE / f"{name}.c"], cwd=scratch, check=True)
        yield Path(scratch)


@contextmanager
def one_core() -> Iterator[None]:
    """Pins this process, and so all that it starts."""
    if not hasattr(os, "sched_setaffinity"):
        print("This system cannot pin processes, so the figures are for all its cores.")
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def baseline_rate(folder: Path, seats: int = 2, rounds: int = 50_000) -> float:
    """The C dealer's hands per second."""
    argv = ["./floor", str(rounds), *["./player"] * seats]
    return float(subprocess.run(argv, cwd=folder, capture_output=True, check=True).stdout)


def write_players(folder: Path, entrants: int, extra: str = "") -> Path:
    """A file of that many copies of the C player."""
    players = "".join(f'[[player]]\nname = "p{n}"\ncommand = "./player"\n' for n in range(entrants))
    path = folder / "players.toml"
    path.write_text(f"[game]\nchips = {CHIPS}\n{extra}\n{players}")
    return path


def timed(command: str, arguments: Sequence[object], folder: Path) -> tuple[float, dict]:
    """The wall time of a whole command, start-up included, and the results that it printed."""
    argv = [BIN / command, *map(str, arguments), "--json"]
    began = time.perf_counter()
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - began
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    results = json.loads(done.stdout)
    if faults := [fault for row in results["standings"] for fault in row["faults"]]:
        sys.exit(f"An honest player was faulted: {faults[0]}")
    return seconds, results


def round_robin_rate(players: Path, *options: object) -> float:
    """Hands per second."""
    arguments = ["round-robin", players, "--seed", 1, *options]
    seconds, results = timed("bj-tourney", arguments, players.parent)
    return sum(2 * match["rounds"] for match in results["matches"]) / seconds


def report(what: str, figure: str, target: str, met: bool) -> bool:
    print(f"{what}: {figure} (target: {target}) {'met' if met else 'MISSED'}", flush=True)
    return met
