"""The summary that intake prints for the instructor."""

from collections import Counter
from collections.abc import Iterator

from blackjack.classroom.intake.entry import COPIES
from blackjack.classroom.intake.take_in import PLAYERS_FILE, Intake
from blackjack.text import counted, quoted, visible

_MAX_NOTES, _MAX_LEFT_OUT = 5, 20


def summary(intake: Intake) -> str:
    return "".join(f"{visible(line)}\n" for line in _lines(intake))


def _lines(intake: Intake) -> Iterator[str]:
    export, entries = intake.export, intake.entries
    prefix = f", named without the prefix {quoted(export.prefix)}" if export.prefix else ""
    yield f"Read {export.description}: {counted(len(export.submissions), 'submission')}{prefix}."
    players, dealers = [e.player for e in entries], [e.dealer for e in entries]
    for noun, programs in (("player", players), ("dealer", dealers)):
        if kinds := Counter(program.label for program in programs if program):
            listed = ", ".join(f"{kind} ({count:,})" for kind, count in kinds.most_common())
            yield f"Found {counted(kinds.total(), noun)}: {listed}."
    if intake.unchanged:
        yield f"Already in {PLAYERS_FILE}, and unchanged: {intake.unchanged:,}."
    notes = [
        f"{entry.submission.name}: {note}"
        for entry in entries
        for note in entry.submission.notes[:_MAX_NOTES]
    ]
    yield from _section("Notes (your originals are unchanged):", notes)
    yield from _section(
        f"Guesses. Each grade is marked for review, until you delete `guessed` in {PLAYERS_FILE}:",
        [f"{e.submission.name}: {guess}" for e in entries for guess in e.guesses],
    )
    yield from _section(
        "Guesses about dealers. If the rubric grades dealers, each grade is marked for review, "
        "until you delete `dealer_guessed`:",
        [f"{e.submission.name}: {guess}" for e in entries for guess in e.dealer_guesses],
    )
    more = len(export.left_out) - _MAX_LEFT_OUT
    yield from _section(
        "Left out, because they belong to no student:",
        [*export.left_out[:_MAX_LEFT_OUT], *[f"and {more:,} more"] * (more > 0)],
    )
    yield from _section(
        "Changed since they were copied, and not copied again. To use the new version, delete that "
        "student's [[player]] and run this again:",
        intake.changed,
    )
    unplaced = [f"{e.submission.name}: the submission {e.problem}" for e in entries if e.problem]
    yield from _section(
        f"Found no player in {counted(len(unplaced), 'submission')}. Each gets 0 points, until you "
        f"replace its `unplaced` with a `command` in {PLAYERS_FILE}:",
        unplaced,
    )
    without = [e.submission.name for e in entries if not e.dealer] if intake.has_dealers else []
    yield from _section(
        f"Found no dealer in {counted(len(without), 'submission')}. If there is one, add it as "
        f"`dealer` in {PLAYERS_FILE}:",
        without,
    )
    yield ""
    if entries:
        yield f"Wrote {counted(len(entries), 'entrant')} to {PLAYERS_FILE}, copies in {COPIES}/."
        yield f"Next: bj-tourney grade {PLAYERS_FILE}"
    else:
        yield "Nothing to add."


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []
