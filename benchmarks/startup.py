"""How soon `bjplayer` prints its first bet, beside the whole life of `python -c pass`."""

import compileall
import statistics
import subprocess
import sys
import time
from pathlib import Path

import blackjack

TARGET = 2.0
RUNS = 60
GAME = ["2", "1000", "6", "1000"]
BARE = "python -c pass"
COMMANDS = {
    BARE: [sys.executable, "-c", "pass"],
    "bjplayer": [str(Path(sys.executable).with_name("bjplayer")), *GAME],
    "bjplayer, as a tournament starts it": [
        *(sys.executable, "-I", "-m", "blackjack.bots.house"),
        *GAME,
    ],
}


def seconds_to_first_line(command: list[str]) -> float:
    """For a command that prints nothing, that is until it ends."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={}) as child:
        assert child.stdout is not None
        line = child.stdout.readline()
        seconds = time.perf_counter() - start
    if child.returncode or not (line.strip().isdigit() or command is COMMANDS[BARE]):
        raise RuntimeError(f"{command} printed {line!r} and ended with status {child.returncode}")
    return seconds


def run() -> bool:
    compileall.compile_dir(Path(blackjack.__file__).parent, quiet=1)
    times: dict[str, list[float]] = {name: [] for name in COMMANDS}
    for _ in range(RUNS):
        for name, command in COMMANDS.items():
            times[name].append(seconds_to_first_line(command))

    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    print(f"Time to the first bet, median of {RUNS} interleaved runs (target: {TARGET} at most)")
    for name, median in medians.items():
        print(f"  {name:<36}{median * 1000:6.1f} ms{median / medians[BARE]:7.2f}")
    return max(medians.values()) <= TARGET * medians[BARE]
