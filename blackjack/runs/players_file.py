"""Reads players.toml into settings, and reports every mistake in it at once."""

import os
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import InputError
from blackjack.faults import FaultKind
from blackjack.game.rules import LAB_GAME, MAX_DECKS, MIN_DECKS, Game
from blackjack.runs import commands, fields, strategies, territory
from blackjack.runs.fields import Check, Mistake, Mistakes
from blackjack.runs.names import MAX_NAME_LENGTH, Names
from blackjack.runs.remote import places
from blackjack.runs.settings import Build, Entrant, Settings
from blackjack.runs.textfile import read_text
from blackjack.runs.toml_file import parse_toml
from blackjack.text import quoted, visible
from blackjack.tournament.seeds import SEED_BITS
from blackjack.transport.limits import Limits
from blackjack.transport.program import CannotStart, Failure, Program

MAX_FILE_MIB = 16
MAX_ENTRANTS = 10_000

AlsoRead: TypeAlias = Callable[[Mapping[str, Any], Mistakes], None]
"""Reads what is no setting of a run, such as `[grading]`, and adds its mistakes to the others."""

_PLAYER_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*player[ \t]*\]\]", re.MULTILINE)


def _name(value: object) -> str:
    if len(name := fields.text(value)) > MAX_NAME_LENGTH:
        raise Mistake(f"is longer than {MAX_NAME_LENGTH} characters")
    return name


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


TABLES: dict[str, dict[str, Check]] = {
    "game": {
        "rounds": fields.whole(1, 10_000_000),
        "decks": fields.whole(MIN_DECKS, MAX_DECKS),
        "chips": fields.whole(1, 10**12),
        "hit_on_21": fields.flag,
        "rules": fields.one_of("classic", "lab"),
    },
    "timeouts": dict.fromkeys(("start", "move", "game", "host", "network"), fields.seconds),
    "limits": {
        "confine": fields.flag,
        "memory": fields.whole(16, 1 << 24, "a whole number of MiB"),
        "file_size": fields.whole(1, 1 << 24, "a whole number of MiB"),
        "processes": fields.whole(1, 100_000),
        "build_time": fields.seconds,
        "read": fields.list_of(fields.text),
    },
    "tournament": {
        "seed": fields.seed,
        "forgive": fields.list_of(fields.one_of(*FaultKind)),
        "decide_by": fields.one_of("chips", "edge"),
    },
}
PLAYER_KEYS: dict[str, Check] = {
    "name": _name,
    "command": _command,
    "strategy": fields.text,
    "build": _command,
    "dir": fields.text,
    "shuffle_signal": fields.flag,
    "env": _environment,
    "remote": fields.flag,
    "token": places.token,
    "id": student_ids,
    "late": fields.flag,
    "unplaced": fields.text,
}
_TOP_LEVEL = (*TABLES, "grading", "player")
_HOMES = {key: f"[{table}]" for table, checks in TABLES.items() for key in checks}
_HOMES |= dict.fromkeys(PLAYER_KEYS, "[[player]]")


def load_settings(
    path: Path,
    kind: str,
    *,
    seed: int | str | None = None,
    rounds: int | None = None,
    also: AlsoRead | None = None,
) -> Settings:
    """`seed` and `rounds` beat the file's. Raises InputError."""
    if not os.path.lexists(path):
        raise InputError(f"there is no {path}. `bj-tourney init` writes one to start from")
    text = read_text(path, MAX_FILE_MIB)
    _check_size(len(_PLAYER_HEADER.findall(text)), path)  # before the slow part
    document = parse_toml(text, path)
    return settings_from(document, kind, path, path.parent, seed=seed, rounds=rounds, also=also)


def settings_from(
    document: Mapping[str, Any],
    kind: str,
    source: object,
    folder: Path,
    *,
    seed: int | str | None = None,
    rounds: int | None = None,
    also: AlsoRead | None = None,
) -> Settings:
    """Settings from a parsed file, whose paths are relative to `folder`."""
    folder = Path(os.path.realpath(folder))  # the same entrants, from wherever the file is named
    options = {
        "tournament": _option("seed", seed, TABLES["tournament"]),
        "game": _option("rounds", rounds, TABLES["game"]),
    }
    mistakes = Mistakes(source)
    for key in document:
        if key not in _TOP_LEVEL:
            mistakes.add("top level", fields.unknown_key(key, _TOP_LEVEL, _HOMES))
    tables = {
        name: mistakes.check_table(f"[{name}]", document.get(name, {}), checks, _HOMES)
        | options.get(name, {})
        for name, checks in TABLES.items()
    }
    players = document.get("player", [])
    if not isinstance(players, list):
        mistakes.add("[player]", "each entrant starts with [[player]], in double brackets")
        players = [players]
    _check_size(len(players), source)
    if kind == "round-robin" and len(players) < 2:
        mistakes.add(
            "[[player]]", f"a round robin needs two entrants, and there are {len(players)}"
        )
    elif not players:
        mistakes.add("[[player]]", "there is no entrant. Add one, with its command")
    limits = _limits(tables["limits"], folder, mistakes)
    game = game_from(tables["game"])
    if game.rules != "lab" and any(isinstance(p, dict) and "strategy" in p for p in players):
        mistakes.add(
            "[game], rules", 'a strategy plays by lab rules only. Write rules = "lab" under [game]'
        )
    remote = places.RemotePlaces(kind, source, limits, mistakes)
    entrants = _entrants(players, folder, game, limits, remote, mistakes)
    if limits.confine:
        entrants = territory.divide(entrants, folder, source, mistakes)
    if also:
        also(document, mistakes)
    mistakes.raise_any()
    tables["tournament"].setdefault("seed", secrets.randbits(SEED_BITS))
    return Settings(
        kind=kind,
        entrants=entrants,
        game=game,
        timeouts=Timeouts(**tables["timeouts"]),
        **tables["tournament"],
    )


