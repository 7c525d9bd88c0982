"""The summary that intake prints for the instructor."""

from collections import Counter
from collections.abc import Iterator

from blackjack.classroom.intake.entry import COPIES
from blackjack.classroom.intake.take_in import PLAYERS_FILE, Intake
from blackjack.text import counted, quoted, some_names, visible

_MAX_NOTES, _MAX_LEFT_OUT = 5, 20


def summary(intake: Intake) -> str:
    return "".join(f"{visible(line)}\n" for line in _lines(intake))


def _lines(intake: Intake) -> Iterator[str]:
    export, updates = intake.export, [u for u in intake.updates if u.news or u.warnings]
    entries = [*intake.entries, *(update.entry for update in updates if update.kept_in)]
    tables = [(entry.submission.name, entry.keys("")) for entry in intake.entries]
    tables += [(update.table.name, update.keys) for update in updates if update.kept_in]
    warned = {warning for update in updates for warning in (*update.warnings, *update.news)}

    def under(key: str) -> list[str]:
        guesses = ((name, guess) for name, keys in tables for guess in keys.get(key, ()))
        return [f"{name}: {guess}" for name, guess in guesses if guess not in warned]

    prefix = f", named without the prefix {quoted(export.prefix)}" if export.prefix else ""
    yield f"Read {export.description}: {counted(len(export.submissions), 'submission')}{prefix}."
    players, dealers = [e.player for e in entries], [e.dealer for e in entries]
    for noun, programs in (("player", players), ("dealer", dealers)):
        if kinds := Counter(program.label for program in programs if program):
            listed = ", ".join(f"{kind} ({count:,})" for kind, count in kinds.most_common())
            yield f"Found {counted(kinds.total(), noun)}: {listed}."
    if intake.unchanged:
        yield f"Already in {PLAYERS_FILE}, and unchanged: {intake.unchanged:,}."
    if intake.unrecorded:
        yield (
            f"There was no record of what was taken for {counted(intake.unrecorded, 'student')}, "
            "so your edits could not be told from their changes. There is one now."
        )
    yield from _section(
        "Updated:", [f"{u.table.name}: {'; '.join(u.news)}" for u in updates if u.news]
    )
    notes = [
        f"{entry.submission.name}: {note}"
        for entry in entries
        for note in entry.submission.notes[:_MAX_NOTES]
    ]
    yield from _section("Notes (your originals are unchanged):", notes)
    yield from _section(
        f"Guesses. Each grade is marked for review, until you delete `guessed` in {PLAYERS_FILE}:",
        under("guessed"),
    )
    yield from _section(
        "Guesses about dealers. If the rubric grades dealers, each grade is marked for review, "
        "until you delete `dealer_guessed`:",
        under("dealer_guessed"),
    )
    more = len(export.left_out) - _MAX_LEFT_OUT
    yield from _section(
        "Left out, because they belong to no student:",
        [*export.left_out[:_MAX_LEFT_OUT], *[f"and {more:,} more"] * (more > 0)],
    )
    yield from _section(
        "Changed since they were copied, and not copied again. To take the new versions, use "
        "--update:",
        intake.changed,
    )
    yield from _section(f"Not taken. To take one, correct {PLAYERS_FILE}:", intake.not_taken)
    yield from _section(
        "Not in this export, and kept as they were:",
        [some_names(set(intake.vanished))] * bool(intake.vanished),
    )
    unplaced = [f"{name}: {keys['unplaced']}" for name, keys in tables if "unplaced" in keys]
    yield from _section(
        f"Found no player in {counted(len(unplaced), 'submission')}. Each gets no points for a "
        f"player, until you replace its `unplaced` with a `command` in {PLAYERS_FILE}:",
        unplaced,
    )
    without = [name for name, keys in tables if intake.has_dealers and "dealer" not in keys]
    yield from _section(
        f"Found no dealer in {counted(len(without), 'submission')}. If there is one, add it as "
        f"`dealer` in {PLAYERS_FILE}:",
        without,
    )
    yield from _section(
        "CHECK THESE, since your edits or newer work may be affected. Each grade is marked for "
        "review, until you delete `guessed`:",
        [f"{update.table.name}: {warning}" for update in updates for warning in update.warnings],
    )
    yield ""
    if intake.entries:
        wrote = counted(len(intake.entries), "entrant")
        yield f"Wrote {wrote} to {PLAYERS_FILE}, copies in {COPIES}/."
    if updates:
        yield f"Updated {counted(len(updates), 'entrant')}."
    if entries or updates:
        yield f"Put your rules and rubric in {PLAYERS_FILE}, or give their file with --rubric."
    yield f"Next: bj-tourney grade {PLAYERS_FILE}" if entries or updates else "Nothing to add."


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []
