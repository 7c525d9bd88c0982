"""What the HTML, Markdown and JUnit reports say alike."""

from blackjack.odds import figures
from blackjack.odds.summary import Estimate
from blackjack.odds.values import best_edge
from blackjack.reports.report import Player, Report
from blackjack.text import counted
from blackjack.tournament.matches import Offence

BLANK = "–"

_KINDS = {"round-robin": "Round robin", "elimination": "Elimination", "bench": "Bench"}
_WINNERS_NAMED = 3


def percent(share: float, digits: int = 2) -> str:
    return _typeset(figures.percent(share, digits))


def edge_parts(edge: Estimate) -> tuple[str, str]:
    return _with_reach(*figures.edge_parts(edge))


def chips_parts(chips: Estimate) -> tuple[str, str]:
    return _with_reach(*figures.chips_parts(chips))


def _with_reach(value: str, reach: str) -> tuple[str, str]:
    return _typeset(value), f"± {reach}"


def _typeset(figure: str) -> str:
    return figure.replace("-", "−")


def edge_text(player: Player) -> str:
    return " ".join(edge_parts(player.edge)) if player.edge else BLANK


def chips_text(player: Player) -> str:
    return " ".join(chips_parts(player.chips_per_hand)) if player.chips_per_hand else BLANK


def kind_title(report: Report) -> str:
    return _KINDS[report.state.settings.kind]


def headline(report: Report) -> str:
    schedule = report.state.schedule
    winners = schedule.winners()
    if not schedule.finished:
        return "Standings so far"
    if not report.has_matches:
        if len(report.players) == 1:
            (player,) = report.players
            edge = f"an edge of {percent(player.edge.value)}" if player.edge else "no known edge"
            return f"{player.name} {'faulted' if player.offences else f'has {edge}'}"
        return f"{counted(len(report.players), 'player')}, ranked by edge"
    if len(winners) > _WINNERS_NAMED:
        return f"{len(winners):,} players share first place"
    if len(winners) > 1:
        return f"{', '.join(winners[:-1])} and {winners[-1]} share first place"
    return f"{winners[0]} wins" if winners else "Nobody won"


def unfinished_notice(report: Report) -> str:
    """Nothing, if the run has finished."""
    schedule = report.state.schedule
    if schedule.finished:
        return ""
    if not report.has_matches:
        return "This run has not finished, so edges and ranks may change."
    decided = f"{schedule.total - schedule.undecided:,} of {schedule.total:,}"
    return f"This run has not finished, so ranks may change. Matches decided: {decided}."


def settings_line(report: Report) -> str:
    settings = report.state.settings
    game = settings.game
    parts = [
        f"{game.rules.capitalize()} rules",
        counted(game.decks, "deck"),
        f"games of {counted(game.rounds, 'round')} from {counted(game.chips, 'chip')}",
        *([f"matches decided by {settings.decide_by}"] if report.has_matches else []),
    ]
    seed = "Names are pseudonyms" if report.seed is None else f"Seed {report.seed}"
    return f"{', '.join(parts)}. {seed}."


def best_edge_line(report: Report) -> str:
    best = percent(best_edge(report.state.settings.game))
    return f"The best chart has an edge of {best}; only a card counter does better."


def tags(player: Player, report: Report) -> list[str]:
    standing = player.standing
    forgiven = sum(not offence.disqualifies for offence in standing.offences)
    applies = {
        "winner": player.won and report.has_matches,
        "Filler": standing.filler,
        "disqualified" if report.has_matches else "faulted": standing.disqualified,
        f"{forgiven:,} forgiven": forgiven,
        "failed": player.failure and not standing.disqualified,
    }
    return [tag for tag, wanted in applies.items() if wanted]


def fault_place(offence: Offence) -> str:
    """`timeout, match 12, forgiven`. An anonymous report has no match numbers."""
    match = [f"match {offence.match}"] if offence.match else []
    return ", ".join([offence.fault.kind, *match, *([] if offence.disqualifies else ["forgiven"])])


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
