"""`bj-tourney init`: writes a small tournament, or the files that a student starts from."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from contextlib import ExitStack
from math import floor
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from blackjack.cli.app import emit
from blackjack.cli.options import GameOptions
from blackjack.errors import InputError
from blackjack.text import visible

if TYPE_CHECKING:
    from blackjack.game.rules import Game

_STARTERS = Path(__file__).parent.parent / "bots" / "starters"
_STUDENT_STARTERS = _STARTERS.with_name("student_starters")
_WORKFLOW = ".github/workflows/check.yml"


def init(
    directory: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", show_default=False, help="Where to write. By default the current folder."
        ),
    ] = Path(),
    student: Annotated[
        Literal["c", "python", "java"] | None,
        typer.Option(
            metavar="LANGUAGE", help="Write a student's starter instead, in c, python or java."
        ),
    ] = None,
    game_options: GameOptions = GameOptions(),  # noqa: B008
) -> None:
    """Write a small tournament to start from, or a student's starter.

    \b
    Examples:
      bj-tourney init my-class
      bj-tourney init --student c --rules casino starter
    """
    source = _git_source() if student else ""
    if student or game_options != GameOptions():
        from blackjack.config.game_keys import checked_options
        from blackjack.config.players_file import game_in

        keys = checked_options(game_options.game_keys())
        game = game_in(None, keys)
        files = _student_files(student, source, game, keys) if student else _tournament(game, keys)
    else:  # the usual first command loads no library
        files = _files_in(_STARTERS)
    shown = visible(str(directory))
    if taken := [name for name in files if os.path.lexists(directory / name)]:
        option = f"--student {student} " if student else ""
        raise InputError(
            f"{os.path.abspath(shown)} already holds {', '.join(taken)}, so nothing was written. "
            f"Name a new folder: bj-tourney init {option}DIR"
        )
    try:
        _write_all_or_none(directory, files)
    except OSError as error:
        reason = "it is not a folder" if os.path.isfile(directory) else error.strerror
        raise InputError(f"cannot write in {shown}: {reason}. Name another folder.") from None

    lines = [f"Wrote {visible(str(directory / name))}" for name in files]
    if student and not source:
        lines += ["", f"Before you push, set BJ_TOURNEY_SOURCE in {_WORKFLOW}."]
    lines += ["", "Next, see what to write first:" if student else "Next, run the tournament:", ""]
    if directory.resolve() != Path.cwd():
        lines.append(f"  cd {shlex.quote(shown)}")
    command = "make check" if student else "bj-tourney round-robin players.toml"
    emit("\n".join([*lines, f"  {command}\n"]))


def _files_in(folder: Path) -> dict[str, bytes]:
    # An installer may add a __pycache__ folder beside the starters.
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir()) if path.is_file()}


def _tournament(game: "Game", keys: Mapping[str, object]) -> dict[str, bytes]:
    from blackjack.game.rules import as_written

    files = _files_in(_STARTERS / "prompted" if game.protocol == "prompted" else _STARTERS)
    table = "".join(f"\n{as_written(*each)}" for each in keys.items())
    files["players.toml"] = files["players.toml"].replace(b"\n[game]", f"\n[game]{table}".encode())
    return files


def _student_files(
    language: str, source: str, game: "Game", keys: Mapping[str, object]
) -> dict[str, bytes]:
    from blackjack.config.game_keys import options_for
    from blackjack.odds.best_possible import best_edge

    shared, files = _files_in(_STUDENT_STARTERS), _files_in(_STUDENT_STARTERS / language)
    if game.protocol == "prompted":
        files |= _files_in(_STUDENT_STARTERS / "prompted" / language)
    options = " ".join(["GAME =", *options_for(keys)])
    files["Makefile"] += shared["checks.mk"].replace(b"GAME =", options.encode())
    files[".gitignore"] = shared["gitignore"]  # with its dot, it would apply to our own package
    best = 100 * best_edge(game)
    files[_WORKFLOW] = (
        shared["workflow.yml"]
        .replace(b'SOURCE: ""', f'SOURCE: "{source}"'.encode())
        .replace(b"-2.4%", b"%.1f%%" % best)
        .replace(b'"-3%"', b'"%g%%"' % (floor(2 * best - 1) / 2))  # half a percent lower, or more
    )
    return files


def _git_source() -> str:
    """Return the git URL and commit that we were installed from, or "" if none can be shared."""
    from importlib import metadata

    origin = json.loads(metadata.distribution("bj-tourney").read_text("direct_url.json") or "{}")
    vcs = origin.get("vcs_info", {})
    # Without "@" and "?", the URL has no place for a password or a token.
    if vcs.get("vcs") == "git" and re.fullmatch(r"https://[\w.:/~%-]+", origin["url"]):
        folder = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
        return f"git+{origin['url']}@{vcs['commit_id']}{folder}"
    return ""


def _write_all_or_none(directory: Path, files: dict[str, bytes]) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    with ExitStack() as undo:
        for name, content in files.items():
            for folder in (directory / parent for parent in reversed(Path(name).parents)):
                if not os.path.lexists(folder):
                    folder.mkdir()
                    undo.callback(folder.rmdir)
            mode = 0o777 if content.startswith(b"#!") else 0o666
            descriptor = os.open(directory / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            undo.callback((directory / name).unlink)
            with open(descriptor, "wb") as file:
                file.write(content)
        undo.pop_all()
