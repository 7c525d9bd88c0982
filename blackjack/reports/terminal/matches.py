"""What the boards of both formats share: matches between two players."""

from itertools import islice

from blackjack.reports.terminal.boards import Board
from blackjack.terminal.lines import FAINT, GOOD, Line, ends, heading, shortened
from blackjack.terminal.look import Look
from blackjack.tournament.matches import DecidedBy, Outcome, Pairing


class MatchBoard(Board):
    def latest(self, look: Look, width: int, height: int) -> list[Line]:
        played = self.state.schedule.played
        if not played or height < 2:
            return []
        newest = islice(reversed(played.values()), height - 1)
        digits = len(str(self.state.schedule.total))
        return [heading("Latest results", width)] + [
            Line(f"{pairing.id:>{digits}} ", FAINT)
            + _result(pairing, outcome, look, width - digits - 1)
            for pairing, outcome in newest
        ]


def _result(pairing: Pairing, outcome: Outcome, look: Look, width: int) -> Line:
    names = [shortened(look.text(name), max(4, width // 2 - 3)) for name in pairing.players]
    if outcome.winner is None:
        return Line(f"{names[0]} and {names[1]} both faulted").cut(width)
    winner, loser = outcome.winner, 1 - outcome.winner
    how = outcome.decided_by.phrase
    if outcome.scores and outcome.decided_by is DecidedBy.CHIPS:
        how = f"{outcome.scores[winner]:,} to {outcome.scores[loser]:,}"
    return ends(Line(names[winner], GOOD) + f" beat {names[loser]}", Line(how, FAINT), width)
