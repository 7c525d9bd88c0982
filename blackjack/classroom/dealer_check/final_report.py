"""Reads a dealer's final report, in any wording, and compares it with the results of the game.

The words are not parsed. Each player starts with many chips and bets few, so a player's total is
recognised by its size. A name such as "Player 2" is used only to see whose total it is.
"""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from blackjack.classroom.checklist import Finding
from blackjack.classroom.dealer_check.dealer_game import DealerGame
from blackjack.classroom.dealer_check.logging_player import GREATEST_GAIN
from blackjack.classroom.dealer_check.player_logs import PlayerLog, SeenHand
from blackjack.game.cards import is_natural, total
from blackjack.game.place import BUST, TIE, WIN
from blackjack.text import quoted, visible

UNREAD_REPORT = "unread-report"

_NAME = re.compile(r"(?<![a-z])(?:player|seat|p)[ #_\[]{0,3}([0-9])(?![0-9])", re.IGNORECASE)
_AMOUNT = re.compile(
    r"(?P<sign>(?<!\w)-)?(?<![0-9])"
    r"(?P<whole>[0-9]{1,3}(?P<mark>[,.'_\s])[0-9]{3}(?:(?P=mark)[0-9]{3})*(?![0-9])|[0-9]+)"
    r"(?P<part>\.[0-9]+)?|broke",
    re.IGNORECASE,
)
_LINES_PER_SEAT = 4
"""Lines to search for each seat, from the end. Other lines with numbers may follow the report."""


def _is_won_natural(hand: SeenHand) -> bool:
    return hand.result is WIN and is_natural(hand.cards)


