"""One game of blackjack, as a state machine without I/O.

`Table.play()` is a generator. It yields `(event, seat)` and is sent what that seat answered:

    BET      the seat must bet; send a number
    MOVE     the seat must move, or answer an offer of insurance; send a `Move` of `place.legal`
    SETTLED  the seat's hands are paid; send anything
    DROPPED  the seat is out of the game; send anything

Send `None` for a seat that could not answer. Read everything else from the table's attributes when
the event comes. Cards are dealt in this order: two to each seat, the up card, the hole card, each
seat's draws, the dealer's draws.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from enum import Enum
from functools import partial
from math import inf

from blackjack.game.cards import ACE_POINTS, POINTS, natural_payout
from blackjack.game.moves import (
    DOUBLE,
    HIT,
    INSURANCE,
    SPLIT,
    STAND,
    SURRENDER,
    YES,
    Move,
    move_names,
    opening_moves,
    situation_of,
)
from blackjack.game.place import BUST, LOSS, NO_ANSWER, TIE, WIN, Place
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.text import counted


class Event(Enum):
    BET = "bet"
    MOVE = "move"
    SETTLED = "settled"
    DROPPED = "dropped"


# A member is slow to look up on its class, and these are used on every move.
BET, MOVE, SETTLED, DROPPED = Event

SHUFFLED = 255
"""The mark in `Table.shown` for a shuffle inside a round, after the shoe ran dry."""

# For speed, a hand is one number, its weight: its points plus 64 for each ace.
_WEIGHT = [points + 64 * (points == 1) for points in POINTS]
_TOTAL = [hard + 10 * (aces > 0 and hard < 12) for aces in range(24) for hard in range(64)]
_HANDS_LIKE_A_PILE = 8  # in memory, which matters if the shoe is shuffled after every round
_NATURAL = 22  # counted as 22 when hands are compared, since it beats any other 21


class GameLog:
    """A game as flat lists of numbers, cheap to write and ready for analysis in bulk.

    `answers` and the shoe's seed are enough to replay the game. `hands` and `rounds` cover only
    settled rounds. Together with `Shoe.piles`, they show where every card went.

    A pair that is split has a row of its own, before the rows of its two hands. A dropped seat has
    one row for all its hands.
    """

    HAND_FIELDS = ("seat", "bet", "stake", "cards", "last_move", "situation", "insurance")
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
        self.ended_at_peek = False  # whether the latest round did, so that nobody made a move
        self.shown = bytearray()  # the latest round's face-up cards, in the order of showing
        self.round = 0
        self.rounds_settled = 0
        self.hands_settled = 0
        self.reshuffled = False  # whether the shoe was shuffled as the latest round ended
        self.log = GameLog()
        self._stop_at_fault = stop_at_fault
        self._reshuffle_below = game.reshuffle_below
        self.rules = rules = game.rule_set
        self._natural_odds = rules.natural_odds
        self._opening_moves = opening_moves(rules)
        shoe.on_dry = partial(self.shown.append, SHUFFLED)
        self._longest_log = inf
        self._log_reader: Callable[[Table], None] | None = None

    def drain_log(self, reader: "Callable[[Table], None] | None" = None, hands: int = 0) -> None:
        """Keep memory flat: empty the log at a shuffle, whenever it holds this many hands.

        `reader` is called just before, so it sees the whole game in parts made of whole shoes.
        """
        self._log_reader = reader
        self._longest_log = hands

    def cards_on_table(self) -> int:
        """Count the latest round's cards, including a hole card that is face down."""
        hands = (hand for place in self.in_round for hand in place.hands)
        return len(self.dealer) + sum(len(hand.cards) for hand in hands)

    @property
    def hole_is_in_pile(self) -> bool:
        """True if the hole card is face down, and came from the pile that is being dealt."""
        hidden = bool(self.dealer) and not self.hole_turned
        draws = self.cards_on_table() - 2 * (len(self.in_round) + 1)
        return hidden and len(self.shoe.piles[-1].dealt) > draws

    def unseen_cards(self) -> bytes:
        """Return the cards that no seat has seen: the rest of the shoe, and the hole card."""
        left = bytes(self.shoe.piles[-1].left)
        return left + self.dealer[1:2] if self.hole_is_in_pile else left

    def play(self) -> Generator[tuple[Event, int], int | None, None]:
        # Bets and moves are not split into sub-generators, which would slow down every answer.
        note, show, rules = self.log.answers.append, self.shown.append, self.rules
        after_a_hit = {
            hands: [rules.legal_moves(total, hands=hands) for total in range(22)]
            for hands in range(1, rules.split_hands + 1)
        }
        least, most = self.game.min_bet, self.game.max_bet
        playing = self.places
        while playing and self.round < self.game.rounds:
            self.round += 1
            dropped = False
            for place in playing:
                bet = yield BET, place.seat
                if bet is not None and least <= bet <= place.chips and (not most or bet <= most):
                    note(bet)
                    place.bet = place.stake = place.staked = bet
                else:
                    dropped = True
                    place.stake = place.staked = 0
                    yield self._drop(place, self._why_illegal_bet(place, bet))
            if dropped:
                playing = [place for place in playing if place.playing]
                if self._stop_at_fault or not playing:
                    return

            draw = self.shoe.begin_round(len(playing) * rules.split_hands)
            self._deal(playing, draw)
            movers = playing
            if rules.insurance and POINTS[self.dealer[0]] == ACE_POINTS:
                movers = yield from self._offer_insurance(playing)
                if self._stop_at_fault and len(movers) < len(playing):
                    return
            if rules.peek and self._peek(movers):
                movers = []
            for place in movers:
                weight = self._open_hand(place)
                while True:
                    move = yield MOVE, place.seat
                    if type(move) is not Move or move not in place.legal:
                        yield self._drop(place, self._why_illegal_move(place, move))
                        if self._stop_at_fault:
                            return
                        break
                    note(move)
                    place.move = move
                    if move is HIT or move is DOUBLE:
                        show(card := draw())
                        place.cards.append(card)
                        weight += _WEIGHT[card]
                        place.total = total = _TOTAL[weight]
                        if move is DOUBLE:
                            extra = min(place.bet, place.chips - place.staked)
                            place.stake += extra
                            place.staked += extra
                        elif total <= 21:
                            place.legal = after_a_hit[place.hand_count][total]
                            continue
                    elif move is SPLIT:
                        place.split()
                    if not place.waiting:
                        break
                    show(card := draw())
                    place.begin_next_hand(card)
                    weight = self._open_hand(place)

            settled, playing = self._settle(playing, self._play_dealer(draw))
            for place in settled:
                yield SETTLED, place.seat

    def _deal(self, playing: list[Place], draw: Callable[[], int]) -> None:
        self.shown.clear()
        show = self.shown.append
        for place in playing:
            show(first := draw())
            show(second := draw())
            place.cards = bytearray((first, second))
            place.total = _TOTAL[_WEIGHT[first] + _WEIGHT[second]]
            place.result = None
            place.move = place.insurance = NO_ANSWER
            if place.earlier:
                place.earlier, place.waiting, place.hand_count = (), b"", 1
        show(up := draw())
        self.dealer = bytearray((up, draw()))
        self.hole_turned = False
        self.in_round = playing

    def _offer_insurance(
        self, playing: list[Place]
    ) -> Generator[tuple[Event, int], int | None, list[Place]]:
        """Ask each seat that can take insurance. Return the places that are still playing."""
        for place in playing:
            if not 0 < place.bet // 2 <= place.chips - place.bet:
                continue
            place.legal = INSURANCE
            answer = yield MOVE, place.seat
            if type(answer) is Move and answer in INSURANCE:
                self.log.answers.append(answer)
                place.insurance = answer
                place.staked += place.bet // 2 * (answer is YES)
            else:
                yield self._drop(place, self._why_illegal_move(place, answer))
                if self._stop_at_fault:
                    break
        return [place for place in playing if place.playing]

    def _peek(self, playing: list[Place]) -> bool:
        """Look at the hole card. If it makes a natural, every hand stands as it is."""
        up, hole = self.dealer
        self.ended_at_peek = _TOTAL[_WEIGHT[up] + _WEIGHT[hole]] == 21
        if self.ended_at_peek:
            for place in playing:
                place.move, place.situation = STAND, 0
        return self.ended_at_peek

    def _open_hand(self, place: Place) -> int:
        """Work out the total and the legal moves of a hand of two cards. Return its weight."""
        first, second = place.cards
        weight = _WEIGHT[first] + _WEIGHT[second]
        place.total = _TOTAL[weight]
        place.situation = situation_of(place.hand_count, place.chips - place.staked >= place.bet)
        place.legal = self._opening_moves[place.situation][POINTS[first]][POINTS[second]]
        return weight

    def _play_dealer(self, draw: Callable[[], int]) -> int:
        """Finish the dealer's hand, and return its strength: 0 if it is bust."""
        cards, show = self.dealer, self.shown.append
        self.hole_turned = True
        show(cards[1])
        weight = _WEIGHT[cards[0]] + _WEIGHT[cards[1]]
        if _TOTAL[weight] == 21:
            return _NATURAL
        # A total of 17 with only 7 points is soft.
        while (total := _TOTAL[weight]) < 17 or (
            total == 17 and weight % 64 == 7 and self.rules.hit_soft_17
        ):
            show(card := draw())
            cards.append(card)
            weight += _WEIGHT[card]
        return total if total <= 21 else 0

    def _settle(self, dealt: list[Place], to_beat: int) -> tuple[list[Place], list[Place]]:
        """Pay the round. Return the places that were settled, and those that are still playing."""
        log, least = self.log, self.game.min_bet
        anyone_out = False
        rows = len(dealt)
        for place in dealt:
            seat, bet, insurance = place.seat, place.bet, place.insurance
            if not place.playing:
                size = sum(len(hand.cards) for hand in place.hands)
                log.hands += (seat, bet, place.staked, size, NO_ANSWER, 0, NO_ANSWER)
                anyone_out = True
                continue
            if insurance is YES:
                place.chips += bet // 2 * (2 if to_beat == _NATURAL else -1)
            rows += len(place.earlier)
            for hand in (*place.earlier, place):
                size, strength, stake, move = len(hand.cards), hand.total, hand.stake, hand.move
                log.hands += (seat, bet, stake, size, move, hand.situation, insurance)
                if strength > 21:
                    hand.result = BUST
                    place.chips -= stake
                elif move is SURRENDER:
                    hand.result = LOSS
                    is_too_late = to_beat == _NATURAL and self.rules.surrender == "late"
                    place.chips -= stake if is_too_late else stake - stake // 2
                elif move is not SPLIT:
                    if strength == 21 and size == 2 and not place.earlier:
                        strength, stake = _NATURAL, natural_payout(stake, self._natural_odds)
                    if strength > to_beat:
                        hand.result = WIN
                        place.chips += stake
                    elif strength == to_beat:
                        hand.result = TIE
                    else:
                        hand.result = LOSS
                        place.chips -= stake
            if place.chips < least:
                anyone_out = True
                place.playing = False
                place.broke_in = self.round
        log.rounds += (rows, len(self.dealer))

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
        hands = len(self.log.hands) // len(GameLog.HAND_FIELDS)
        log_is_full = max(hands, _HANDS_LIKE_A_PILE * len(self.shoe.piles)) >= self._longest_log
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
        legal, rules = place.legal, self.rules
        if move in legal:
            return ""
        said = f"said {move.name} in round {self.round}"
        answers = f"{'answers are' if len(legal) > 1 else 'answer is'} {move_names(legal, 'and')}"
        if legal == INSURANCE:
            return f"{said} to an offer of insurance, where the only legal {answers}"
        if move not in rules.moves:
            return f"{said}, but these rules allow only {move_names(rules.moves, 'and')}"
        why = ""
        if move in rules.moves_on(place.cards, place.hand_count):  # if it could pay
            why = f". It could not afford another bet of {place.bet:,}"
        return f"{said} with a total of {place.total}, where the only legal {answers}{why}"

    def _drop(self, place: Place, why_illegal: str) -> tuple[Event, int]:
        self.log.answers.append(NO_ANSWER)
        place.chips -= place.staked
        place.playing = False
        place.move = NO_ANSWER
        place.dropped_in = self.round
        place.why_illegal = why_illegal
        return DROPPED, place.seat


def replay(table: Table, answers: Iterable[int]) -> Iterator[tuple[Event, int, int | None]]:
    """Play a logged game again on a fresh table. Yield each event with the answer that follows."""
    remaining = iter(answers)
    steps = table.play()
    answer: int | None = None
    while True:
        try:
            event, seat = steps.send(answer)
        except StopIteration:
            return
        answer = None
        if event in (BET, MOVE):
            logged = next(remaining, None)
            if logged is None:
                raise ValueError("the log ends before the game does")
            if logged != NO_ANSWER:
                answer = logged if event is BET else Move(logged)
        yield event, seat, answer
