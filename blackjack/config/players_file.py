"""Turns players.toml into `Settings`, and reports all of its mistakes at once.

Programs that are named on a command line are treated as a players.toml that lists only them.
"""

import os
import re
import secrets
import shlex
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

from blackjack.config import fields
from blackjack.config.commands import is_lab_strategy, package_folder_of, path_as_meant
from blackjack.config.entrants import PLAYER_KEYS, EntrantReader
from blackjack.config.fields import Check, Mistakes
from blackjack.config.file_access import assign_access
from blackjack.config.game_keys import (
    GAME_KEYS,
    GameKeys,
    checked_options,
    expects_strategies,
    game_from,
    keys_of,
)
from blackjack.config.settings import Entrant, Settings
from blackjack.config.text_file import parse_toml, read_text
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import HostError, InputError
from blackjack.faults import FaultKind
from blackjack.game.rules import Game
from blackjack.odds.estimates import Method
from blackjack.process.program import Limits
from blackjack.process.user import account_for, first_unreadable
from blackjack.text import counted, quoted
from blackjack.tournament.formats import format_named
from blackjack.tournament.seeds import SEED_BITS

StrPath: TypeAlias = str | os.PathLike[str]
PlayerArguments: TypeAlias = StrPath | Sequence[StrPath]
AlsoRead: TypeAlias = Callable[[Mapping[str, Any], Game, Mistakes], bool]
"""Reads `[grading]`, adds its mistakes to ours, and returns whether dealers are needed."""

MAX_ENTRANTS = 10_000
_MAX_FILE_MIB = 16
_SEED_IS_OPEN = "the user of [limits] can read this file. Run chmod 600 on the file"
_PLAYER_HEADER = re.compile(r"(?im)^([ \t]*\[\[[ \t]*)player(?=[ \t]*\]\])")
_INTERPRETER = re.compile(r"python[0-9.]*|pypy3?|node|java|ruby|perl|php|lua|(ba)?sh")

TABLES: dict[str, dict[str, Check]] = {
    "game": GAME_KEYS,
    "timeouts": dict.fromkeys(("start", "move", "game", "host", "network"), fields.seconds),
    "limits": {
        "confine": fields.flag,
        "memory": fields.whole(16, 1 << 24, "a whole number of MiB"),
        "file_size": fields.whole(1, 1 << 24, "a whole number of MiB"),
        "processes": fields.whole(1, 100_000),
        "build_time": fields.seconds,
        "read": fields.list_of(fields.path),
        "user": fields.text,
    },
    "tournament": {
        "seed": fields.seed,
        "forgive": fields.list_of(fields.one_of(*FaultKind)),
        "decide_by": fields.one_of("chips", "edge"),
    },
}
_TOP_LEVEL = (*TABLES, "grading", "player")
_TABLE_OF = {key: f"[{table}]" for table, checks in TABLES.items() for key in checks}
_TABLE_OF |= dict.fromkeys(PLAYER_KEYS, "[[player]]")


def settings_for(
    players: PlayerArguments,
    kind: str,
    *,
    seed: int | str | None = None,
    game: GameKeys | None = None,
    usual_seed: int | None = None,
    also: AlsoRead | None = None,
    over: Mapping[str, Any] | None = None,
) -> Settings:
    """Return the settings for one players.toml, or for a list of commands. Raises InputError.

    `over` has the tables of another file. Its `[game]` and `[grading]` replace those of the
    players.toml whole, so that two rubrics never mix. Its other tables replace single keys.
    """
    listed = [players] if isinstance(players, str | os.PathLike) else players
    words = [os.fspath(player) for player in listed]
    file = _file_among(words, kind)
    document = read_players_file(file)[1] if file else _document_of(words)
    folder = file.parent if file else Path()
    for name, table in (over or {}).items():
        own = document.get(name) if name not in ("game", "grading") else None
        document[name] = own | table if isinstance(own, dict) and isinstance(table, dict) else table
    return settings_from(
        document, kind, file, folder, seed=seed, game=game, usual_seed=usual_seed, also=also
    )


def refuse_readable_seed(file: Path, limits: Limits) -> None:
    """Raise InputError if programs that run as another user could read the seed in this file."""
    if _is_open_to_programs(file, limits):
        raise InputError(f"{file}: {_SEED_IS_OPEN}")


