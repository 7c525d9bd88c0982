"""`bj-tourney replay`."""

import shlex
import sys
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from blackjack.cli.app import emit, say
from blackjack.cli.options import RunFolder, whole_number, whole_option
from blackjack.errors import InputError
from blackjack.text import quoted, some_names

_LINES_AT_ONCE = 1000


def replay(
    folder: RunFolder,
    wanted: Annotated[
        list[str] | None,
        Argument(
            metavar="MATCH | ID | NAME [NAME]",
            help="A match's number, or its two players. One name, or a student's id in a grading, "
            "lists that entrant's matches.",
        ),
    ] = None,
    match: Annotated[
        int | None, whole_option(help="Show this match, even if a student's id is the same number.")
    ] = None,
    only_round: Annotated[
        int | None,
        whole_option("--round", help="Show this round only. With --stdin, stop after it."),
    ] = None,
    stdin: Annotated[
        str | None, Option(metavar="NAME", help="Print exactly what this player was sent.")
    ] = None,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the match as a page to watch. It opens at --round."),
    ] = None,
) -> None:
    """Show a match hand by hand, or list an entrant's matches.

    It reads the stored moves, and runs no player.

    \b
    Examples:
      bj-tourney replay grades student-05
      bj-tourney replay grades 5 --round 502
      bj-tourney replay final 3 --html match.html
    """
    from blackjack.reports.terminal.replay_view import history_lines
    from blackjack.runs.history import look_up
    from blackjack.terminal.look import Look

    if html and stdin is not None:
        raise InputError("give --html or --stdin, not both")
    if match is not None and not wanted:
        _show_match(folder, match, only_round, stdin, html)
        return
    if match is not None:
        raise InputError("give either a match's number, a name or an id, or else --match N")
    wanted = wanted or [_only_entrant(folder)]
    ids, one_match = _names_by_id(folder), (stdin, only_round, html) != (None, None, None)
    found, notes = look_up(folder, wanted, _as_number(wanted), ids, one_match)
    try:
        if isinstance(found, int):
            _show_match(folder, found, only_round, stdin, html)
        elif one_match:
            raise InputError(
                f"--round, --stdin and --html take one match, by its number or its two players. "
                f"Without them, this lists the matches of {quoted(found.name, 200)}, with their "
                "numbers"
            )
        else:
            command = ["bj-tourney", "replay", str(folder)]
            command += ["--match"] if any(map(str.isdigit, ids)) else []
            look = Look.of(sys.stdout)
            emit(look.render(history_lines(found, shlex.join(command), look)))
    finally:
        for note in notes:  # last, so that they are still on the screen after a long match
            say(note)


def _only_entrant(folder: Path) -> str:
    """Return the name of a run's one entrant. If it has several, raise InputError with them."""
    from blackjack.runs.storage.store import Store

    with closing(Store(folder)) as store:
        first, *others = [entrant.name for entrant in store.settings.entrants]
    if others:
        raise InputError(
            "give a match's number, or an entrant's name to list its matches. The entrants are "
            + some_names({quoted(name) for name in (first, *others)})
        )
    return first


def _names_by_id(folder: Path) -> dict[str, str]:
    """Map each id of the gradebook to its entrant. Only a grading has any."""
    from blackjack.runs.storage.folder import holds_a_grading

    if not holds_a_grading(folder):
        return {}
    from blackjack.classroom.grading.course import stored_course

    return stored_course(folder).names_by_id


def _as_number(words: list[str]) -> int | None:
    with suppress(BadParameter):
        return whole_number(" ".join(words))
    return None


def _show_match(
    folder: Path, match: int, only_round: int | None, stdin: str | None, html: Path | None
) -> None:
    from blackjack.dealer.pipe_seat import told_the_game
    from blackjack.reports.terminal.replay_view import feed_advice, replay_lines
    from blackjack.runs.replay import NotPlayed, load_match
    from blackjack.terminal.look import Look

    look = Look.of(sys.stdout)
    try:
        stored = load_match(folder, match)
    except NotPlayed as explanation:
        if stdin is not None or only_round is not None or html:
            raise
        emit(look.text(str(explanation)) + "\n")
        return
    if only_round is not None and not 1 <= only_round <= stored.last_round:
        raise InputError(
            f"--round must be from 1 to {stored.last_round:,} in match {match}, but is {only_round}"
        )

    if html:
        from blackjack.cli.outputs import write_page
        from blackjack.reports.html.match_page import html_match

        write_page(html, folder, lambda: html_match(stored, only_round))
        return
    if stdin is None:
        lines = replay_lines(stored, only_round, look)
        while some := list(islice(lines, _LINES_AT_ONCE)):
            emit(look.render(some))
        return
    stdin = stored.player_meant(stdin)
    feed = stored.feed(stdin, only_round)
    emit(bytes(feed.stdin))
    command = ["bj-tourney", "replay", str(folder), str(match), "--stdin", stdin]
    command += [] if only_round is None else ["--round", str(only_round)]
    if stored.entrant(stdin).remote:
        say(f"It played from its own machine, started with: {' '.join(feed.arguments)}")
        return
    entrant, game = stored.entrant(stdin), stored.job.game
    program = told_the_game(entrant.program, game, entrant.protocol_in(game))
    say(feed_advice(feed, program, shlex.join(command), stored.record.restarts))
