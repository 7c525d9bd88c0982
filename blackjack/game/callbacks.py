"""A strategy's callbacks: the lines that call them, and the answers that had to be corrected.

The dealer sends (<) these lines to the strategy's adapter, which makes the calls and answers (>).

    < shuffle           play4_shuffle
    < seen 9D,3C,TH     play4_deal_one_card, for each card
    < bet 5000          play4_bet_init, with the seat's chips
    < move 9D,3C|TH     play4_hit_or_stand
    > 1                 what a `bet` or `move` call returned; the first answer adds play4_name

If an adapter cannot continue, it writes `!`, the name of the running callback and the error, with
no newline. It does the same when it receives SIGUSR1.
"""

from msgspec import Struct

from blackjack.game.cards import CARD_BYTES
from blackjack.game.rules import DOUBLE, HIT, LAB_GAME, STAND, SURRENDER
from blackjack.game.table import Place, Table
from blackjack.text import counted

BET_INIT = "play4_bet_init"
HIT_OR_STAND = "play4_hit_or_stand"
SHUFFLE = "play4_shuffle"
DEAL_ONE_CARD = "play4_deal_one_card"

SIGNATURES = {
    BET_INIT: f"int {BET_INIT}(int credit)",
    HIT_OR_STAND: (
        f"int {HIT_OR_STAND}(const struct CARD mine[], int n, const struct CARD dealer[], int m)"
    ),
    SHUFFLE: f"void {SHUFFLE}(void)",
    DEAL_ONE_CARD: f"void {DEAL_ONE_CARD}(const struct CARD cd)",
}
MOVES = {b"0": STAND, b"1": HIT, b"2": DOUBLE, b"3": SURRENDER}

_CALLBACK_OF = {
    b"shuffle": SHUFFLE,
    b"seen": DEAL_ONE_CARD,
    b"bet": BET_INIT,
    b"move": HIT_OR_STAND,
}
_SHUFFLE_LINE = b"shuffle\n"


class Briefing:
    """The lines for one strategy. Cards and shuffles wait, and are sent with the next question."""

    def __init__(self, table: Table, place: Place) -> None:
        self._table = table
        self._place = place
        self._sent = 0  # how many of this round's cards were sent
        self._in_shoe = 0  # how many cards were left when this round began
        # A strategy that is restarted in mid-shoe is sent the cards already dealt, 52 to a line.
        dealt = table.shoe.piles[-1].dealt
        decks = (_seen(dealt[at : at + 52]) for at in range(0, len(dealt), 52))
        self._news = _SHUFFLE_LINE + b"".join(decks)

    def ask_bet(self) -> bytes:
        self._sent = 0
        self._in_shoe = len(self._table.shoe.piles[-1].left)
        return b"%bbet %d\n" % (self.take_news(), self._place.chips)

    def has_choice(self) -> bool:
        """Return whether the strategy is asked for a move. If not, it stands.

        The course's dealer has no `hit_on_21`, so a strategy is asked as under plain lab rules.
        """
        return len(LAB_GAME.legal_moves(self._place.total)) > 1

    def ask_move(self) -> bytes:
        up_card = CARD_BYTES[self._table.dealer[0]]
        return b"%bmove %b|%b\n" % (self._newly_shown(), _listed(self._place.cards), up_card)

    def note_settled(self) -> None:
        self._news = self._newly_shown() + _SHUFFLE_LINE * self._table.reshuffled

    def take_news(self) -> bytes:
        news, self._news = self._news, b""
        return news

    def _newly_shown(self) -> bytes:
        shown = self._table.cards_shown()
        sent, self._sent = self._sent, len(shown)
        if len(shown) >= self._in_shoe and sent <= (cut := self._first_discard(shown)) < len(shown):
            return _seen(shown[sent:cut]) + _SHUFFLE_LINE + _seen(shown[cut:])
        return _seen(shown[sent:])

    def _first_discard(self, shown: bytes) -> int:
        """Return the index in `shown` of the first card that came from the shuffled discards."""
        table = self._table
        # If a seat drew that card, the hole card was dealt before it but is shown after it.
        before_hole = len(shown) - (len(table.dealer) - 1) * table.hole_turned
        return self._in_shoe - (before_hole >= self._in_shoe)


def callbacks_in(lines: bytes) -> list[str]:
    """Return the names of the callbacks that these lines call, each name once."""
    return list(dict.fromkeys(_CALLBACK_OF[line.split()[0]] for line in lines.splitlines()))


def _listed(cards: bytes | bytearray) -> bytes:
    return b",".join([CARD_BYTES[card] for card in cards])


def _seen(cards: bytes) -> bytes:
    return b"seen %b\n" % _listed(cards) if cards else b""


class Corrections(Struct, frozen=True, gc=False):
    """Counts of the bets that were not legal, and the moves outside 0 to 3."""

    low_bets: int = 0
    high_bets: int = 0
    unknown_moves: int = 0

    def __add__(self, other: "Corrections") -> "Corrections":
        return Corrections(
            self.low_bets + other.low_bets,
            self.high_bets + other.high_bets,
            self.unknown_moves + other.unknown_moves,
        )

    def notes(self) -> list[str]:
        """Return one note for each kind of correction that happened."""
        kinds = (
            (self.low_bets, "play4_bet_init returned too little, so it made the least legal bet."),
            (self.high_bets, "play4_bet_init returned too much, so it made the largest legal bet."),
            (
                self.unknown_moves,
                "play4_hit_or_stand did not return 0, 1, 2 or 3, so it stood. Is a return missing?",
            ),
        )
        return [f"In {counted(hands, 'hand')}, {what}" for hands, what in kinds if hands]
