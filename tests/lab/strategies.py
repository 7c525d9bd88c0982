"""Strategies made to order, and games of them through the real build step and real pipes."""

from typing import NamedTuple

import anyio
from msgspec.structs import replace

from blackjack.builds.build import build_entrants
from blackjack.config.strategies import strategy_entrant
from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.strategy_seat import StrategySeat
from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import Fault
from blackjack.game.callbacks import Corrections
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from tests.support import LAB_GAME, require


def in_c(folder, top="", bet="return 1;", move="return 0;", shuffle="", card=""):
    require("cc")
    path = folder / "player4.c"
    path.write_text(
        f'#include "card.h"\n#include <stdlib.h>\n#include <unistd.h>\n{top}\n'
        'char play4_name[7] = "Test";\n'
        f"int play4_bet_init(int credit) {{ {bet} }}\n"
        "int play4_hit_or_stand(const struct CARD mine[], int n, const struct CARD dealer[], int m)"
        f" {{ {move} }}\n"
        f"void play4_shuffle() {{ {shuffle} }}\n"
        f"void play4_deal_one_card(const struct CARD cd) {{ {card} }}\n"
    )
    return path


def in_python(folder, top="", bet="return 1", move="return 0", shuffle="pass", card="pass"):
    path = folder / "strategy.py"
    path.write_text(
        f"from card import *\n{top}\n"
        f"def play4_bet_init(credit):\n    {bet}\n"
        f"def play4_hit_or_stand(mine, dealer):\n    {move}\n"
        f"def play4_shuffle():\n    {shuffle}\n"
        f"def play4_deal_one_card(cd):\n    {card}\n"
    )
    return path


class Played(NamedTuple):
    table: Table
    fault: Fault | None
    printed: str
    name: bytes
    corrections: Corrections


def play(source, *, shoe=None, env=None, move_timeout=30, **game):
    """Alone at a table, for 20 rounds unless `game` says otherwise."""
    game = replace(LAB_GAME, **{"rounds": 20} | game)
    (entrant,) = build_entrants(
        [strategy_entrant(source.name, source.parent, env or {}, game.decks)]
    )
    table = Table(game, 1, shoe or Shoe(game.decks, 1))
    printed, names = bytearray(), []
    listeners = Listeners(on_stderr=printed.extend)
    seat = StrategySeat(entrant.program, Timeouts(move=move_timeout), listeners=listeners)
    seat.on_name = names.append
    (fault,) = anyio.run(deal, table, [seat])
    return Played(table, fault, printed.decode(), b"".join(names), seat.corrections)
