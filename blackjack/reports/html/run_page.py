"""The HTML report: a whole run as one page."""

from collections.abc import Sequence
from itertools import pairwise

from blackjack.odds.estimates import distinguishable
from blackjack.reports.bracket_layout import BracketPlace, bracket_columns, section, stage_name
from blackjack.reports.html.cross_table import CrossTable
from blackjack.reports.html.page import environment
from blackjack.reports.html.plots import EdgePlot
from blackjack.reports.report import Player, Report, podium
from blackjack.tournament.formats import Layout

_STAGES_IN_ONE_DRAWING = 5
_CLOSING_STAGES = 4
_ROWS_WITHOUT_SCROLLING = 32


def html_report(report: Report) -> bytes:
    players = report.entrants
    names = [player.name for player in players]
    best = report.best_edge
    measured = sorted(
        ((player, player.edge) for player in players if player.edge),
        key=lambda pair: (pair[0].standing.disqualified, -pair[1].value),
    )
    state, layout = report.state, report.format.layout
    page = environment().get_template("report.html")
    return page.render(
        report=report,
        has_matches=report.format.has_matches,
        players=players,
        place_of={name: place for place, name in enumerate(names)},
        crowded=len(players) > _ROWS_WITHOUT_SCROLLING,
        podium=_leaders(report),
        best=best,
        by_edge=[player for player, _ in measured],
        edge_plot=measured and EdgePlot([edge for _, edge in measured], best),
        too_close_to_previous={
            player.name
            for (_, above), (player, edge) in pairwise(measured)
            if not distinguishable(above, edge)
        },
        cross=layout is Layout.CROSS_TABLE and CrossTable(names, state),
        drawings=layout is Layout.BRACKET and _drawings(bracket_columns(state)),
        stage_name=stage_name,
    ).encode()


def _leaders(report: Report) -> list[Player]:
    """Return the players on the podium, except those who share a rank with the fourth."""
    rows = podium(report.state.schedule) if len(report.entrants) > 1 else []
    left_out = {player.standing.rank for player in report.players[3:4]}
    return [
        player
        for player in report.players[:3]
        if player.standing in rows
        and player.standing.rank not in left_out
        and (report.format.has_matches or (player.edge and not player.failure))
    ]


def _drawings(columns: list[list[BracketPlace]]) -> list[list[Sequence[BracketPlace]]]:
    """Return the whole bracket, or for a large one its last stages and then each earlier part."""
    stages = len(columns) - 1
    if stages <= _STAGES_IN_ONE_DRAWING:
        return [section(columns, 0, stages, 0)]
    closing = min(_CLOSING_STAGES, stages - 3)
    opening = stages - closing
    parts = [section(columns, 0, opening, index) for index in range(len(columns[opening]))]
    return [section(columns, opening, closing, 0), *parts]
