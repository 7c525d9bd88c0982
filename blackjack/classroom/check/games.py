"""Deals one player the games that it is examined in, each to a fresh process."""

from collections.abc import Callable

from msgspec.structs import replace

from blackjack.classroom.check.evidence import Delivery, Evidence
from blackjack.classroom.check.hands import Script, ScriptedShoe
from blackjack.classroom.check.seat import ExaminedSeat
from blackjack.dealer.dealer import deal
from blackjack.dealer.strategy_seat import StrategySeat
from blackjack.faults import Fault
from blackjack.game.rules import MAX_DECKS
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.runs.settings import Entrant, Settings
from blackjack.transport.doubt import Doubt, until_sure

_FULL_GAME_ROUNDS = 200


class Games:
    def __init__(self, entrant: Entrant, settings: Settings) -> None:
        self._program = entrant.program
        self._rules = settings.game
        self._timeouts = settings.timeouts
        self._own_doing = Doubt.NONE

    async def scripted(
        self, script: Script, chips: int, delivery: Delivery, signals: bool
    ) -> Evidence:
        rules = replace(self._rules, rounds=1000, decks=MAX_DECKS, chips=chips)
        return await self._deal(lambda: ScriptedShoe(rules, script).table, delivery, signals)

    async def shuffled(self, delivery: Delivery, signals: bool = False) -> Evidence:
        return await self._deal(lambda: self._table(_FULL_GAME_ROUNDS), delivery, signals)

    async def round_of_a_strategy(self) -> Fault | None:
        async def attempt() -> tuple[Fault | None, Doubt]:
            seat = StrategySeat(self._program, self._timeouts)
            (fault,) = await deal(self._table(1), [seat])
            return fault, seat.doubt

        return await until_sure(attempt)

    def _table(self, most_rounds: int) -> Table:
        rules = replace(self._rules, rounds=min(self._rules.rounds, most_rounds))
        return Table(rules, 1, Shoe(rules.decks, seed=1))

    async def _deal(
        self, new_table: Callable[[], Table], delivery: Delivery, signals: bool
    ) -> Evidence:
        """One that is killed in every try at a game kills itself, so later games get one try."""

        async def attempt() -> tuple[ExaminedSeat, Doubt]:
            seat = ExaminedSeat(self._program, self._timeouts, delivery, signals)
            await deal(new_table(), [seat])
            return seat, seat.doubt & ~self._own_doing

        seat = await until_sure(attempt)
        self._own_doing |= seat.doubt & Doubt.STRUCK_DOWN
        return seat.evidence
