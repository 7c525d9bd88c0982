"""Reads the players.toml of a class that was taken in before, and finds each student's table."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from blackjack.classroom.intake.entry import COPIES
from blackjack.classroom.intake.record import Taken, read_record
from blackjack.classroom.intake.submission import Submission
from blackjack.config.commands import path_as_meant
from blackjack.config.game_keys import expects_strategies
from blackjack.config.names import normal_name
from blackjack.config.players_file import read_players_file
from blackjack.errors import InputError


def ids_in(keys: Mapping[str, Any]) -> list[str]:
    ids = keys.get("id", keys.get("name", []))
    return [normal_name(str(each)) for each in (ids if isinstance(ids, list) else [ids])]


@dataclass(eq=False)
class Table:
    """A `[[player]]` as it is now, with what intake has `taken` for it, if that is recorded."""

    number: int
    keys: dict[str, Any]
    dir: str
    place: str = ""
    """The name of its copy in entrants/, or "" if it has none of its own."""
    taken: Taken | None = None

    @property
    def ids(self) -> list[str]:
        return ids_in(self.keys)

    @property
    def taken_ids(self) -> list[str]:
        return ids_in(self.taken.keys) if self.taken else []

    @property
    def name(self) -> str:
        return normal_name(str(self.keys.get("name", self.dir)))


class ExistingClass:
    """A players.toml that `--add` or `--update` works on, with the record of its copies."""

    def __init__(self, path: Path) -> None:
        text, document = read_players_file(path)
        self.content = path.read_bytes()
        if b"\0" in self.content:
            raise InputError(f"intake cannot add to {path}, which is not UTF-8. Save it as UTF-8")
        game, players = document.get("game"), document.get("player", [])
        if not isinstance(players, list) or not all(isinstance(p, dict) for p in players):
            raise InputError(f"{path}: each entrant starts with [[player]], in double brackets")
        self.prefix = ""  # the first intake's, so that a late student's id looks like the others
        if match := re.search(r'(?m)^# intake --prefix (".*")$', text):
            with suppress(ValueError):
                self.prefix = json.loads(match[1])
        self.expects_strategies = expects_strategies(game)
        self.record = read_record(path.parent)
        self.tables = [
            Table(number, keys, path_as_meant(str(keys.get("dir", "")), path.parent))
            for number, keys in enumerate(players)
        ]
        self.table_of = {each: table for table in self.tables for each in table.ids}
        self.deleted = self._find_copies()
        """The copies whose table has been deleted, by id."""

    def _find_copies(self) -> dict[str, str]:
        """Give each copy to one table. Return the copies that have none, by their students' ids."""
        place_of = {i: place for place, taken in self.record.items() for i in ids_in(taken.keys)}
        by_dir = {table: _place_in(table.dir) for table in self.tables}
        by_id = {t: next(filter(None, map(place_of.get, t.ids)), "") for t in self.tables}
        by_both = {table: place for table, place in by_dir.items() if place == by_id[table]}
        given = {""}
        for table, place in (*by_both.items(), *by_dir.items(), *by_id.items()):
            if not table.place and place not in given:
                table.place, table.taken = place, self.record.get(place)
                given.add(place)
        return {each: place for each, place in place_of.items() if place not in given}

    def tables_for(self, submissions: Sequence[Submission]) -> list[list[Table]]:
        """Return the tables of each submission. A split group's goes to its larger part."""
        index_of = {each: n for n, submission in enumerate(submissions) for each in submission.ids}
        found: defaultdict[int, list[Table]] = defaultdict(list)
        for table in self.tables:
            for ids in (table.taken_ids, table.ids):
                if indexes := [index_of[each] for each in ids if each in index_of]:
                    found[max(indexes, key=indexes.count)].append(table)
                    break
        return [found[n] for n in range(len(submissions))]

    def fixed_ids(self) -> Iterator[str]:
        """Yield the ids that the instructor may have typed, which no export takes away."""
        for table in self.tables:
            yield from table.ids if table.ids != table.taken_ids else ()


def _place_in(folder: str) -> str:
    top, place, *_ = *PurePath(folder).parts, "", ""
    return place if top == COPIES and not place.startswith(".") else ""
