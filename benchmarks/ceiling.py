"""The most that a dealer in Python could gain: the real table in a bare loop, on one core.

The loop blocks, and has no clock, limits, records or scoring. Start-up is not timed. With several
tables it writes to each before it reads from any, and the players run as SCHED_BATCH so that a
write does not switch to its reader. That is batching across tables at its best.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import zip_longest
from pathlib import Path

from benchmarks import harness
from blackjack.game.moves import HIT, STAND
from blackjack.game.protocol import move_prompt, player_arguments, result_lines
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import MOVE, SETTLED, Table

ROUNDS = 24_000  # at all tables together
BATCHES = (1, 2, 4, 8)
_ANSWERS = {b"2\n": 2, b"HIT\n": HIT, b"STAND\n": STAND}


def run() -> bool:
    baseline, rates = 0.0, dict.fromkeys(BATCHES, 0.0)
    with harness.workshop() as folder, harness.one_core():
        for _ in range(harness.TRIES):
            baseline = max(baseline, harness.baseline_rate(folder, rounds=ROUNDS))
            rates = {tables: max(best, _rate(folder, tables)) for tables, best in rates.items()}
    print(f"C baseline:  {baseline:9,.0f} hands/s")
    for tables, rate in rates.items():
        print(f"{tables} at a time: {rate:9,.0f} hands/s, {rate / baseline:.2f} of the baseline")
    return True  # it has no target: it says which targets can be met


def _rate(folder: Path, tables: int) -> float:
    game = Game(rounds=ROUNDS // tables, chips=harness.CHIPS)
    argv = [folder / "player", *player_arguments(game, 2)]
    with ExitStack() as players:

        def start() -> tuple[int, int]:
            player = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            players.enter_context(player)
            players.callback(player.kill)
            if tables > 1 and hasattr(os, "SCHED_BATCH"):
                os.sched_setscheduler(player.pid, os.SCHED_BATCH, os.sched_param(0))
            return player.stdin.fileno(), player.stdout.fileno()

        games = [
            _deal(Table(game, 2, Shoe(game.decks, seed)), [start(), start()])
            for seed in range(tables)
        ]
        began = time.perf_counter()
        for _ in zip_longest(*games):
            pass
        return 2 * ROUNDS / (time.perf_counter() - began)


def _deal(table: Table, pipes: list[tuple[int, int]]) -> Iterator[None]:
    """Gives way to the other tables before each read."""
    send, answer = table.play().send, None
    with suppress(StopIteration):
        while True:
            event, seat = send(answer)
            stdin, stdout = pipes[seat]
            if event is SETTLED:
                os.write(stdin, result_lines(table, table.places[seat]))
                continue
            if event is MOVE:
                os.write(stdin, move_prompt(table, table.places[seat]))
            yield
            answer = _ANSWERS[os.read(stdout, 128)]
