"""How often the better of two players wins a match: by chips, and by edge with each method.

Real programs play seeded matches of 1,000 rounds with 1,000 chips. The better one is that with the
higher edge. No timing is involved, so the figures repeat exactly. Each of the single mistakes costs
0.001. The last comes up in only three matches of four, so no method can meet the target with it.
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
from blackjack.odds.estimates import Method
from blackjack.process.event_loop import task_group
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.tournament.matches import pair

PLAYERS = harness.HERE.parent / "players"
TARGET = 0.95

CHART = [sys.executable, "-S", str(PLAYERS / "basic_chart.py")]
MISTAKE = [sys.executable, str(harness.HERE / "one_mistake.py")]
RARE = "the best chart, against one that hits soft 20 against an 8"

# The matches of each, the better player, and the worse.
PAIRS = {
    "hits below 17, against below 12": (200, ["./player"], ["./timid"]),
    "the best chart at flat bets, against bold poor play": (
        50,
        CHART,
        [sys.executable, "-S", str(PLAYERS / "bold.py")],
    ),
    "the best chart, against one that hits hard 14 against a 4": (
        400,
        CHART,
        [*MISTAKE, "14", "0", "4"],
    ),
    RARE: (200, CHART, [*MISTAKE, "20", "1", "8"]),
}
RULES = {
    "chips": {"decide_by": "chips"},
    "edge with method 1": {"decide_by": "edge", "method": Method.BEST_CHART},
    "edge": {"decide_by": "edge"},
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
            for rule, changes in RULES.items():
                share = anyio.run(_share_won, replace(settings, **changes), matches)
                error = sqrt(share * (1 - share) / matches)
                print(f"  by {rule}, the better wins {share:.1%} (standard error {error:.1%})")
            if title != RARE:
                by_edge.append(share)
    least = min(by_edge)
    return harness.report("least by edge", f"{least:.1%}", f"{TARGET:.0%} or more", least >= TARGET)
