"""Finds what `replay` was asked for: a match by its number, or an entrant by name or id."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from blackjack.config.names import name_with_id, one_or_two_meant
from blackjack.errors import InputError
from blackjack.execution.jobs import Record
from blackjack.runs.profiles import Profile
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.text import quoted
from blackjack.tournament.matches import Verdict


@dataclass(frozen=True)
class History:
    """One entrant's matches. `records` has those that were played, by number."""

    name: str
    state: RunState
    verdicts: list[Verdict]
    records: dict[int, Record]
    profile: Profile


class Found(NamedTuple):
    """A match's number or an entrant's matches, with notes on other meanings of the words."""

    meant: int | History
    notes: Sequence[str] = ()


def look_up(
    folder: Path,
    typed: Sequence[str],
    number: int | None,
    names_by_id: Mapping[str, str],
    one_match: bool = False,
) -> Found:
    """Find the match or the entrant that the typed words stand for. Raises InputError.

    `number` is the typed text as a number, or None. A word may be a student's id, a match's number
    and an entrant's name, which count in that order. With `one_match` the number comes first.
    """
    word = " ".join(typed)
    student = name_with_id(word, names_by_id)
    with closing(Store(folder)) as store:
        is_name = any(each.name == word for each in store.settings.entrants)
        if number is not None and not (student or is_name):
            return Found(number)
        state = RunState.restore(store)
        schedule = state.schedule
        is_match = word == str(number) and schedule.verdict(int(word)) is not None
        notes = []
        if is_name and student != word and (student or is_match):
            notes.append(
                f"{quoted(word, 200)} is also an entrant's name. To see that entrant, give the "
                f"name twice: bj-tourney replay {shlex.join([str(folder), word, word])}"
            )
        if is_match and (one_match or not student):
            if student:
                notes.append(f"This is match {word}. {word} is also the id of {quoted(student)}")
            return Found(int(word), notes)
        if is_match:
            notes.append(f"{word} was read as a student's id. For the match, give --match {word}")
        everyone = {*schedule.names, *schedule.fillers}
        name, *opponent = [student] if student else one_or_two_meant(typed, everyone)
        verdicts = list(schedule.verdicts_of(name))
        if opponent:
            return Found(_meeting(name, opponent[0], verdicts))
        records = {
            each.id: replace(record, moves=b"")
            for each in verdicts
            if each.outcome and (record := store.record(each.id))
        }
    profile = Profile(state.settings.game.rule_set)
    for record in records.values():
        profile.add(record, record.pairing.players.index(name))
    return Found(History(name, state, verdicts, records, profile), notes)


def _meeting(name: str, opponent: str, verdicts: Sequence[Verdict]) -> int:
    for verdict in verdicts:
        if opponent in verdict.players:
            return verdict.id
    raise InputError(
        f"{quoted(name, 200)} and {quoted(opponent, 200)} have no match together. "
        "To list one entrant's matches, give only its name"
    )
