"""Turns the `[[player]]` tables of players.toml into entrants."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from blackjack.config import commands, fields
from blackjack.config.fields import Check, Mistake, Mistakes
from blackjack.config.game_keys import GAME_KEYS
from blackjack.config.names import MAX_NAME_LENGTH, normal_name
from blackjack.config.settings import Build, Entrant, Remote
from blackjack.config.strategies import strategy_entrant
from blackjack.game.rules import Game
from blackjack.process.program import CannotStart, Failure, Limits, Program
from blackjack.text import UniqueNames, quoted, visible
from blackjack.tournament.formats import Format

_TOKEN = re.compile(r"[!#-\[\]-~]{8,200}")  # characters that JSON does not escape
_REMOTE_KEYS = ("name", "remote", "token")
_DEALERS_KEYS = ("dealer", "dealer_build", "dealer_env")


def check_token(value: object) -> str:
    """Check a token. It is a secret, so the message does not repeat it."""
    if not isinstance(value, str) or not _TOKEN.fullmatch(value):
        raise Mistake(
            "must be 8 to 200 characters in quotes: ASCII, with no space, quote or backslash"
        )
    return value


def _name(value: object) -> str:
    if len(name := fields.text(value)) > MAX_NAME_LENGTH:
        raise Mistake(f"is longer than {MAX_NAME_LENGTH} characters")
    return normal_name(name)


def student_ids(value: object) -> tuple[str, ...]:
    """Check the id of a student, or the list of a group's ids."""
    ids = value if isinstance(value, list) and value else [value]
    return tuple(_name(fields.describe(each) if type(each) is int else each) for each in ids)


def _command(value: object) -> str | list[str]:
    if isinstance(value, list) and value and all(isinstance(word, str) for word in value):
        return value
    if isinstance(value, str) and value.strip():
        return value
    raise fields.must_be("some text or a list of words", value)


