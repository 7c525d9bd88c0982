"""`bj-tourney init`: writes a small tournament that is ready to run."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from blackjack.cli.app import emit
from blackjack.errors import InputError
from blackjack.text import visible

_STARTERS = Path(__file__).parent.parent / "bots" / "starters"


def init(
    directory: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", show_default=False, help="Where to write. By default the current folder."
        ),
    ] = Path(),
) -> None:
    """Write a players.toml and starter players that are ready to run."""
    # An installer may add a __pycache__ folder beside the starters.
    files = {path.name: path.read_bytes() for path in sorted(_STARTERS.iterdir()) if path.is_file()}
    shown = visible(str(directory))
    if taken := [name for name in files if os.path.lexists(directory / name)]:
        raise InputError(
            f"{os.path.abspath(shown)} already holds {', '.join(taken)}, so nothing was written. "
            "Name a new folder: bj-tourney init DIR"
        )
    try:
        _write_all_or_none(directory, files)
    except OSError as error:
        reason = "it is not a folder" if os.path.isfile(directory) else error.strerror
        raise InputError(f"cannot write in {shown}: {reason}. Name another folder.") from None

    lines = [f"Wrote {visible(str(directory / name))}" for name in files]
    lines += ["", "Next, run the tournament:", ""]
    if directory.resolve() != Path.cwd():
        lines.append(f"  cd {shlex.quote(shown)}")
    emit("\n".join([*lines, "  bj-tourney round-robin players.toml\n"]))


def _write_all_or_none(directory: Path, files: dict[str, bytes]) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    written: list[Path] = []
    try:
        for name, content in files.items():
            mode = 0o777 if content.startswith(b"#!") else 0o666
            descriptor = os.open(directory / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            written.append(directory / name)
            with open(descriptor, "wb") as file:
                file.write(content)
    except OSError:
        for path in written:
            path.unlink()
        raise
