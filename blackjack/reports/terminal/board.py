"""A board: the part of the dashboard and of the final report that shows who is ahead.

`Board` draws a table of wins and losses. Each other `Layout` of a format has a subclass.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from msgspec.structs import replace

from blackjack.faults import FaultKind
from blackjack.reports.anonymous import AnonymousState
from blackjack.reports.columns import ReportColumn, Row, rows_of, shown_columns
from blackjack.reports.wording import survival_note
from blackjack.runs.state import RunState
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import (
    ACCENT,
    BAD,
    CAUTION,
    FAINT,
    GOOD,
    STRONG,
    WINNER,
    Line,
    ends,
    heading,
)
from blackjack.terminal.look import Look
from blackjack.text import counted
from blackjack.tournament.matches import DecidedBy, Offence, Outcome, Pairing
from blackjack.tournament.standings import Standing

DECORATION = 100
"""The `priority` of a bar or a plot: a narrow window leaves it out before any of the figures."""

_BAR_WIDTH = 12
_WINNER_NAME_WIDTH = 60


class Board:
    """A drawing of who is ahead. Call `sample` before `live` or `final`."""

    def __init__(self, state: RunState) -> None:
        self.state = state
        self.format = state.settings.format
        self.anonymous = state if isinstance(state, AnonymousState) else None

    def sample(self) -> None:
        """Read from the state what is to be drawn. If this is slow, it is called less often."""
        self.rows = rows_of(self.state)

    def live(self, look: Look, width: int, height: int) -> list[Line]:
        """Draw the board for the dashboard, in at most `height` lines. This must be quick."""
        rows, note = self.first_rows(height - 2)
        return [heading("Standings", width, note), *self.table(rows, look, width)][:height]

    def final(self, look: Look) -> list[Line]:
        """Draw the whole result for the final report."""
        return self.table(self.rows, look, look.width) + self._legend(look)

    def after_faults(self, look: Look) -> list[Line]:
        """Draw the part of the final report that must stay on screen after a long fault list."""
        return []

    def plan(self) -> str:
        """Describe what is to be played."""
        entrants = counted(len(self.state.settings.entrants), "entrant")
        if fillers := len(self.state.schedule.fillers):
            entrants += f" and {counted(fillers, 'Filler')}"
        matches = counted(self.state.schedule.total, *self.format.match_nouns)
        return f"{entrants}, {matches} of {counted(self.state.settings.game.rounds, 'round')}"

    def count(self) -> str:
        """Describe how much has been played."""
        schedule = self.state.schedule
        decided = schedule.total - schedule.undecided
        return f"{decided:,} of {counted(schedule.total, *self.format.match_nouns)}"

    def latest(self, look: Look, width: int, height: int) -> list[Line]:
        """Draw the latest results, for which a large window has room."""
        played = self.state.schedule.played
        if not played or height < 2:
            return []
        digits = len(str(self.state.schedule.total))
        results = []
        for pairing, outcome in islice(reversed(played.values()), height - 1):
            number = Line(f"{pairing.id:>{digits}} " * self.state.numbers_matches, FAINT)
            who = number + _who_won(pairing, outcome, look, width - number.width)
            figures = self.state.figures_of(pairing.id, broke="broke in round")
            results.append((who, Line(_how(outcome, figures), FAINT)))
        if all(who.width + how.width < width for who, how in results):
            lines = [ends(who, how, width) for who, how in results]
        else:
            results = results[: max(1, (height - 1) // 2)]
            lines = [line for who, how in results for line in (who, how.fit(width, right=True))]
        note = f"by {self.state.settings.decide_by}"
        return [heading("Latest results", width, note), *lines][:height]

    def as_news(self, offence: Offence) -> Offence:
        """Return a fault as it is shown during play. A compiler's error waits for the report."""
        if offence.fault.kind is FaultKind.NO_START and offence.name in self._not_built:
            return replace(offence, fault=replace(offence.fault, message="could not be built"))
        return offence

    def warning(self, text: str, look: Look) -> str:
        """Return a warning as it is shown."""
        hidden = self.anonymous.without_names(text) if self.anonymous else text
        return f"Warning: {look.text(hidden)}"

    @cached_property
    def _not_built(self) -> set[str]:
        entrants = self.state.settings.local_entrants
        return {each.name for each in entrants if each.program.build_errors}

    def conclusion(self, look: Look) -> Line:
        winners = self.state.schedule.winners()
        if not self.state.schedule.finished:
            return Line("No winner yet.", STRONG)
        if not winners:
            return Line("Nobody won: faults put every player out.", STRONG)
        names = (Line(look.name(name, _WINNER_NAME_WIDTH), WINNER) for name in winners)
        label = "Winner: " if len(winners) == 1 else "Joint winners: "
        return Line(label, STRONG) + Line(", ").join(names)

    def table(self, rows: Sequence[Row], look: Look, width: int) -> list[Line]:
        """Draw these rows of the standings."""
        standings = [row.standing for row in rows]
        scale = min(1, _BAR_WIDTH / max([1, *(each.wins for each in standings)]))
        bars = [_wins_bar(each, scale) for each in standings]
        bars_priority = 1 if any(each.disqualified for each in standings) else DECORATION
        forgiven = [f"{row.forgiven_faults:,}" if row.forgiven_faults else "" for row in rows]
        names = [Line(look.text(each.name), _name_style(each)) for each in standings]
        columns = [
            Column("#", [Line(str(each.rank), FAINT) for each in standings]),
            Column("Player", names, names=True),
            *self.figure_columns(rows, look).values(),
            Column("", bars, right=False, priority=bars_priority),
            Column("Forgiven", [Line(count, CAUTION) for count in forgiven], priority=2),
        ]
        return grid(columns, width)

    def figure_columns(self, rows: Sequence[Row], look: Look) -> dict[str, Column]:
        """Return the columns that all reports share, by key."""
        return {
            column.key: Column(column.title, _cells(column, rows, look), priority=column.priority)
            for column in shown_columns(self.format)
        }

    def first_rows(self, count: int) -> tuple[list[Row], str]:
        """Return the top rows, and a note for the heading if that leaves some out."""
        rows = self.rows[: max(0, count)]
        return rows, f"first {len(rows)} of {len(self.rows):,}" if count < len(self.rows) else ""

    def _legend(self, look: Look) -> list[Line]:
        if not any(row.skill.edge for row in self.rows):
            return []
        edge = "Edge: the average win in a hand, as a share of the bet, with luck taken out."
        chips = "Chips per hand: the same at the player's own bets, with half chips never paid."
        legend = Line(f"{edge} {chips} {look.plus_minus} is a 95% interval.", FAINT)
        note = survival_note(self.state)
        return [*legend.wrap(look.width), *(Line(note, CAUTION).wrap(look.width) if note else ())]


