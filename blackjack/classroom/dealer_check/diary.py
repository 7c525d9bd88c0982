"""What one instrumented player saw."""

from dataclasses import dataclass, field
from typing import NamedTuple

from blackjack.classroom.dealer_check import probe
from blackjack.game.cards import parse_cards
from blackjack.game.hands import is_natural, natural_payout
from blackjack.game.table import TIE, WIN, Result


class SeenHand(NamedTuple):
    round: int
    bet: int
    cards: bytes
    up: int
    result: Result
    dealer: bytes
    lines: tuple[str, ...]

    @property
    def gain(self) -> int:
        """What the announced result is worth."""
        if self.result is WIN:
            return natural_payout(self.bet) if is_natural(self.cards) else self.bet
        return 0 if self.result is TIE else -self.bet


@dataclass
class Diary:
    seat: int
    arguments: list[str] = field(default_factory=list)
    hands: list[SeenHand] = field(default_factory=list)
    signals: list[int] = field(default_factory=list)
    """For each SIGUSR1, how many deals had been read before it."""
    notes: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    """The lines since its last whole hand."""
    wanted: str = ""
    """What it was reading at the end, if it never got that."""

    @property
    def bad_line(self) -> str | None:
        last = self.unfinished[-1] if self.unfinished else ""
        refused = self.wanted and probe.LEFT in self.notes and probe.END_OF_FILE not in self.notes
        return last[2:] if refused else None

    @property
    def last_lines(self) -> tuple[str, ...]:
        return (*(self.hands[-1].lines if self.hands else ()), *self.unfinished)

    @property
    def gain(self) -> int:
        return sum(hand.gain for hand in self.hands)


def read_diary(seat: int, text: str) -> Diary:
    diary, deals = Diary(seat), 0
    for line in text.split("\n")[:-1]:
        mark, content = line[:1], line[2:]
        if mark in (probe.HEARD, probe.SAID):
            diary.unfinished.append(line)
            deals += mark == probe.HEARD and diary.wanted == "its cards"
        elif mark == probe.WANTED:
            diary.wanted = content
        elif mark == probe.HAND:
            bet, own, up, result, dealer = content.split()
            cards = parse_cards(own), parse_cards(up)[0], Result(result), parse_cards(dealer)
            diary.hands.append(
                SeenHand(len(diary.hands) + 1, int(bet), *cards, (*diary.unfinished,))
            )
            diary.unfinished = []
        elif mark == probe.SIGNAL:
            diary.signals.append(deals)
        elif mark == probe.ARGUMENT:
            diary.arguments.append(content)
        else:
            diary.notes.append(content)
            if content in (probe.END_OF_FILE, "dies"):
                diary.unfinished.append(f"  ({content})")
    return diary
