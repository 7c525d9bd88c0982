"""`bj-lab`: the strategy lab. Each command imports what it needs when it runs."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from blackjack.cli import lab_table
from blackjack.cli.app import emit, new_app, run_app
from blackjack.cli.bench import PrecisionOptions
from blackjack.cli.options import (
    Decks,
    DryRun,
    ExecutionOptions,
    NewRunOptions,
    OutputOptions,
    RuleOptions,
    RulesName,
    SetKeys,
    add_commands,
    needs_a_command,
)
from blackjack.lab import USUAL_RULES
from blackjack.text import visible

app = new_app("Write a blackjack strategy as four functions, watch it play, and measure it.")


def new(
    file: Annotated[
        str | None,
        Argument(
            metavar="[FILE]",
            help="A .c or .py file, or the word c or python. By default player4.c.",
        ),
    ] = None,
    example: Annotated[
        str,
        Option(
            metavar="EXAMPLE", show_default=False, help="plain, chart or hilo. By default plain."
        ),
    ] = "plain",
) -> None:
    """Write a starter strategy, in C or Python."""
    from blackjack.lab.strategy_files import write_starter

    path = visible(str(write_starter(file, example)))
    emit(f"Wrote {path}. To watch it play:\n\n  bj-lab run {shlex.quote(path)}\n")


def compare(
    strategies: Annotated[
        list[str],
        Argument(metavar="STRATEGY...", help="Files, or the examples plain, chart and hilo."),
    ],
    plan: PrecisionOptions,
    game: RuleOptions,
    new: NewRunOptions,
    execution: ExecutionOptions,
    output: OutputOptions,
    dry: DryRun = False,
) -> None:
    """Rank strategies by their edge, with intervals. Each plays alone, on the same cards."""
    from blackjack.cli.playing import start
    from blackjack.lab.strategy_files import lab_settings
    from blackjack.runs.bench_schedule import BenchSchedule
    from blackjack.runs.run_settings import as_bench, reusing

    settings = lab_settings(
        strategies, BenchSchedule.kind, seed=new.seed, game=game.game_keys(new.rounds)
    )
    settings = reusing(new.reuse, settings, new.seed is not None)
    settings = as_bench(settings, precision=plan.precision, max_rounds=plan.max_rounds)
    start(settings, new, execution, output, dry)


def chart(
    file: Annotated[
        Path | None,
        Argument(metavar="[PLAYERS.toml]", help="Take the rules from this file's [game]."),
    ] = None,
    rules: RulesName = None,
    set: SetKeys = None,
    decks: Decks = None,
) -> None:
    """Compute and print the best play for any rules, by default the lab's."""
    from blackjack.config.players_file import game_in
    from blackjack.lab.chart import chart_lines
    from blackjack.terminal.look import Look

    game = game_in(file, {"rules": rules, "set": set, "decks": decks}, USUAL_RULES)
    look = Look.of(sys.stdout)
    emit(look.render(chart_lines(game, look)))


add_commands(app, new, lab_table.run, lab_table.demo, compare, chart)
app.callback(invoke_without_command=True)(needs_a_command)


def main() -> None:
    run_app(app, "bj-lab")
