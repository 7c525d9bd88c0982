"""Checks the keys of `[game]`, from players.toml or from a command's options."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, get_args

from msgspec.structs import asdict

from blackjack.config import fields
from blackjack.config.fields import Check, Mistakes
from blackjack.errors import InputError
from blackjack.game.moves import Double, NaturalPays, Surrender
from blackjack.game.rules import MAX_DECKS, MAX_HANDS, MAX_ROUNDS, PRESETS, Game, Protocol
from blackjack.text import quoted

GameKeys: TypeAlias = Mapping[str, Any]
"""Options that stand for keys of `[game]`, with None for one that is left out.

The option `set` is a list of `KEY=VALUE`.
"""

GAME_KEYS: dict[str, Check] = {
    "rules": fields.one_of(*PRESETS),
    "protocol": fields.one_of(*get_args(Protocol)),
    "rounds": fields.whole(1, MAX_ROUNDS),
    "decks": fields.whole(1, MAX_DECKS),
    "chips": fields.whole(1, 10**12),
    "min_bet": fields.whole(1, 10**12),
    "max_bet": fields.whole(1, 10**12),
    "reshuffle_below": fields.whole(0, 1_000_000, "a number of cards"),
    "natural_pays": fields.one_of(*get_args(NaturalPays)),
    "hit_soft_17": fields.flag,
    "hit_on_21": fields.flag,
    "double": fields.one_of(*get_args(Double)),
    "surrender": fields.one_of(*get_args(Surrender)),
    "peek": fields.flag,
    "insurance": fields.flag,
    "split_hands": fields.whole(1, MAX_HANDS),
    "double_after_split": fields.flag,
    "resplit_aces": fields.flag,
}


def checked_options(options: GameKeys) -> dict[str, Any]:
    """Return the keys that these options give, checked. Raises InputError."""
    given = [
        (f"--{key.replace('_', '-')}", key, value)
        for key, value in options.items()
        if key != "set" and value is not None
    ]
    for setting in options.get("set") or ():
        typed, has_value, value = setting.partition("=")
        key = typed.strip().lower().replace("-", "_")
        if not has_value:
            raise InputError(f"--set takes KEY=VALUE, as peek=false, but got {quoted(setting)}")
        if key not in GAME_KEYS:
            raise InputError(f"--set has an {fields.unknown_key(key, GAME_KEYS, {})}")
        given.append((f"--set {key}", key, value.strip().strip("\"'")))
    keys: dict[str, Any] = {}
    for option, key, value in given:
        add_key(keys, key, fields.argument(option, value, GAME_KEYS[key]))
    return keys


def add_key(keys: dict[str, Any], key: str, value: object) -> None:
    """Add a checked value, unless it is None. Raises InputError if the key has another already."""
    if value is not None and keys.setdefault(key, value) != value:
        raise InputError(f"{key} is given twice, with different values. Give it once")


def game_from(keys: Mapping[str, Any], mistakes: Mistakes) -> Game:
    """Return the game for these checked keys, and record each way in which they make no sense."""
    game = Game(**keys)
    for problem in game.contradictions(keys):
        mistakes.add("[game]", problem)
    return game


def keys_of(game: Game) -> dict[str, Any]:
    """Return the fewest keys that give this game. Under another preset, the rest would change."""
    preset = Game(rules=game.rules)
    keys = {key: value for key, value in asdict(game).items() if value != getattr(preset, key)}
    keys.pop("protocol", None)  # its default follows from the other keys
    keys["rules"] = game.rules
    return keys if Game(**keys) == game else keys | {"protocol": game.protocol}


def options_for(keys: Mapping[str, object]) -> list[str]:
    """Return the options that give a command these keys."""
    words = []
    for key, value in keys.items():
        text = str(value).lower()
        has_option = key in ("rules", "protocol", "decks", "min_bet", "max_bet")
        words += [f"--{key.replace('_', '-')}", text] if has_option else ["--set", f"{key}={text}"]
    return words


def as_options(game: Game, keys: Iterable[str] = (), usual_rules: str = "classic") -> list[str]:
    """Return the fewest options that give another command this game's rules, and these `keys`."""
    given: dict[str, Any] = {"rules": game.rules} | game.changes
    usual = Game(**given)
    given |= {key: value for key in keys if (value := getattr(game, key)) != getattr(usual, key)}
    if game.rules == usual_rules:
        del given["rules"]
    return options_for(given)


def expects_strategies(table: object) -> bool:
    """Say whether a class with this `[game]` may hand in lab strategies: if it doubles as they do.

    Under other rules a strategy would get the points of checks that it cannot take.
    """
    return Game(**Mistakes(None).check_table("", table, GAME_KEYS)).double == "any-time"
