from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import Listeners, PipeSeat
from blackjack.dealer.timeouts import Timeouts
from blackjack.game.cards import parse_cards
from blackjack.game.rules import Game
from blackjack.game.table import Table
from blackjack.process.program import Program
from tests.stacked import StackedShoe

PATIENT = Timeouts(start=30, move=30)


async def play(folder, *commands, top="", timeouts=PATIENT, match=False, signals=True, **game):
    """Deal one game to real processes. Returns the table, the faults and each seat's stderr."""
    game = Game(**{"rounds": 10, "decks": 2, "chips": 100} | game)
    shoe = StackedShoe(game.decks, parse_cards(top), seed=1)
    table = Table(game, len(commands), shoe, stop_at_fault=match)
    stderr = [bytearray() for _ in commands]
    seats = [
        PipeSeat(
            Program(tuple(command), str(folder)),
            timeouts,
            shuffle_signal=signals,
            listeners=Listeners(on_stderr=said.extend),
        )
        for command, said in zip(commands, stderr, strict=True)
    ]
    faults = await deal(table, seats)
    return table, faults, [said.decode(errors="replace") for said in stderr]
