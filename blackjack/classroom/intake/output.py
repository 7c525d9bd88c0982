"""What intake tells the instructor."""

import shutil
from collections import Counter
from collections.abc import Iterator

from blackjack.classroom.intake.run import COPIES, PLAYERS_FILE, Intake
from blackjack.text import counted, quoted, visible

_MOST_NOTES, _MOST_LEFT_OUT = 5, 20


def summary(intake: Intake) -> str:
    return "".join(f"{visible(line)}\n" for line in _lines(intake))


def _lines(intake: Intake) -> Iterator[str]:
    export, entries = intake.export, intake.entries
    prefix = f", named without the prefix {quoted(export.prefix)}" if export.prefix else ""
    yield f"Read {export.kind}: {counted(len(export.submissions), 'submission')}{prefix}."
    kinds = Counter(entry.placement.kind for entry in entries if entry.placement)
    if kinds:
        listed = ", ".join(f"{kind} ({count:,})" for kind, count in kinds.most_common())
        yield f"Placed {kinds.total():,}: {listed}."
    if intake.known:
        yield f"{intake.known:,} in {PLAYERS_FILE} already, and unchanged."
    notes = [
        f"{entry.submission.name}: {note}"
        for entry in entries
        for note in entry.submission.notes[:_MOST_NOTES]
    ]
    yield from _section("Notes (your originals are unchanged):", notes)
    yield from _section(
        "Guesses. These grades are marked for review until you delete their `guessed`:",
        [f"{e.submission.name}: {guess}" for e in entries for guess in e.submission.guesses],
    )
    more = len(export.left_out) - _MOST_LEFT_OUT
    yield from _section(
        "Left out, as no student's:",
        [*export.left_out[:_MOST_LEFT_OUT], *[f"and {more:,} more"] * (more > 0)],
    )
    yield from _section(
        "Not taken, though they differ from their copies. To take one, delete its [[player]] and "
        "run this again:",
        intake.changed,
    )
    unplaced = [f"{e.submission.name}: the submission {e.problem}" for e in entries if e.problem]
    yield from _section(
        f"Could not place {len(unplaced):,}. Each stays in the gradebook, with no points, until "
        "you put a command in place of its `unplaced`:",
        unplaced,
    )
    yield from _section("Warnings:", list(_warnings(intake)))
    yield ""
    if entries:
        yield f"Wrote {counted(len(entries), 'entrant')} to {PLAYERS_FILE}, copies in {COPIES}/."
        yield f"Next: bj-tourney grade {PLAYERS_FILE}"
    else:
        yield "Nothing to add."


def _warnings(intake: Intake) -> Iterator[str]:
    placements = [entry.placement for entry in intake.entries if entry.placement]
    if 0 < len(intake.strategies) < len(placements):
        yield (
            f"{len(intake.strategies):,} of these are lab strategies, so everybody plays by "
            'rules = "lab", the other programs too'
        )
    commands = [each.keys.get(key) for each in placements for key in ("build", "command")]
    tools = Counter(c.split()[0] if isinstance(c, str) else c[0] for c in commands if c)
    for tool, count in sorted(tools.items()):
        if "/" not in tool and not shutil.which(tool):
            yield f"{tool} is not installed, and is needed for {counted(count, 'submission')}"


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []
