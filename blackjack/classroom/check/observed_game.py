"""The record of what a player did in one game of a check."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from blackjack.classroom.checklist import Finding
from blackjack.faults import Fault, FaultKind
from blackjack.game.cards import ACE_POINTS, POINTS, is_natural, is_soft, total
from blackjack.game.moves import DOUBLE, SPLIT, SURRENDER, Move, Moves
from blackjack.game.place import Result
from blackjack.game.protocol import parse_bet, parse_move
from blackjack.game.rules import Game, Protocol
from blackjack.game.table import Table
from blackjack.process.suspected_limits import SuspectedLimit

UNDECIDED = ""
"""Stands for a check's id when the fault alone does not show which check it fails."""

Explanation = tuple[str, str, str]
"""A fault's check, diagnosis and cause."""


class Delivery(Enum):
    """The way in which the dealer's lines are written to the player."""

    AS_USUAL = auto()
    """The result and the dealer's hand come in one write, as at every table."""
    LINE_BY_LINE = auto()
    BYTE_BY_BYTE = auto()
    WITHOUT_DEALERS_HAND = auto()


class Round(NamedTuple):
    """One round. After a split, `stake` to `move` are those of the last hand."""

    chips: int
    """The player's chips before the round."""
    bet: int
    stake: int
    cards: bytes
    result: Result | None
    move: int
    dealer: bytes
    extras: tuple[str, ...]
    """The ids of the checks of each rule beyond classic play that came up, the rarest first."""

    @classmethod
    def at(cls, table: Table, chips: int) -> "Round":
        """Return the latest round of the table's only seat, whether or not it is finished."""
        (place,) = table.places
        is_over, is_split = place.result is not None, place.hand_count > 1
        moves = [hand.move for hand in place.hands]
        met = {
            "double-after-split": is_split and DOUBLE in moves,
            "resplit": place.hand_count > 2,
            "split-aces": is_split and POINTS[place.cards[0]] == ACE_POINTS,
            "split": is_split,
            "surrender": SURRENDER in moves,
            "double": DOUBLE in moves,
            "peek": is_over and table.ended_at_peek,
            "insurance": bool(place.insurance),
        }
        extras = tuple(check for check, is_met in met.items() if is_met)
        cards, dealer = bytes(place.cards), bytes(table.dealer) if is_over else b""
        return cls(chips, place.bet, place.stake, cards, place.result, place.move, dealer, extras)

    @property
    def is_natural(self) -> bool:
        return is_natural(self.cards) and "split" not in self.extras

    @property
    def aces(self) -> int:
        return self.cards.translate(POINTS).count(1)

    @property
    def has_dropped_ace(self) -> bool:
        """True if the hand is 21 or less only because an ace counts 1."""
        return total(self.cards) <= 21 and self.aces > is_soft(self.cards)

    @property
    def chips_checks(self) -> list[str]:
        """The ids of the checks that the round's payout depends on. The first one tests it."""
        usual = "chips-tie" if self.result is Result.TIE else "chips-loss"
        if self.result is Result.WIN:
            usual = "chips-natural" if self.is_natural else "chips-win"
        return [*(f"chips-{move}" for move in self.extras), usual]

    @property
    def situations(self) -> list[str]:
        """The ids of the checks whose situation came up in this round, the most specific first."""
        natural = self.is_natural
        met = {
            "long-hand": len(self.dealer) >= 10,
            "natural": natural,
            "aces": self.has_dropped_ace,
            "drawn-21": total(self.cards) == 21 and not (natural or self.move is DOUBLE),
            "bust": self.result is Result.BUST,
            "result-tie": self.result is Result.TIE,
            "result-loss": self.result is Result.LOSS,
            "result-win": self.result is Result.WIN,
        }
        return [*self.extras, *(check for check, is_met in met.items() if is_met)]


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
    protocol: Protocol = "classic"
    rounds: list[Round] = field(default_factory=list)
    """The rounds that were finished."""
    transcript: list[str] = field(default_factory=list)
    chips: int = 0
    stderr: str = ""
    stderr_bytes: int = 0
    status: int | None = None
    never_read: bool = False
    shuffles: int = 0
    """How many were announced after the first round, by a signal or by a line."""
    ended_at_signal: bool = False
    ending: Ending | None = None

    # These describe the fault, if there is one.
    fault: Fault | None = None
    event: str = ""
    """The fault's message without the dealer's hints about the cause."""
    first_bet_accepted: bool = False
    hand: Round | None = None
    """The hand in play, or None if a bet was expected."""
    legal: Moves = ()
    """The answers that were legal on that hand."""
    cannot_afford: bool = False
    """True if its move would have been legal with more chips."""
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

    @property
    def answered_ahead(self) -> bool:
        """True if it wrote more answers than its game had use for."""
        return bool(self.ending and any(map(self.is_answer, self.ending.lines)))

    @property
    def wrote_an_extra_answer(self) -> bool:
        """True if its fault was a bet or a move where the other was expected."""
        is_malformed = self.fault is not None and self.fault.kind is FaultKind.MALFORMED
        return is_malformed and (self.move or parse_bet(self.answer or b"")) is not None

    @property
    def move(self) -> Move | None:
        """The move that its last answer named, whether or not these rules have it."""
        return parse_move(self.answer or b"", tuple(Move))

    def why_not_legal(self) -> tuple[str, str]:
        """Return the diagnosis and the reason for a move that was not legal on its hand."""
        hand, move, rules = self.hand, self.move, self.rules.rule_set
        assert hand and move
        worth, points = total(hand.cards), tuple(hand.cards.translate(POINTS))
        if move not in rules.moves:
            return "not-in-the-rules", f"These rules have no {move.name}"
        if len(points) > 2 and move not in rules.legal_moves(10):
            return "after-a-hit", f"These rules allow {move.name} only on a hand of two cards"
        if "split-aces" in hand.extras:
            return "on-split-aces", "A split ace gets one card, and no more"
        if self.cannot_afford:
            return "cannot-afford", f"{move.name} needs a second bet, and it had too few chips"
        if move is SPLIT and move in rules.legal_moves(worth, points):
            return "after-a-split", f"These rules allow a seat only {rules.split_hands} hands"
        if move in rules.legal_moves(worth, points):
            return "after-a-split", f"These rules do not allow this {move.name} after a split"
        return "wrong-hand", f"These rules do not allow {move.name} on these cards"

    def is_answer(self, line: bytes) -> bool:
        moves = (*self.rules.rule_set.moves, *self.legal)
        return parse_bet(line) is not None or parse_move(line, moves) is not None

    def finding(self, check: str, diagnosis: str, message: str, cause: str = "") -> Finding:
        return Finding(check, diagnosis, message, cause, tuple(self.transcript[-14:]), self.stderr)

    def met(self, situation: str) -> bool:
        return any(situation in played.situations for played in self.tested_rounds)
