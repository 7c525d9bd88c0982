"""One game at the lab's table: the three computer players, and then the student."""

from collections.abc import Sequence

from msgspec.structs import replace

from blackjack.dealer.dealer import deal
from blackjack.dealer.seat import BotSeat, Seat
from blackjack.faults import Fault
from blackjack.game.corrections import Corrections
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.lab.opponents import computer_players
from blackjack.tournament.seeds import derive_seed

STUDENT = 3
"""The seat."""


class Session:
    """`finished` stays false if the game was cut short, by a key or a signal."""

    def __init__(self, game: Game, seed: int, name: str) -> None:
        self.game = game
        self.seed = seed
        shoe = Shoe(game.decks, derive_seed(seed, "lab"))
        self.table = Table(game, STUDENT + 1, shoe, stop_at_fault=True)
        bots = computer_players()
        self.names = [*bots, name]
        self.company: list[Seat] = [_Companion(bot) for bot in bots.values()]
        self.fault: Fault | None = None
        self.corrections = Corrections()  # of the student's answers
        self.finished = False

    def answers_given(self) -> int:
        return len(self.table.log.answers) - (self.table.places[STUDENT].dropped_in is not None)

    def rename(self, sent: bytes) -> None:
        """Names must differ, so a computer player gives way to a student with the same."""
        name = sent.decode(errors="surrogateescape")
        if name.isprintable():  # a `char *play4_name` sends the bytes of an address
            self.names[:] = [*(f"{n} 2" if n == name else n for n in self.names[:STUDENT]), name]

    async def play(self, seats: Sequence[Seat]) -> None:
        self.fault = (await deal(self.table, seats))[STUDENT]
        self.finished = True


class _Companion(BotSeat):
    def settle(self) -> None:
        """It does not play on without the student."""
        if not self.table.places[STUDENT].playing:
            self.table.game = replace(self.table.game, rounds=self.table.round)
