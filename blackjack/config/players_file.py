"""Reads players.toml into settings, and reports every mistake in it at once."""

import os
import re
import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from blackjack.config import fields, file_access
from blackjack.config.entrants import PLAYER_KEYS, EntrantReader, RemoteEntrantReader
from blackjack.config.fields import Check, Mistakes
from blackjack.config.settings import Settings
from blackjack.config.text_file import read_text
from blackjack.config.toml_file import parse_toml
from blackjack.config.typed_paths import path_as_meant
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import InputError
from blackjack.faults import FaultKind
from blackjack.game.rules import LAB_GAME, MAX_DECKS, MAX_ROUNDS, MIN_DECKS, Game
from blackjack.process.limits import Limits
from blackjack.text import quoted
from blackjack.tournament.formats import format_named
from blackjack.tournament.seeds import SEED_BITS

_MAX_FILE_MIB = 16
MAX_ENTRANTS = 10_000

AlsoRead: TypeAlias = Callable[[Mapping[str, Any], Mistakes], None]
"""Reads what is no setting of a run, such as `[grading]`, and adds its mistakes to the others."""

_PLAYER_HEADER = re.compile(r"(?im)^([ \t]*\[\[[ \t]*)player(?=[ \t]*\]\])")


TABLES: dict[str, dict[str, Check]] = {
    "game": {
        "rounds": fields.whole(1, MAX_ROUNDS),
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
        "read": fields.list_of(fields.path),
    },
    "tournament": {
        "seed": fields.seed,
        "forgive": fields.list_of(fields.one_of(*FaultKind)),
        "decide_by": fields.one_of("chips", "edge"),
    },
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
    """Raises InputError."""
    _, document = read_players_file(path)
    return settings_from(document, kind, path, path.parent, seed=seed, rounds=rounds, also=also)


def read_players_file(path: Path) -> tuple[str, dict[str, Any]]:
    """Its text, and its document with our keys in lower case. Raises InputError."""
    if not os.path.lexists(path):
        raise InputError(f"there is no {path}. `bj-tourney init` writes one to start from")
    text = read_text(path, _MAX_FILE_MIB)
    # As two keys, [[player]] and [[Player]] would lose their order.
    text, entrants = _PLAYER_HEADER.subn(r"\1player", text)
    _check_count(entrants, path)  # before the slow part
    return text, fields.with_lower_keys(parse_toml(text, path), spare="env")


def settings_from(
    document: Mapping[str, Any],
    kind: str,
    file: Path | None,
    folder: Path,
    *,
    seed: int | str | None = None,
    rounds: int | None = None,
    usual_seed: int | None = None,
    also: AlsoRead | None = None,
) -> Settings:
    """From a parsed `file`, or from what stands for a command line. Paths start at `folder`.

    `seed` and `rounds` beat the file's, and that beats `usual_seed`.
    """
    folder = Path(os.path.realpath(folder))  # the same entrants, from wherever the file is named
    options = {
        "tournament": _option("seed", seed, TABLES["tournament"]),
        "game": _option("rounds", rounds, TABLES["game"]),
    }
    mistakes = Mistakes(file)
    for key in document:
        if key not in _TOP_LEVEL:
            mistakes.add("top level", fields.unknown_key(key, _TOP_LEVEL, _HOMES))
    tables = {
        name: mistakes.check_table(f"[{name}]", document.get(name, {}), checks, _HOMES)
        | options.get(name, {})
        for name, checks in TABLES.items()
    }
    players = _players(document.get("player", []), kind, file, mistakes)
    limits = _limits(tables["limits"], folder, mistakes)
    game = game_from(tables["game"])
    if game.rules != "lab" and any(isinstance(p, dict) and "strategy" in p for p in players):
        mistakes.add(
            "[game], rules", 'a strategy plays by lab rules only. Write rules = "lab" under [game]'
        )
    remote = RemoteEntrantReader(kind, file, limits, mistakes)
    entrants = EntrantReader(folder, game.decks, limits, _HOMES, mistakes).read(players, remote)
    if limits.confine:
        entrants = file_access.assign_access(entrants, folder, file, mistakes)
    if also:
        also(document, mistakes)
    mistakes.raise_any()
    tables["tournament"].setdefault(
        "seed", secrets.randbits(SEED_BITS) if usual_seed is None else usual_seed
    )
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


def _players(given: object, kind: str, file: Path | None, mistakes: Mistakes) -> list[Any]:
    """The `[[player]]` tables, still unchecked."""
    players = given if isinstance(given, list) else [given]
    if players is not given:
        mistakes.add("[player]", "each entrant starts with [[player]], in double brackets")
    _check_count(len(players), file)
    run_format = format_named(kind)
    if not players and run_format.least_entrants == 1:
        mistakes.add("[[player]]", "there is no entrant. Add one, with its command")
    elif len(players) < run_format.least_entrants:
        mistakes.add(
            "[[player]]",
            f"{kind} needs at least {run_format.least_entrants} entrants, but has {len(players)}",
        )
    return players


def _check_count(entrants: int, file: Path | None) -> None:
    if entrants > MAX_ENTRANTS:
        source = file or "the command line"
        raise InputError(f"{source} has {entrants:,} entrants, and the limit is {MAX_ENTRANTS:,}")


def _limits(values: dict[str, Any], base: Path, mistakes: Mistakes) -> Limits:
    typed = map(os.path.expanduser, values.pop("read", ()))
    read = [base / path_as_meant(path, base) for path in typed]
    for path in read:
        if not os.path.exists(path):
            mistakes.add("[limits], read", f"there is no {quoted(str(path), 200)}")
    return Limits(read=tuple(os.path.realpath(p) for p in read if os.path.exists(p)), **values)
