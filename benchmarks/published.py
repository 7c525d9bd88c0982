"""The best chart's edge through real pipes, beside each published one.

Those are from the simulations in Hugues Hoppe's notebook, github.com/hhoppe/blackjack.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks import harness
from blackjack.game.rules import as_written

TARGET = 0.0002
PRECISION = 0.00005

_EIGHT_DECKS = {"decks": 8, "surrender": "late", "reshuffle_below": 416}
PUBLISHED = [  # changes to the casino rules, and the edge in percent
    ({}, -0.641),
    ({"hit_soft_17": False}, -0.427),
    ({"surrender": "late"}, -0.556),
    ({"split_hands": 1}, -1.202),
    (_EIGHT_DECKS, -0.555),
    (_EIGHT_DECKS | {"hit_soft_17": False}, -0.357),
    (_EIGHT_DECKS | {"double_after_split": False}, -0.699),
    (_EIGHT_DECKS | {"split_hands": 2}, -0.610),
    (_EIGHT_DECKS | {"peek": False, "surrender": "never"}, -0.758),
    (_EIGHT_DECKS | {"natural_pays": "6:5"}, -1.913),
]


def bench_the_best_chart(folder: Path, keys: dict, precision: float) -> dict:
    """Return the best chart's row of a bench under the casino rules with these changes."""
    game = "\n".join(as_written(*each) for each in keys.items())
    command = json.dumps([sys.executable, str(harness.HERE / "best_chart.py")])
    (folder / "players.toml").write_text(
        f'[game]\nrules = "casino"\nrounds = 10000\nchips = {harness.CHIPS}\n{game}\n'
        f"[[player]]\ncommand = {command}\n"
    )
    arguments = ["bench", "players.toml", "--seed", 1, "--precision", precision]
    return harness.timed("bj-tourney", arguments, folder)[1]["standings"][0]


def run() -> bool:
    worst = 0.0
    for keys, percent in PUBLISHED:
        with tempfile.TemporaryDirectory(prefix="bj-bench-") as scratch:
            row = bench_the_best_chart(Path(scratch), keys, PRECISION)
        value, high = row["edge"]["value"], row["edge"]["high"]
        worst = max(worst, abs(value - percent / 100))
        measured = f"{100 * value:.4f} ± {100 * (high - value):.4f} in {row['hands']:7,} hands"
        print(f"published {percent:.3f}, measured {measured}: {keys or 'casino'}", flush=True)
    return harness.report("largest gap", f"{worst:.5f}", f"{TARGET} or less", worst <= TARGET)
