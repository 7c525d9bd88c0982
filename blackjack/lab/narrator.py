"""Turns a game into scenes, one step at a time, and makes the dealer wait while they are shown."""

from collections.abc import Awaitable, Callable, Iterator

from blackjack.dealer.seat import LATER, DealerCallbacks, Reply, Seat
from blackjack.faults import Fault
from blackjack.game.cards import is_natural, total
from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER
from blackjack.game.place import Place
from blackjack.game.table import Table
from blackjack.lab.display import LOST, NOTED, WON, Display, Scene, SeatScene
from blackjack.lab.session import STUDENT, Session
from blackjack.terminal.cards import card_row, hand_value
from blackjack.terminal.lines import BAD, GOOD, STRONG, Line
from blackjack.terminal.look import Look
from blackjack.text import counted

YOU = "You"

_VERBS: dict[int, str] = {HIT: "hit", STAND: "stand", DOUBLE: "double", SURRENDER: "surrender"}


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
        self._chips_before = [place.chips for place in self._table.places]
        self._in_shoe = 0
        self._last_to_move: Place | None = None

    async def show_end_of_round(self) -> None:
        """Show the end of the last round, if it has not been shown yet."""
        if self._rounds_ended < self._table.rounds_settled:
            self._rounds_ended = self._table.rounds_settled
            for scene in self._round_end():
                await self.display.step(scene)

    async def show_turn(self, place: Place) -> None:
        await self.display.step(self.turn_of(place))

    def turn_of(self, place: Place) -> Scene:
        """Return the scene in which this seat must move. Its caption says what just happened."""
        table, details = self._table, []
        self._in_shoe = len(table.shoe.piles[-1].left)
        if self._round < table.round:
            self._round = table.round
            self._chips_before = [each.chips for each in table.places]
            caption = Line(f"Hand {table.round:,}. The dealer shows ") + card_row(table.dealer[:1])
            details = [self._holding(each) for each in table.in_round]
        else:
            caption = self._last_move()
        self._last_to_move = place
        return self._scene(caption, 1, turn=place, details=details)

    def between_rounds(self, caption: Line) -> Scene:
        """Return the scene before a bet, with the last round's cards still on the table."""
        self._in_shoe = len(self._table.shoe.piles[-1].left)
        return self._scene(caption, len(self._table.dealer), paid=True)

    def _round_end(self) -> Iterator[Scene]:
        dealer = self._table.dealer
        yield self._scene(self._last_move(), 1)
        for shown in range(2, len(dealer) + 1):
            action = Line(f"The dealer {'turns' if shown == 2 else 'draws'} ")
            card, value = card_row(dealer[shown - 1 : shown]), hand_value(bytes(dealer[:shown]))
            yield self._scene(action + card + f"  {value}", shown)
        yield self.between_rounds(self.outcome())
        if self._table.reshuffled:
            yield self.between_rounds(Line("The shoe is shuffled.", STRONG))

    def outcome(self) -> Line:
        """Say what the student won or lost in the last round."""
        place = self._table.places[STUDENT]
        change = place.chips - self._chips_before[STUDENT]
        if not change:
            return self._does(place, "tie") + "."
        amount = Line(counted(abs(change), "chip"), f"{STRONG} {GOOD if change > 0 else BAD}")
        return self._does(place, "win" if change > 0 else "lose") + " " + amount + "."

    def _last_move(self) -> Line:
        place = self._last_to_move
        assert place
        said = self._does(place, _VERBS[place.move])
        if place.move in (HIT, DOUBLE):
            return (
                said
                + f" and draw{self._verb_ending(place)} "
                + _with_total(place, place.cards[-1:])
            )
        return said + (" with blackjack" if is_natural(place.cards) else f" on {place.total}")

    def _holding(self, place: Place) -> Line:
        amount = f" {place.bet:,} and get{self._verb_ending(place)} "
        return Line("  ") + self._does(place, "bet") + amount + _with_total(place, place.cards)

    def _does(self, place: Place, verb: str) -> Line:
        name = Line(self._look.text(self._session.names[place.seat]), STRONG)
        return name + f" {verb}{self._verb_ending(place)}"

    def _verb_ending(self, place: Place) -> str:
        return "" if self._session.names[place.seat] == YOU else "s"

    def _scene(
        self,
        caption: Line,
        dealer_cards: int,
        *,
        turn: Place | None = None,
        paid: bool = False,
        details: list[Line] | None = None,
    ) -> Scene:
        table = self._table
        seats = [self._seat(place, place is turn, paid) for place in table.places]
        hand = f"hand {max(self._round, 1):,} of {self._session.game.rounds:,}"
        progress = f"{hand}, {counted(self._in_shoe, 'card')} in the shoe"
        return Scene(progress, seats, bytes(table.dealer[:dealer_cards]), caption, details or ())

    def _seat(self, place: Place, has_turn: bool, paid: bool) -> SeatScene:
        name, before = self._session.names[place.seat], self._chips_before[place.seat]
        if place not in self._table.in_round:
            return SeatScene(name, place.chips, news=Line("broke" if place.broke_in else "", LOST))
        cards = bytes(place.cards)
        if paid:
            change = place.chips - before
            news = Line(f"{change:+,}", WON if change > 0 else LOST) if change else Line("tie")
            return SeatScene(name, place.chips, 0, cards, news)
        is_over = place.move in (DOUBLE, SURRENDER) or (place.move is STAND and total(cards) < 21)
        news = Line(f"{_VERBS[place.move]}s" if is_over else "", NOTED)
        return SeatScene(name, before, place.stake, cards, news, has_turn)


def _with_total(place: Place, cards: bytearray) -> Line:
    return card_row(cards) + f"  {hand_value(bytes(place.cards))}"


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
