"""A stored match as steps. A step is a picture of the table, and a sentence about it.

The pictures are taken from the real table while it deals the match again. They hold every total,
result and payment as text, so that a page needs to know no rule.
"""

from collections.abc import Collection, Iterator

from msgspec import Struct
from msgspec.structs import replace

from blackjack.game.cards import CARD_TEXT, is_natural, is_soft, total
from blackjack.game.moves import SURRENDER, YES, Move
from blackjack.game.place import Place
from blackjack.game.shoe import KeySorter, sort_keys
from blackjack.game.table import BET, MOVE, SETTLED, Table
from blackjack.odds.decisions import Habit, compare_with_chart
from blackjack.odds.positions import RANK_OF, position_at
from blackjack.reports.wording import sentence, true_minus
from blackjack.runs.replay import StoredMatch
from blackjack.terminal.cards import hand_value
from blackjack.text import counted, visible

BROKE, FAULTED = "broke", "✗ fault"
_FACE_DOWN = "??"


class HandPicture(Struct, omit_defaults=True):
    """One hand. `move` is the answer that it is giving, and its cards are those before the move."""

    cards: list[str]
    value: str = ""
    stake: str = ""
    move: str = ""
    result: str = ""


class SeatPicture(Struct, omit_defaults=True):
    """One seat. `chips` includes those on the table, and `change` is the whole round's."""

    chips: str
    hands: list[HandPicture]
    change: str = ""
    note: str = ""


class Step(Struct, omit_defaults=True):
    """One moment. If `who` is a seat, `says` follows that player's name."""

    dealer: HandPicture
    seats: list[SeatPicture]
    says: str
    who: int | None = None
    mistake: str = ""
    is_fault: bool = False


def compare_move(table: Table, seat: int, answer: int) -> Habit:
    """Compare the move that a seat is about to make with the best chart's."""
    position = position_at(table.places[seat])
    return compare_with_chart(Move(answer), position, RANK_OF[table.dealer[0]], table.rules)


def steps_of(
    match: StoredMatch, rounds: Collection[int], sort: KeySorter = sort_keys
) -> dict[int, list[Step]]:
    """Return the steps of these rounds. The match's last round ends with its faults, if any."""
    table, last = match.new_table(sort), max(rounds)
    pictured: dict[int, _RoundPictures] = {}
    broke_in = None
    for event, seat, answer in match.events(table):
        if table.round > last:
            break
        if table.round in rounds:
            if table.round not in pictured:
                pictured[table.round] = _RoundPictures(table, restarted=broke_in == table.round - 1)
            pictures = pictured[table.round]
            if event is MOVE:
                pictures.move(seat, answer)
            elif event is SETTLED:
                pictures.settle()
            elif event is BET and answer is not None:
                pictures.bettors.add(seat)
        if match.job.is_solo:
            broke_in = table.places[0].broke_in or broke_in
    else:
        for seat, fault in enumerate(match.record.outcome.faults):
            if fault and table.round in pictured:
                pictured[table.round].fault(seat, fault.message)
    return {number: pictures.steps for number, pictures in pictured.items()}


class _RoundPictures:
    """Takes the pictures of one round. It is made at the round's first event."""

    def __init__(self, table: Table, restarted: bool) -> None:
        self.steps: list[Step] = []
        self.bettors: set[int] = set()
        self._table = table
        self._chips_before = [place.chips for place in table.places]
        self._opening = "The player starts again, with fresh chips. " * restarted
        self._is_dealt = self._is_settled = False

    def move(self, seat: int, answer: int | None) -> None:
        self._deal()
        if answer is None:
            return
        made = compare_move(self._table, seat, answer)
        step = self._step(f"{made.action}.", seat)
        place = self._table.places[seat]
        step.seats[seat].hands[-1 - len(place.waiting)].move = made.move.name
        if made.move is not made.best:
            step.mistake = _mistake_text(made)
        self.steps.append(step)

    def settle(self) -> None:
        if self._is_settled:
            return
        self._deal()
        table = self._table
        for count in range(2, len(table.dealer)):
            does = "turns the hole card" if count == 2 else "draws"
            self.steps.append(self._step(f"The dealer {does}.", dealer_cards=count))
        self._is_settled = True
        value = hand_value(bytes(table.dealer))
        ends = f"busts with {points}" if (points := total(table.dealer)) > 21 else f"has {value}"
        says = f"The dealer {'peeks, and ' * table.ended_at_peek}{ends}."
        says += " The shoe is shuffled." * table.reshuffled
        self.steps.append(self._step(says, dealer_cards=len(table.dealer)))

    def fault(self, seat: int, message: str) -> None:
        shown = len(self._table.dealer) if self._is_settled else 1
        step = self._step(visible(sentence(message)), seat, shown)
        for place, picture in zip(self._table.places, step.seats, strict=True):
            picture.chips = f"{place.chips:,}"  # a dropped player has lost its stake
            picture.note = FAULTED if place.dropped_in else picture.note
        self.steps.append(replace(step, is_fault=True))

    def _deal(self) -> None:
        if not self._is_dealt:
            self._is_dealt = True
            self.steps.append(self._step(f"{self._opening}The cards are dealt."))

    def _step(self, says: str, who: int | None = None, dealer_cards: int = 1) -> Step:
        dealer = HandPicture([])
        if self._is_dealt:
            dealer = _hand(self._table.dealer[:dealer_cards])
            dealer.cards += [_FACE_DOWN] * (dealer_cards == 1)
        return Step(dealer, list(map(self._seat, self._table.places)), says, who)

    def _seat(self, place: Place) -> SeatPicture:
        before = self._chips_before[place.seat]
        picture = SeatPicture(f"{before:,}", [])
        if place.seat not in self.bettors:
            picture.note = BROKE if place.broke_in else ""
        elif self._is_dealt:
            picture.hands = list(self._hands(place))
            if side_bet := place.staked - sum(hand.stake for hand in place.hands):
                picture.note = f"insured for {counted(side_bet, 'chip')}"
            if self._is_settled:
                change = place.chips - before
                picture.chips = f"{place.chips:,}"
                picture.change = true_minus(f"{change:+,}") if change else "±0"
                picture.note = BROKE if place.broke_in else picture.note
        return picture

    def _hands(self, place: Place) -> Iterator[HandPicture]:
        for hand in place.hands:
            picture = _hand(hand.cards, is_split=place.hand_count > 1)
            picture.stake = f"{hand.stake:,}"
            if hand.move is SURRENDER:
                picture.result = "SURRENDERED"
            elif self._is_settled:
                picture.result = hand.result or ""
            yield picture


def _hand(cards: bytearray, is_split: bool = False) -> HandPicture:
    value = hand_value(bytes(cards), is_split) if len(cards) > 1 else ""
    if value and is_soft(cards) and (is_split or not is_natural(cards)):
        value = f"soft {value}"
    return HandPicture([CARD_TEXT[card] for card in cards], value)


def _mistake_text(made: Habit) -> str:
    unless = ", unless over a third of the unseen cards are tens" * (made.move is YES)
    cost = f"{made.cost_text} of the bet on average{unless}"
    return f"This mistake costs {cost}. {made.best.name} is better."
