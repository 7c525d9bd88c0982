"""Reads a dealer's final report, in any wording, and holds it against the results.

No wording is parsed. Each player starts with many chips and bets few, so a total is known by its
size, and a right total by its value. Names such as "Player 2" only tell whose total it is.
"""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from blackjack.classroom.checklist import Finding
from blackjack.classroom.dealer_check import probe
from blackjack.classroom.dealer_check.audit import finding, was_killed_in_last_round
from blackjack.classroom.dealer_check.diary import Diary, SeenHand
from blackjack.classroom.dealer_check.session import DealerGame
from blackjack.game.hands import is_natural, total
from blackjack.game.table import BUST, TIE, WIN
from blackjack.text import quoted, visible

_NAME = re.compile(r"(?<![a-z])(?:player|seat|p)[ #_\[]{0,3}([0-9])(?![0-9])", re.IGNORECASE)
_AMOUNT = re.compile(
    r"(?P<sign>(?<!\w)-)?(?<![0-9])"
    r"(?P<whole>[0-9]{1,3}(?P<mark>[,.'_\s])[0-9]{3}(?:(?P=mark)[0-9]{3})*(?![0-9])|[0-9]+)"
    r"(?P<part>\.[0-9]+)?|broke",
    re.IGNORECASE,
)
_LINES_PER_SEAT = 4
"""How far back totals are sought. Lines after the report may hold others, or process ids."""


class ReportLine(NamedTuple):
    player: int | None
    """The number of the player that it names, if it names exactly one."""
    amounts: list[Decimal]
    wording: str
    """Its words, without its numbers."""


class DealerReport(NamedTuple):
    totals: list[Decimal]
    """The last amounts that are of the size of a player's chips."""
    lines: list[ReportLine]
    by_seat: list[ReportLine]
    """The last line about each seat. Empty unless every seat has one."""


def read_report(session: DealerGame) -> DealerReport:
    """Read the report from stdout, or from stderr if stdout has neither totals nor players."""
    report = _read(session, session.stdout)
    if report.totals or report.by_seat:
        return report
    on_stderr = _read(session, session.stderr)
    return on_stderr if on_stderr.totals else report


def _read(session: DealerGame, text: str) -> DealerReport:
    seats, start = len(session.plan.seats), session.plan.chips
    lines = [_read_line(part) for line in text.splitlines() for part in _parts(line)]
    sized = ([n for n in line.amounts if start / 2 < n < start * 2] for line in lines)
    totals = [n for found in list(filter(None, sized))[-_LINES_PER_SEAT * seats :] for n in found]
    last = {line.player: line for line in lines if line.player is not None}
    return DealerReport(
        totals, lines, [last[n] for n in sorted(last)] if len(last) == seats else []
    )


def _parts(line: str) -> list[str]:
    """Split a line such as "p1=20 p2=35" at each name, if the names come before the numbers."""
    starts = [name.start() for name in _NAME.finditer(line)]
    cuts = starts[1:] if starts and not _AMOUNT.search(line[: starts[0]]) else []
    parts = (line[start:end] for start, end in pairwise([0, *cuts, len(line)]))
    return [part for part in parts if part.strip()]


def _read_line(line: str) -> ReportLine:
    named = {int(number) for number in _NAME.findall(line)}
    amounts = [
        Decimal((m["sign"] or "") + re.sub("[^0-9]", "", m["whole"] or "0") + (m["part"] or ""))
        for m in _AMOUNT.finditer(_NAME.sub("player", line))
    ]
    wording = " ".join(re.findall(r"[^\W\d]+", line))
    return ReportLine(named.pop() if len(named) == 1 else None, amounts, wording)


def _shows(
    session: DealerGame,
    amounts: Sequence[Decimal],
    diary: Diary,
    gain: Callable[[SeenHand], int] = lambda hand: hand.gain,
) -> bool:
    """Tell whether a seat's chips are among `amounts`, if each hand is worth `gain`."""
    due = session.plan.chips + sum(map(gain, diary.hands))
    unseen = was_killed_in_last_round(session, diary) * probe.GREATEST_GAIN
    return any(due - unseen <= amount <= due + unseen for amount in amounts)


def _finding(
    session: DealerGame, check: str, diagnosis: str, message: str, cause: str = ""
) -> Finding:
    shown = [visible(line[:200]) for line in session.stdout.splitlines()[-12:]]
    return finding(session, check, diagnosis, message, cause, ["stdout:", *shown])


def missing_report(session: DealerGame, report: DealerReport) -> Finding | None:
    """Find a report that is too short to hold each player's chips, however it is worded."""
    seats = len(session.diaries)
    lacking = [diary.seat for diary in session.diaries if not _shows(session, report.totals, diary)]
    changed = {amount for amount in report.totals if amount != session.plan.chips}
    if not report.lines:
        message = "printed no report"
    elif max(len(report.lines), sum(len(line.amounts) for line in report.lines)) < seats:
        message = "printed no line for each of its players"
    elif 0 < len(lacking) < seats and len(changed) <= seats - len(lacking) and not report.by_seat:
        message = f"printed no chips for player {lacking[0]}"
    else:
        return None
    return _finding(session, "report", "no-report", message)


