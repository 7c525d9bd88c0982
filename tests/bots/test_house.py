"""`bjplayer`'s choices, against values that are worked out here from the rules."""

from collections import Counter
from functools import cache
from itertools import product

import pytest

from blackjack.bots import house
from blackjack.bots.kit import Seat

POINTS = range(2, 12)
NATURAL = 22


def seat_at(count, chips=1000):
    """A seat with ten decks unseen, tilted evenly to this true count."""
    seat = Seat(players=1, rounds=1, decks=10, chips=chips)
    for points in range(2, 7):
        seat.unseen[points] -= count
    seat.unseen[10] += 4 * count
    seat.unseen[11] += count
    return seat


def add(total, aces, card):
    total, aces = total + card, aces + (card == 11)
    while total > 21 and aces:
        total, aces = total - 10, aces - 1
    return total, aces


class Values:
    """Expected returns when every card is drawn with the seat's shares of the unseen."""

    def __init__(self, seat):
        self.shares = {points: seat.unseen[points] / 520 for points in POINTS}
        self.dealer, self.hit = cache(self.dealer), cache(self.hit)

    def dealer(self, total, aces, first):
        if total >= 17:
            return {0 if total > 21 else total: 1}
        ends = Counter()
        for card, share in self.shares.items():
            natural = first and total + card == 21
            after = {NATURAL: 1} if natural else self.dealer(*add(total, aces, card), False)
            ends.update({end: share * chance for end, chance in after.items()})
        return ends

    def stand(self, total, up):
        ends = self.dealer(up, up == 11, True)
        return sum(chance * ((total > end) - (total < end)) for end, chance in ends.items())

    def hit(self, total, aces, up):
        return sum(p * self.best(*add(total, aces, card), up) for card, p in self.shares.items())

    def best(self, total, aces, up):
        return -1 if total > 21 else max(self.stand(total, up), self.hit(total, aces, up))

    def edge(self):
        def value(a, b, up):
            if a + b == 21:
                return 1.5 * self.stand(NATURAL, up)
            return self.best(*add(a, a == 11, b), up)

        p = self.shares
        return sum(p[a] * p[b] * p[up] * value(a, b, up) for a, b, up in product(POINTS, repeat=3))


@pytest.mark.parametrize("count", range(-11, 15))
def test_every_move_is_the_better_one_at_its_count(count):
    seat = seat_at(count)
    assert house.true_count(seat) == count
    values = Values(seat)
    hands = [(total, False) for total in range(4, 21)] + [(total, True) for total in range(12, 21)]
    for (seat.total, seat.soft), seat.up in product(hands, POINTS):
        gain = values.hit(seat.total, seat.soft, seat.up) - values.stand(seat.total, seat.up)
        assert house.hit(seat) == (gain > 0), (seat.total, seat.soft, seat.up, gain)


def test_the_values_here_give_the_known_edge_of_an_infinite_deck():
    assert Values(seat_at(0)).edge() == pytest.approx(-0.024208, abs=1e-6)


@pytest.mark.parametrize("count", range(7, 13))
def test_with_an_edge_it_stakes_that_share_of_its_chips(count):
    seat = seat_at(count, chips=10**6)
    assert house.bet(seat) / seat.chips == pytest.approx(Values(seat).edge(), rel=0.1)


def test_the_bets_in_the_manual():
    counts = (-3, 0, 1, 6, 7, 10, 15)
    assert [house.bet(seat_at(count)) for count in counts] == [1, 1, 2, 2, 4, 16, 36]


def test_it_copes_when_more_cards_have_been_dealt_than_there_are():
    seat = Seat(players=1, rounds=1, decks=2, chips=10)
    seat.unseen = dict.fromkeys(POINTS, 0)
    assert house.bet(seat) == 1
