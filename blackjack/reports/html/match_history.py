"""A stored match's figures round by round: each seat's chips, edge and mistakes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blackjack.execution.match import HANDS_AT_ONCE, sort_with_numpy
from blackjack.game.table import BET, MOVE
from blackjack.odds.game_arrays import LARGEST_BET
from blackjack.odds.pools import Floats
from blackjack.odds.scoring import ScoredGame
from blackjack.reports.html.steps import compare_move
from blackjack.runs.replay import StoredMatch
from blackjack.tournament.matches import DecidedBy


@dataclass(frozen=True)
class MatchHistory:
    """Each array has a row for each seat, and a column for each round. Column 0 is the start."""

    chips: Floats
    gains: Floats
    """The chips that the round won. A bench's fresh chips are no gain."""
    edges: Floats
    """The edge over all rounds so far, or NaN before the first."""
    costs: Floats
    """What the round's mistakes cost, in bets."""
    broke_in: int | None
    """The round in which the first of two players went broke."""
    leads: Floats
    """One row: positive while seat 0 is ahead by the match's measure, and negative for seat 1."""

    @property
    def last_round(self) -> int:
        return len(self.leads) - 1

    @property
    def rounds_together(self) -> int:
        """The rounds until the first player went broke, or else all of them."""
        return self.broke_in or self.last_round

    @cached_property
    def ahead(self) -> Floats:
        """The bets by which seat 0 is ahead without luck, for as long as both seats play."""
        gap = np.nan_to_num(self.edges[0] - self.edges[-1])[: self.rounds_together + 1]
        return np.asarray(gap * np.arange(len(gap)))

    @property
    def swings(self) -> Floats:
        """The chips by which each round moved one player against the other, or the dealer."""
        return np.asarray(abs(self.gains[0] - self.gains[1:].sum(axis=0)))


def history_of(match: StoredMatch) -> MatchHistory:
    """Deal and score a match again, as it was scored when it was played."""
    job, table = match.job, match.new_table(sort_with_numpy)
    scored = ScoredGame(table, job.method, job.learnt, in_parts=True)
    table.drain_log(scored.add_log, HANDS_AT_ONCE)
    parts: list[list[Floats]] = [[np.empty(0)] for _ in table.places]
    for scored_seat, kept in zip(scored.seats, parts, strict=True):
        scored_seat.on_rounds = kept.append
    shape = len(table.places), match.last_round + 1
    chips, before, costs = np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape)
    for event, seat, answer in match.events(table):
        if event is not MOVE:
            known = before if event is BET else chips
            known[seat, table.round] = min(table.places[seat].chips, LARGEST_BET)
        elif answer:
            costs[seat, table.round] += compare_move(table, seat, answer).cost
    scored.add_log(table)

    gains, edges = np.nan_to_num(chips - before), np.full(shape, np.nan)
    chips[:, 0] = job.game.chips
    for seat, place in enumerate(table.places):
        chips[seat, np.isnan(chips[seat])] = min(place.chips, LARGEST_BET)  # it has left the game
        if hands := len(won := np.concatenate(parts[seat])):
            edges[seat, 1 : hands + 1] = won.cumsum() / np.arange(1, hands + 1)
            edges[seat, hands:] = edges[seat, hands]
    measure = edges if job.decide_by == "edge" else chips
    leads = np.nan_to_num(measure[0] - measure[-1])
    broke = [] if job.is_solo else [place.broke_in for place in table.places if place.broke_in]
    broke_in, outcome = min(broke, default=None), match.record.outcome
    if outcome.decided_by is DecidedBy.SURVIVAL:  # and not by the measure
        leads[broke_in:] = -1 if outcome.winner else 1
    return MatchHistory(chips, gains, edges, costs, broke_in, leads)


def largest(figures: Floats, most: int) -> list[int]:
    """Return the rounds with the largest figures above 0, the largest first."""
    order = np.argsort(-figures, kind="stable")[:most]
    return [int(round_) for round_ in order if figures[round_] > 0]