def can_be_read(session: DealerGame, report: DealerReport) -> bool:
    """Tell whether the report gives totals, right or wrong, and not something else."""
    if all(_shows(session, report.totals, diary) for diary in session.diaries):
        return True
    seats, start = len(session.diaries), session.plan.chips
    if sum(amount != start for amount in report.totals) >= seats:
        return True
    last = [n for line in report.lines[-_LINES_PER_SEAT * seats :] for n in line.amounts]
    if all(diary.gain in last or -diary.gain in last for diary in session.diaries):
        return False  # it tells what each has won or lost
    # Chips that never changed, or one number for each player, of any size.
    return last.count(Decimal(start)) >= seats or {len(s.amounts) for s in report.by_seat} == {1}


def wording(session: DealerGame) -> Finding | None:
    """Find the first line of stdout that is not as `bjdealer` would print it."""
    chips = [session.plan.chips + diary.gain for diary in session.diaries]
    for seat, line in enumerate(read_report(session).by_seat[: len(chips)]):
        if len(line.amounts) == 1 and line.amounts[0].adjusted() < 30:
            chips[seat] = int(line.amounts[0])
    due = ["Game outcome:\n"] + [
        f"Player {n} finished the game with {left} chips\n" if left else f"Player {n} is broke!\n"
        for n, left in enumerate(chips, start=1)
    ]
    lines = session.stdout.splitlines(keepends=True)
    for printed, wanted in zip([*lines, ""], [*due, ""], strict=False):
        if printed != wanted:
            place = f"where {quoted(wanted)} belongs" if wanted else "after its report"
            found = _finding(
                session, "report", "wrong-report", f"printed {quoted(printed)} {place}"
            )
            return found._replace(strict_only=True)
    return None


def _is_won_natural(hand: SeenHand) -> bool:
    return hand.result is WIN and is_natural(hand.cards)


_MISPAYMENTS: dict[str, Callable[[SeenHand], int]] = {
    "a natural is paid 1:1": lambda h: h.bet if _is_won_natural(h) else h.gain,
    "a natural is paid 2:1": lambda h: 2 * h.bet if _is_won_natural(h) else h.gain,
    "a natural's 3:2 is rounded up": lambda h: h.gain + h.bet % 2 * _is_won_natural(h),
    "the bet is halved before it is tripled": lambda h: h.gain - h.bet % 2 * _is_won_natural(h),
    "any winning 21 is paid 3:2": lambda h: (
        h.bet * 3 // 2 if h.result is WIN and total(h.cards) == 21 else h.gain
    ),
    "a tie loses the bet": lambda h: -h.bet if h.result is TIE else h.gain,
    "a tie wins": lambda h: h.bet if h.result is TIE else h.gain,
    "a bust costs nothing": lambda h: 0 if h.result is BUST else h.gain,
    "a bust costs the bet twice": lambda h: h.gain - h.bet * (h.result is BUST),
    "a win pays the bet twice": lambda h: h.gain + h.bet * (h.result is WIN),
}


def payouts(session: DealerGame, diaries: Sequence[Diary]) -> Finding | None:
    """Find a seat whose chips the report does not show, or shows beside another player."""
    report = read_report(session)
    for diary in diaries:
        due = session.plan.chips + diary.gain
        own = report.by_seat[diary.seat - 1].amounts if report.by_seat else []
        message = (
            f"did not report the {due:,} chips that the results of player {diary.seat} come to"
        )
        if len(own) == 1 and (own[0] in report.totals or not report.totals):
            message = f"left player {diary.seat} {_number(own[0])} chips, where its results "
            message += f"come to {due:,}"
        if not _shows(session, report.totals, diary):
            fitting = (
                f"Every seat's chips come out as reported if {why}"
                for why, gain in _MISPAYMENTS.items()
                if all(_shows(session, report.totals, each, gain) for each in diaries)
            )
            return _finding(session, "payouts", "wrong-chips", message, next(fitting, ""))
    misplaced = [
        f"reported the chips of player {owner.seat} for player {diary.seat}"
        for diary, line in zip(session.diaries, report.by_seat, strict=False)
        for owner in diaries
        if _shows(session, line.amounts, owner) and not _shows(session, line.amounts, diary)
    ]
    if len(misplaced) < 2:  # one alone may be chance, such as a process id
        return None
    cause = "The sums are right, but stand beside the wrong players"
    return _finding(session, "report", "wrong-order", misplaced[0], cause)


def not_broke(session: DealerGame) -> Finding | None:
    """Find chips beside player 1, which lost them all, in the place of player 2's chips.

    A line that is worded in another way than player 2's is taken to say that player 1 is broke.
    """
    report, start = read_report(session), session.plan.chips
    lines = [line for line in report.by_seat if line in report.lines[-2 * _LINES_PER_SEAT :]]
    if session.diaries[0].gain > -start or len(lines) != 2 or lines[0].wording != lines[1].wording:
        return None
    pairs = zip(lines[0].amounts, lines[1].amounts, strict=False)
    left = [own for own, n in pairs if n != start and _shows(session, [n], session.diaries[1])]
    if not left or 0 in left:
        return None
    message = f"left player 1 {_number(left[0])} chips after it had lost them all"
    return _finding(session, "", "not-broke", message)


def first_players_chips(session: DealerGame, due: Sequence[int]) -> Finding | None:
    """Hold player 1's chips against `due`, in a report that is worded as `bjdealer`'s is."""
    if found := wording(session):
        return found
    (left,) = read_report(session).by_seat[0].amounts
    if left in due:
        return None
    message = f"left player 1 {_number(left)} chips, and not {due[-1]:,}"
    lines = session.diaries[0].last_lines
    return finding(session, "", "wrong-chips", message, "", lines)._replace(strict_only=True)


def _number(amount: Decimal) -> str:
    return f"{amount:,}"[:40]
