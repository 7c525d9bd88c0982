"""The shoe, and the seeded shuffle that every release must repeat exactly."""

import struct
from collections.abc import Callable
from hashlib import shake_128
from typing import TypeAlias

from blackjack.game.cards import DECK

_LONGEST_HAND = 22


KeySorter: TypeAlias = Callable[[bytearray], bytes]
"""A function that sorts 64-bit unsigned little-endian numbers. Workers pass a faster one."""


def sort_keys(keys: bytearray) -> bytes:
    layout = f"<{len(keys) // 8}Q"
    return struct.pack(layout, *sorted(struct.unpack(layout, keys)))


def shuffled(cards: bytes, seed: int, number: int, sort: KeySorter = sort_keys) -> bytes:
    """Return `cards` in the order that `seed` gives them in its shuffle of this `number`.

    Each card is sorted by 56 bits of SHAKE-128. Unlike `random.shuffle`, that is the same on every
    Python, and a player cannot predict the next cards from those that it has seen.
    """
    keys = bytearray(shake_128(b"shoe %d %d" % (seed, number)).digest(8 * len(cards)))
    keys[::8] = cards  # each key carries its card in its lowest byte
    return sort(keys)[::8]


class Pile:
    """One shuffle's cards in dealing order: the whole shoe, or the discards that end a round."""

    __slots__ = ("cards", "is_whole_shoe", "left")

    def __init__(self, cards: bytes, is_whole_shoe: bool) -> None:
        self.cards = cards
        self.is_whole_shoe = is_whole_shoe
        self.left = list(cards[::-1])  # reversed, so that `pop` deals the next card

    @property
    def dealt(self) -> bytes:
        return self.cards[: len(self.cards) - len(self.left)]


class Shoe:
    """The cards that a table deals from. `piles` has one entry for each shuffle so far."""

    def __init__(self, decks: int, seed: int, sort: KeySorter = sort_keys) -> None:
        self._sort = sort
        self._all_cards = DECK * decks
        self._seed = seed
        self._shuffles = 0
        self.piles: list[Pile] = []
        self.on_dry: Callable[[], None] = lambda: None  # called at a shuffle inside a round
        self.shuffle()

    def shuffle(self) -> None:
        """Gather every card and shuffle."""
        self._start_pile(self._all_cards, is_whole_shoe=True)

    def begin_round(self, hands: int) -> Callable[[], int]:
        """Return a function that draws this round's cards: a faster one, if none can run out."""
        left = self._left_before_round = len(self._left)
        return self._left.pop if left > _LONGEST_HAND * (hands + 1) else self.draw

    def draw(self) -> int:
        """Deal one card. If the shoe is empty, shuffle the discards of earlier rounds first.

        Splits at a full table can use up every card of a small shoe. New decks then end the round.
        """
        try:
            return self._left.pop()
        except IndexError:
            cards = self.piles[-1].cards
            discards = b"" if self._ran_dry else cards[: len(cards) - self._left_before_round]
            self._start_pile(discards or self._all_cards, is_whole_shoe=False)
            self.on_dry()
            return self._left.pop()

    def needs_shuffle(self, below: int) -> bool:
        return len(self._left) < below or self._ran_dry

    def _arrange(self, cards: bytes) -> bytes:
        return shuffled(cards, self._seed, self._shuffles, self._sort)

    def _start_pile(self, cards: bytes, is_whole_shoe: bool) -> None:
        pile = Pile(self._arrange(cards), is_whole_shoe)
        self._shuffles += 1
        self.piles.append(pile)
        self._left = pile.left
        self._ran_dry = not is_whole_shoe
