"""Deals one player the games that it is examined in, each to a fresh process."""

from blackjack.process.retry import RetryReason, run_with_retries
from collections.abc import Callable

from msgspec.structs import replace

from blackjack.classroom.check.evidence import Delivery, Evidence
from blackjack.classroom.check.hands import Script, ScriptedShoe
from blackjack.classroom.check.seat import ExaminedSeat
from blackjack.config.settings import Entrant, Settings
from blackjack.dealer.dealer import deal
from blackjack.dealer.strategy_seat import StrategySeat
from blackjack.faults import Fault
from blackjack.game.rules import MAX_DECKS, Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.process.retry import Doubt, retry_while_in_doubt

_FULL_GAME_ROUNDS = 200
_ROUNDS_IN_ONE_SHOE = 50  # of the largest size


class Games:
    def __init__(self, entrant: Entrant, settings: Settings) -> None:
        self._program = entrant.program
        self._shuffle_signal = entrant.shuffle_signal
        self._rules = settings.game
        self._timeouts = settings.timeouts
        self._own_doing = RetryReason.NONE

    async def scripted(
        self, script: Script, chips: int, decks: int, delivery: Delivery
    ) -> Evidence:
        rules = replace(self._rules, rounds=1000, decks=decks, chips=chips)
        return await self._deal(lambda: ScriptedShoe(rules, script).table, delivery)

    async def shuffled(self, delivery: Delivery) -> Evidence:
        return await self._deal(lambda: _table(self._rules, _FULL_GAME_ROUNDS), delivery)

    async def one_shuffled_shoe(self, delivery: Delivery) -> Evidence:
        """Deal a game that ends before a second shuffle, and so before any signal."""
        rules = replace(self._rules, decks=MAX_DECKS)
        return await self._deal(lambda: _table(rules, _ROUNDS_IN_ONE_SHOE), delivery)

    async def round_of_a_strategy(self) -> Fault | None:
        async def attempt() -> tuple[Fault | None, RetryReason]:
            seat = StrategySeat(self._program, self._timeouts)
            (fault,) = await deal(_table(self._rules, 1), [seat])
            return fault, seat.retry_reason

        return await run_with_retries(attempt)

    async def _deal(self, new_table: Callable[[], Table], delivery: Delivery) -> Evidence:
        """One that is killed in every try at a game kills itself, so later games get one try."""

        async def attempt() -> tuple[ExaminedSeat, RetryReason]:
            table = new_table()
            seat = ExaminedSeat(
                self._program, self._timeouts, table.game, delivery, self._shuffle_signal
            )
            await deal(table, [seat])
            return seat, seat.retry_reason & ~self._own_doing

        seat = await run_with_retries(attempt)
        self._own_doing |= seat.retry_reason & RetryReason.KILLED_FROM_OUTSIDE
        return seat.evidence


def _table(rules: Game, most_rounds: int) -> Table:
    rules = replace(rules, rounds=min(rules.rounds, most_rounds))
    return Table(rules, 1, Shoe(rules.decks, seed=1))
