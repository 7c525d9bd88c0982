"""Checks a dealer in the test's own process, with a shorter first game."""

import anyio

from blackjack.classroom.checklist import DEALER_CHECKS
from blackjack.classroom.dealer_check import dealer_checker
from blackjack.config.settings import Entrant
from blackjack.dealer.timeouts import Timeouts
from blackjack.process import orphans
from blackjack.process.program import Access, Limits, Program


async def examine(
    monkeypatch, folder, *argv, only=DEALER_CHECKS, strict=False, patience=30, rounds=250, **more
):
    """`more` holds `game`, `within`, `tables` or keys of [limits]."""
    long_game = dealer_checker._LONG_GAME._replace(rounds=rounds, decks=2)
    monkeypatch.setattr(dealer_checker, "_LONG_GAME", long_game)
    timeouts = Timeouts(start=patience, game=more.pop("game", None))
    within, tables = more.pop("within", None), anyio.CapacityLimiter(more.pop("tables", 4))
    program = Program(
        tuple(map(str, argv)), str(folder), limits=Limits(**more), access=Access((str(folder),))
    )
    demands = dealer_checker.Demands(tuple(only), strict)
    with orphans.adopting():
        dealer = Entrant("dealer", program)
        return await dealer_checker.check_dealer(dealer, timeouts, demands, tables, within)
