"""DOUBLE and SURRENDER from a player that speaks the pipe protocol."""

import sys

import pytest

from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import Listeners, PipeSeat
from blackjack.dealer.timeouts import Timeouts
from blackjack.game.cards import parse_cards
from blackjack.game.rules import Game
from blackjack.game.table import Table
from blackjack.process.program import Program
from tests.stacked import StackedShoe

# Follows a transcript: prints its own lines, and fails unless it reads the dealer's.
ACTOR = """
import sys
for line in sys.argv[1].split(";"):
    if line[0] == ">":
        print(line[2:], flush=True)
    else:
        assert input() == line[2:], line
"""


async def act(transcript, cards, **game):
    table = Table(
        Game(**{"rules": "lab", "rounds": 1} | game), 1, StackedShoe(4, parse_cards(cards))
    )
    program, lines = Program((sys.executable, "-S", "-c", ACTOR, transcript), "/"), []
    seat = PipeSeat(program, Timeouts(move=30), listeners=Listeners(on_line=lines.append))
    (fault,) = await deal(table, [seat])
    assert ";".join(lines) == transcript
    return fault, table.places[0].chips - table.game.chips


@pytest.mark.parametrize(
    ("transcript", "cards", "chips", "won"),
    [
        ("> 10;< 6S,5D|4C;> DOUBLE;< 9H;< WIN;< 4C,TD,5S", "6S 5D 4C TD 9H 5S", 5000, 20),
        ("> 10;< 6S,5D|TC;> DOUBLE;< TH;< WIN;< TC,TD", "6S 5D TC TD TH", 15, 15),
        ("> 10;< 2S,3D|TC;> HIT;< 9H;> DOUBLE;< KH;< BUST;< TC,TD", "2S 3D TC TD 9H KH", 5000, -20),
        ("> 10;< TS,6D|AC;> SURRENDER;< LOSS;< AC,8H", "TS 6D AC 8H", 5000, -5),
        ("> 5;< TS,2D|AC;> HIT;< 4D;> SURRENDER;< LOSS;< AC,KH", "TS 2D AC KH 4D", 5000, -3),
        ("> 10;< AS,KD|9C;> STAND;< WIN;< 9C,TH", "AS KD 9C TH", 5000, 15),
    ],
)
async def test_a_hand_under_lab_rules(transcript, cards, chips, won):
    assert await act(transcript, cards, chips=chips) == (None, won)


@pytest.mark.parametrize("move", ["DOUBLE", "SURRENDER"])
async def test_neither_move_is_allowed_at_21_or_under_classic_rules(move):
    at_21, _ = await act(f"> 10;< AS,KD|9C;> {move}", "AS KD 9C TH")
    classic, _ = await act(f"> 10;< 6S,5D|9C;> {move}", "6S 5D 9C TH", rules="classic")
    assert (at_21.kind, classic.kind) == ("illegal", "malformed")
    assert "not part of these rules" in classic.message
