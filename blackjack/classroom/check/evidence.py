"""What is kept of one game, for the examiner to judge."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from blackjack.faults import Fault
from blackjack.game.cards import POINTS
from blackjack.game.hands import is_natural, is_soft, total
from blackjack.game.rules import Game
from blackjack.game.table import Result
from blackjack.process.suspected_limits import SuspectedLimit


class Delivery(Enum):
    AS_USUAL = auto()
    """As at every table: the result and the dealer's hand come in one write."""
    LINE_BY_LINE = auto()
    BYTE_BY_BYTE = auto()
    WITHOUT_DEALERS_HAND = auto()


class Round(NamedTuple):
    bet: int
    cards: bytes
    result: Result | None
    dealer: bytes
    doubled: bool
    """If so, no move was due on its last card."""

    @property
    def aces(self) -> int:
        return self.cards.translate(POINTS).count(1)

    @property
    def has_dropped_ace(self) -> bool:
        """Whether the hand is alive only because an ace counts 1."""
        return total(self.cards) <= 21 and self.aces > is_soft(self.cards)

    @property
    def corners(self) -> list[str]:
        """The checks that this round bears on, the most particular first."""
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
    """How a player that was idle when its time ran out took some more time, and two prods."""

    answered_late: bool
    was_reading: bool
    after_more_input: list[bytes]
    """The lines that it wrote when it was sent what would have followed its answer."""
    after_end_of_file: list[bytes]


class Ending(NamedTuple):
    """What a player did once its game was over and its input was closed."""

    status: int | None
    """None if it was still running after `seconds` of its own time."""
    seconds: float
    lines: list[bytes]
    suspect: SuspectedLimit | None = None


@dataclass
class Evidence:
    rules: Game
    rounds: list[Round] = field(default_factory=list)
    """Those that were settled."""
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
    first_bet_stood: bool = False
    hand: Round | None = None
    """The hand in play, if it was a move that was due."""
    answer: bytes | None = None
    unfinished: bytes = b""
    following: list[bytes] = field(default_factory=list)
    silence: Silence | None = None
    computing: bool = False
    out_of_game_time: bool = False
    closed: str = ""
    """`input` or `output`, if it closed that and lived on."""

    @property
    def last_lines(self) -> tuple[str, ...]:
        return tuple(self.transcript[-14:])

    @property
    def tested_rounds(self) -> list[Round]:
        """The rounds after which a bet was due. Nothing after the last chip can be a fault."""
        return self.rounds if self.chips or self.fault else self.rounds[:-1]

    def met(self, corner: str) -> bool:
        return any(corner in played.corners for played in self.tested_rounds)
