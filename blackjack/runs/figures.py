"""The figures that decided a match, as every bracket and table of results shows them."""

from blackjack.config.settings import Settings
from blackjack.execution.jobs import Record
from blackjack.odds.estimates import EDGE_DIGITS, percent
from blackjack.tournament.matches import DecidedBy, Outcome

BROKE = "broke in"


def deciding_figures(outcome: Outcome, kept: tuple[str, ...], broke: str) -> tuple[str, ...]:
    """Return the figure that decided a match for each seat, such as `1,250` or `-2.31%`.

    `kept` comes from `figures_to_keep`, and `broke` goes before the round in which a seat was out
    of chips. A coin toss shows the figures that were equal. The winner by a fault has an empty one.
    """
    if any(outcome.faults) or not outcome.scores:
        return tuple("fault" if fault else "" for fault in outcome.faults)
    if outcome.decided_by is DecidedBy.SURVIVAL:
        return tuple(f"{broke} {round_}" if round_ else "lasted" for round_ in kept)
    return kept or tuple(f"{chips:,}" for chips in outcome.scores)


def figures_to_keep(record: Record, settings: Settings) -> tuple[str, ...]:
    """Return the deciding figures that the outcome lacks: edges, or the rounds of going broke."""
    measure = measure_of(record.outcome, settings)
    if measure is DecidedBy.EDGE:
        return _edges([seat.skill.compared_edge for seat in record.seats])
    if measure is DecidedBy.SURVIVAL:
        # A seat's curve ends with the last round that it played.
        return tuple(
            f"{seat.curve()[-1][0]:,}" if chips < settings.game.min_bet else ""
            for seat, chips in zip(record.seats, record.outcome.scores or (), strict=True)
        )
    return ()


def measure_of(outcome: Outcome, settings: Settings) -> DecidedBy:
    """Return what a match's figures measure. For a coin toss it is the run's `decide_by`."""
    is_a_toss = outcome.decided_by is DecidedBy.COIN
    return DecidedBy(settings.decide_by) if is_a_toss else outcome.decided_by


def _edges(edges: list[float]) -> tuple[str, ...]:
    """Write the edges in percent, with two decimals or as many more as make them differ."""
    for digits in range(2, EDGE_DIGITS - 1):
        texts = tuple(percent(edge, digits) for edge in edges)
        if len(set(texts)) == len(set(edges)):
            break
    return texts