def _name_style(row: Standing) -> str:
    if row.disqualified:
        return BAD
    return WINNER if row.rank == 1 and row.wins else FAINT if row.filler else ""


def _wins_bar(row: Standing, scale: float) -> Line:
    if row.disqualified:
        return Line("disqualified", BAD)
    return Line("■" * round(row.wins * scale), ACCENT)


def _who_won(pairing: Pairing, outcome: Outcome, look: Look, width: int) -> Line:
    names = [look.name(name, max(4, width // 2 - 3)) for name in pairing.players]
    if outcome.winner is None:
        return Line(f"{names[0]} and {names[1]} both faulted").cut(width)
    return Line(names[outcome.winner], GOOD) + f" beat {names[1 - outcome.winner]}"


def _how(outcome: Outcome, figures: Sequence[str]) -> str:
    """Say what decided a match, with the winner's figure first."""
    if outcome.winner is None:
        return ""
    winner, loser = figures[outcome.winner], figures[1 - outcome.winner]
    return {
        DecidedBy.CHIPS: f"{winner} to {loser}",
        DecidedBy.EDGE: f"{winner} to {loser}",
        DecidedBy.SURVIVAL: f"loser {loser}",
        DecidedBy.COIN: f"coin toss at {winner}",
    }.get(outcome.decided_by, outcome.decided_by.phrase)


def _cells(column: ReportColumn, rows: Sequence[Row], look: Look) -> list[Line]:
    """Return a column's cells. Half-widths are padded, so that the values line up."""
    figures = [column.figure(row) for row in rows]
    width = max((len(figure.half_width) for figure in figures), default=0)
    return [
        Line(look.text(text)) + Line(f" {look.plus_minus}{half:<{width}}" if half else "", FAINT)
        for _, text, half in figures
    ]