_PAYOUT_MISTAKES: dict[str, Callable[[SeenHand], int]] = {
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


class _Line(NamedTuple):
    player: int | None
    """The number of the player that the line names, if it names exactly one."""
    amounts: list[Decimal]
    wording: str
    """The line's words, without its numbers."""


class FinalReport:
    """The report of one game. It is read from stderr if stdout has neither totals nor players."""

    def __init__(self, game: DealerGame) -> None:
        self._game = game
        self._start, self._seats = game.plan.chips, len(game.plan.seats)
        self._read(game.stdout)
        if not (self._totals or self.by_seat) and self._totals_in(_read_lines(game.stderr)):
            self._read(game.stderr)

    def _read(self, text: str) -> None:
        self._lines = _read_lines(text)
        self._totals = self._totals_in(self._lines)
        last = {line.player: line for line in self._lines if line.player is not None}
        self.by_seat = [last[n] for n in sorted(last)] if len(last) == self._seats else []
        """The last line about each seat. Empty unless every seat has one."""

    def _totals_in(self, lines: Sequence[_Line]) -> list[Decimal]:
        """Return the last amounts that are about the size of a player's chips."""
        low, high = self._start / 2, self._start * 2
        sized = filter(None, ([n for n in line.amounts if low < n < high] for line in lines))
        return [n for found in list(sized)[-_LINES_PER_SEAT * self._seats :] for n in found]

    def missing(self) -> Finding | None:
        """Find a report that is too short to give each player's chips, in any wording."""
        seats, lines = len(self._game.logs), self._lines
        lacking = [log.seat for log in self._game.logs if not self._shows(self._totals, log)]
        changed = {amount for amount in self._totals if amount != self._start}
        if not lines:
            message = "printed no report"
        elif max(len(lines), sum(len(line.amounts) for line in lines)) < seats:
            message = "printed too little to give the chips of every player"
        elif 0 < len(lacking) < seats and len(changed) <= seats - len(lacking) and not self.by_seat:
            message = f"did not print the chips of player {lacking[0]}"
        else:
            return None
        return self._finding("report", "no-report", message)

    def has_totals(self) -> bool:
        """Return whether the report gives totals, right or wrong, and not something else."""
        logs, start = self._game.logs, self._start
        if all(self._shows(self._totals, log) for log in logs):
            return True
        if sum(amount != start for amount in self._totals) >= len(logs):
            return True
        last = [n for line in self._lines[-_LINES_PER_SEAT * len(logs) :] for n in line.amounts]
        if all(log.gain in last or -log.gain in last for log in logs):
            return False  # it gives only what each player won or lost
        never_changed = last.count(Decimal(start)) >= len(logs)
        return never_changed or {len(line.amounts) for line in self.by_seat} == {1}

    def unreadable(self) -> Finding:
        """Describe a report without totals. If that passed, it would hide wrong payouts."""
        message = "printed a report in which the players' chips could not be found"
        cause = 'Print each total in digits, as in "Player 1 finished the game with 20 chips"'
        return self._finding("report", UNREAD_REPORT, message, cause)

    def wording(self) -> Finding | None:
        """Find the first line of stdout that differs from what `bjdealer` would print."""
        chips = [self._start + log.gain for log in self._game.logs]
        for seat, line in enumerate(self.by_seat[: len(chips)]):
            if len(line.amounts) == 1 and line.amounts[0].adjusted() < 30:
                chips[seat] = int(line.amounts[0])
        ends = [f"finished the game with {left} chips" if left else "is broke!" for left in chips]
        ours = ["Game outcome:\n", *(f"Player {n} {end}\n" for n, end in enumerate(ends, start=1))]
        lines = self._game.stdout.splitlines(keepends=True)
        for printed, expected in zip([*lines, ""], [*ours, ""], strict=False):
            if printed != expected:
                place = f"instead of {quoted(expected)}" if expected else "after its report"
                message = f"printed {quoted(printed)} {place}"
                return self._finding("report", "wrong-report", message)._replace(strict_only=True)
        return None

    def payouts(self, logs: Sequence[PlayerLog]) -> Finding | None:
        """Find a seat whose chips the report does not show, or shows beside another player."""
        for log in logs:
            if self._shows(self._totals, log):
                continue
            own = self.by_seat[log.seat - 1].amounts if self.by_seat else []
            message = f"did not report the right chips for player {log.seat}"
            if len(own) == 1 and (own[0] in self._totals or not self._totals):
                message = f"reported {_number(own[0])} chips for player {log.seat}"
            message += f". The results that it announced add up to {self._start + log.gain:,}"
            causes = (
                f"It seems that {mistake}: that mistake gives the reported chips for every player"
                for mistake, gain in _PAYOUT_MISTAKES.items()
                if all(self._shows(self._totals, each, gain) for each in logs)
            )
            return self._finding("payouts", "wrong-chips", message, next(causes, ""))
        misplaced = [
            f"reported the chips of player {owner.seat} for player {log.seat}"
            for log, line in zip(self._game.logs, self.by_seat, strict=False)
            for owner in logs
            if self._shows(line.amounts, owner) and not self._shows(line.amounts, log)
        ]
        if len(misplaced) < 2:  # one alone may be a coincidence, such as a process id
            return None
        cause = "The totals are right, but they are printed beside the wrong players"
        return self._finding("report", "wrong-order", misplaced[0], cause)

    def not_broke(self) -> Finding | None:
        """Find chips reported for player 1 after it has lost them all.

        Player 2's line shows which number is the chips. If player 1's line has other words, we
        assume that they say that it is broke.
        """
        logs, start = self._game.logs, self._start
        lines = [line for line in self.by_seat if line in self._lines[-2 * _LINES_PER_SEAT :]]
        if logs[0].gain > -start or len(lines) != 2 or lines[0].wording != lines[1].wording:
            return None
        pairs = zip(lines[0].amounts, lines[1].amounts, strict=False)
        left = [own for own, other in pairs if other != start and self._shows([other], logs[1])]
        if not left or 0 in left:
            return None
        message = f"reported {_number(left[0])} chips for player 1, which had none"
        return self._finding("", "not-broke", message)

    def first_players_chips(self, allowed: Sequence[int]) -> Finding | None:
        """Find wording that is not `bjdealer`'s, or chips for player 1 that are not `allowed`."""
        if found := self.wording():
            return found
        (left,) = self.by_seat[0].amounts
        if left in allowed:
            return None
        message = f"reported {_number(left)} chips for player 1, not {allowed[-1]:,}"
        found = self._game.finding("", "wrong-chips", message, "", self._game.logs[0].last_lines)
        return found._replace(strict_only=True)

    def _shows(
        self,
        amounts: Sequence[Decimal],
        log: PlayerLog,
        gain: Callable[[SeenHand], int] = lambda hand: hand.gain,
    ) -> bool:
        """Return whether a seat's chips are among `amounts`, if each hand is worth `gain`."""
        chips = self._start + sum(map(gain, log.hands))
        unseen = self._game.killed_in_last_round(log) * GREATEST_GAIN
        return any(chips - unseen <= amount <= chips + unseen for amount in amounts)

    def _finding(self, check: str, diagnosis: str, message: str, cause: str = "") -> Finding:
        shown = [visible(line[:200]) for line in self._game.stdout.splitlines()[-12:]]
        return self._game.finding(check, diagnosis, message, cause, ["stdout:", *shown])


def _read_lines(text: str) -> list[_Line]:
    return [_read_line(part) for line in text.splitlines() for part in _parts(line)]


def _parts(line: str) -> list[str]:
    """Split a line such as "p1=20 p2=35" at each name, if the names come before the numbers."""
    starts = [name.start() for name in _NAME.finditer(line)]
    cuts = starts[1:] if starts and not _AMOUNT.search(line[: starts[0]]) else []
    parts = (line[start:end] for start, end in pairwise([0, *cuts, len(line)]))
    return [part for part in parts if part.strip()]


def _read_line(line: str) -> _Line:
    named = {int(number) for number in _NAME.findall(line)}
    amounts = [
        Decimal((m["sign"] or "") + re.sub("[^0-9]", "", m["whole"] or "0") + (m["part"] or ""))
        for m in _AMOUNT.finditer(_NAME.sub("player", line))
    ]
    wording = " ".join(re.findall(r"[^\W\d]+", line))
    return _Line(named.pop() if len(named) == 1 else None, amounts, wording)


def _number(amount: Decimal) -> str:
    return f"{amount:,}"[:40]
