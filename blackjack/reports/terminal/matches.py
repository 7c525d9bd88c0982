"""What the boards of both formats share: matches between two players."""

from itertools import islice

from blackjack.reports.terminal.boards import Board
from blackjack.reports.terminal.lines import FAINT, GOOD, Line, heading, shortened
from blackjack.reports.terminal.look import Look
from blackjack.tournament.matches import DecidedBy, Outcome, Pairing

_HOW = {
    DecidedBy.EDGE: "on edge",
    DecidedBy.SURVIVAL: "by going broke later",
    DecidedBy.COIN: "on a coin toss",
    DecidedBy.FAULT: "by a fault",
}


class MatchBoard(Board):
    def latest(self, look: Look, width: int, height: int) -> list[Line]:
        played = self.state.schedule.played
        if not played or height < 2:
            return []
        newest = islice(reversed(played.values()), height - 1)
        return [heading("Latest results", width), *(_result(*m, look, width) for m in newest)]


def _result(pairing: Pairing, outcome: Outcome, look: Look, width: int) -> Line:
    names = [shortened(look.text(name), max(8, width // 4)) for name in pairing.players]
    number = Line(f"{pairing.id:>5}  ", FAINT)
    if outcome.winner is None:
        return (number + f"{names[0]} and {names[1]} both faulted").cut(width)
    winner, loser = outcome.winner, 1 - outcome.winner
    how = _HOW.get(outcome.decided_by, "")
    if outcome.scores and not how:
        how = f"{outcome.scores[winner]:,} to {outcome.scores[loser]:,}"
    line = number + Line(names[winner], GOOD) + f" beat {names[loser]} " + Line(how, FAINT)
    return line.cut(width)