def _environment(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise fields.must_be('a table, as { NAME = "value" }', value)
    for name, content in value.items():
        if not isinstance(content, str):
            raise Mistake(f"{quoted(name)} {fields.must_be('text in quotes', content)}")
        if not name or "=" in name or "\0" in name + content:
            raise Mistake(f"{quoted(name)} is not a valid environment variable")
    return value


PLAYER_KEYS: dict[str, Check] = {
    "name": _name,
    "command": _command,
    "strategy": fields.path,
    "build": _command,
    "dir": fields.path,
    "protocol": GAME_KEYS["protocol"],
    "shuffle_signal": fields.flag,
    "env": _environment,
    "remote": fields.flag,
    "token": check_token,
    "id": student_ids,
    "late": fields.flag,
    "unplaced": fields.text,
    "guessed": fields.list_of(fields.text),
    "dealer": _command,
    "dealer_build": _command,
    "dealer_dir": fields.path,
    "dealer_env": _environment,
    "dealer_guessed": fields.list_of(fields.text),
}


@dataclass
class EntrantReader:
    """A reader of the `[[player]]` tables of one file, with the settings that they all share."""

    run_format: Format
    file: Path | None
    base: Path
    """The folder that paths are relative to."""
    game: Game
    limits: Limits
    mistakes: Mistakes
    with_players: bool = True
    """False if only dealers are wanted. An entrant then needs no player."""
    with_dealers: bool = False
    dealers: list[Entrant] = field(default_factory=list)
    """After `read`, the dealers, each with its entrant's name."""

    def read(self, players: Sequence[Any], table_of: Mapping[str, str]) -> tuple[Entrant, ...]:
        """Return the entrants, and record their mistakes. One with a mistake may be left out."""
        add = self.mistakes.add
        names = UniqueNames(map(_given_name, players))
        first_with_name: dict[str, int] = {}
        first_with_token: dict[str, str] = {}
        entrants = []
        for number, player in enumerate(players, start=1):
            given = _given_name(player)
            place = f"[[player]] {number}" + (f" ({quoted(given)})" if given else "")
            values = self.mistakes.check_table(place, player, PLAYER_KEYS, table_of)
            if given and (first := first_with_name.setdefault(given, number)) != number:
                add(f"{place}, name", f"entrant {first} has the same name. Names must differ")
            if token := values.get("token"):
                if not values.get("remote"):
                    add(f"{place}, token", "is only for an entrant with remote = true")
                elif (owner := first_with_token.setdefault(token, place)) != place:
                    add(f"{place}, token", f"{owner} has the same token. Tokens must differ")
            if not self.with_players:
                self._add_dealer(place, values, given, names)
                continue
            if values.get("remote"):
                entrants.append(self._remote(place, player, values))
                continue
            if isinstance(player, dict) and not player.keys() & {"command", "strategy", "unplaced"}:
                add(place, 'has no command. Add one, as command = "./bjplayer"')
            if entrant := self._local(place, values):
                name = given or names.new(normal_name(entrant.name))
                entrants.append(replace(entrant, name=name).with_limits(self.limits))
                if self.with_dealers:
                    self._add_dealer(place, values, name, names)
        return tuple(entrants)

    def _add_dealer(
        self, place: str, values: Mapping[str, Any], name: str, names: UniqueNames
    ) -> None:
        if "dealer" not in values:
            for key in values.keys() & {"dealer_build", "dealer_dir", "dealer_env"}:
                self.mistakes.add(f"{place}, {key}", 'needs a dealer, as dealer = "./bjdealer"')
            return
        key = "dealer_dir" if "dealer_dir" in values else "dir"
        if (subfolder := self._subfolder(place, values, key)) is None:
            return
        if dealer := self._program(place, values, subfolder, _DEALERS_KEYS):
            name = name or names.new(normal_name(dealer.name))
            named = Entrant(name, dealer.program, build=dealer.build)
            self.dealers.append(named.with_limits(self.limits))

    def _subfolder(self, place: str, values: Mapping[str, Any], key: str) -> str | None:
        subfolder = commands.path_as_meant(values.get(key, ""), self.base)
        if os.path.isdir(folder := self.base / subfolder):
            return subfolder
        self.mistakes.add(f"{place}, {key}", f"there is no folder {quoted(str(folder), 200)}")
        return None

    def _remote(self, place: str, player: Mapping[str, Any], values: Mapping[str, Any]) -> Entrant:
        """Return a remote entrant. Its token stays in the file, since settings are stored."""
        add = self.mistakes.add
        if not self.run_format.has_matches:
            add(place, f"is remote, but `{self.run_format.name}` runs only local programs")
        if "name" not in player:
            add(place, 'is remote, and has no name. Add one, as name = "ada"')
        for key in values:
            if key not in _REMOTE_KEYS:
                add(f"{place}, {key}", "is not for a remote entrant, which runs its own program")
        file = os.path.abspath(self.file) if self.file else ""
        try:
            commands.require_utf8(file)
        except CannotStart as reason:
            add(place, reason)
        program = Program((), "", limits=replace(self.limits, confine=False))
        return Entrant(values.get("name", ""), program, remote=Remote(file))

    def _local(self, place: str, values: Mapping[str, Any]) -> Entrant | None:
        """Return a local entrant, named after its program, or None if a mistake prevents that."""
        if (subfolder := self._subfolder(place, values, "dir")) is None:
            return None
        folder = self.base / subfolder
        if "unplaced" in values:
            if values.keys() & {"command", "strategy"}:
                self.mistakes.add(f"{place}, unplaced", "it has a program now. Delete this key")
            failure = Failure(visible(values["unplaced"]))
            program = Program((str(folder / "unplaced"),), str(folder), failure=failure)
            return Entrant(folder.name, program)
        if "strategy" in values:
            return self._strategy(place, values, subfolder)
        if "command" not in values:
            return None
        if (protocol := values.get("protocol")) and (problem := self.game.why_not(protocol)):
            self.mistakes.add(f"{place}, protocol", problem)
        entrant = self._program(place, values, subfolder, ("command", "build", "env"))
        return entrant and replace(entrant, protocol=protocol)

    def _strategy(self, place: str, values: Mapping[str, Any], subfolder: str) -> Entrant | None:
        for key in sorted(values.keys() & {"command", "build", "protocol"}):
            self.mistakes.add(f"{place}, {key}", "a strategy does not need this key. Delete it")
        folder = self.base / subfolder
        file = commands.path_as_meant(values["strategy"], folder)
        try:
            entrant = strategy_entrant(file, folder, values.get("env", {}), self.game.decks)
        except CannotStart as reason:
            self.mistakes.add(f"{place}, strategy", reason)
            return None
        return replace(entrant, name=commands.name_for([file], subfolder), protocol="prompted")

    def _program(
        self, place: str, values: Mapping[str, Any], subfolder: str, keys: tuple[str, str, str]
    ) -> Entrant | None:
        """Return the program whose command, build and environment are under these `keys`."""
        command_key, build_key, env_key = keys
        folder, command, env = self.base / subfolder, values[command_key], values.get(env_key, {})
        build = None
        if build_key in values:
            try:
                steps = commands.split_build(values[build_key], folder, env)
            except CannotStart as reason:
                self.mistakes.add(f"{place}, {build_key}", reason)
                steps = ()
            build = Build(steps, command if isinstance(command, str) else tuple(command))
        try:
            words = commands.split_command(command, folder)
            program = (commands.unbuilt if build else commands.resolve)(words, folder, env)
        except CannotStart as reason:
            self.mistakes.add(f"{place}, {command_key}", reason)
            return None
        name = commands.name_for(words, subfolder)
        return Entrant(name, program, values.get("shuffle_signal", True), build)


def _given_name(player: object) -> str:
    name = player.get("name") if isinstance(player, dict) else None
    return normal_name(name) if isinstance(name, str) else ""
