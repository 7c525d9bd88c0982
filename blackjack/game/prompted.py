"""The lines of the prompted protocol, which docs/prompted.md describes."""

from functools import cache

import msgspec
from msgspec.structs import replace

from blackjack.game.cards import CARD_BYTES
from blackjack.game.moves import INSURANCE, Moves
from blackjack.game.place import Place, Result
from blackjack.game.table import SHUFFLED, Table

_CARDS_IN_A_LINE = 52
_SHUFFLE_LINE = b"shuffle\n"
_RESULT_WORD: dict[Result | None, bytes] = {result: result.encode() for result in Result}
_name = CARD_BYTES.__getitem__


class Briefing:
    """The lines for one player. Its news waits for the next question, and goes in the same write.

    A `brief` one has no `rules` or `result` lines, which the C adapter of release 0.1 misreads.
    """

    def __init__(self, table: Table, place: Place, *, brief: bool = False) -> None:
        self._table = table
        self._place = place
        self._brief = brief
        self._sent = 0  # how many of this round's cards were sent
        # A player that is started again in mid-shoe is sent the cards already dealt.
        dealt = _seen(table.shoe.piles[-1].dealt)
        self._news = (b"" if brief else rules_line(table)) + _SHUFFLE_LINE + dealt

    def ask_bet(self) -> bytes:
        news, self._news = self._news, b""
        return b"%bbet %d\n" % (news, self._place.chips)

    def ask_move(self) -> bytes:
        """Return the lines that ask for a move, or whether the player takes insurance."""
        table, place = self._table, self._place
        seen, self._sent = _seen(table.shown[self._sent :]), len(table.shown)
        hand = b",".join(map(_name, place.cards))
        return _question(place.legal) % (seen, hand, CARD_BYTES[table.dealer[0]])

    def note_settled(self) -> None:
        table, place = self._table, self._place
        news, self._sent = _seen(table.shown[self._sent :]), 0
        if not self._brief:
            words = _RESULT_WORD[place.result]
            if place.earlier:
                words = b",".join([_RESULT_WORD[hand.result] for hand in place.hands])
            news = b"%bresult %b %d\n" % (news, words, place.chips)
        self._news = news + _SHUFFLE_LINE if table.reshuffled else news

    def take_news(self) -> bytes:
        """Return the last round's lines, when no question will follow them."""
        news, self._news = self._news, b""
        return news


def rules_line(table: Table) -> bytes:
    """Return the first line, for a player that starts now with the rounds that are left."""
    rounds_left = table.game.rounds - table.rounds_settled
    game = replace(table.game, rounds=rounds_left, protocol="prompted")
    return b"rules %b\n" % msgspec.json.format(msgspec.json.encode(game), indent=0)


@cache
def _question(legal: Moves) -> bytes:
    """Return a template for the `seen` lines, the hand and the up card."""
    if legal == INSURANCE:
        return b"%binsure %b|%b\n"
    return b"%bmove %b|%b " + ",".join(move.name for move in legal).encode() + b"\n"


def _seen(cards: bytes | bytearray) -> bytes:
    if SHUFFLED in cards:
        return _SHUFFLE_LINE.join(map(_seen, cards.split(bytes([SHUFFLED]))))
    if len(cards) > _CARDS_IN_A_LINE:
        return _seen(cards[:_CARDS_IN_A_LINE]) + _seen(cards[_CARDS_IN_A_LINE:])
    return b"seen %b\n" % b",".join(map(_name, cards)) if cards else b""
