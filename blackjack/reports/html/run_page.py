"""A whole run as one page."""

from collections.abc import Sequence
from itertools import pairwise

from blackjack.odds.summary import distinguishable
from blackjack.odds.values import best_edge
from blackjack.reports.bracket_layout import BracketLine, columns_of, section, stage_name
from blackjack.reports.html.cross_table import CrossTable
from blackjack.reports.html.page import render
from blackjack.reports.html.plots import EdgePlot
from blackjack.reports.report import Player, Report
from blackjack.tournament.bracket import Bracket

_STAGES_IN_ONE_DRAWING = 5
_CLOSING_STAGES = 4
_ROWS_WITHOUT_SCROLLING = 32


def html_report(report: Report) -> bytes:
    players = report.entrants
    names = [player.name for player in players]
    best = best_edge(report.state.settings.game)
    measured = sorted(
        ((player, player.edge) for player in players if player.edge),
        key=lambda pair: (pair[0].standing.disqualified, -pair[1].value),
    )
    is_bracket = isinstance(report.state.schedule, Bracket)
    is_round_robin = report.has_matches and not is_bracket
    return render(
        "report.html",
        report=report,
        players=players,
        place_of={name: place for place, name in enumerate(names)},
        crowded=len(players) > _ROWS_WITHOUT_SCROLLING,
        podium=_podium(report),
        best=best,
        by_edge=[player for player, _ in measured],
        edge_plot=measured and EdgePlot([edge for _, edge in measured], best),
        level_with_previous={
            player.name
            for (_, above), (player, edge) in pairwise(measured)
            if not distinguishable(above, edge)
        },
        cross=is_round_robin and CrossTable(names, report.state.schedule, report.seed is not None),
        drawings=is_bracket and _drawings(columns_of(report.verdicts)),
        stage_name=stage_name,
    )


def _podium(report: Report) -> list[Player]:
    """The first three, without any whose rank is shared with one that does not fit."""
    if not report.state.schedule.finished or len(report.entrants) < 2:
        return []
    left_out = {player.standing.rank for player in report.players[3:4]}
    return [
        player
        for player in report.players[:3]
        if player.standing.rank not in left_out
        and not player.standing.disqualified
        and (report.has_matches or (player.edge and not player.failure))
    ]


def _drawings(columns: list[list[BracketLine]]) -> list[list[Sequence[BracketLine]]]:
    """The whole bracket; or, if it is large, its closing stages and then each way into them."""
    stages = len(columns) - 1
    if stages <= _STAGES_IN_ONE_DRAWING:
        return [section(columns, 0, stages, 0)]
    closing = min(_CLOSING_STAGES, stages - 3)
    opening = stages - closing
    ways_in = [section(columns, 0, opening, index) for index in range(len(columns[opening]))]
    return [section(columns, opening, closing, 0), *ways_in]
