"""Turns a game into scenes, one step at a time, and makes the dealer wait while they are shown."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from blackjack.dealer.seat import LATER, DealerCallbacks, Reply, Seat
from blackjack.faults import Fault
from blackjack.game.cards import is_natural
from blackjack.game.moves import DOUBLE, HIT, INSURANCE, SPLIT, STAND, SURRENDER, YES
from blackjack.game.place import BUST, LOSS, TIE, WIN, Hand, Place, Result
from blackjack.game.table import Table
from blackjack.lab.display import LOST, NOTED, WON, Display, HandScene, Scene, SeatScene
from blackjack.lab.session import STUDENT, Session
from blackjack.odds.positions import RANK_OF, ruled_out_by_peek
from blackjack.terminal.cards import card_row, hand_value
from blackjack.terminal.lines import BAD, GOOD, STRONG, Line
from blackjack.terminal.look import Look
from blackjack.text import counted

YOU = "You"

_VERBS: dict[int, str] = {HIT: "hit", STAND: "stand", DOUBLE: "double", SURRENDER: "surrender"}
_RESULTS: dict[Result | None, Line] = {
    WIN: Line("wins", WON),
    LOSS: Line("loses", LOST),
    TIE: Line("ties"),
    BUST: Line(),  # the hand's value says so
}
_ORDINALS = ("first", "second", "third", "fourth")
_PEEKS = "The dealer looks at the hidden card"


class Narrator:
    """Makes the scenes of one game.

    The table runs ahead of the scenes: a round is already paid when its dealer is shown drawing.
    """

    def __init__(self, session: Session, display: Display) -> None:
        self._session = session
        self._table = session.table
        self.display = display
        self._look = Look.of(display.stream)
        self._round = self._rounds_ended = 0  # as far as they have been shown
        self._peeked = False
        self._chips_before = self._chips_after = [place.chips for place in self._table.places]
        self._in_shoe = 0
        # Who was asked last, and about which of its hands. None stands for insurance.
        self._asked: tuple[Place, int | None] | None = None
        wins, stake = self._table.rules.natural_odds
        dealer = "HITS SOFT" if self._table.rules.hit_soft_17 else "STANDS ON"
        self._motto = f"BLACKJACK PAYS {wins} TO {stake}  ·  DEALER {dealer} 17"

    async def show_end_of_round(self) -> None:
        """Show the end of the last round, if it has not been shown yet."""
        if self._rounds_ended < self._table.rounds_settled:
            self._rounds_ended = self._table.rounds_settled
            for scene in self._round_end():
                await self.display.step(scene)
            self._chips_after = [place.chips for place in self._table.places]

    async def turn_of(self, place: Place) -> Scene:
        """Show what led to this seat's turn, except the last scene, which is returned."""
        table, is_offer = self._table, place.legal == INSURANCE
        self._in_shoe = len(table.shoe.piles[-1].left)
        scenes = [*self._latest_events(table.round)]
        if not is_offer and not self._peeked:
            self._peeked = ruled_out_by_peek(RANK_OF[table.dealer[0]], table.rules) is not None
            scenes += self._fruitless_peek() if self._peeked else []
        self._asked = place, None if is_offer else len(place.earlier)
        *earlier, last = scenes
        for scene in earlier:
            await self.display.step(scene)
        return replace(self._scene(last.caption, turn=place), details=last.details)

    async def show_turn(self, place: Place) -> None:
        await self.display.step(await self.turn_of(place))

    def between_rounds(self, caption: Line) -> Scene:
        """Return the scene before a bet, with the last round's cards still on the table."""
        self._in_shoe = len(self._table.shoe.piles[-1].left)
        return self._scene(caption, len(self._table.dealer), paid=True)

    def outcome(self) -> Line:
        """Say what the student won or lost in the last round."""
        place = self._table.places[STUDENT]
        said = Line("The dealer has blackjack. " * self._table.ended_at_peek)
        does: Callable[[str], Line] = partial(self._does, place)
        if place.insurance is YES:  # only a person takes it
            said += self._insurance_outcome(is_natural(self._table.dealer)) + ". In all, you "
            does = Line
        if not (change := place.chips - self._chips_before[STUDENT]):
            return said + does("tie") + "."
        return said + does("win" if change > 0 else "lose") + " " + _amount(change) + "."

    def _insurance_outcome(self, has_won: bool) -> Line:
        cost = self._table.places[STUDENT].bet // 2
        verb, change = ("wins", 2 * cost) if has_won else ("loses", -cost)
        return Line(f"Your insurance {verb} ") + _amount(change)

    def _latest_events(self, round_now: int) -> Iterator[Scene]:
        """Yield the deal, or else the last answer and the card that began a split hand after it."""
        table = self._table
        if self._round < round_now:
            self._round, self._chips_before, self._peeked = round_now, self._chips_after, False
            caption = Line(f"Hand {round_now:,}. The dealer shows ") + card_row(table.dealer[:1])
            yield replace(self._scene(caption), details=[*map(self._holding, table.in_round)])
            return
        assert self._asked
        place, number = self._asked
        if number is None:
            verb = "take" if place.insurance is YES else "decline"
            yield self._scene(self._does(place, verb) + " insurance")
        elif number == len(place.earlier):
            yield self._scene(self._move(place, place))
        else:
            yield self._scene(self._move(place, place.earlier[number]), undealt=place)
            which = _ORDINALS[place.hands.index(place)]
            begins = self._does(place, "play") + f" the {which} hand"
            yield self._scene(begins + self._draw(place, place), turn=place)

    def _fruitless_peek(self) -> Iterator[Scene]:
        yield self._scene(Line(f"{_PEEKS}: no blackjack"))
        if self._table.places[STUDENT].insurance is YES:
            yield self._scene(self._insurance_outcome(has_won=False))

    def _round_end(self) -> Iterator[Scene]:
        table, dealer = self._table, self._table.dealer
        if self._round < table.rounds_settled:  # nobody was asked anything
            self._in_shoe = max(0, self._in_shoe - table.cards_on_table())
        yield from self._latest_events(table.rounds_settled)
        if table.ended_at_peek:
            yield self._scene(Line(_PEEKS))
        for shown in range(2, len(dealer) + 1):
            action = Line(f"The dealer {'turns' if shown == 2 else 'draws'} ")
            card, value = card_row(dealer[shown - 1 : shown]), hand_value(bytes(dealer[:shown]))
            yield self._scene(action + card + f"  {value}", shown)
        yield self.between_rounds(self.outcome())
        if table.reshuffled:
            yield self.between_rounds(Line("The shoe is shuffled.", STRONG))

    def _move(self, place: Place, hand: Hand) -> Line:
        if hand.move is SPLIT:
            return self._does(place, "split") + " " + card_row(hand.cards)
        said = self._does(place, _VERBS[hand.move])
        if hand.move in (HIT, DOUBLE):
            return said + self._draw(place, hand)
        has_natural = is_natural(hand.cards) and not place.earlier
        return said + (" with blackjack" if has_natural else f" on {hand.total}")

    def _draw(self, place: Place, hand: Hand) -> Line:
        card, value = card_row(hand.cards[-1:]), hand_value(bytes(hand.cards), bool(place.earlier))
        return Line(f" and draw{self._verb_ending(place)} ") + card + f"  {value}"

    def _holding(self, place: Place) -> Line:
        amount = f" {place.bet:,} and get{self._verb_ending(place)} "
        cards = card_row(place.cards) + f"  {hand_value(bytes(place.cards))}"
        return Line("  ") + self._does(place, "bet") + amount + cards

    def _does(self, place: Place, verb: str) -> Line:
        name = Line(self._look.text(self._session.names[place.seat]), STRONG)
        return name + f" {verb}{self._verb_ending(place)}"

    def _verb_ending(self, place: Place) -> str:
        return "" if self._session.names[place.seat] == YOU else "s"

    def _scene(
        self,
        caption: Line,
        dealer_cards: int = 1,
        *,
        turn: Place | None = None,
        paid: bool = False,
        undealt: Place | None = None,
    ) -> Scene:
        """Return a scene. The hand in play at `undealt` is shown without its second card."""
        table = self._table
        seats = [self._seat(place, place is turn, paid, place is undealt) for place in table.places]
        hand = f"hand {max(self._round, 1):,} of {self._session.game.rounds:,}"
        progress = f"{hand}, {counted(self._in_shoe, 'card')} in the shoe"
        return Scene(progress, seats, bytes(table.dealer[:dealer_cards]), caption, (), self._motto)

    def _seat(self, place: Place, has_turn: bool, paid: bool, is_undealt: bool) -> SeatScene:
        name, before = self._session.names[place.seat], self._chips_before[place.seat]
        if place not in self._table.in_round:
            return SeatScene(name, place.chips, news=Line("broke" if place.broke_in else "", LOST))
        cards, news = bytes(place.cards), self._last_move(place)
        hands: Sequence[HandScene] = ()
        if place.earlier:
            cards, news = b"", Line()
            hands = [
                HandScene(
                    bytes(hand.cards[:1] if is_undealt and hand is place else hand.cards),
                    _RESULTS[hand.result] if paid else self._last_move(hand),
                    has_turn and hand is place,
                )
                for hand in place.hands
            ]
        if paid:
            change = place.chips - before
            news = Line(f"{change:+,}", WON if change > 0 else LOST) if change else Line("tie")
            return SeatScene(name, place.chips, 0, cards, news, hands=hands)
        if place.insurance is YES and not (self._peeked or news.width):
            news = Line("insured", NOTED)
        stake = sum(hand.stake for hand in place.hands)
        return SeatScene(name, before, stake, cards, news, has_turn, hands)

    def _last_move(self, hand: Hand) -> Line:
        """Name the move that ended a hand, unless the player had no choice."""
        chose_to_stand = hand.move is STAND and hand.total < 21 and not self._table.ended_at_peek
        is_over = chose_to_stand or hand.move in (DOUBLE, SURRENDER)
        return Line(f"{_VERBS[hand.move]}s" if is_over else "", NOTED)