def dealers_for(words: Sequence[str]) -> Settings:
    """Return settings whose entrants are the dealers of a players.toml, or these programs."""
    if not (file := _file_among(words, "check-dealer")):
        if strategy := next((word for word in words if is_lab_strategy(Path(word))), None):
            raise InputError(f"{strategy} is not a program. Name the dealer itself")
        return settings_for(words, "check")
    settings = settings_from(read_players_file(file)[1], "check", file, file.parent, players=False)
    if not settings.dealers:
        raise InputError(f'no [[player]] in {file} has a dealer. Add one, as dealer = "./bjdealer"')
    return replace(settings, entrants=settings.dealers, dealers=())


def is_players_file(word: str) -> bool:
    """Say whether an argument is a .toml file, and not a command like `./bot tuning.toml`."""
    return word.lower().endswith(".toml") and (" " not in word or os.path.isfile(word))


def _file_among(words: Sequence[str], kind: str) -> Path | None:
    """Return the players.toml that the arguments name, or None if they name programs."""
    has_file = any(map(is_players_file, words))
    if not words or (has_file and len(words) > 1):
        raise InputError(f"{kind} takes either one players.toml, or one or more programs")
    first = Path(words[0])
    if len(words) == 1 and format_named(kind).has_matches:
        # A match needs two programs, so a single argument is probably a file, whatever its suffix.
        has_file |= not (os.path.isfile(first) and os.access(first, os.X_OK))
    return first if has_file else None


def _document_of(words: Sequence[str]) -> dict[str, object]:
    """Return what a players.toml would hold for these programs. A strategy sets lab rules."""
    for word, following in pairwise(words):
        if _INTERPRETER.fullmatch(word):
            raise InputError(
                f"each argument is one player, and {word} alone is not a player. Put quotes "
                f"around a command of several words: {shlex.quote(f'{word} {following}')}"
            )
        if following.isdecimal() and not os.path.exists(following):
            raise InputError(
                f"each argument is one player, and {following} is not a player. The dealer gives "
                "a player its four numbers, so leave them out"
            )
    players = [{"strategy" if is_lab_strategy(Path(word)) else "command": word} for word in words]
    has_strategy = any("strategy" in player for player in players)
    return {"game": {"rules": "lab"} if has_strategy else {}, "player": players}


def read_players_file(path: Path) -> tuple[str, dict[str, Any]]:
    """Return the file's text, and its parsed tables with lower-case keys. Raises InputError."""
    if not os.path.lexists(path):
        raise InputError(f"there is no {path}. `bj-tourney init` writes one to start from")
    text = read_text(path, _MAX_FILE_MIB)
    # TOML would put [[player]] and [[Player]] in two lists, and lose the entrants' order.
    text, entrants = _PLAYER_HEADER.subn(r"\1player", text)
    _check_count(entrants, path)  # before parsing, which is slow
    return text, fields.with_lower_keys(parse_toml(text, path), spare=("env", "dealer_env"))


