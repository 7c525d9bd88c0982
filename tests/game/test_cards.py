from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from blackjack.game import cards


def test_the_bit_fields():
    ace_of_hearts, king_of_spades = cards.parse_cards("AH,KS")
    assert (ace_of_hearts, king_of_spades) == (1, 120) == (cards.DECK[0], cards.DECK[-1])
    for value, suit in product(range(13), range(4)):
        card = cards.make_card(value, suit)
        assert (cards.value_of(card), cards.suit_of(card)) == (value, suit)
        assert cards.is_red(card) == (cards.CARD_TEXT[card][1] in "HD")


def test_the_named_values():
    named = [cards.make_card(value, cards.CLUBS) for value in (cards.ACE, cards.TEN, cards.KING)]
    assert bytes(named) == cards.parse_cards("AC TC KC")


def test_a_deck_has_each_rank_in_each_suit():
    texts = [cards.CARD_TEXT[card] for card in cards.DECK]
    assert texts == [rank + suit for suit in "HDCS" for rank in "A23456789TJQK"]
    assert cards.parse_cards(" ".join(texts)) == cards.DECK


@pytest.mark.parametrize(("value", "suit"), [(13, 0), (-1, 0), (0, 4), (0, -1)])
def test_no_card_is_made_out_of_range(value, suit):
    with pytest.raises(ValueError, match="no card has"):
        cards.make_card(value, suit)


@pytest.mark.parametrize("text", ["10H", "ah", "A", "AX"])
def test_text_that_is_not_a_card(text):
    with pytest.raises(ValueError, match=f"'{text}' is not a card"):
        cards.parse_cards(f"2C,{text}")


@given(st.text("AAA23456789TJQK", min_size=2, max_size=8))
@example("A9A")
@example("A9AA")
def test_a_total_is_the_best_choice_of_1_or_11_for_each_ace(ranks):
    choices = [(1, 11) if rank == "A" else (int(rank) if rank < "A" else 10,) for rank in ranks]
    sums = {sum(choice) for choice in product(*choices)}
    best = max((points for points in sums if points <= 21), default=min(sums))
    hand = cards.parse_cards(" ".join(rank + "S" for rank in ranks))
    assert cards.total(hand) == best
    assert cards.is_soft(hand) == (best > min(sums))
    assert cards.is_natural(hand) == (best == 21 and len(ranks) == 2)
