"""`bj-lab run` and `bj-lab demo`: one game at the lab's table."""

import secrets
import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, NamedTuple, TextIO

import typer
from typer import Argument, BadParameter, Option

from blackjack.cli.app import STOP_SIGNALS, Status, emit, exit_by_signal, say
from blackjack.cli.options import Json, Seed, whole_number
from blackjack.errors import InputError
from blackjack.text import quoted

if TYPE_CHECKING:
    from blackjack.lab.games import Outlet
    from blackjack.lab.session import Session

_HANDS = 5000
_MOST_HANDS = 1_000_000  # the whole game is held in memory, to be scored
_LINES_RECALLED = 8


@dataclass(frozen=True)
class TableOptions:
    hands: Annotated[
        str | None,
        Option("--hands", "--rounds", metavar="N", help="Hands to play, as N=. By default 5,000."),
    ] = None
    delay: Annotated[
        str | None,
        Option(metavar="SECONDS", help="Between steps, as T=. By default 1; 0 is full speed."),
    ] = None
    seed: Seed = None
    json: Json = False


class _Plan(NamedTuple):
    hands: int
    delay: float
    seed: int
    other_words: list[str]


def run(
    words: Annotated[
        list[str],
        Argument(metavar="FILE [N=HANDS] [T=SECONDS]", help="A strategy, as player4.c."),
    ],
    options: TableOptions,
) -> None:
    """Build a strategy, show it playing, and say how good it is."""
    from blackjack.faults import FaultKind
    from blackjack.lab.entry import built, lab_settings
    from blackjack.lab.games import play_strategy
    from blackjack.lab.printed import Printed
    from blackjack.lab.session import Session
    from blackjack.process import host

    plan = _plan(words, options)
    if len(plan.other_words) != 1:
        given = ", ".join(map(quoted, plan.other_words)) or "none"
        raise InputError(f"run takes one file, as in `bj-lab run player4.c N=100`, but got {given}")
    settings = lab_settings(plan.other_words, "lab", rounds=plan.hands)
    entrant, warnings = built(settings.entrants[0])
    if warnings:
        say(warnings)
    for cpu in host.allowed_cpus()[:1]:
        host.pin_to(cpu)
    session = Session(settings.game, plan.seed, entrant.name)
    printed = Printed(session.answers_given)
    outlets = _outlet(sys.stderr if options.json else sys.stdout), _outlet(sys.stderr)
    stopped_by = _play(
        partial(play_strategy, session, entrant.program, plan.delay, printed, *outlets)
    )
    last_lines = printed.last(_LINES_RECALLED)
    if session.fault and session.fault.kind is FaultKind.NO_START:
        if last_lines:
            say("\n".join(last_lines))
        raise InputError(f"{quoted(plan.other_words[0], 200)} {session.fault.message}")
    _finish(session, options, stopped_by, last_lines)


def demo(
    options: TableOptions,
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="[c] [N=HANDS] [T=SECONDS]",
            help="With c, each decision shows the chance of drawing each rank or a lower one.",
        ),
    ] = None,
    advice: Annotated[
        bool, Option("--advice", help="Show the exact expected return of each move.")
    ] = False,
) -> None:
    """Play by hand: h hits, s stands, d doubles and r surrenders."""
    from msgspec.structs import replace

    from blackjack.game.rules import LAB_GAME
    from blackjack.lab.games import play_in_person
    from blackjack.lab.narrator import YOU
    from blackjack.lab.session import Session

    plan = _plan(words or [], options)
    if unknown := [word for word in plan.other_words if word.lower() != "c"]:
        raise InputError(
            f"demo takes c, N= and T=, but not {quoted(unknown[0])}. "
            "To see a strategy play, use `bj-lab run`"
        )
    session = Session(replace(LAB_GAME, rounds=plan.hands), plan.seed, YOU)
    show = _outlet(sys.stderr if options.json else sys.stdout)
    playing = partial(play_in_person, chances=bool(plan.other_words), advice=advice)
    _finish(session, options, _play(partial(playing, session, plan.delay, show)))


def _plan(words: Sequence[str], options: TableOptions) -> _Plan:
    from blackjack.config import fields

    # Nobody is watching a script that asks for JSON.
    usual_delay = 0 if options.json and not sys.stderr.isatty() else 1
    given: dict[str, list[tuple[str, str]]] = {
        "N=": [] if options.hands is None else [("--hands", options.hands)],
        "T=": [] if options.delay is None else [("--delay", options.delay)],
    }
    others = []
    for word in words:
        if (key := word[:2].upper()) in given:
            given[key].append((key, word[2:]))
        else:
            others.append(word)
    for key, values in given.items():
        if len(values) > 1:
            raise InputError(f"{values[0][0]} and {key} say the same thing. Give it once")
    hands, delay = ("N=", str(_HANDS)), ("T=", str(usual_delay))
    seed = fields.argument("--seed", options.seed, fields.seed)
    hands_name, count = next(iter(given["N="]), hands)
    delay_name, seconds = next(iter(given["T="]), delay)
    return _Plan(
        fields.argument(hands_name, _as_count(count), fields.whole(1, _MOST_HANDS)),
        fields.argument(
            delay_name, _as_number(seconds), fields.number(0, 3600, "a number of seconds")
        ),
        secrets.randbelow(10**9) if seed is None else seed,
        others,
    )


def _as_count(text: str) -> int | str:
    """As any command reads one. A file's check is stricter, and would refuse `5,000`."""
    try:
        return whole_number(text)
    except BadParameter:
        return text


def _as_number(text: str) -> float | str:
    """`.5` is one too."""
    try:
        return float(text)
    except ValueError:
        return text


def _outlet(stream: TextIO) -> "Outlet":
    from blackjack.lab.games import Outlet

    return Outlet(stream, lambda text: emit(text, stream))


def _play(game: Callable[[], Awaitable[None]]) -> int | None:
    """The signal that stopped it, if one did."""
    from blackjack.process.event_loop import run_as_parent, stop_signals

    async def until_stopped() -> int | None:
        async with stop_signals(*STOP_SIGNALS) as stop:
            await game()
        return stop.signal

    return run_as_parent(until_stopped)


def _finish(
    session: "Session", options: TableOptions, stopped_by: int | None, printed: Sequence[str] = ()
) -> None:
    from blackjack.lab.results import score
    from blackjack.lab.summary import summary
    from blackjack.terminal.look import Look

    scored = score(session)
    if options.json:
        emit(scored.document.to_json())
    stream = sys.stderr if options.json else sys.stdout
    if not options.json or stream.isatty() or session.fault:
        look = Look.of(stream)
        emit(look.render(summary(scored, look, printed)), stream)
    if stopped_by:
        exit_by_signal(stopped_by)
    if session.fault:
        raise typer.Exit(Status.GATE_FAILED)
