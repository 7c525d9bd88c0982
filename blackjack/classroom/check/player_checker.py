"""Checks one entrant: a player of either protocol, or a strategy."""

import shlex

from msgspec.structs import replace

from blackjack.classroom.check.causes import explain_fault
from blackjack.classroom.check.classic_checker import ClassicChecker
from blackjack.classroom.check.game_runner import GameRunner
from blackjack.classroom.check.observed_game import ObservedGame
from blackjack.classroom.check.prompted_checker import PromptedChecker
from blackjack.classroom.checklist import PLAYER_CHECKS, Checklist, CheckReport
from blackjack.config.game_keys import as_options
from blackjack.config.settings import Entrant, Settings
from blackjack.faults import FaultKind


async def check_player(entrant: Entrant, settings: Settings, within: float | None) -> CheckReport:
    """Run all checks of a built entrant, but stop after `within` seconds."""
    if entrant.strategy:
        return await _check_strategy(entrant, settings)
    protocol = entrant.protocol_in(settings.game)
    checker = PromptedChecker if protocol == "prompted" else ClassicChecker
    return replace(await checker(entrant, settings).run(within), protocol=protocol)


async def _check_strategy(entrant: Entrant, settings: Settings) -> CheckReport:
    """Check only that a strategy builds and loads, because it does not use the protocol."""
    fault = await GameRunner(entrant, settings).strategy_fault()
    if fault and fault.kind is FaultKind.NO_START:
        observed = ObservedGame(settings.game, fault=fault, stderr=fault.stderr)
        only_starts = Checklist({"starts": PLAYER_CHECKS["starts"]})
        only_starts.fails(explain_fault(observed))
        return only_starts.report(entrant.name)
    command = shlex.join(["bj-lab", "run", *as_options(settings.game, usual_rules="lab")])
    why = f"it is a strategy, which does not speak the pipe protocol. Test it with `{command}`"
    return CheckReport(entrant.name, skipped=why)
