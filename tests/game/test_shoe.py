from collections import Counter
from hashlib import sha256

from hypothesis import example, given
from hypothesis import strategies as st

from blackjack.execution.match import sort_with_numpy
from blackjack.game.cards import DECK, parse_cards
from blackjack.game.shoe import Shoe, shuffled
from tests.stacked import StackedShoe


def draw(shoe, count):
    return bytes(shoe.draw() for _ in range(count))


@given(decks=st.integers(2, 8), seed=st.integers(0, 2**128))
def test_every_shuffle_holds_the_right_cards_in_a_new_order(decks, seed):
    shoe = Shoe(decks, seed)
    orders = set()
    for _ in range(4):
        orders.add(cards := draw(shoe, 52 * decks))
        assert Counter(cards) == Counter(DECK * decks)
        shoe.shuffle()
    assert len(orders) == 4


def test_a_seed_gives_the_same_shuffles_in_every_release():
    assert draw(Shoe(6, 7), 8) == parse_cards("8D AC 2D JC 2D JH KH 2H")
    shoe = Shoe(8, 2**64 - 1)
    shoe.shuffle()
    assert sha256(draw(shoe, 416)).hexdigest()[:16] == "923671d07b16eefa"


def test_every_order_is_as_likely_as_any_other():
    orders = Counter(shuffled(DECK[:4], seed, 0) for seed in range(12_000))
    assert len(orders) == 24
    assert sum((count - 500) ** 2 / 500 for count in orders.values()) < 49.7  # chi², p = 0.001


def test_a_dry_shoe_goes_on_with_the_discards_but_not_the_cards_on_the_table():
    shoe = Shoe(2, 1)
    discards = draw(shoe, 52)
    shoe.begin_round(1)
    draw(shoe, 52)
    first = draw(shoe, 1)
    assert shoe.needs_shuffle(below=20)  # though 51 cards are left
    again = first + draw(shoe, 51)
    assert sorted(again) == sorted(discards)
    assert again != discards

    shoe.shuffle()
    assert not shoe.needs_shuffle(below=104)
    assert [pile.is_whole_shoe for pile in shoe.piles] == [True, False, True]


@given(left=st.integers(0, 52), seats=st.integers(1, 2))
@example(left=20, seats=1)
def test_a_round_of_the_longest_hands_never_lacks_a_card(left, seats):
    shoe = Shoe(2, 1)
    assert draw(shoe, 104 - left) == shoe.piles[0].dealt
    next_card = shoe.begin_round(seats)
    assert all(next_card() in DECK for _ in range(22 * seats + 13))


def test_a_stacked_shoe_is_a_true_shoe_and_is_stacked_only_once():
    top = parse_cards("AS AS KD 2C")
    shoe = StackedShoe(2, top)
    cards = draw(shoe, 104)
    assert cards.startswith(top)
    assert Counter(cards) == Counter(DECK * 2)
    shoe.shuffle()
    assert draw(shoe, 4) != top


@given(st.integers(0, 2**256), st.integers(0, 10**6), st.integers(0, 416))
def test_a_worker_shuffles_as_a_replay_does(seed, number, size):
    cards = (DECK * 8)[:size]
    assert shuffled(cards, seed, number, sort_with_numpy) == shuffled(cards, seed, number)
