"""Options that several commands take, declared once so that they cannot drift apart."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

PlayersFile = Annotated[Path, Argument(metavar="PLAYERS.toml", help="The file of entrants.")]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
DryRun = Annotated[
    bool, Option("--dry-run", help="Print the run's size and an estimate of its time, and stop.")
]


@dataclass(frozen=True)
class NewRunOptions:
    seed: Annotated[
        str | None, Option(metavar="N", help="Decides all cards and draws. Random by default.")
    ] = None
    rounds: Annotated[int | None, Option(metavar="N", help="Rounds in a game.")] = None
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. By default a new one in runs/.")
    ] = None
    reuse: Annotated[
        Path | None,
        Option(metavar="DIR", help="Take an earlier run's seed, and its unchanged matches."),
    ] = None


@dataclass(frozen=True)
class ExecutionOptions:
    workers: Annotated[
        int | None, Option(metavar="N", help="Processes. By default one for each usable core.")
    ] = None
    tables: Annotated[
        int | None, Option(metavar="N", help="Games at once, in all. By default 8 a worker.")
    ] = None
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
        Option(metavar="SECONDS", help="How long to wait for remote entrants. By default 300."),
    ] = None
    tls_cert: Annotated[
        Path | None, Option(metavar="FILE", help="Encrypt their links, with this certificate.")
    ] = None
    tls_key: Annotated[
        Path | None, Option(metavar="FILE", help="The certificate's private key.")
    ] = None


@dataclass(frozen=True)
class OutputOptions:
    json: Annotated[
        bool, Option("--json", help="Print the results document, and nothing else, on stdout.")
    ] = False
    fail_on_fault: Annotated[
        bool, Option("--fail-on-fault", help="Exit with status 1 if any player faulted.")
    ] = False
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report as one web page.")] = (
        None
    )
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Write JUnit XML, a test case for each player.")
    ] = None
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write the standings for a spreadsheet.")
    ] = None
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Write a summary that fits a GitHub job's page.")
    ] = None
    anonymous: Annotated[
        bool, Option("--anonymous", help="Use pseudonyms on stdout and in those files.")
    ] = False

    @property
    def files(self) -> dict[str, Path]:
        """The reports that were asked for, by format."""
        named = {"junit": self.junit, "csv": self.csv, "markdown": self.markdown, "html": self.html}
        return {form: path for form, path in named.items() if path is not None}


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each dataclass parameter as parameters of the command's own."""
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