def settings_from(
    document: Mapping[str, Any],
    kind: str,
    file: Path | None,
    folder: Path,
    *,
    seed: int | str | None = None,
    game: GameKeys | None = None,
    usual_seed: int | None = None,
    also: AlsoRead | None = None,
    players: bool = True,
) -> Settings:
    """Check a parsed players.toml, and return its settings. Paths are relative to `folder`.

    `seed` and `game` override the file. `usual_seed` applies only if no other seed is
    given. Without `players`, only the dealers are read.
    """
    folder = Path(os.path.realpath(folder))  # so that a link to the folder gives the same entrants
    seed = fields.argument("--seed", seed, fields.seed)
    overrides = checked_options(game or {})
    mistakes = Mistakes(file)
    for key in document:
        if key not in _TOP_LEVEL:
            mistakes.add("top level", fields.unknown_key(key, _TOP_LEVEL, _TABLE_OF))
    tables = {
        name: mistakes.check_table(f"[{name}]", document.get(name, {}), checks, _TABLE_OF)
        for name, checks in TABLES.items()
    }
    has_seed = "seed" in tables["tournament"]
    if seed is not None:
        tables["tournament"]["seed"] = seed
    listed = _players(document.get("player", []), kind, file, mistakes)
    limits = _limits(tables["limits"], folder, mistakes)
    keys = tables["game"] | overrides
    played = game_from(keys, mistakes)
    has_strategy = any(isinstance(p, dict) and "strategy" in p for p in listed)
    if has_strategy and "rules" not in keys and not expects_strategies(keys):
        mistakes.add("[game], rules", 'a strategy needs this key. Write rules = "lab" in [game]')
    with_dealers = also(document, played, mistakes) if also else not players
    reader = EntrantReader(
        format_named(kind), file, folder, played, limits, mistakes, players, with_dealers
    )
    entrants, dealers = reader.read(listed, _TABLE_OF), tuple(reader.dealers)
    if played.is_custom and "protocol" not in keys:
        entrants = tuple(map(_told_the_rules, entrants))
    if limits.confine or account_for(limits):
        entrants = assign_access(entrants, folder, file, mistakes)
        dealers = assign_access(dealers, folder, file, mistakes, "dealer_build")
    if file and has_seed and _is_open_to_programs(file, limits):
        mistakes.add("[tournament], seed", _SEED_IS_OPEN)
    mistakes.raise_any()
    tables["tournament"].setdefault("seed", new_seed() if usual_seed is None else usual_seed)
    return Settings(
        kind=kind,
        entrants=entrants,
        dealers=dealers,
        game=played,
        method=Method.OWN_CHART,
        timeouts=Timeouts(**tables["timeouts"]),
        **tables["tournament"],
    )


def new_seed() -> int:
    return secrets.randbits(SEED_BITS)


def with_game_options(settings: Settings, options: GameKeys) -> Settings:
    """Apply options to stored settings, as they would apply to a file. Raises InputError."""
    mistakes = Mistakes(None)
    keys = keys_of(settings.game) | checked_options(options)
    game, entrants = game_from(keys, mistakes), settings.entrants
    for entrant in entrants:
        if entrant.protocol and (problem := game.why_not(entrant.protocol)):
            mistakes.add("", f"{quoted(entrant.name)} has its own protocol, but {problem}")
    mistakes.raise_any()
    if game.changes != settings.game.changes and game.is_custom and "protocol" not in keys:
        entrants = tuple(map(_told_the_rules, entrants))
    return replace(settings, game=game, entrants=entrants)


def game_in(file: Path | None, options: GameKeys, usual_rules: str = "classic") -> Game:
    """Return the game of a players.toml, or else the usual one, with these options over it."""
    mistakes = Mistakes(file)
    table = read_players_file(file)[1].get("game", {}) if file else {"rules": usual_rules}
    keys = mistakes.check_table("[game]", table, GAME_KEYS, _TABLE_OF) | checked_options(options)
    game = game_from(keys, mistakes)
    mistakes.raise_any()
    return game


def _told_the_rules(entrant: Entrant) -> Entrant:
    """Give the house player the prompted protocol, without which it plays by the classic rules."""
    is_ours = package_folder_of(entrant.program) and not entrant.protocol
    return replace(entrant, protocol="prompted") if is_ours else entrant


def _players(given: object, kind: str, file: Path | None, mistakes: Mistakes) -> list[Any]:
    """Return the `[[player]]` tables, after checking only how many there are."""
    players = given if isinstance(given, list) else [given]
    if players is not given:
        mistakes.add("[player]", "each entrant starts with [[player]], in double brackets")
    _check_count(len(players), file)
    if len(players) < (least := format_named(kind).least_entrants):
        needed = counted(least, "entrant")
        who = kind if format_named(kind).has_matches else "this command"
        mistakes.add("[[player]]", f"{who} needs at least {needed}, but has {len(players)}")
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
    limits = Limits(read=tuple(os.path.realpath(p) for p in read if os.path.exists(p)), **values)
    try:
        account = account_for(limits)
    except HostError:
        mistakes.add("[limits], user", f"there is no user {quoted(limits.user)} on this host")
        return replace(limits, user="")
    if account and 0 in (account.pw_uid, account.pw_gid):
        mistakes.add("[limits], user", 'must not be root or in its group. Try user = "nobody"')
    return limits


def _is_open_to_programs(file: Path, limits: Limits) -> bool:
    """Return whether programs run as another user, and yet can read this file."""
    if limits.confine or not account_for(limits):
        return False
    return not first_unreadable([os.path.abspath(file)], limits)
