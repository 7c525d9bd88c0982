"""`bjdealer`: one game at one table."""

import secrets
import shlex
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blackjack.cli.app import (
    CONTEXT_SETTINGS,
    emit,
    new_app,
    run_app,
    run_until_stopped,
    say,
    warn_about_programs,
)
from blackjack.cli.help import GroupedCommand
from blackjack.cli.options import (
    MaxBet,
    MinBet,
    ProtocolName,
    RulesName,
    Seed,
    SetKeys,
    TimeoutOptions,
    Verbose,
    Version,
    with_option_groups,
)
from blackjack.config import fields
from blackjack.config.commands import HOUSE_PLAYER, resolve, split_command
from blackjack.config.game_keys import add_key, as_options, checked_options, game_from
from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import Listeners, PipeSeat
from blackjack.dealer.prompted_seat import SEAT_FOR
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import InputError
from blackjack.game.rules import MAX_DECKS, MAX_SEATS, Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.process.executable import find_executable
from blackjack.process.program import CannotStart, Program
from blackjack.text import quoted

app = new_app()


@app.command(
    cls=GroupedCommand, context_settings=CONTEXT_SETTINGS | {"allow_interspersed_args": False}
)
@with_option_groups
def bjdealer(
    num_rounds: Annotated[str, Argument(help="Rounds to play.")],
    num_decks: Annotated[str, Argument(help="Decks in the shoe, 2 to 8, or 1 with other rules.")],
    chips: Annotated[str, Argument(help="Chips that each player starts with.")],
    players: Annotated[
        list[str],
        Argument(metavar="PLAYER...", help='One to eight programs, as ./mine or "python3 bot.py".'),
    ],
    limits: TimeoutOptions,
    seed: Seed = None,
    rules: RulesName = None,
    set: SetKeys = None,
    protocol: ProtocolName = None,
    hit_on_21: Annotated[bool, Option("--hit-on-21", help="Allow HIT at 21.")] = False,
    min_bet: MinBet = None,
    max_bet: MaxBet = None,
    verbose: Verbose = False,
    version: Version = False,
) -> None:
    """Deal one game of blackjack to player programs, and print how each ended.

    Put the options before the three numbers.

    \b
    Example:
      bjdealer -v 10 6 100 ./mine bjplayer
    """
    keys = checked_options({"rules": rules, "set": set, "protocol": protocol})
    # The assignment's dealer must refuse one deck, and takes larger numbers than a run does.
    decks, number = fields.whole(1 if keys else 2, MAX_DECKS), fields.whole(1, 2**63 - 1)
    arguments = {
        "rounds": fields.argument("num_rounds", num_rounds, number),
        "decks": fields.argument("num_decks", num_decks, decks),
        "chips": fields.argument("chips", chips, number),
        "hit_on_21": hit_on_21 or None,
        "min_bet": fields.argument("--min-bet", min_bet, number),
        "max_bet": fields.argument("--max-bet", max_bet, number),
    }
    for key, value in arguments.items():
        add_key(keys, key, value)
    game = game_from(keys, mistakes := fields.Mistakes(None))
    mistakes.raise_any()
    timeouts = Timeouts(**limits.given())
    shoe_seed = fields.argument("--seed", seed, fields.whole(0, 2**64 - 1))
    if shoe_seed is None:
        shoe_seed = secrets.randbits(64)
    if len(players) > MAX_SEATS:
        raise InputError(f"a table seats at most {MAX_SEATS} players, not {len(players)}")
    warn_about_programs(players)
    _play(game, shoe_seed, players, timeouts, verbose)


def _find(player: str) -> Program:
    if player.startswith("-") and not Path(player).exists():
        raise InputError(f"{quoted(player)} comes after the numbers. Put options before num_rounds")
    if player == HOUSE_PLAYER:
        with suppress(CannotStart):  # here, a bjplayer on PATH is preferred to our own
            return Program((str(find_executable(player, Path())),), str(Path.cwd()))
    try:
        return resolve(split_command(player, Path()), Path())
    except CannotStart as reason:
        raise InputError(str(reason)) from None


def _play(game: Game, seed: int, players: list[str], timeouts: Timeouts, verbose: bool) -> None:
    def seat(number: int, program: Program) -> PipeSeat:
        listeners = Listeners(
            on_stderr=lambda data: emit(data, sys.stderr),
            on_line=(lambda line: say(f"{number} {line}")) if verbose else None,
        )
        return SEAT_FOR[game.protocol](program, timeouts, listeners=listeners)

    table = Table(game, len(players), Shoe(game.decks, seed))
    table.drain_log()
    seats = [seat(*each) for each in enumerate(map(_find, players), start=1)]
    faults = run_until_stopped(partial(deal, table, seats), as_parent=True)

    for number, fault in enumerate(faults, start=1):
        if fault:
            lines = "".join(f"\n  {line}" for line in fault.transcript[-6:])
            say(f"bjdealer: Player {number} was dropped ({fault.kind}): {fault.message}{lines}")
    if dropped := [player for player, fault in zip(players, faults, strict=True) if fault]:
        words = [*as_options(game, ("min_bet", "max_bet", "protocol")), *dict.fromkeys(dropped)]
        say(f"To find the cause: bj-tourney check {shlex.join(words)}")
    emit("Game outcome:\n")
    for number, place in enumerate(table.places, start=1):
        ending = f"finished the game with {place.chips} chips" if place.chips else "is broke!"
        emit(f"Player {number} {ending}\n")


def main() -> None:
    run_app(app, "bjdealer")
