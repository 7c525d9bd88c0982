"""One game of blackjack, as a state machine without I/O.

`Table.play()` is a generator. It yields `(event, seat)` and is sent what that seat answered:

    BET      the seat must bet; send a number
    MOVE     the seat must move; send a `Move`
    SETTLED  the seat's hand is paid; send anything
    DROPPED  the seat is out of the game; send anything

Send `None` for a seat that could not answer. Read everything else from the table's attributes when
the event comes. Cards are dealt in this order: two to each seat, the up card, the hole card, each
seat's draws, the dealer's draws.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from enum import Enum, StrEnum
from math import inf

from blackjack.game.cards import POINTS, natural_payout
from blackjack.game.rules import DOUBLE, HIT, STAND, SURRENDER, Game, Move, move_names
from blackjack.game.shoe import Shoe
from blackjack.text import counted


class Event(Enum):
    BET = "bet"
    MOVE = "move"
    SETTLED = "settled"
    DROPPED = "dropped"


class Result(StrEnum):
    WIN = "WIN"
    LOSS = "LOSS"
    TIE = "TIE"
    BUST = "BUST"


# A member is slow to look up on its class, and these are used on every move.
BET, MOVE, SETTLED, DROPPED = Event.BET, Event.MOVE, Event.SETTLED, Event.DROPPED
WIN, LOSS, TIE, BUST = Result.WIN, Result.LOSS, Result.TIE, Result.BUST

NO_ANSWER = 0
"""The log's entry for an answer that was missing or illegal."""

# For speed, a hand is one number, its weight: its points plus 64 for each ace.
_WEIGHT = [points + 64 * (points == 1) for points in POINTS]
_TOTAL = [hard + 10 * (aces > 0 and hard < 12) for aces in range(24) for hard in range(64)]
_NATURAL = 22  # counted as 22 when hands are compared, since it beats any other 21


class Place:
    """One seat's chips and hand. The hand stays readable until the next deal."""

    __slots__ = (
        "bet",
        "broke_in",
        "cards",
        "chips",
        "dropped_in",
        "move",
        "playing",
        "result",
        "seat",
        "stake",
        "total",
        "why_illegal",
    )  # fmt: skip

    def __init__(self, seat: int, chips: int) -> None:
        self.seat = seat
        self.chips = chips  # including the stake on the table
        self.playing = True
        self.bet = 0
        self.stake = 0  # the bet, or more after a double
        self.cards = bytearray()
        self.total = 0
        self.move: int = NO_ANSWER  # the latest move of this hand
        self.result: Result | None = None
        self.broke_in: int | None = None  # a round's number, as `dropped_in` is
        self.dropped_in: int | None = None
        self.why_illegal = ""  # set if it was dropped for an illegal answer


class GameLog:
    """A game as flat lists of numbers, cheap to write and ready for analysis in bulk.

    `answers` and the shoe's seed are enough to replay the game. `hands` and `rounds` cover only
    settled rounds. Together with `Shoe.piles`, they show where every card went.
    """

    HAND_FIELDS = ("seat", "bet", "stake", "cards", "last_move")
    ROUND_FIELDS = ("hands", "dealer_cards")

    def __init__(self) -> None:
        self.answers: list[int] = []
        self.hands: list[int] = []
        self.rounds: list[int] = []

    def clear(self) -> None:
        for numbers in (self.answers, self.hands, self.rounds):
            numbers.clear()


