"""`bj-tourney replay`."""

import shlex
import sys
from itertools import islice
from typing import Annotated

from typer import Argument, Option

from blackjack.cli.app import emit, say
from blackjack.cli.options import RunFolder, whole_number, whole_option
from blackjack.errors import InputError

_LINES_AT_ONCE = 1000


def replay(
    folder: RunFolder,
    match: Annotated[
        int, Argument(metavar="MATCH", parser=whole_number, help="The match's number.")
    ],
    only_round: Annotated[
        int | None,
        whole_option("--round", help="Show this round only. With --stdin, stop after it."),
    ] = None,
    stdin: Annotated[
        str | None, Option(metavar="NAME", help="Print exactly what this player was sent.")
    ] = None,
) -> None:
    """Show a stored match hand by hand, without running a player."""
    from blackjack.reports.terminal.look import Look
    from blackjack.reports.terminal.replay import feed_advice, replay_lines
    from blackjack.runs.inputs.names import normal_name
    from blackjack.runs.replay import NotPlayed, load_match

    look = Look.of(sys.stdout)
    try:
        stored = load_match(folder, match)
    except NotPlayed as explanation:
        if stdin is not None or only_round is not None:
            raise
        emit(look.text(str(explanation)) + "\n")
        return
    if only_round is not None and not 1 <= only_round <= stored.last_round:
        raise InputError(
            f"--round must be from 1 to {stored.last_round:,} in match {match}, but is {only_round}"
        )

    if stdin is None:
        lines = replay_lines(stored, only_round, look)
        while some := list(islice(lines, _LINES_AT_ONCE)):
            emit(look.render(some))
        return
    stdin = normal_name(stdin)
    feed = stored.feed(stdin, only_round)
    emit(bytes(feed.stdin))
    command = ["bj-tourney", "replay", str(folder), str(match), "--stdin", stdin]
    command += [] if only_round is None else ["--round", str(only_round)]
    if stored.entrant(stdin).remote:
        say(f"It played from its own machine, started with: {' '.join(feed.arguments)}")
        return
    program = stored.entrant(stdin).program
    say(feed_advice(feed, program, shlex.join(command), stored.record.restarts))
