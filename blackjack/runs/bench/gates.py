"""Whether a player passes `--min-edge` and `--baseline`, and why."""

from collections.abc import Sequence

from msgspec import Struct

from blackjack.odds.figures import percent
from blackjack.odds.summary import Estimate, significantly_worse
from blackjack.runs.settings import BenchPlan
from blackjack.tournament.matches import Offence


class Gate(Struct, frozen=True):
    """`reason` reads on from the player's name, whether it passed or not."""

    passed: bool
    reason: str


def judge(
    plan: BenchPlan, name: str, edge: Estimate | None, offences: Sequence[Offence]
) -> Gate | None:
    """None if no gate was asked for."""
    if not plan.has_gates:
        return None
    if offences:
        return Gate(False, offences[0].fault.message)
    if edge is None:
        return Gate(False, "has no edge, since it played under two shoes. Raise --max-rounds")
    gates = []
    if plan.min_edge is not None:
        passed = edge.high >= plan.min_edge
        least = f"--min-edge {100 * plan.min_edge:g}%"
        gates.append(Gate(passed, f"{'not ' * passed}wholly below {least}"))
    if plan.baseline is not None:
        gates.append(_against(plan.baseline.get(name), edge))
    failed = [gate for gate in gates if not gate.passed]
    findings = ", and ".join(gate.reason for gate in failed or gates)
    return Gate(not failed, f"has an edge of {_interval(edge)}, {findings}")


def _against(before: Estimate | None, edge: Estimate) -> Gate:
    if before is None:
        return Gate(True, "with none in the baseline to compare")
    passed = not significantly_worse(edge, before)
    return Gate(
        passed, f"{'not ' * passed}significantly worse than the baseline's {_interval(before)}"
    )


def _interval(edge: Estimate) -> str:
    return f"{percent(edge.value)} ({percent(edge.low)} to {percent(edge.high)})"