class Table:
    """One game: its seats, its shoe, the dealer's hand and the log.

    With `stop_at_fault`, as in a match, a dropped seat ends the game and the others keep their
    stakes. The log grows with the game, unless you call `drain_log`.
    """

    def __init__(self, game: Game, seats: int, shoe: Shoe, *, stop_at_fault: bool = False) -> None:
        self.game = game
        self.shoe = shoe
        self.places = [Place(seat, game.chips) for seat in range(seats)]
        self.in_round: list[Place] = []  # the places that got cards in the latest round
        self.dealer = bytearray()  # up card first
        self.hole_turned = False
        self.round = 0
        self.rounds_settled = 0
        self.hands_settled = 0
        self.reshuffled = False  # whether the shoe was shuffled as the latest round ended
        self.log = GameLog()
        self._stop_at_fault = stop_at_fault
        self._reshuffle_below = game.reshuffle_below
        self._longest_log = inf
        self._log_reader: Callable[[Table], None] | None = None

    def drain_log(self, reader: "Callable[[Table], None] | None" = None, hands: int = 0) -> None:
        """Keep memory flat: empty the log at a shuffle, whenever it holds this many hands.

        `reader` is called just before, so it sees the whole game in parts made of whole shoes.
        """
        self._log_reader = reader
        self._longest_log = hands * len(GameLog.HAND_FIELDS)

    def cards_on_table(self) -> int:
        """Count the latest round's cards, including a hole card that is face down."""
        return len(self.dealer) + sum(len(place.cards) for place in self.in_round)

    def cards_shown(self) -> bytes:
        """Return the latest round's face-up cards, in the order in which they were shown."""
        return b"".join(
            [
                *(place.cards[:2] for place in self.in_round),
                self.dealer[:1],
                *(place.cards[2:] for place in self.in_round),
                self.dealer[1:] if self.hole_turned else b"",
            ]
        )

    def play(self) -> Generator[tuple[Event, int], int | None, None]:
        # Bets and moves are not split into sub-generators, which would slow down every answer.
        note = self.log.answers.append
        # HIT is so common that the rules are asked about it in advance.
        may_hit = [HIT in self.game.legal_moves(total) for total in range(22)]
        least, most = self.game.min_bet, self.game.max_bet
        playing = self.places
        while playing and self.round < self.game.rounds:
            self.round += 1
            dropped = False
            for place in playing:
                bet = yield BET, place.seat
                if bet is not None and least <= bet <= place.chips and (not most or bet <= most):
                    note(bet)
                    place.bet = place.stake = bet
                else:
                    dropped = True
                    place.stake = 0
                    yield self._drop(place, self._why_illegal_bet(place, bet))
            if dropped:
                playing = [place for place in playing if place.playing]
                if self._stop_at_fault or not playing:
                    return

            draw = self.shoe.begin_round(len(playing))
            self._deal(playing, draw)
            for place in playing:
                cards = place.cards
                weight = _WEIGHT[cards[0]] + _WEIGHT[cards[1]]
                place.total = _TOTAL[weight]
                while True:
                    move = yield MOVE, place.seat
                    if move is not STAND and (move is not HIT or not may_hit[place.total]):
                        why_illegal = self._why_illegal_move(place, move)
                        if move is None or why_illegal:
                            yield self._drop(place, why_illegal)
                            if self._stop_at_fault:
                                return
                            break
                    note(move)
                    place.move = move
                    if move is STAND or move is SURRENDER:
                        break
                    card = draw()
                    cards.append(card)
                    weight += _WEIGHT[card]
                    place.total = _TOTAL[weight]
                    if move is DOUBLE:
                        place.stake = min(2 * place.bet, place.chips)
                        break
                    if place.total > 21:
                        break

            settled, playing = self._settle(playing, self._play_dealer(draw))
            for place in settled:
                yield SETTLED, place.seat

    def _deal(self, playing: list[Place], draw: Callable[[], int]) -> None:
        for place in playing:
            place.cards = bytearray((draw(), draw()))
            place.result = None
            place.move = NO_ANSWER
        self.dealer = bytearray((draw(), draw()))
        self.hole_turned = False
        self.in_round = playing

    def _play_dealer(self, draw: Callable[[], int]) -> int:
        """Finish the dealer's hand, and return its strength: 0 if it is bust."""
        cards = self.dealer
        self.hole_turned = True
        weight = _WEIGHT[cards[0]] + _WEIGHT[cards[1]]
        if _TOTAL[weight] == 21:
            return _NATURAL
        while (points := _TOTAL[weight]) < 17:
            card = draw()
            cards.append(card)
            weight += _WEIGHT[card]
        return points if points <= 21 else 0

    def _settle(self, dealt: list[Place], to_beat: int) -> tuple[list[Place], list[Place]]:
        """Pay the round. Return the places that were settled, and those that are still playing."""
        log, least = self.log, self.game.min_bet
        anyone_out = False
        for place in dealt:
            size, strength, stake = len(place.cards), place.total, place.stake
            log.hands += (place.seat, place.bet, stake, size, place.move)
            if not place.playing:
                anyone_out = True
                continue
            if strength > 21:
                place.result = BUST
                place.chips -= stake
            elif place.move is SURRENDER:
                place.result = LOSS
                place.chips -= stake - stake // 2
            else:
                if strength == 21 and size == 2:
                    strength = _NATURAL
                if strength > to_beat:
                    place.result = WIN
                    place.chips += natural_payout(stake) if strength == _NATURAL else stake
                elif strength == to_beat:
                    place.result = TIE
                else:
                    place.result = LOSS
                    place.chips -= stake
            if place.chips < least:
                anyone_out = True
                place.playing = False
                place.broke_in = self.round
        log.rounds += (len(dealt), len(self.dealer))

        settled = playing = dealt
        if anyone_out:
            settled = [place for place in dealt if place.dropped_in is None]
            playing = [place for place in dealt if place.playing]
        self.rounds_settled = self.round
        self.hands_settled += len(settled)
        self.reshuffled = self.shoe.needs_shuffle(self._reshuffle_below) and self._reshuffle()
        return settled, playing

    def _reshuffle(self) -> bool:
        if self.round == self.game.rounds:
            return False
        log_is_full = len(self.log.hands) >= self._longest_log
        if log_is_full and self._log_reader:
            self._log_reader(self)
        self.shoe.shuffle()
        if log_is_full:
            del self.shoe.piles[:-1]
            self.log.clear()
        return True

    def _why_illegal_bet(self, place: Place, bet: int | None) -> str:
        """Say why a refused bet is illegal. Return "" if the bet is missing."""
        if bet is None:
            return ""
        shown = f"{bet:,}" if abs(bet) < 10**24 else f"a number of {len(str(abs(bet)))} digits"
        made, game = f"bet {shown} in round {self.round}", self.game
        if bet < game.min_bet:
            return f"{made}, but the least bet is {game.min_bet:,}"
        if game.max_bet and bet > game.max_bet:
            return f"{made}, but the largest bet is {game.max_bet:,}"
        return f"{made}, but had only {counted(place.chips, 'chip')}"

    def _why_illegal_move(self, place: Place, move: int | None) -> str:
        """Say why the move is illegal. Return "" if it is legal or missing."""
        if move is None:
            return ""
        if not isinstance(move, Move):
            raise TypeError(f"a move must be a Move, not {move!r}")
        legal = self.game.legal_moves(place.total)
        if move in legal:
            return ""
        said = f"said {move.name} in round {self.round}"
        if move not in self.game.moves:
            known = move_names(self.game.moves, "and")
            return f"{said}, but {self.game.rules} rules allow only {known}"
        answers = f"{'answers are' if len(legal) > 1 else 'answer is'} {move_names(legal, 'and')}"
        return f"{said} with a total of {place.total}, where the only legal {answers}"

    def _drop(self, place: Place, why_illegal: str) -> tuple[Event, int]:
        self.log.answers.append(NO_ANSWER)
        place.chips -= place.stake
        place.playing = False
        place.move = NO_ANSWER
        place.dropped_in = self.round
        place.why_illegal = why_illegal
        return DROPPED, place.seat


def replay(table: Table, answers: Iterable[int]) -> Iterator[tuple[Event, int]]:
    """Play a logged game again on a fresh table, and yield each event before it is answered."""
    remaining = iter(answers)
    steps = table.play()
    answer: int | None = None
    while True:
        try:
            event, seat = steps.send(answer)
        except StopIteration:
            return
        yield event, seat
        answer = None
        if event in (BET, MOVE):
            logged = next(remaining, None)
            if logged is None:
                raise ValueError("the log ends before the game does")
            if logged != NO_ANSWER:
                answer = logged if event is BET else Move(logged)
