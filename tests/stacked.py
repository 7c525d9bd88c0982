"""A shoe that deals chosen cards, for tests of particular hands."""

from blackjack.game.shoe import Shoe


class StackedShoe(Shoe):
    """A shoe with chosen cards on top. Later shuffles are ordinary."""

    def __init__(self, decks, top, seed=0):
        self._top = top
        super().__init__(decks, seed)

    def _arrange(self, cards):
        rest = bytearray(super()._arrange(cards))
        if self._shuffles:
            return bytes(rest)
        for card in self._top:
            rest.remove(card)
        return self._top + rest
