"""The rubric: what each check and each edge is worth, read from `[grading]` in players.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from blackjack.classroom.checklist import DEALER_CHECKS, PLAYER_CHECKS
from blackjack.config import fields
from blackjack.config.fields import Check, Mistakes
from blackjack.runs.run_settings import PLAN_CHECKS

_points = fields.number(0, 1_000_000, "a number of points")


class Band(NamedTuple):
    """An edge of at least `edge` earns `points`."""

    edge: float
    points: float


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

    @property
    def grades_dealers(self) -> bool:
        return any(map(self.dealer_worth, DEALER_CHECKS))

    @property
    def out_of(self) -> float:
        checks = [*map(self.worth, PLAYER_CHECKS), *map(self.dealer_worth, DEALER_CHECKS)]
        return sum(checks) + (self.bands[0].points if self.bands else 0)

    def dealer_worth(self, check: str) -> float:
        return self.dealer_checks.get(check, self.each_dealer_check)

    def worth(self, check: str) -> float:
        return self.checks.get(check, self.each_check)

    def band_of(self, edge: float) -> Band | None:
        return next((band for band in self.bands if edge >= band.edge), None)


_KEYS: dict[str, Check] = {
    "each_check": _points,
    "checks": lambda value: value,
    "bands": lambda value: value,
    "edge_after_fault": fields.flag,
    "precision": PLAN_CHECKS["precision"],
    "max_rounds": PLAN_CHECKS["max_rounds"],
    "each_dealer_check": _points,
    "dealer_checks": lambda value: value,
    "late_penalty": fields.share(0, 1, "10% or 0.1"),
}
_BAND_KEYS = {"edge": PLAN_CHECKS["min_edge"], "points": _points}
_HOMES = (
    dict.fromkeys(DEALER_CHECKS, "[grading.dealer_checks]")
    | dict.fromkeys(PLAYER_CHECKS, "[grading.checks]")
    | dict.fromkeys(_KEYS, "[grading]")
)


def read_rubric(table: object, mistakes: Mistakes) -> Rubric:
    values = mistakes.check_table("[grading]", table, _KEYS, _HOMES)
    for key, known in (("checks", PLAYER_CHECKS), ("dealer_checks", DEALER_CHECKS)):
        keys = dict.fromkeys(known, _points)
        values[key] = mistakes.check_table(f"[grading.{key}]", values.get(key, {}), keys, _HOMES)
    if values["checks"]:
        values.setdefault("each_check", 0)  # if some checks are listed, only those count
    return Rubric(bands=_bands(values.pop("bands", []), mistakes), **values)


def _bands(listed: Any, mistakes: Mistakes) -> tuple[Band, ...]:
    if not isinstance(listed, list):
        mistakes.add(
            "[grading], bands",
            "must be a list such as [{ edge = -0.03, points = 20 }], but is "
            + fields.describe(listed),
        )
        return ()
    bands = []
    for number, table in enumerate(listed, start=1):
        place = f"[grading], band {number}"
        values = mistakes.check_table(place, table, _BAND_KEYS, _HOMES)
        if isinstance(table, dict) and (missing := sorted(_BAND_KEYS.keys() - table.keys())):
            mistakes.add(place, f"has no {' and no '.join(missing)}")
        if len(values) == len(_BAND_KEYS):
            bands.append(Band(**values))
    bands.sort(reverse=True)
    for upper, lower in pairwise(bands):
        if upper.edge == lower.edge:
            mistakes.add("[grading], bands", f"two bands have the edge {upper.edge:g}. Remove one")
        elif upper.points < lower.points:
            mistakes.add(
                "[grading], bands",
                f"an edge of {upper.edge:g} is better than {lower.edge:g}, but earns fewer points. "
                "Is a minus sign missing?",
            )
    return tuple(bands)
