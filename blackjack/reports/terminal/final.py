"""The report that stays on screen. The verdict comes last, where a long report leaves the eye."""

from blackjack.reports.terminal.faults import fault_report
from blackjack.reports.terminal.kinds import board_for
from blackjack.reports.terminal.lines import FAINT, Line, heading
from blackjack.reports.terminal.look import Look
from blackjack.runs.progress import Progress
from blackjack.text import counted, duration


def final_lines(progress: Progress, look: Look) -> list[Line]:
    state = progress.state
    board = board_for(state)
    board.sample()
    return [
        heading(board.title, look.width, board.plan()),
        *board.final(look),
        Line(),
        *fault_report(state.schedule.offences, look),
        *board.conclusion(look).wrap(look.width, indent=2),
        *Line(_effort(progress), FAINT).wrap(look.width),
        Line(f"Seed: {state.settings.seed}"),  # never broken, so that it can be copied
    ]


def _effort(progress: Progress) -> str:
    played = counted(progress.matches_played, "match", "matches")
    words = f"Played {played} in {duration(progress.elapsed)}"
    if reused := progress.matches_reused:
        words += f", and reused {reused:,} from an earlier run"
    return f"{words}; {counted(progress.hands, 'hand')} in all."
