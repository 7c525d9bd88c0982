"""`bj-tourney bench`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from blackjack.cli.app import warn_about_programs
from blackjack.cli.options import (
    DryRun,
    ExecutionOptions,
    GameOptions,
    NewRunOptions,
    OutputOptions,
    Players,
    TimeoutOptions,
    whole_option,
)


@dataclass(frozen=True)
class PrecisionOptions:
    precision: Annotated[
        str | None,
        Option(
            metavar="EDGE",
            help="Play until each edge is known to within plus or minus this. By default 0.2%.",
        ),
    ] = None
    max_rounds: Annotated[
        int | None,
        whole_option(help="Stop a player after this many rounds. By default 1,000,000."),
    ] = None


@dataclass(frozen=True)
class BenchOptions(PrecisionOptions):
    min_edge: Annotated[
        str | None,
        Option(metavar="EDGE", help="Fail a player whose whole interval is below this, as -3%."),
    ] = None
    min_bet_gain: Annotated[
        str | None,
        Option(metavar="GAIN", help="The same for the bet gain, such as 0.5%."),
    ] = None
    baseline: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Fail a player whose edge is worse than in this results.json, or run.",
        ),
    ] = None


def bench(
    players: Players,
    plan: BenchOptions,
    game: GameOptions,
    new: NewRunOptions,
    timeouts: TimeoutOptions,
    execution: ExecutionOptions,
    output: OutputOptions,
    dry: DryRun = False,
) -> None:
    """Measure each player's skill, with the luck taken out.

    Each player plays alone. Its edge is what it wins or loses in an average hand, at a bet of 1.
    Its bet gain is what it adds to that by changing its bet, as a card counter does.

    \b
    Examples:
      bj-tourney bench ./mine --min-edge -3%
      bj-tourney bench ./mine --rules casino --min-bet 2 --max-bet 24
    """
    from blackjack.cli.playing import start
    from blackjack.runs.run_settings import bench_settings

    warn_about_programs(players)
    settings = bench_settings(
        players,
        seed=new.seed,
        game=game.game_keys(new.rounds),
        reuse=new.reuse,
        **asdict(plan),
    )
    start(timeouts.applied_to(settings), new, execution, output, dry)
