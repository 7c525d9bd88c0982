"""From entrants' names to their matches in a stored run."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from blackjack.errors import InputError
from blackjack.runs.inputs.typed_names import one_or_two_meant
from blackjack.runs.jobs import Record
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


def look_up(folder: Path, typed: Sequence[str], number: int | None) -> int | History:
    """The match that a number or two names stand for, or all of one name's. Raises InputError.

    `number` is what was typed, if it reads as one. A class may be named by its students' numbers.
    """
    with closing(Store(folder)) as store:
        if number is not None and all(each.name != typed[0] for each in store.settings.entrants):
            return number
        state = RunState.restore(store)
        schedule = state.schedule
        if typed[0] == str(number) and any(each.id == number for each in schedule.verdicts()):
            return int(typed[0])
        name, *opponent = one_or_two_meant(typed, {*schedule.names, *schedule.fillers})
        verdicts = [each for each in schedule.verdicts() if name in each.players]
        if opponent:
            return _meeting(name, opponent[0], verdicts)
        records = {
            each.id: record
            for each in verdicts
            if each.outcome and (record := store.record(each.id))
        }
    profile = Profile(state.settings.game.rules)
    for record in records.values():
        profile.add(record, record.pairing.players.index(name))
    return History(name, state, verdicts, records, profile)


def _meeting(name: str, opponent: str, verdicts: Sequence[Verdict]) -> int:
    for verdict in verdicts:
        if opponent in verdict.players:
            return verdict.id
    raise InputError(
        f"{quoted(name, 200)} and {quoted(opponent, 200)} have no match together. "
        "One name alone lists that entrant's matches"
    )
