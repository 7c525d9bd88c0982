"""Plays the real table and the real bench in this process, with players that are plain functions.

A mover or a bettor is called with the table and its place. The tests use these too.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from random import Random
from typing import TypeAlias

from blackjack.config.settings import BenchPlan, Entrant, Settings
from blackjack.execution.match import Recorder, table_to_play
from blackjack.game.cards import POINTS
from blackjack.game.moves import HIT, STAND, RuleSet
from blackjack.game.place import Place
from blackjack.game.rules import Game
from blackjack.game.table import BET, MOVE, SETTLED, Table
from blackjack.odds.estimates import Method, Skill
from blackjack.odds.positions import HANDS, RANK_OF, position_at, state_of
from blackjack.odds.values import best_values
from blackjack.process.program import Program
from blackjack.runs.state import RunState

Answerer: TypeAlias = Callable[[Table, Place], int | None]

RICH = 10**9

_HI_LO = bytes(1 if 2 <= points <= 6 else 2 if points in (1, 10) else 0 for points in POINTS)
_HI_LO += bytes(256 - len(_HI_LO))


def flat(table: Table, place: Place) -> int:
    return table.game.min_bet


def hits_below(limit: int) -> Answerer:
    return lambda table, place: HIT if place.total < limit else STAND


@cache
def by_chart(rules: RuleSet = RuleSet()) -> Answerer:  # noqa: B008
    best_move = best_values(rules).best_move
    return lambda table, place: best_move(position_at(place), RANK_OF[table.dealer[0]])


def hits_soft_20_against_an_8(table: Table, place: Place) -> int | None:
    if (place.total, POINTS[table.dealer[0]]) == (20, 8) and HANDS[state_of(place.cards)].soft:
        return HIT
    return by_chart(table.rules)(table, place)


def at_random(seed: int) -> Answerer:
    toss = Random(seed).random
    return lambda table, place: HIT if place.total < 21 and toss() < 0.5 else STAND


def true_count(table: Table) -> float:
    """Return the Hi-Lo count for each unseen deck."""
    tags = table.unseen_cards().translate(_HI_LO)
    return (tags.count(2) - tags.count(1)) * 52 / len(tags)


def by_the_count(table: Table, place: Place) -> int | None:
    """Play the best chart, but stand on hard 12 to 16 sooner when the count is high."""
    if 12 <= place.total <= 16 and not HANDS[state_of(place.cards)].soft:
        up = POINTS[table.dealer[0]]
        even = 2 * (14 - place.total) - 1.5 * (up - 1) if 2 <= up <= 6 else 5 * (16 - place.total)
        return STAND if true_count(table) > even + 6 * (up in (1, 7, 8, 9)) else HIT
    return by_chart(table.rules)(table, place)


def ramp(count: Callable[[Table], float]) -> Answerer:
    """Return a bettor of twice the count, rounded down, within the limits."""
    return lambda table, place: table.game.nearest_bet(2 * int(count(table) // 1), place.chips)


def steering() -> Answerer:
    """Return a mover that attacks the learning.

    It throws away the hands against whichever up cards have come too often. A chart that was learnt
    with hindsight would call those cards bad luck, and so raise its edge.
    """
    ups: Counter[int] = Counter()

    def move(table: Table, place: Place) -> int | None:
        up = RANK_OF[table.dealer[0]]
        if table.round == 1:
            ups.clear()
        ups[up] += len(place.cards) == 2
        is_frequent = 13 * ups[up] > ups.total() * (4 if up == 9 else 1)
        return (hits_below(21) if is_frequent else by_chart())(table, place)

    return move


def play_out(
    table: Table,
    movers: list[Answerer],
    bettor: Answerer = flat,
    on_settled: Answerer | None = None,
) -> Table:
    send, answer, places = table.play().send, None, table.places
    with suppress(StopIteration):
        while True:
            event, seat = send(answer)
            if event is MOVE:
                answer = movers[seat](table, places[seat])
            elif event is BET:
                answer = bettor(table, places[seat])
            elif event is SETTLED and on_settled:
                on_settled(table, places[seat])
    return table


def bench(
    mover: Answerer,
    plan: BenchPlan,
    seed: int = 1,
    game: Game = Game(chips=RICH),  # noqa: B008
    bettor: Answerer = flat,
    method: Method = Method.OWN_CHART,
) -> Skill:
    """Bench one player, with the real rules for learning and for stopping."""
    entrants = (Entrant("player", Program((), "")),)
    state = RunState(
        Settings(kind="bench", seed=seed, entrants=entrants, game=game, bench=plan, method=method)
    )
    while pairing := state.schedule.take_ready():
        job = state.job_for(pairing)
        recorder = Recorder(job, table := table_to_play(job))
        play_out(table, [mover], bettor)
        state.add_finished(recorder.finish([None]))
    return state.skills["player"]