def game_from(values: Mapping[str, Any]) -> Game:
    """The checked values of `[game]`, over the defaults of its rules."""
    return replace(LAB_GAME if values.get("rules") == "lab" else Game(), **values)


def _option(key: str, value: object, checks: Mapping[str, Check]) -> dict[str, Any]:
    return {} if value is None else {key: fields.argument(f"--{key}", value, checks[key])}


def _check_size(entrants: int, source: object) -> None:
    if entrants > MAX_ENTRANTS:
        raise InputError(f"{source} has {entrants:,} entrants, and the limit is {MAX_ENTRANTS:,}")


def _limits(values: dict[str, Any], base: Path, mistakes: Mistakes) -> Limits:
    read = [base / os.path.expanduser(path) for path in values.pop("read", ())]
    for path in read:
        if not os.path.exists(path):
            mistakes.add("[limits], read", f"there is no {quoted(str(path), 200)}")
    return Limits(read=tuple(os.path.realpath(p) for p in read if os.path.exists(p)), **values)


def _build(values: dict[str, Any], folder: Path, place: str, mistakes: Mistakes) -> Build | None:
    if "build" not in values:
        return None
    command = values["command"]
    try:
        words = commands.split_build(values["build"], folder, values.get("env", {}))
    except CannotStart as reason:
        mistakes.add(f"{place}, build", reason)
        words = ()
    return Build(words, command if isinstance(command, str) else tuple(command))


def _strategy(
    values: dict[str, Any], folder: Path, game: Game, place: str, mistakes: Mistakes
) -> Entrant | None:
    for key in sorted(values.keys() & {"command", "build"}):
        mistakes.add(f"{place}, {key}", "a strategy is built and run for you. Leave this key out")
    try:
        return strategies.entrant_for(values["strategy"], folder, values.get("env", {}), game.decks)
    except CannotStart as reason:
        mistakes.add(f"{place}, strategy", reason)
        return None


def _entrants(
    players: Sequence[Any],
    base: Path,
    game: Game,
    limits: Limits,
    remote: places.RemotePlaces,
    mistakes: Mistakes,
) -> tuple[Entrant, ...]:
    names = Names(map(_given_name, players))
    entrants = []
    for number, player in enumerate(players, start=1):
        given = _given_name(player)
        place = f"[[player]] {number}" + (f" ({quoted(given)})" if given else "")
        values = mistakes.check_table(place, player, PLAYER_KEYS, _HOMES)
        if given and (first := names.first_with(given)) != number:
            mistakes.add(f"{place}, name", f"entrant {first} has it already. Names must differ")
        if entrant := remote.entrant(place, player, values):
            entrants.append(entrant)
            continue
        if isinstance(player, dict) and not player.keys() & {"command", "strategy", "unplaced"}:
            mistakes.add(place, 'has no command. Add one, as command = "./bjplayer"')
        folder = base / values.get("dir", "")
        if not os.path.isdir(folder):
            mend = ". Write paths with /" if "\\" in str(folder) else ""
            mistakes.add(f"{place}, dir", f"there is no folder {quoted(str(folder), 200)}{mend}")
        elif "unplaced" in values:
            if values.keys() & {"command", "strategy"}:
                mistakes.add(f"{place}, unplaced", "it has a program now. Delete this key")
            home, failure = folder.absolute(), Failure(visible(values["unplaced"]))
            program = Program((str(home / "unplaced"),), str(home), limits=limits, failure=failure)
            entrants.append(Entrant(given or names.make_unique(home.name), program))
        elif "strategy" in values:
            if strategy := _strategy(values, folder, game, place, mistakes):
                stem = commands.name_for([values["strategy"]], values.get("dir", ""))
                program = replace(strategy.program, limits=limits)
                name = given or names.make_unique(stem)
                entrants.append(replace(strategy, name=name, program=program))
        elif "command" in values:
            build = _build(values, folder, place, mistakes)
            find = commands.unbuilt if build else commands.resolve
            try:
                words = commands.split_command(values["command"], folder)
                program = replace(find(words, folder, values.get("env")), limits=limits)
            except CannotStart as reason:
                mistakes.add(f"{place}, command", reason)
                continue
            name = given or names.make_unique(commands.name_for(words, values.get("dir", "")))
            entrants.append(Entrant(name, program, values.get("shuffle_signal", True), build))
    return tuple(entrants)


def _given_name(player: object) -> str:
    name = player.get("name") if isinstance(player, dict) else None
    return name if isinstance(name, str) else ""
