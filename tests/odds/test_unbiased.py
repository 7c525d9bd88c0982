"""Luck has a mean of exactly zero: checked over every round that a tiny shoe can deal."""

import zlib
from math import prod

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.simulation import play_out
from blackjack.game.cards import parse_cards
from blackjack.game.moves import SPLIT, YES
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.odds import game_arrays
from blackjack.odds.decisions import Decisions
from blackjack.odds.luck import PlayedHands
from blackjack.odds.worth import worth_of_play


class EveryRound(Shoe):
    """Deals each possible round in turn, from a full shoe, and notes its chance."""

    def __init__(self, game, seats, ranks):
        self.chances, self._path, self._drawn = [], [], []
        super().__init__(1, 0)
        self._all_cards, self.piles = parse_cards(" ".join(rank + "S" for rank in ranks)), []
        self.shuffle()
        self.table = Table(game, seats, self)

    def begin_round(self, hands):
        super().begin_round(hands)
        return self.draw

    def draw(self):
        if not self._left:
            card = super().draw()  # it starts a new pile
            self._left.append(card)
        pile, kinds = self.piles[-1], sorted(set(self._left))
        choice = self._path[len(self._drawn)] if len(self._drawn) < len(self._path) else 0
        self._drawn.append((choice, len(kinds), pile.left.count(kinds[choice]) / len(pile.left)))
        dealt = pile.dealt
        pile.left.remove(kinds[choice])
        pile.cards = dealt + bytes([kinds[choice], *reversed(pile.left)])
        return kinds[choice]

    def needs_shuffle(self, below):
        self.chances.append(prod(chance for *_, chance in self._drawn))
        while self._drawn and self._drawn[-1][0] + 1 == self._drawn[-1][1]:
            self._drawn.pop()
        self._path, self._drawn = [choice for choice, *_ in self._drawn], []
        if self._path:
            self._path[-1] += 1
        else:
            self.table.game = replace(self.table.game, rounds=self.table.round)
        for place in self.table.places:
            place.chips = self.table.game.chips
        return True


def whimsical(table, place):
    """Chooses by all that it has seen, so any leak of the future would be used."""
    whim = zlib.crc32(bytes(table.shown) + bytes(place.legal[-1] % 8 for _ in place.hands))
    return SPLIT if SPLIT in place.legal and whim % 5 else place.legal[whim // 5 % len(place.legal)]


@pytest.mark.parametrize(
    ("seats", "ranks", "keys"),
    [
        (1, "AAATTTT8888", {}),
        (1, "AAAATTT66", {"resplit_aces": True, "natural_pays": "6:5", "surrender": "late"}),
        (1, "AATTT99", {"peek": False, "surrender": "late", "chips": 16}),
        (1, "AATTT77", {"double": "any-time", "surrender": "any-time", "chips": 10**6}),
        (2, "AATTTTT999", {"split_hands": 2, "chips": 16}),
        (2, "AATTTT9", {"split_hands": 1}),  # the shoe runs dry with the hole card down
        (2, "ATTTT9", {"split_hands": 1}),  # the hole card is the shoe's last
        (2, "ATTTT", {"split_hands": 2}),  # the deal itself runs dry
    ],
)
def test_the_adjusted_mean_is_the_true_one(monkeypatch, seats, ranks, keys):
    monkeypatch.setattr(game_arrays, "_BATCH_HANDS", 10**9)
    game = Game(**{"rules": "casino", "rounds": 10**9, "reshuffle_below": 0} | keys)
    shoe = EveryRound(game, seats, ranks)
    table = play_out(shoe.table, [whimsical] * seats, lambda *_: 7)
    assert sum(shoe.chances) == pytest.approx(1)
    hands, cards = game_arrays.GameArrays(table).batch(1, table.round)
    assert YES in hands.insurance and (SPLIT in hands.last_move) == (game.split_hands > 1)
    worth = worth_of_play(game.rule_set, Decisions())
    for seat in range(seats):
        played = PlayedHands(game, hands.only((hands.seat == seat).nonzero()[0]), cards)
        edge, chips, raw_edge, raw_chips = won = np.array(played.won(worth))
        assert min(abs(edge - raw_edge).mean(), abs(chips - raw_chips).mean()) > 0.1
        means = won @ shoe.chances
        assert means[:2] == pytest.approx(means[2:], abs=1e-6)