def _amount(change: int) -> Line:
    return Line(counted(abs(change), "chip"), f"{STRONG} {GOOD if change > 0 else BAD}")


class NarratedSeat(Seat):
    """A seat that answers later, after its scenes have been shown."""

    def __init__(self, narrator: Narrator) -> None:
        self._narrator = narrator
        self._display = narrator.display

    def _later(self, ask: Callable[[], Awaitable[Reply]]) -> Reply:
        async def answer() -> None:
            if (reply := await ask()) is not LATER:
                self.dealer.answer(reply)

        self._display.tasks.start_soon(answer)
        return LATER


class PacedSeat(NarratedSeat):
    """A wrapper that shows the steps before each bet or move, and then asks the real seat."""

    def __init__(self, seat: Seat, narrator: Narrator) -> None:
        super().__init__(narrator)
        self._seat = seat

    async def sit(self, table: Table, place: Place, dealer: DealerCallbacks) -> None:
        await super().sit(table, place, dealer)
        await self._seat.sit(table, place, dealer)

    def bet(self) -> Reply:
        return self._seat.bet() if self._display.is_over else self._later(self._show_and_bet)

    def move(self) -> Reply:
        return self._seat.move() if self._display.is_over else self._later(self._show_and_move)

    def settle(self) -> None:
        self._seat.settle()

    async def leave(self) -> Fault | None:
        return await self._seat.leave()

    async def close(self) -> None:
        await self._seat.close()

    async def _show_and_bet(self) -> Reply:
        await self._narrator.show_end_of_round()
        return self._seat.bet()

    async def _show_and_move(self) -> Reply:
        await self._narrator.show_turn(self.place)
        return self._seat.move()
