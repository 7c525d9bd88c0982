"""The report that stays on screen. The verdict comes last, where a long report leaves the eye."""

from blackjack.reports.terminal.faults import fault_report
from blackjack.reports.terminal.kinds import board_for
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.terminal.lines import FAINT, Line, heading
from blackjack.terminal.look import Look
from blackjack.text import counted, duration


def final_lines(progress: Progress, look: Look) -> list[Line]:
    return _lines(progress.state, _effort(progress), progress.state.settings.seed, look)


def stored_lines(state: RunState, seed: int | None, look: Look) -> list[Line]:
    """Of a run that was read from its folder. Without a `seed` it is an anonymous one."""
    done = board_for(state).count()
    return _lines(state, f"{done}; {counted(state.hands, 'hand')} in all.", seed, look)


def _lines(state: RunState, effort: str, seed: int | None, look: Look) -> list[Line]:
    board = board_for(state)
    board.sample()
    return [
        heading(board.title, look.width, board.plan()),
        *board.final(look),
        Line(),
        *fault_report(state.schedule.offences, look, state.bench is not None),
        *board.finale(look),
        *board.conclusion(look).wrap(look.width, indent=2),
        *Line(effort, FAINT).wrap(look.width),
        # Never broken, so that the seed can be copied.
        Line("Names are pseudonyms." if seed is None else f"Seed: {seed}"),
    ]


def _effort(progress: Progress) -> str:
    nouns = ("game", "games") if progress.state.bench else ("match", "matches")
    played = counted(progress.matches_played, *nouns)
    words = f"Played {played} in {duration(progress.elapsed)}"
    if reused := progress.matches_reused:
        words += f", and reused {reused:,} from an earlier run"
    return f"{words}; {counted(progress.hands, 'hand')} in all."
