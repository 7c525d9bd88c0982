"""A bench's gates: whether an entrant passes its minimums and `--baseline`, and why."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Struct

from blackjack.config import fields
from blackjack.config.names import normal_name
from blackjack.config.players_file import MAX_ENTRANTS
from blackjack.config.settings import BenchPlan, Settings
from blackjack.config.text_file import read_text
from blackjack.errors import InputError
from blackjack.game.rules import EDGE_KEYS, Game, as_written
from blackjack.odds.estimates import Estimate, Method, Skill, percent_range, significantly_worse
from blackjack.runs.storage.folder import RESULTS_FILE
from blackjack.text import quoted, some_names
from blackjack.tournament.matches import Offence

_MAX_FILE_MIB = 64
_MOST_KEYS_LOWERED = 500_000
_KEY_WITH_CAPITALS = re.compile(r'"[a-z_]*+[A-Z]\w*+"(?=\s*:)')
# These settings change the edge of the same strategy.
_MUST_MATCH = ("decks", *EDGE_KEYS)


class Gate(Struct, frozen=True):
    """The verdict of all gates on one entrant. `reason` completes a sentence after its name."""

    passed: bool
    reason: str


def judge(plan: BenchPlan, name: str, skill: Skill, offences: Sequence[Offence]) -> Gate | None:
    """Return the verdict on one entrant, or None if no gate was asked for."""
    if not plan.has_gates:
        return None
    if offences:
        return Gate(False, offences[0].fault.message)
    if (edge := skill.edge) is None:
        reason = "has no edge, because it played fewer than two shoes. Raise --max-rounds"
        return Gate(False, reason)
    of_edge = [] if plan.min_edge is None else [_at_least(edge, "--min-edge", plan.min_edge)]
    if plan.baseline is not None:
        of_edge.append(_against(plan.baseline.get(name), edge))
    gates = (
        [_joined(of_edge, ", and ", f"has an edge of {percent_range(edge)}: ")] if of_edge else []
    )
    if plan.min_bet_gain is not None:
        gain = skill.bet_gain
        assert gain
        of_gain = _at_least(gain, "--min-bet-gain", plan.min_bet_gain)
        gates.append(_joined([of_gain], "", f"has a bet gain of {percent_range(gain)}: "))
    return _joined(gates, ". It ")


def _joined(gates: Sequence[Gate], joint: str, opening: str = "") -> Gate:
    """Make one verdict of several. If any failed, only their reasons are given."""
    failed = [gate for gate in gates if not gate.passed]
    return Gate(not failed, opening + joint.join(gate.reason for gate in failed or gates))


def _at_least(estimate: Estimate, option: str, least: float) -> Gate:
    passed = estimate.high >= least
    finding = "its interval reaches" if passed else "its whole interval is below"
    if estimate.low > least:
        finding = "its whole interval is above"
    return Gate(passed, f"{finding} {option} {100 * least:g}%")


def _against(before: Estimate | None, edge: Estimate) -> Gate:
    if before is None:
        return Gate(True, "the baseline has no edge to compare it with")
    passed = not significantly_worse(edge, before)
    return Gate(
        passed,
        f"it is {'not ' * passed}significantly worse than the baseline's {percent_range(before)}",
    )


class _Row(Struct):
    name: str
    edge: Estimate | None


class _BaselineFile(Struct):
    """The part of a results document that a baseline needs."""

    standings: Annotated[list[_Row], msgspec.Meta(max_length=2 * MAX_ENTRANTS)]  # with Fillers
    game: Game | None = None
    seed: str | int | None = None
    method: Method = Method.BEST_CHART


class Baseline:
    """The edges of an earlier run, from its results.json or its folder. Raises InputError."""

    def __init__(self, path: Path) -> None:
        self._path = path / RESULTS_FILE if path.is_dir() else path
        self._earlier = _parsed(self._path)
        self.method = self._earlier.method

    @property
    def seed(self) -> int | None:
        """The earlier seed. With it an unchanged player gets the same edge, and cannot fail."""
        seed = self._earlier.seed
        return (
            None
            if seed in (None, "")
            else fields.argument(f"seed in {self._path}", seed, fields.seed)
        )

    def edges_of(self, settings: Settings) -> dict[str, Estimate]:
        """Return the earlier edges of these entrants, by name."""
        path, earlier = self._path, self._earlier
        for key in _MUST_MATCH if earlier.game else ():
            if (before := getattr(earlier.game, key)) != (now := getattr(settings.game, key)):
                raise InputError(
                    f"{path} was played with {as_written(key, before)}, and this bench with "
                    f"{as_written(key, now)}, so their edges cannot be compared. "
                    "Make a new baseline"
                )
        names = {entrant.name for entrant in settings.entrants}
        renamed = (_Row(normal_name(row.name), row.edge) for row in earlier.standings)
        rows = [row for row in renamed if row.name in names]
        if not rows:
            theirs = some_names({quoted(row.name) for row in earlier.standings}) or "nobody"
            raise InputError(
                f"--baseline compares players by name, but {path} has {theirs}, and this bench has "
                f"{some_names(set(map(quoted, names)))}. Give them the old names, in a players.toml"
            )
        for row in rows:
            if (edge := row.edge) and not (
                edge.low <= edge.value <= edge.high and abs(edge.value) < 9
            ):
                raise InputError(f"{path} gives {quoted(row.name)} an edge that no run can have")
        return {row.name: row.edge for row in rows if row.edge}


def _parsed(path: Path) -> _BaselineFile:
    text = read_text(path, _MAX_FILE_MIB)
    text = _KEY_WITH_CAPITALS.sub(lambda key: key[0].lower(), text, count=_MOST_KEYS_LOWERED)
    try:
        return msgspec.json.decode(text, type=_BaselineFile, strict=False)
    except RecursionError:
        why = "it is nested too deeply"
    except msgspec.DecodeError as error:
        why = _explain(str(error), text.encode())
    raise InputError(
        f"--baseline needs the {RESULTS_FILE} of an earlier run, but {path} is not one: {why}"
    )


def _explain(error: str, data: bytes) -> str:
    if not data.strip():
        return "it is empty"
    if not (place := re.search(r" \(byte (\d+)\)$", error)):
        return error
    at = int(place[1])
    line, rest = data.count(b"\n", 0, at) + 1, data[at : at + 200].partition(b"\n")[0]
    curly = rest.startswith(("“".encode(), "”".encode()))
    advice = '. Use straight quotes ("), not curly ones' if curly else ""
    return f"{error[: place.start()]} in line {line}, at {quoted(rest)}{advice}"
