"""One seat at the table: its chips, and its hand or, after a split, its hands."""

from enum import StrEnum

from blackjack.game.moves import SPLIT, Moves

NO_ANSWER = 0
"""The log's entry for an answer that was missing or illegal."""


class Result(StrEnum):
    WIN = "WIN"
    LOSS = "LOSS"
    TIE = "TIE"
    BUST = "BUST"


# A member is slow to look up on its class, and these are used on every hand.
WIN, LOSS, TIE, BUST = Result


class Hand:
    """One hand and the chips on it."""

    __slots__ = ("cards", "move", "result", "situation", "stake", "total")

    def __init__(self, cards: bytearray, stake: int) -> None:
        self.cards = cards
        self.stake = stake  # the bet, or more after a double
        self.total = 0
        self.situation = 0  # at its first move, as `situation_of` gives it
        self.move: int = NO_ANSWER  # the latest one
        self.result: Result | None = None


class Place(Hand):
    """One seat's chips. It is also the seat's hand in play, which stays until the next deal.

    Nearly every round has no split, and then makes no other object.
    """

    __slots__ = (
        "bet",
        "broke_in",
        "chips",
        "dropped_in",
        "earlier",
        "hand_count",
        "insurance",
        "legal",
        "playing",
        "seat",
        "staked",
        "waiting",
        "why_illegal",
    )

    def __init__(self, seat: int, chips: int) -> None:
        super().__init__(bytearray(), 0)
        self.seat = seat
        self.chips = chips  # including those on the table
        self.playing = True
        self.bet = 0
        self.staked = 0  # all of its chips on the table, insurance included
        self.insurance: int = NO_ANSWER  # or YES or NO, if it was offered in this round
        self.legal: Moves = ()  # the answers that it may give now
        self.hand_count = 1
        self.earlier: tuple[Hand, ...] = ()  # this round's, and each pair that it split
        self.waiting = b""  # the first card of each hand whose turn is still to come
        self.broke_in: int | None = None  # a round's number, as `dropped_in` is
        self.dropped_in: int | None = None
        self.why_illegal = ""  # set if it was dropped for an illegal answer

    @property
    def hands(self) -> list[Hand]:
        """The seat's hands in the order of play. One whose turn has not come has one card."""
        played = [hand for hand in self.earlier if hand.move is not SPLIT]
        return [*played, self, *(Hand(bytearray([card]), self.bet) for card in self.waiting)]

    def split(self) -> None:
        self.waiting = bytes(self.cards) + self.waiting
        self.hand_count += 1
        self.staked += self.bet
        self.stake = 0

    def begin_next_hand(self, second_card: int) -> None:
        """Put the hand in play aside, and take up the first one that waits."""
        finished = Hand(self.cards, self.stake)
        finished.total, finished.situation, finished.move = self.total, self.situation, self.move
        self.earlier += (finished,)
        self.cards, self.waiting = bytearray((self.waiting[0], second_card)), self.waiting[1:]
        self.stake, self.move = self.bet, NO_ANSWER
