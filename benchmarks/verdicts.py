"""How often the better of two players wins a match, by chips and by edge.

Real programs play seeded matches of 1,000 rounds with 1,000 chips, once for each `decide_by`. The
better one is that with the higher edge. No timing is involved, so the figures repeat exactly.
"""

import subprocess
import sys
from math import sqrt
from pathlib import Path

import anyio
from msgspec.structs import replace

from benchmarks import harness
from blackjack.config.players_file import settings_from
from blackjack.config.settings import Settings
from blackjack.execution.pool import open_pool
from blackjack.process.event_loop import task_group
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.tournament.matches import pair

PLAYERS = harness.HERE.parent / "players"
TARGET = 0.95

# The matches of each, the better player, and the worse.
PAIRS = {
    "hits below 17, against below 12": (200, ["./player"], ["./timid"]),
    "the best chart at flat bets, against bold poor play": (
        50,
        [sys.executable, "-S", str(PLAYERS / "basic_chart.py")],
        [sys.executable, "-S", str(PLAYERS / "bold.py")],
    ),
}


async def _share_won(settings: Settings, matches: int) -> float:
    state, seeds, wins = RunState(settings), iter(range(matches)), 0

    async def keep_a_table_busy() -> None:
        nonlocal wins
        for seed in seeds:
            pairing = pair(seed, "verdicts", seed, 1, ["better", "worse"])
            outcome = (await executor.play(state.job_for(pairing))).outcome
            assert not any(outcome.faults), outcome
            wins += pairing.players[outcome.winner] == "better"

    async with open_pool(Progress(state), None, None) as executor, task_group() as tables:
        for _ in range(executor.tables):
            tables.start_soon(keep_a_table_busy)
    return wins / matches


def _settings(better: list[str], worse: list[str], folder: Path) -> Settings:
    players = [{"name": "better", "command": better}, {"name": "worse", "command": worse}]
    return settings_from({"player": players}, "round-robin", None, folder)


def run() -> bool:
    by_edge = []
    with harness.workshop() as folder:
        source = harness.HERE / "player.c"
        subprocess.run(["cc", "-O2", "-DSTAND_ON=12", "-o", folder / "timid", source], check=True)
        for title, (matches, better, worse) in PAIRS.items():
            print(f"{title}, {matches} matches:")
            settings = _settings(better, worse, folder)
            for decide_by in ("chips", "edge"):
                share = anyio.run(_share_won, replace(settings, decide_by=decide_by), matches)
                error = sqrt(share * (1 - share) / matches)
                print(f"  by {decide_by}, the better wins {share:.1%} (standard error {error:.1%})")
            by_edge.append(share)
    least = min(by_edge)
    return harness.report("least by edge", f"{least:.1%}", f"{TARGET:.0%} or more", least >= TARGET)
