"""Turns the `[[player]]` tables of players.toml into entrants.

A remote entrant in players.toml, and its token, which is kept out of the settings.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from blackjack.config import commands, fields
from blackjack.config.fields import Check, Mistake, Mistakes
from blackjack.config.names import MAX_NAME_LENGTH, Names, normal_name
from blackjack.config.settings import Build, Entrant, Remote
from blackjack.config.strategies import strategy_entrant
from blackjack.config.typed_paths import path_as_meant
from blackjack.process.limits import Limits
from blackjack.process.program import CannotStart, Failure, Program
from blackjack.text import quoted, visible
from blackjack.tournament.formats import format_named

_TOKEN = re.compile(r"[!#-\[\]-~]{8,200}")  # JSON writes these as they are
_OWN_KEYS = ("name", "remote", "token")


def check_token(value: object) -> str:
    """A check that, unlike the others, never repeats the value."""
    if not isinstance(value, str) or not _TOKEN.fullmatch(value):
        raise Mistake(
            "must be 8 to 200 characters in quotes: ASCII, with no space, quote or backslash"
        )
    return value


class RemoteEntrantReader:
    """Checks the `[[player]]` tables of one file that are remote, or seem meant to be."""

    def __init__(self, kind: str, source: Path | None, limits: Limits, mistakes: Mistakes) -> None:
        self._kind = kind
        self._file = os.path.abspath(source) if source else ""
        self._mistakes = mistakes
        self._program = Program((), "", limits=replace(limits, confine=False))
        self._place_of: dict[str, str] = {}  # by token

    def entrant(self, place: str, player: Any, values: Mapping[str, Any]) -> Entrant | None:
        """None for a local one. `values` are those of `player` that passed their checks."""
        add = self._mistakes.add
        if not values.get("remote"):
            if "token" in values:
                add(f"{place}, token", "is for an entrant with remote = true")
            return None
        if not format_named(self._kind).has_matches:
            add(place, f"is remote, and `{self._kind}` runs only programs on this machine")
        if "name" not in player:
            add(place, 'is remote, and has no name. Add one, as name = "ada"')
        for key in values:
            if key not in _OWN_KEYS:
                add(f"{place}, {key}", "is not for a remote entrant, which runs its own program")
        if "token" in values and self._place_of.setdefault(values["token"], place) != place:
            add(f"{place}, token", f"{self._place_of[values['token']]} has it. Tokens must differ")
        if self._file.encode(errors="ignore").decode() != self._file:
            add(place, "is remote, so the path of this file is stored, and must be UTF-8")
        return Entrant(values.get("name", ""), self._program, remote=Remote(self._file))


def _name(value: object) -> str:
    if len(name := fields.text(value)) > MAX_NAME_LENGTH:
        raise Mistake(f"is longer than {MAX_NAME_LENGTH} characters")
    return normal_name(name)


def student_ids(value: object) -> tuple[str, ...]:
    """One id, or those of a group."""
    ids = value if isinstance(value, list) and value else [value]
    return tuple(_name(fields.describe(each) if type(each) is int else each) for each in ids)


def _command(value: object) -> str | list[str]:
    if isinstance(value, list) and value and all(isinstance(word, str) for word in value):
        return value
    if isinstance(value, str) and value.strip():
        return value
    raise Mistake(f"must be some text or a list of words, but is {fields.describe(value)}")


def _environment(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise Mistake(f'must be a table, as {{ NAME = "value" }}, but is {fields.describe(value)}')
    for name, content in value.items():
        if not isinstance(content, str):
            raise Mistake(
                f"{quoted(name)} must be text in quotes, but is {fields.describe(content)}"
            )
        if not name or "=" in name or "\0" in name + content:
            raise Mistake(f"{quoted(name)} cannot be put in an environment")
    return value


PLAYER_KEYS: dict[str, Check] = {
    "name": _name,
    "command": _command,
    "strategy": fields.path,
    "build": _command,
    "dir": fields.path,
    "shuffle_signal": fields.flag,
    "env": _environment,
    "remote": fields.flag,
    "token": check_token,
    "id": student_ids,
    "late": fields.flag,
    "unplaced": fields.text,
    "guessed": fields.list_of(fields.text),
}


class EntrantReader:
    """Paths are relative to `base`. `homes` says where a misplaced key belongs."""

    def __init__(
        self, base: Path, decks: int, limits: Limits, homes: Mapping[str, str], mistakes: Mistakes
    ) -> None:
        self._base = base
        self._decks = decks
        self._limits = limits
        self._homes = homes
        self._mistakes = mistakes

    def read(self, players: Sequence[Any], remote: RemoteEntrantReader) -> tuple[Entrant, ...]:
        """Those that have a mistake may be left out."""
        names = Names(map(_given_name, players))
        entrants = []
        for number, player in enumerate(players, start=1):
            given = _given_name(player)
            place = f"[[player]] {number}" + (f" ({quoted(given)})" if given else "")
            values = self._mistakes.check_table(place, player, PLAYER_KEYS, self._homes)
            if given and (first := names.first_with(given)) != number:
                self._mistakes.add(
                    f"{place}, name", f"entrant {first} has it already. Names must differ"
                )
            if entrant := remote.entrant(place, player, values):
                entrants.append(entrant)
                continue
            if isinstance(player, dict) and not player.keys() & {"command", "strategy", "unplaced"}:
                self._mistakes.add(place, 'has no command. Add one, as command = "./bjplayer"')
            if entrant := self._local(place, values):
                name = given or names.make_unique(normal_name(entrant.name))
                program = replace(entrant.program, limits=self._limits)
                entrants.append(replace(entrant, name=name, program=program))
        return tuple(entrants)

    def _local(self, place: str, values: Mapping[str, Any]) -> Entrant | None:
        """It is named after its program."""
        subfolder = path_as_meant(values.get("dir", ""), self._base)
        if not os.path.isdir(folder := self._base / subfolder):
            self._mistakes.add(f"{place}, dir", f"there is no folder {quoted(str(folder), 200)}")
        elif "unplaced" in values:
            if values.keys() & {"command", "strategy"}:
                self._mistakes.add(f"{place}, unplaced", "it has a program now. Delete this key")
            failure = Failure(visible(values["unplaced"]))
            program = Program((str(folder / "unplaced"),), str(folder), failure=failure)
            return Entrant(folder.name, program)
        elif "strategy" in values:
            return self._strategy(place, values, subfolder)
        elif "command" in values:
            return self._program(place, values, subfolder)
        return None

    def _strategy(self, place: str, values: Mapping[str, Any], subfolder: str) -> Entrant | None:
        for key in sorted(values.keys() & {"command", "build"}):
            self._mistakes.add(
                f"{place}, {key}", "a strategy is built and run for you. Leave this key out"
            )
        folder = self._base / subfolder
        file = path_as_meant(values["strategy"], folder)
        try:
            entrant = strategy_entrant(file, folder, values.get("env", {}), self._decks)
        except CannotStart as reason:
            self._mistakes.add(f"{place}, strategy", reason)
            return None
        return replace(entrant, name=commands.name_for([file], subfolder))

    def _program(self, place: str, values: Mapping[str, Any], subfolder: str) -> Entrant | None:
        folder, command, env = self._base / subfolder, values["command"], values.get("env", {})
        build = None
        if "build" in values:
            try:
                steps = commands.split_build(values["build"], folder, env)
            except CannotStart as reason:
                self._mistakes.add(f"{place}, build", reason)
                steps = ()
            build = Build(steps, command if isinstance(command, str) else tuple(command))
        try:
            words = commands.split_command(command, folder)
            program = (commands.unbuilt if build else commands.resolve)(words, folder, env)
        except CannotStart as reason:
            self._mistakes.add(f"{place}, command", reason)
            return None
        name = commands.name_for(words, subfolder)
        return Entrant(name, program, values.get("shuffle_signal", True), build)


def _given_name(player: object) -> str:
    name = player.get("name") if isinstance(player, dict) else None
    return normal_name(name) if isinstance(name, str) else ""
