"""What every command shares: how it prints, how it fails, and its exit status."""

import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterable
from difflib import get_close_matches
from enum import IntEnum
from pathlib import Path
from typing import NoReturn, TextIO, TypeVar

import typer

from blackjack import process
from blackjack.cli.help import GroupedApp
from blackjack.errors import HostError, InputError
from blackjack.text import quoted, visible

T = TypeVar("T")

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000  # imports make about that many objects, and no garbage

_COPY_SECONDS = 2.0  # a checkout or a copy writes a source and its program in any order

_stdout_failures: list[OSError] = []

CONTEXT_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


class Status(IntEnum):
    """A command's exit status. After a signal, the status is 128 plus the signal's number."""

    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    HOST_FAILED = 3


def new_app(description: str | None = None) -> typer.Typer:
    """Make an app whose help is plain text, which loads quickly and has no escape codes."""
    return typer.Typer(
        cls=GroupedApp,
        help=description,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings=CONTEXT_SETTINGS,
    )


def run_app(app: typer.Typer, name: str) -> NoReturn:
    """Run the command, and turn any error into a message and an exit status."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    process.is_a_command = True
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, no child's status can be read
    _prepare_streams()
    try:
        _exit(name, app(prog_name=name, standalone_mode=False) or Status.DONE)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else name
        if offered := getattr(error, "possibilities", None):  # typer's match on the dashes alone
            typed = vars(error)["option_name"]
            vars(error)["possibilities"] = get_close_matches(typed, offered, cutoff=0.75)
        problem = error.format_message()
        problem += "" if problem.endswith((".", "?")) else "."
        if context and problem.startswith("No such command") and "Did you mean" not in problem:
            problem += f" The commands are {', '.join(context.command.list_commands(context))}."
        _fail(name, f"{problem} See `{command} --help`.", Status.BAD_INPUT)
    except InputError as error:
        _fail(name, _with_notes(error), Status.BAD_INPUT)
    except (HostError, OSError, MemoryError) as error:
        _fail(name, _with_notes(error), Status.HOST_FAILED)
    except Exception:
        _fail(
            name,
            f"this is a bug in bj-tourney, and no player is to blame\n{traceback.format_exc()}",
            Status.HOST_FAILED,
        )
    finally:
        gc.freeze()  # without this, Python searches all memory for cycles as it exits


def say(text: str) -> None:
    """Print a line on stderr, with any control characters spelled out."""
    emit(visible(text, keep="\n") + "\n", sys.stderr)


def emit(content: str | bytes, stream: TextIO | None = None) -> None:
    """Write to `stream`, or to stdout. If the stream fails, the work continues without it.

    Output that is lost, as on a full disk, makes the exit status 3. The status does not change
    if the reader has left, as `head` does, or if stderr fails.
    """
    stream = stream or sys.stdout
    try:
        if isinstance(content, bytes):
            stream.flush()
            stream.buffer.write(content)
        else:
            stream.write(content)
        stream.flush()
    except OSError as error:
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            _stdout_failures.append(error)
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def run_until_stopped(work: Callable[[], Awaitable[T]], *, as_parent: bool = False) -> T:
    """Run `work` in an event loop. Ctrl-C, SIGTERM or SIGHUP cancels it, and raises `typer.Exit`.

    `as_parent` is for work that starts players in this process.
    """
    import anyio

    from blackjack.process.event_loop import run_as_parent, stop_signals

    async def main() -> T:
        async with stop_signals(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as stop:
            outcome = await work()
        if stop.signal:
            raise typer.Exit(128 + stop.signal)
        return outcome

    return run_as_parent(main) if as_parent else anyio.run(main)


def warn_about_programs(players: Iterable[str]) -> None:
    """Warn if a program may not be the one that is meant, as when its source is newer."""
    from blackjack.process.executable import source_of

    typed = dict.fromkeys(players)
    if {"bjplayer", "./bjplayer"} <= typed.keys():
        say(
            "Warning: bjplayer and ./bjplayer are both the file in this folder. For the player "
            f"that comes with bj-tourney, give its path: {Path(sys.argv[0]).with_name('bjplayer')}"
        )
    for player in typed:
        source = source_of(player, Path()) if os.path.isfile(player) else None
        if source and os.path.getmtime(source) > os.path.getmtime(player) + _COPY_SECONDS:
            say(
                f"Warning: {quoted(source, 200)} has changed since {quoted(player, 200)} was made. "
                "Compile it again."
            )


def _with_notes(error: Exception) -> str:
    return "\n".join([str(error) or "out of memory", *getattr(error, "__notes__", [])])


def _fail(name: str, message: str, status: Status) -> NoReturn:
    say(f"{name}: {message}")
    _exit(name, status)


def _prepare_streams() -> None:
    """Point each closed standard stream at /dev/null, so that no other file gets its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            nowhere = open(os.devnull, mode)  # noqa: SIM115
            os.set_inheritable(nowhere.fileno(), True)
            setattr(sys, name, nowhere)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # names are in any script


def _exit(name: str, status: int) -> NoReturn:
    """Flush both streams and exit. If Python's own flush failed, the status would become 120."""
    emit("", sys.stdout)
    if _stdout_failures and status in (Status.DONE, Status.GATE_FAILED):
        say(f"{name}: cannot write to stdout: {_stdout_failures[0].strerror}")
        status = Status.HOST_FAILED
    emit("", sys.stderr)
    sys.exit(status)
