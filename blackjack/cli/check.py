"""`bj-tourney check`, and the steps that it shares with `check-dealer`."""

import os
import stat
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import typer

from blackjack.cli.app import Status, emit, run_until_stopped, say, warn_about_programs
from blackjack.cli.options import (
    GameOptions,
    Json,
    Junit,
    Markdown,
    OutputOptions,
    Players,
    Tables,
    TimeoutOptions,
)
from blackjack.text import counted, first_few

if TYPE_CHECKING:
    from blackjack.classroom.checklist import CheckReport
    from blackjack.classroom.dealer_check.dealer_checker import Demands
    from blackjack.config.settings import Settings


@dataclass(frozen=True)
class CheckOutput:
    json: Json = False
    junit: Junit = None
    markdown: Markdown = None

    @property
    def has_text(self) -> bool:
        """True if stdout is free for text that people read."""
        return not (self.json or "-" in (str(self.junit), str(self.markdown)))


def check(
    players: Players,
    output: CheckOutput,
    game: GameOptions,
    timeouts: TimeoutOptions,
    tables: Tables = None,
) -> None:
    """Check players against the protocol, and say what is wrong.

    \b
    Examples:
      bj-tourney check ./mine
      bj-tourney check "python3 bot.py" --rules casino
    """
    from blackjack.config.players_file import settings_for

    settings = settings_for(players, "check", game=game.game_keys())
    warn_about_programs(players)
    check_and_report(timeouts.applied_to(settings), output, tables)


def check_and_report(
    settings: "Settings",
    output: CheckOutput,
    tables: int | None,
    as_dealers: "Demands | None" = None,
) -> None:
    """Build and check the entrants, show each report in turn, and exit with 1 if any failed."""
    from blackjack.classroom.check.run import built_for_checks, check_entrants, checked_tables
    from blackjack.classroom.check_output import as_text, summary
    from blackjack.terminal.look import Look
    from blackjack.terminal.status_line import Waiting

    at_once = checked_tables(tables)
    _check_output_files(output, settings)
    noun, total = "dealer" if as_dealers else "player", len(settings.entrants)
    look = Look.of(sys.stdout)
    waiting = Waiting(f"Checking. This takes longer if a {noun} is silent")
    unshown = deque(entrant.name for entrant in settings.entrants)
    finished: dict[str, CheckReport] = {}

    def show_in_order(report: "CheckReport") -> None:
        finished[report.name] = report
        waiting.doing = f"{len(finished):,} of {counted(total, noun)} checked"
        while output.has_text and unshown and unshown[0] in finished:
            waiting.print_above("")
            emit(as_text(finished[unshown.popleft()], look, every_check=total == 1))

    def warn(warning: str) -> None:
        say(f"Warning: {warning}")

    with built_for_checks(settings, say, warn, noun if as_dealers else "entrant") as built:
        checking = partial(check_entrants, built, at_once, show_in_order, as_dealers=as_dealers)
        files_before = _files_beside(built)
        reports = run_until_stopped(partial(waiting.during, checking), as_parent=True)
        written = _written_since(files_before, _files_beside(built))
    if total > 1 and output.has_text:
        emit(f"\n{summary(reports, look, noun)}")
    if written:
        warn(
            f"it seems that a {noun} wrote {first_few(written)}. When a course grades a program, "
            "the program usually cannot write in its folder. Write to stderr instead"
        )
    _write_and_exit("check-dealer" if as_dealers else "check", reports, output)


def _files_beside(settings: "Settings") -> dict[str, int]:
    """Return the time of each file in the programs' folders, apart from our own output."""
    ours, found = {os.fstat(stream).st_ino for stream in (1, 2)}, {}
    for folder in {entrant.program.dir for entrant in settings.local_entrants}:
        with suppress(OSError), os.scandir(folder) as entries:
            for each in entries:
                if each.is_file() and each.inode() not in ours and not each.name.startswith("."):
                    found[os.path.relpath(each)] = each.stat().st_mtime_ns
    return found


def _written_since(before: dict[str, int], now: dict[str, int]) -> list[str]:
    """List the files that a program may have written. The user may save source, or use `tee`."""
    from blackjack.config.program_files import SOURCES

    is_piped = stat.S_ISFIFO(os.fstat(1).st_mode) or stat.S_ISFIFO(os.fstat(2).st_mode)
    changed = (name for name in now if before.get(name) != now[name])
    return sorted(
        n for n in changed if not (n.lower().endswith(SOURCES) or (is_piped and n in before))
    )


def _check_output_files(output: CheckOutput, settings: "Settings") -> None:
    if output.junit or output.markdown:
        from blackjack.cli.outputs import check_output, refuse_to_overwrite_inputs

        asked = OutputOptions(json=output.json, junit=output.junit, markdown=output.markdown)
        check_output(asked)
        refuse_to_overwrite_inputs(asked.files, settings.entrants)


def _write_and_exit(kind: str, reports: Sequence["CheckReport"], output: CheckOutput) -> None:
    from blackjack.classroom.check_output import as_junit, as_markdown, checks_json

    if output.json:
        emit(checks_json(kind, reports))
    if output.junit or output.markdown:
        from blackjack.cli.outputs import write_output

        if output.junit:
            write_output(output.junit, as_junit(reports))
        if output.markdown:
            write_output(output.markdown, as_markdown(kind, reports))
    if any(report.failures for report in reports):
        raise typer.Exit(Status.GATE_FAILED)
