"""The rubric: what each check, edge and bet gain is worth, read from `[grading]`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

from blackjack.classroom.checklist import (
    DEALER_CHECKS,
    EVERY_PLAYER_CHECK,
    PLAYER_CHECKS,
    player_checks,
)
from blackjack.config import fields
from blackjack.config.fields import Check, Mistakes
from blackjack.errors import InputError
from blackjack.game.rules import Game
from blackjack.reports.wording import percent
from blackjack.runs.run_settings import PLAN_CHECKS
from blackjack.text import listed

_points = fields.number(0, 1_000_000, "a number of points")


class Band(NamedTuple):
    """An edge or a bet gain of at least `least` earns `points`."""

    least: float
    points: float

    @property
    def border(self) -> str:
        """`least` in percent, with all of its digits."""
        return percent(self.least, max(2, len(f"{self.least:.7f}".rstrip("0").split(".")[1]) - 2))


def band_of(bands: Sequence[Band], value: float) -> Band | None:
    return next((band for band in bands if value >= band.least), None)


@dataclass(frozen=True)
class Rubric:
    """The points on offer, highest band first. By default each check of a player earns one."""

    each_check: float = 1
    checks: Mapping[str, float] = field(default_factory=dict)
    bands: tuple[Band, ...] = ()
    edge_after_fault: bool = False
    precision: float | None = None
    max_rounds: int | None = None
    each_dealer_check: float = 0
    dealer_checks: Mapping[str, float] = field(default_factory=dict)
    late_penalty: float = 0
    bet_gain_bands: tuple[Band, ...] = ()
    player_checks: tuple[str, ...] = tuple(PLAYER_CHECKS)
    """The ids of the checks that have points. The default is for stored gradings that have none."""

    def for_game(self, game: Game) -> "Rubric":
        """Return the rubric with the checks that this game has. Raises InputError."""
        ids = tuple(player_checks(game, game.protocol))
        if absent := [
            check for check, points in self.checks.items() if points and check not in ids
        ]:
            raise InputError(
                f"[grading.checks] gives points for {listed(absent, 'and')}, but there is no such "
                f"check under {game.rules_name}, with the {game.protocol} protocol. Give those "
                "points to other checks"
            )
        # A rubric that was written for release 0.1 must keep its total.
        added = [
            check for check in ids if game.protocol == "classic" and check not in PLAYER_CHECKS
        ]
        return replace(self, player_checks=ids, checks={**dict.fromkeys(added, 0), **self.checks})

    @property
    def grades_dealers(self) -> bool:
        return any(map(self.dealer_worth, DEALER_CHECKS))

    @property
    def out_of(self) -> float:
        checks = [*map(self.worth, self.player_checks), *map(self.dealer_worth, DEALER_CHECKS)]
        return sum(checks) + sum(band.points for band in self.bands[:1] + self.bet_gain_bands[:1])

    def dealer_worth(self, check: str) -> float:
        return self.dealer_checks.get(check, self.each_dealer_check)

    def worth(self, check: str) -> float:
        return self.checks.get(check, self.each_check)

    def worths(self, ids: Sequence[str]) -> dict[str, float]:
        """Return the points for each check that one player had. Every player has the same sum.

        A player whose protocol is not the game's lacks some of the game's checks, and has others.
        Those others share the points of the ones that it lacks, unless the rubric gives them 0.
        """
        worths = {check: self.worth(check) for check in ids if check in self.player_checks}
        spare = sum(self.worth(check) for check in self.player_checks if check not in worths)
        others = [check for check in ids if check not in worths]
        worths |= dict.fromkeys(others, 0)
        others = [check for check in others if self.checks.get(check) != 0] or others
        for done, check in enumerate(others):
            left = len(others) - done
            worths[check] = round(spare / left, 2 if left > 1 else 6)
            spare -= worths[check]
        return worths


_KEYS: dict[str, Check] = {
    "each_check": _points,
    "checks": lambda value: value,
    "bands": lambda value: value,
    "bet_gain_bands": lambda value: value,
    "edge_after_fault": fields.flag,
    "precision": PLAN_CHECKS["precision"],
    "max_rounds": PLAN_CHECKS["max_rounds"],
    "each_dealer_check": _points,
    "dealer_checks": lambda value: value,
    "late_penalty": fields.share(0, 1, "10% or 0.1"),
}
# For each list of bands: the key of a band's border, its check, an example, and a likely slip.
_BANDS = {
    "bands": ("edge", PLAN_CHECKS["min_edge"], -0.03, " Is a minus sign missing?"),
    "bet_gain_bands": ("gain", PLAN_CHECKS["min_bet_gain"], 0.005, ""),
}
_HOMES = (
    dict.fromkeys(DEALER_CHECKS, "[grading.dealer_checks]")
    | dict.fromkeys(EVERY_PLAYER_CHECK, "[grading.checks]")
    | dict.fromkeys(_KEYS, "[grading]")
)


def read_rubric(table: object, mistakes: Mistakes) -> Rubric:
    values = mistakes.check_table("[grading]", table, _KEYS, _HOMES)
    for key, known in (("checks", EVERY_PLAYER_CHECK), ("dealer_checks", DEALER_CHECKS)):
        keys = dict.fromkeys(known, _points)
        values[key] = mistakes.check_table(f"[grading.{key}]", values.get(key, {}), keys, _HOMES)
    if values["checks"]:
        values.setdefault("each_check", 0)  # if some checks are listed, only those count
    for key in _BANDS:
        values[key] = _bands(key, values.get(key, []), mistakes)
    return Rubric(**values)


def _bands(key: str, tables: Any, mistakes: Mistakes) -> tuple[Band, ...]:
    border, check, example, slip = _BANDS[key]
    where, keys = f"[grading], {key}", {border: check, "points": _points}
    if not isinstance(tables, list):
        such = f"[{{ {border} = {example}, points = 20 }}]"
        mistakes.add(where, f"must be a list such as {such}, but is {fields.describe(tables)}")
        return ()
    bands = []
    for number, table in enumerate(tables, start=1):
        place = f"[grading], {key.removesuffix('s')} {number}"
        values = mistakes.check_table(place, table, keys, _HOMES)
        if isinstance(table, dict) and (missing := sorted(keys.keys() - table.keys())):
            mistakes.add(place, f"has no {' and no '.join(missing)}")
        if len(values) == len(keys):
            bands.append(Band(values[border], values["points"]))
    bands.sort(reverse=True)
    for upper, lower in pairwise(bands):
        if upper.least == lower.least:
            mistakes.add(where, f"two bands have the {border} {upper.least:g}. Remove one")
        elif upper.points < lower.points:
            better = f"the {border} {upper.least:g} is better than {lower.least:g}"
            mistakes.add(where, f"{better}, but earns fewer points.{slip}")
    return tuple(bands)
