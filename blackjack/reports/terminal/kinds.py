"""Which board shows which kind of run."""

from blackjack.reports.terminal.bench import BenchBoard
from blackjack.reports.terminal.boards import Board
from blackjack.reports.terminal.bracket import BracketBoard
from blackjack.reports.terminal.standings import StandingsBoard
from blackjack.runs.state import RunState

_BOARDS: dict[str, type[Board]] = {
    "round-robin": StandingsBoard,
    "elimination": BracketBoard,
    "bench": BenchBoard,
}


def board_for(state: RunState) -> Board:
    return _BOARDS[state.settings.kind](state)
