"""How often a bench's 95% interval holds the true value, for each kind of player and precision.

The real bench plays in this process, with its own rules for learning and for stopping, once for
each seed. The truth comes from one much longer bench. No timing is involved, so the figures repeat
exactly. A bench that has not reached its precision after 60,000 rounds is stopped there.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import sqrt
from multiprocessing import get_context
from statistics import median

from benchmarks import harness, simulation
from blackjack.config.settings import BenchPlan
from blackjack.game.rules import Game
from blackjack.odds.estimates import Estimate

# These two show the limits of an interval, and have no target.
RARE = "the best chart with one rare mistake"
SELDOM = "the bet gain of one that raises only from a count of 10"
# Each makes a mover from a seed.
PLAYERS = {
    "the best chart": lambda _: simulation.by_chart(),
    "hits below 17": lambda _: simulation.hits_below(17),
    "hits below 12": lambda _: simulation.hits_below(12),
    "a counter": lambda _: simulation.by_the_count,
    "moves at random": simulation.at_random,
    RARE: lambda _: simulation.hits_soft_20_against_an_8,
}
# Each is the count for a ramp of bets from 2 to 24.
BETTORS = {
    "the bet gain of a Hi-Lo ramp": simulation.true_count,
    SELDOM: lambda table: 12 * (simulation.true_count(table) >= 10),
}
SEEDS = {0.01: 400, 0.002: 400, 0.0005: 200, 0.0001: 200}  # for each precision
MOST_ROUNDS = 60_000
TRUTH = BenchPlan(precision=1e-12, max_rounds=3_000_000)
SURPRISE = 3  # standard errors below 95%, at which a share misses


def _estimate(player: str, plan: BenchPlan, seed: int) -> tuple[Estimate, int]:
    if player in BETTORS:
        game = Game(chips=simulation.RICH, min_bet=2, max_bet=24)
        bettor = simulation.ramp(BETTORS[player])
        skill = simulation.bench(simulation.hits_below(17), plan, seed, game, bettor)
        return skill.bet_gain, skill.hands
    skill = simulation.bench(PLAYERS[player](seed), plan, seed)
    return skill.edge, skill.hands


def run() -> bool:
    least = SURPRISE
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as cores:
        truths = {name: cores.submit(_estimate, name, TRUTH, 2**32) for name in PLAYERS | BETTORS}
        for player, long_bench in truths.items():
            truth, _ = long_bench.result()
            print(f"{player}: {truth.value:+.6f} ± {truth.half_width:.6f}")
            for precision, seeds in SEEDS.items():
                plan = BenchPlan(precision=precision, max_rounds=MOST_ROUNDS)
                found = list(cores.map(partial(_estimate, player, plan), range(seeds), chunksize=8))
                share = sum(each.low <= truth.value <= each.high for each, _ in found) / seeds
                hands = median(hands for _, hands in found)
                print(
                    f"  to {precision:.2%}: {share:.1%} of {seeds}, {hands:,.0f} hands", flush=True
                )
                if player not in (RARE, SELDOM):
                    least = min(least, (share - 0.95) / sqrt(0.95 * 0.05 / seeds))
                if hands == MOST_ROUNDS:
                    break  # a finer precision would give the same benches
    figure = f"{least:+.1f} standard errors from 95%"
    return harness.report("the lowest share", figure, f"-{SURPRISE} or more", least >= -SURPRISE)
