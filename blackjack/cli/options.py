"""Options that several commands take, declared once so that they cannot drift apart."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Context, Exit, Option, Typer

from blackjack.cli.app import Status, emit, say
from blackjack.cli.help import GroupedCommand
from blackjack.config.fields import argument, parse_count, seconds
from blackjack.text import quoted
from blackjack.version import version_line

if TYPE_CHECKING:
    from blackjack.config.settings import Settings


def whole_number(typed: str | int) -> int:
    """Read a whole number, which may be written as `1,000,000` or `1e6`."""
    if isinstance(number := parse_count(str(typed)), int):
        return number
    raise BadParameter(f"{quoted(str(typed))} is not a whole number")


def _seconds(typed: str | float) -> float:
    try:
        return float(typed)
    except ValueError:
        raise BadParameter(f"{quoted(str(typed))} is not a number of seconds, as 2.5") from None


def whole_option(*names: str, help: str, metavar: str = "N") -> Any:
    return Option(*names, metavar=metavar, parser=whole_number, help=help, show_default=False)


def seconds_option(help: str, *names: str) -> Any:
    return Option(*names, metavar="SECONDS", parser=_seconds, help=help, show_default=False)


def _print_version(context: Context, wanted: bool) -> None:
    if wanted:
        emit(version_line(context.command_path))
        raise Exit


Version = Annotated[
    bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
]
Seed = Annotated[
    str | None,
    Option(
        "-s",
        "--seed",
        metavar="N",
        help="The same seed gives the same cards. By default it is random.",
    ),
]
Json = Annotated[
    bool, Option("--json", help="Print the results as JSON, and nothing else, on stdout.")
]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML, for a CI service.")]
Markdown = Annotated[
    Path | None, Option(metavar="FILE", help="Write a summary that fits a GitHub job's page.")
]
Anonymous = Annotated[
    bool, Option("--anonymous", help="Show pseudonyms in place of the entrants' names.")
]
Verbose = Annotated[
    bool, Option("-v", "--verbose", help="Show every line to and from a player, on stderr.")
]
Tables = Annotated[int | None, whole_option(help="Games at once, in all. By default 8 a core.")]
Players = Annotated[
    list[str],
    Argument(
        metavar="PLAYERS.toml | PLAYER...",
        help='A file of entrants, or programs, as ./mine or "python3 bot.py".',
    ),
]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
DryRun = Annotated[
    bool, Option("--dry-run", help="Print the run's size and an estimate of its time, and stop.")
]


@dataclass(frozen=True)
class NewRunOptions:
    seed: Seed = None
    rounds: Annotated[int | None, whole_option(help="Rounds in a game. By default 1,000.")] = None
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. By default a new one in runs/.")
    ] = None
    reuse: Annotated[
        Path | None,
        Option(metavar="DIR", help="Reuse an earlier run's seed, and its unchanged matches."),
    ] = None


RulesName = Annotated[
    str | None,
    Option("--rules", metavar="NAME", help="The rules to start from: classic, lab or casino."),
]
SetKeys = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change one key of [game], as surrender=late or chips=500. Repeatable.",
    ),
]
ProtocolName = Annotated[
    str | None,
    Option("--protocol", metavar="NAME", help="classic or prompted. By default as the rules need."),
]
Decks = Annotated[int | None, whole_option(help="Decks in the shoe. By default as the rules say.")]
MinBet = Annotated[int | None, whole_option(help="The table's smallest bet. By default 1.")]
MaxBet = Annotated[int | None, whole_option(help="The table's largest bet. By default no limit.")]


@dataclass(frozen=True)
class RuleOptions:
    rules: RulesName = None
    set: SetKeys = None
    decks: Decks = None
    min_bet: MinBet = None
    max_bet: MaxBet = None

    def game_keys(self, rounds: int | None = None) -> dict[str, Any]:
        return asdict(self) | {"rounds": rounds}


@dataclass(frozen=True)
class GameOptions(RuleOptions):
    protocol: ProtocolName = None


@dataclass(frozen=True)
class TimeoutOptions:
    start_timeout: Annotated[
        float | None, seconds_option("For a player's first bet. By default 10.")
    ] = None
    move_timeout: Annotated[
        float | None, seconds_option("For each later answer. By default 1.")
    ] = None
    game_timeout: Annotated[
        float | None, seconds_option("For a player's whole game. By default 30 per 1,000 rounds.")
    ] = None

    def given(self) -> dict[str, float]:
        """Return the keys of `[timeouts]` that these options set. Raises InputError."""
        return {
            key.removesuffix("_timeout"): argument(f"--{key.replace('_', '-')}", value, seconds)
            for key, value in asdict(self).items()
            if value is not None
        }

    def applied_to(self, settings: "Settings") -> "Settings":
        from msgspec.structs import replace

        return replace(settings, timeouts=replace(settings.timeouts, **self.given()))


@dataclass(frozen=True)
class ExecutionOptions:
    workers: Annotated[
        int | None, whole_option(help="Processes. By default one for each usable core.")
    ] = None
    tables: Tables = None
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None


@dataclass(frozen=True)
class LobbyOptions:
    listen: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help="Where remote entrants join. By default on loopback."),
    ] = None
    wait: Annotated[
        float | None,
        seconds_option("How long to wait for remote entrants. By default 300."),
    ] = None
    tls_cert: Annotated[
        Path | None, Option(metavar="FILE", help="Encrypt connections with this certificate.")
    ] = None
    tls_key: Annotated[
        Path | None, Option(metavar="FILE", help="The certificate's private key.")
    ] = None


@dataclass(frozen=True)
class OutputOptions:
    json: Json = False
    fail_on_fault: Annotated[
        bool, Option("--fail-on-fault", help="Exit with status 1 if any player faulted.")
    ] = False
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report as one web page.")] = (
        None
    )
    junit: Junit = None
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write the standings for a spreadsheet.")
    ] = None
    markdown: Markdown = None
    anonymous: Anonymous = False

    @property
    def files(self) -> dict[str, Path]:
        """The reports that were asked for, by the name of their option."""
        named = {"junit": self.junit, "csv": self.csv, "markdown": self.markdown, "html": self.html}
        return {form: path for form, path in named.items() if path is not None}


def words_of(options: OutputOptions | LobbyOptions) -> list[str]:
    """Return the words of a command line that give these options."""
    given = {key: value for key, value in asdict(options).items() if value not in (None, False)}
    return [
        word
        for key, value in given.items()
        for word in (f"--{key.replace('_', '-')}", *[str(value)] * (value is not True))
    ]


def needs_a_command(context: Context, version: Version = False) -> None:
    """Print the help and exit with status 2 if no command was given."""
    if context.invoked_subcommand is None:
        say(context.get_help())
        raise Exit(Status.BAD_INPUT)


def add_commands(app: Typer, *commands: Callable[..., None], heading: str | None = None) -> None:
    """Add commands to the app. Each summary is passed in, or typer would cut it short."""
    for command in commands:
        summary = (inspect.getdoc(command) or "").partition("\n\n")[0]
        add = app.command(cls=GroupedCommand, short_help=summary, rich_help_panel=heading)
        add(with_option_groups(command))


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that typer sees each field of a dataclass parameter as an option."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for parameter in inspect.signature(command).parameters.values():
        if is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += [
                inspect.Parameter(
                    f.name, parameter.KEYWORD_ONLY, default=f.default, annotation=f.type
                )
                for f in fields(parameter.annotation)
            ]
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def flattened(**values: Any) -> None:
        grouped = {
            name: group(**{field.name: values.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**values, **grouped)

    vars(flattened)["__signature__"] = inspect.Signature(parameters)
    flattened.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flattened
