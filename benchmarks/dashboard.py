"""The share of a core that the dashboard takes, at its dearest.

The dashboard runs alone for 20 seconds on a pseudo-terminal of 200x60. It shows a round robin of
300 entrants with nearly all of its 44,850 matches recorded (the outcomes are made up) and 16 tables
in play. The figure is the process's CPU time over the wall time, the first picture included.
"""

import os
import subprocess
import termios
import time
from pathlib import Path
from typing import TextIO

import anyio

from benchmarks.harness import report, workshop, write_players
from blackjack.config.players_file import settings_for
from blackjack.execution.table_view import HandView, SeatView, TableView
from blackjack.game.cards import parse_cards
from blackjack.reports.terminal.dashboard import show_dashboard
from blackjack.reports.terminal.log import Log
from blackjack.reports.terminal.watch import board_for
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.tournament.matches import DecidedBy, Outcome

TARGET = 0.05
SECONDS = 20
ENTRANTS, TABLES = 300, 16


def nearly_finished(players: Path) -> Progress:
    progress = Progress(RunState(settings_for(players, "round-robin", seed=1)))
    schedule = progress.state.schedule
    while len(progress.in_play) < TABLES and (pairing := schedule.take_ready()):
        if schedule.undecided > ENTRANTS:
            schedule.record(pairing, Outcome(pairing.seed % 2, DecidedBy.COIN))
            continue
        hand = parse_cards("TH 2S 7D")
        seats = tuple(
            SeatView(name, 1000, 5, (HandView(hand, None),), True) for name in pairing.players
        )
        progress.begin(pairing.id)
        progress.see(TableView(pairing.id, 500, 998, hand[:1], seats))
    return progress


async def share_of_a_core(progress: Progress, terminal: TextIO) -> float:
    board = board_for(progress.state)
    began, cpu_before = time.monotonic(), time.process_time()
    with anyio.move_on_after(SECONDS):
        await show_dashboard(progress, board, Log(progress, board, terminal), terminal)
    return (time.process_time() - cpu_before) / (time.monotonic() - began)


def run() -> bool:
    with workshop() as folder:
        progress = nearly_finished(write_players(folder, ENTRANTS))
    os.environ["TERM"] = "xterm-256color"
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (60, 200))
    quiet = subprocess.DEVNULL
    with (
        subprocess.Popen(["cat"], stdin=master, stdout=quiet, stderr=quiet),
        open(slave, "w", encoding="utf-8") as terminal,
    ):
        share = anyio.run(share_of_a_core, progress, terminal)
    os.close(master)
    return report("Dashboard", f"{share:.1%} of a core", f"{TARGET:.0%} at most", share <= TARGET)
