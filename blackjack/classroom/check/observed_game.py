"""The record of what a player did in one game of a check."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from blackjack.classroom.checklist import Finding
from blackjack.faults import Fault
from blackjack.game.cards import POINTS, is_natural, is_soft, total
from blackjack.game.place import Result
from blackjack.game.protocol import parse_bet, parse_move
from blackjack.game.rules import Game
from blackjack.process.suspected_limits import SuspectedLimit


class Delivery(Enum):
    """The way in which the dealer's lines are written to the player."""

    AS_USUAL = auto()
    """The result and the dealer's hand come in one write, as at every table."""
    LINE_BY_LINE = auto()
    BYTE_BY_BYTE = auto()
    WITHOUT_DEALERS_HAND = auto()


class Round(NamedTuple):
    bet: int
    cards: bytes
    result: Result | None
    dealer: bytes
    doubled: bool
    """True if the player doubled, so that no move was expected after its last card."""

    @property
    def aces(self) -> int:
        return self.cards.translate(POINTS).count(1)

    @property
    def has_dropped_ace(self) -> bool:
        """True if the hand is 21 or less only because an ace counts 1."""
        return total(self.cards) <= 21 and self.aces > is_soft(self.cards)

    @property
    def chips_check(self) -> str:
        """The id of the check that tests the payout of this round."""
        if self.result is Result.WIN:
            return "chips-natural" if is_natural(self.cards) else "chips-win"
        return "chips-tie" if self.result is Result.TIE else "chips-loss"

    @property
    def situations(self) -> list[str]:
        """The ids of the checks whose situation came up in this round, the most specific first."""
        natural = is_natural(self.cards)
        met = {
            "long-hand": len(self.dealer) >= 10,
            "natural": natural,
            "aces": self.has_dropped_ace,
            "drawn-21": total(self.cards) == 21 and not (natural or self.doubled),
            "bust": self.result is Result.BUST,
            "result-tie": self.result is Result.TIE,
            "result-loss": self.result is Result.LOSS,
            "result-win": self.result is Result.WIN,
        }
        return [check for check, is_met in met.items() if is_met]


class Silence(NamedTuple):
    """The reaction of an idle player, after its timeout, to more time, input and end of file."""

    answered_late: bool
    was_reading: bool
    after_more_input: list[bytes]
    """The lines that it wrote when it got the lines that would have followed its answer."""
    after_end_of_file: list[bytes]


class Ending(NamedTuple):
    """The behaviour of a player after its game was over and its input was closed."""

    status: int | None
    """The exit status, or None if the player still ran after `seconds` of its own time."""
    seconds: float
    lines: list[bytes]
    suspect: SuspectedLimit | None = None


@dataclass
class ObservedGame:
    rules: Game
    rounds: list[Round] = field(default_factory=list)
    """The rounds that were finished."""
    transcript: list[str] = field(default_factory=list)
    chips: int = 0
    stderr: str = ""
    stderr_bytes: int = 0
    status: int | None = None
    never_read: bool = False
    signals: int = 0
    ended_at_signal: bool = False
    ending: Ending | None = None

    # These describe the fault, if there is one.
    fault: Fault | None = None
    event: str = ""
    """The fault's message without the dealer's hints about the cause."""
    first_bet_accepted: bool = False
    hand: Round | None = None
    """The hand in play, or None if a bet was expected."""
    answer: bytes | None = None
    unfinished: bytes = b""
    """Output that had no newline yet."""
    following: list[bytes] = field(default_factory=list)
    """The lines that came after a wrong answer."""
    silence: Silence | None = None
    computing: bool = False
    out_of_game_time: bool = False
    closed: str = ""
    """`input` or `output`, if the player closed that pipe and kept running."""

    @property
    def is_broke(self) -> bool:
        return self.chips < self.rules.min_bet

    @property
    def tested_rounds(self) -> list[Round]:
        """The rounds after which a bet was expected. After its last chip, a player cannot fault."""
        return self.rounds if self.fault or not self.is_broke else self.rounds[:-1]

    @property
    def bet_when_broke(self) -> int | None:
        """The bet that the player made after it went broke, if it made one.

        A bet of what it has left, which is below the table's least bet, shows a right count.
        """
        lines = self.ending.lines if self.ending and self.is_broke else []
        bet = next((bet for line in lines if (bet := parse_bet(line)) is not None), None)
        return None if bet and 0 < bet <= self.chips else bet

    def is_answer(self, line: bytes) -> bool:
        return (
            parse_bet(line) is not None or parse_move(line, self.rules.rule_set.moves) is not None
        )

    def finding(self, check: str, diagnosis: str, message: str, cause: str = "") -> Finding:
        return Finding(check, diagnosis, message, cause, tuple(self.transcript[-14:]), self.stderr)

    def met(self, situation: str) -> bool:
        return any(situation in played.situations for played in self.tested_rounds)
