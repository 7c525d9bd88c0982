"""Turns a game into scenes, a step at a time, and holds the dealer back while they are shown."""

from collections.abc import Awaitable, Callable, Iterator

from anyio.abc import TaskGroup

from blackjack.dealer.seat import LATER, Desk, Reply, Seat
from blackjack.faults import Fault
from blackjack.game.hands import is_natural, total
from blackjack.game.table import DOUBLE, HIT, STAND, SURRENDER, Place, Table
from blackjack.lab.scene import LOST, NOTED, WON, Scene, SeatScene
from blackjack.lab.session import STUDENT, Session
from blackjack.lab.stage import Stage
from blackjack.terminal.cards import card_row, hand_value
from blackjack.terminal.lines import BAD, GOOD, STRONG, Line
from blackjack.terminal.look import Look
from blackjack.text import counted

YOU = "You"

_VERBS: dict[int, str] = {HIT: "hit", STAND: "stand", DOUBLE: "double", SURRENDER: "surrender"}


class Narrator:
    """The table is ahead of the scenes: a round is paid before its dealer is shown to draw."""

    def __init__(self, session: Session, stage: Stage, look: Look) -> None:
        self._session = session
        self._table = session.table
        self._stage = stage
        self._look = look
        self._round = self._rounds_ended = 0  # as far as they have been shown
        self._chips_before = [place.chips for place in self._table.places]
        self._in_shoe = 0
        self._last_to_move: Place | None = None

    async def before_bet(self, _: Place | None = None) -> None:
        """Show the end of the last round, if that is still to do."""
        if self._rounds_ended < self._table.rounds_settled:
            self._rounds_ended = self._table.rounds_settled
            for scene in self._ending():
                await self._stage.step(scene)

    async def before_move(self, place: Place) -> None:
        await self._stage.step(self.turn_of(place))

    def turn_of(self, place: Place) -> Scene:
        """What has happened since the last move was asked for, with this seat to move."""
        table, details = self._table, []
        self._in_shoe = len(table.shoe.piles[-1].left)
        if self._round < table.round:
            self._round = table.round
            self._chips_before = [each.chips for each in table.places]
            caption = Line(f"Hand {table.round:,}. The dealer shows ") + _row(table.dealer[:1])
            details = [self._holding(each) for each in table.in_round]
        else:
            caption = self._last_move()
        self._last_to_move = place
        return self._scene(caption, 1, turn=place, details=details)

    def between_rounds(self, caption: Line) -> Scene:
        """The last round's cards are still there, and the next bet is due."""
        self._in_shoe = len(self._table.shoe.piles[-1].left)
        return self._scene(caption, len(self._table.dealer), paid=True)

    def _ending(self) -> Iterator[Scene]:
        dealer = self._table.dealer
        yield self._scene(self._last_move(), 1)
        for shown in range(2, len(dealer) + 1):
            action = Line(f"The dealer {'turns' if shown == 2 else 'draws'} ")
            card, value = _row(dealer[shown - 1 : shown]), hand_value(bytes(dealer[:shown]))
            yield self._scene(action + card + f"  {value}", shown)
        yield self.between_rounds(self.outcome())
        if self._table.reshuffled:
            yield self.between_rounds(Line("The shoe is shuffled.", STRONG))

    def outcome(self) -> Line:
        """Of the student's last hand."""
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
            return said + " and draw" + self._s(place) + " " + _valued(place, place.cards[-1:])
        return said + (" with blackjack" if is_natural(place.cards) else f" on {place.total}")

    def _holding(self, place: Place) -> Line:
        bet = self._does(place, "bet") + f" {place.bet:,} and get{self._s(place)} "
        return Line("  ") + bet + _valued(place, place.cards)

    def _does(self, place: Place, verb: str) -> Line:
        name = Line(self._look.text(self._session.names[place.seat]), STRONG)
        return name + f" {verb}{self._s(place)}"

    def _s(self, place: Place) -> str:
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
            return SeatScene(name, place.chips, news=Line("" if place.chips else "broke", LOST))
        cards = bytes(place.cards)
        if paid:
            change = place.chips - before
            news = Line(f"{change:+,}", WON if change > 0 else LOST) if change else Line("tie")
            return SeatScene(name, place.chips, 0, cards, news)
        is_over = place.move in (DOUBLE, SURRENDER) or (place.move is STAND and total(cards) < 21)
        news = Line(f"{_VERBS[place.move]}s" if is_over else "", NOTED)
        return SeatScene(name, before, place.stake, cards, news, has_turn)


def _row(cards: bytearray) -> Line:
    return card_row(bytes(cards))


def _valued(place: Place, cards: bytearray) -> Line:
    return _row(cards) + f"  {hand_value(bytes(place.cards))}"


class PacedSeat(Seat):
    """Another seat, which is asked only once the steps before its answer have been shown."""

    def __init__(self, seat: Seat, narrator: Narrator, stage: Stage, tasks: TaskGroup) -> None:
        self._seat = seat
        self._narrator = narrator
        self._stage = stage
        self._tasks = tasks

    async def sit(self, table: Table, place: Place, desk: Desk) -> None:
        await super().sit(table, place, desk)
        await self._seat.sit(table, place, desk)

    def bet(self) -> Reply:
        return self._after(self._narrator.before_bet, self._seat.bet)

    def move(self) -> Reply:
        return self._after(self._narrator.before_move, self._seat.move)

    def settle(self) -> None:
        self._seat.settle()

    async def leave(self) -> Fault | None:
        return await self._seat.leave()

    async def close(self) -> None:
        await self._seat.close()

    def _after(self, steps: Callable[[Place], Awaitable[None]], ask: Callable[[], Reply]) -> Reply:
        if self._stage.is_over:
            return ask()

        async def show_and_ask() -> None:
            await steps(self.place)
            if (reply := ask()) is not LATER:
                self.desk.answer(reply)

        self._tasks.start_soon(show_and_ask)
        return LATER
