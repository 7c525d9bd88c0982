"""The settings of a game: its rules, the presets that name sets of them, and the limits on bets."""

from collections.abc import Collection
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import force_setattr

from blackjack.game.cards import DECK
from blackjack.game.moves import Double, NaturalPays, RuleSet, Surrender
from blackjack.text import counted, listed

MAX_SEATS = 8
MAX_ROUNDS = 10_000_000
MAX_DECKS = 8
MAX_HANDS = 4

Protocol = Literal["classic", "prompted"]

_CLASSIC: dict[str, Any] = {"decks": 6, "chips": 1000, "reshuffle_below": 52} | RuleSet()._asdict()
PRESETS = {
    "classic": _CLASSIC,
    "lab": _CLASSIC
    | {"decks": 4, "chips": 5000, "reshuffle_below": 20}
    | {"double": "any-time", "surrender": "any-time"},
    "casino": _CLASSIC
    | {"reshuffle_below": 78, "hit_soft_17": True, "double": "two-cards"}
    | {"peek": True, "insurance": True, "split_hands": MAX_HANDS},
}
"""Each preset's values. Stored runs rely on them, so none may ever change."""

RULE_KEYS = ("reshuffle_below", *RuleSet._fields)
EDGE_KEYS = tuple(key for key in RULE_KEYS if key != "hit_on_21")
"""The rules that change the best edge. Release 0.1 could change none of them."""

_AS_PRESET: Any = UNSET


class Game(Struct, frozen=True, kw_only=True):
    """The `[game]` table of players.toml. The preset `rules` gives each key that is left out."""

    rounds: int = 1000
    decks: int = _AS_PRESET
    chips: int = _AS_PRESET
    hit_on_21: bool = _AS_PRESET
    rules: Literal["classic", "lab", "casino"] = "classic"
    min_bet: int = 1
    max_bet: int | None = None
    reshuffle_below: int = _AS_PRESET
    natural_pays: NaturalPays = _AS_PRESET
    hit_soft_17: bool = _AS_PRESET
    double: Double = _AS_PRESET
    surrender: Surrender = _AS_PRESET
    peek: bool = _AS_PRESET
    insurance: bool = _AS_PRESET
    split_hands: int = _AS_PRESET
    double_after_split: bool = _AS_PRESET
    resplit_aces: bool = _AS_PRESET
    protocol: Protocol = _AS_PRESET

    def __post_init__(self) -> None:
        for key, value in PRESETS[self.rules].items():
            if getattr(self, key) is UNSET:
                force_setattr(self, key, value)
        if self.protocol is _AS_PRESET:
            force_setattr(
                self, "protocol", "prompted" if self.rule_set.needs_prompts else "classic"
            )

    @property
    def rule_set(self) -> RuleSet:
        return RuleSet._make([getattr(self, key) for key in RuleSet._fields])

    @property
    def changes(self) -> dict[str, Any]:
        """The rules that differ from the preset's."""
        preset = PRESETS[self.rules]
        return {key: value for key in RULE_KEYS if (value := getattr(self, key)) != preset[key]}

    @property
    def is_custom(self) -> bool:
        """True if a rule that release 0.1 could not change differs from the preset's."""
        return bool(self.changes.keys() & EDGE_KEYS)

    @property
    def cards_before_shuffle(self) -> int:
        """The cards of a shoe that lie above `reshuffle_below`."""
        return max(0, len(DECK) * self.decks - self.reshuffle_below)

    @property
    def shuffles_every_round(self) -> bool:
        return not self.cards_before_shuffle

    @property
    def rules_and_decks(self) -> str:
        """Say what was played, as in `casino rules, 1 deck, shuffled after every round`."""
        shuffles = ", shuffled after every round" * self.shuffles_every_round
        return f"{self.rules_name}, {counted(self.decks, 'deck')}{shuffles}"

    @property
    def rules_name(self) -> str:
        """Name the rules for a report, as in `casino rules with peek = false`."""
        changes = [as_written(key, value) for key, value in self.changes.items()]
        return f"{self.rules} rules" + (f" with {listed(changes, 'and')}" if changes else "")

    @property
    def has_limits(self) -> bool:
        return self.min_bet > 1 or self.max_bet is not None

    def nearest_bet(self, wanted: int, chips: int) -> int:
        """Return the legal bet that is nearest to `wanted`, for a player that is not broke."""
        return min(max(wanted, self.min_bet), self.max_bet or chips, chips)

    def contradictions(self, given: Collection[str] = ()) -> list[str]:
        """Say how the settings contradict each other. `given` are the keys that a person wrote.

        A preset's value may have no effect, but a rule that a person turned on must have one.
        """
        least, hands = f"the least bet is {self.min_bet:,}", f"split_hands is {self.split_hands}"
        asks_to_double = self.double_after_split and "double_after_split" in given
        after_split = "double_after_split = true has no effect, because"
        problems = {
            f"{least}, but the largest bet is only {self.max_bet or 0:,}": (
                self.max_bet is not None and self.max_bet < self.min_bet
            ),
            f"{least}, but players start with {self.chips:,}": self.chips < self.min_bet,
            f"{after_split} {hands}, so nobody can split": asks_to_double and self.split_hands == 1,
            f'{after_split} double is "never"': asks_to_double and self.double == "never",
            f"resplit_aces = true needs split_hands of 3 or 4, but {hands}": (
                self.resplit_aces and self.split_hands < 3
            ),
            "insurance = true has no effect, because half of the largest bet is 0 chips": (
                self.insurance and "insurance" in given and self.max_bet == 1
            ),
        }
        found = [problem for problem, applies in problems.items() if applies]
        return [*found, why] if (why := self.why_not(self.protocol)) else found

    def why_not(self, protocol: Protocol) -> str:
        """Say why a player cannot speak this protocol under these rules. Return "" if it can."""
        if protocol == "prompted" or not self.rule_set.needs_prompts:
            return ""
        used = {"a peek": self.peek, "insurance": self.insurance, "splits": self.split_hands > 1}
        rules = listed([rule for rule, is_used in used.items() if is_used], "and")
        return (
            f"these rules have {rules}, and the classic protocol has no lines for that. "
            "Use the prompted protocol"
        )


def as_written(key: str, value: object) -> str:
    """Return a setting as a line of players.toml."""
    return f"{key} = {msgspec.json.encode(value).decode()}"
