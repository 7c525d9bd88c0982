"""`bj-lab run` and `bj-lab demo`: one game at the lab's table."""

import secrets
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from blackjack.cli.app import Status, emit, run_until_stopped
from blackjack.cli.options import Json, RuleOptions, Seed
from blackjack.errors import InputError
from blackjack.lab import USUAL_RULES
from blackjack.text import quoted

if TYPE_CHECKING:
    from blackjack.lab.play import LabGame, Plan

_HANDS = 5000
_MOST_HANDS = 1_000_000  # the whole game is held in memory, to be scored


@dataclass(frozen=True)
class TableOptions:
    hands: Annotated[
        str | None,
        Option(
            "--rounds", "--hands", metavar="N", help="Rounds to play, like N=. By default 5,000."
        ),
    ] = None
    delay: Annotated[
        str | None,
        Option(
            metavar="SECONDS", help="Time between steps, like T=. By default 1; 0 is full speed."
        ),
    ] = None
    seed: Seed = None
    json: Json = False


def run(
    words: Annotated[
        list[str],
        Argument(metavar="FILE [N=HANDS] [T=SECONDS]", help="A strategy, such as player4.c."),
    ],
    options: TableOptions,
    game: RuleOptions,
) -> None:
    """Build a strategy, show it playing, and say how good it is."""
    from blackjack.lab.play import StrategyGame

    plan, files = _plan(words, options)
    if len(files) != 1:
        given = ", ".join(map(quoted, files)) or "none"
        raise InputError(f"run takes one file, as in `bj-lab run player4.c N=100`, but got {given}")
    _play(StrategyGame(files[0], plan, game.game_keys(plan.hands)))


def demo(
    options: TableOptions,
    game: RuleOptions,
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="[c] [N=HANDS] [T=SECONDS]",
            help="With c, each decision shows the chance of drawing each rank or a lower one.",
        ),
    ] = None,
    advice: Annotated[
        bool, Option("--advice", help="Show the expected return of each move.")
    ] = False,
) -> None:
    """Play by hand: h hits, s stands, d doubles, p splits and r surrenders."""
    from blackjack.config.players_file import game_in
    from blackjack.lab.play import PersonGame

    plan, others = _plan(words or [], options)
    if unknown := [word for word in others if word.lower() != "c"]:
        raise InputError(
            f"demo takes c, N= and T=, but not {quoted(unknown[0])}. "
            "To see a strategy play, use `bj-lab run`"
        )
    played = game_in(None, game.game_keys(plan.hands), USUAL_RULES)
    _play(PersonGame(played, plan, chances=bool(others), advice=advice))


def _plan(words: Sequence[str], options: TableOptions) -> tuple["Plan", list[str]]:
    """Read the options and the words N= and T=. Return the plan and the other words."""
    from blackjack.config import fields
    from blackjack.lab.play import Plan

    def setting(key: str, flag: str, option: str | None, default: int) -> tuple[str, str]:
        given = [] if option is None else [(flag, option)]
        given += [(key, word[2:]) for word in words if word[:2].upper() == key]
        if len(given) > 1:
            raise InputError(f"the same setting is given as {given[0][0]} and {key}. Give it once")
        return given[0] if given else (key, str(default))

    # Nobody is watching a script that asks for JSON.
    usual_delay = 0 if options.json and not sys.stderr.isatty() else 1
    hands_name, count = setting("N=", "--rounds", options.hands, _HANDS)
    delay_name, seconds = setting("T=", "--delay", options.delay, usual_delay)
    seed = fields.argument("--seed", options.seed, fields.seed)
    plan = Plan(
        fields.argument(hands_name, fields.parse_count(count), fields.whole(1, _MOST_HANDS)),
        fields.argument(
            delay_name, fields.parse_number(seconds), fields.number(0, 3600, "a number of seconds")
        ),
        secrets.randbelow(10**9) if seed is None else seed,
        options.json,
        emit,
    )
    return plan, [word for word in words if word[:2].upper() not in ("N=", "T=")]


def _play(game: "LabGame") -> None:
    """Play the game and print its results, even if a signal stops it. Exit with its status."""
    try:
        run_until_stopped(game.play, as_parent=True)
    except typer.Exit:
        game.print_results()
        raise
    game.print_results()
    if game.session.fault:
        raise typer.Exit(Status.GATE_FAILED)
