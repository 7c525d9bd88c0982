"""What a strategy that release 0.1 built is told, compared with what the shoe dealt."""

from collections import Counter

import pytest
from msgspec.structs import replace

from blackjack.game.callbacks import callbacks_in
from blackjack.game.cards import parse_cards
from blackjack.game.moves import HIT, STAND
from blackjack.game.prompted import Briefing
from blackjack.game.shoe import Shoe
from blackjack.game.table import BET, MOVE, SETTLED, Table
from tests.stacked import StackedShoe
from tests.support import LAB_GAME


def told(table, seat, hit_below):
    """Each write to one seat."""
    briefing, writes = Briefing(table, table.places[seat], brief=True), []
    steps, answer = table.play(), None
    while True:
        try:
            event, index = steps.send(answer)
        except StopIteration:
            return [*writes, briefing.take_news()]
        if index == seat and event is SETTLED:
            briefing.note_settled()
        elif index == seat:
            writes.append(briefing.ask_bet() if event is BET else briefing.ask_move())
        hits = event is MOVE and table.places[index].total < hit_below
        answer = 1 if event is BET else HIT if hits else STAND


def test_a_round_is_told_in_the_order_shown_and_with_the_next_question():
    shoe = StackedShoe(4, parse_cards("2C 3C TD 4D 9S 5H KC 2H 7D 6S"))
    assert told(Table(replace(LAB_GAME, rounds=1), 2, shoe), 1, 15) == [
        b"shuffle\nbet 5000\n",
        b"seen 2C,3C,TD,4D,9S,KC\nmove TD,4D|9S STAND,HIT,DOUBLE,SURRENDER\n",
        b"seen 2H\nmove TD,4D,2H|9S STAND,HIT,DOUBLE,SURRENDER\n",
        b"seen 5H,7D\n",
    ]


def test_a_strategy_is_told_the_credit_that_it_has_now():
    table = Table(replace(LAB_GAME, rounds=2), 1, StackedShoe(4, parse_cards("TC TD 9S 9H")))
    assert told(table, 0, 17)[2] == b"seen 9H\nbet 5001\n"


@pytest.mark.parametrize(("seats", "seat"), [(1, 0), (4, 3), (8, 0), (8, 4), (8, 7)])
def test_every_card_is_told_once_and_after_the_shuffle_that_it_came_from(seats, seat):
    table = Table(replace(LAB_GAME, decks=2, rounds=600), seats, Shoe(2, seats))
    between_shuffles = []
    for line in b"".join(told(table, seat, 17)).decode().splitlines():
        if line == "shuffle":
            between_shuffles.append([])
        elif line.startswith("seen"):
            between_shuffles[-1] += parse_cards(line[5:])

    piles = table.shoe.piles
    assert seats < 8 or sum(not pile.is_whole_shoe for pile in piles) > 20
    late_hole_card = Counter()
    for pile, cards, following in zip(piles, between_shuffles, [*piles[1:], None], strict=True):
        expected = Counter(pile.dealt) + late_hole_card
        assert not Counter(cards) - expected
        late_hole_card = expected - Counter(cards)
        ran_dry = following is not None and not following.is_whole_shoe
        assert late_hole_card.total() <= ran_dry


def test_a_strategy_that_sits_down_in_the_middle_of_a_shoe_is_shown_what_has_gone():
    table = Table(replace(LAB_GAME, rounds=20), 1, Shoe(4, 1))
    told(table, 0, 17)
    _, shuffle, *seen, _ = Briefing(table, table.places[0]).ask_bet().decode().splitlines()
    assert shuffle == "shuffle"
    assert len(seen) > 1
    assert b"".join(parse_cards(line[5:]) for line in seen) == table.shoe.piles[0].dealt


def test_the_callbacks_of_a_write_are_named_once_each():
    assert callbacks_in(b"rules {}\nseen 2C\nresult WIN 5\nshuffle\nseen 3C\nbet 5\n") == [
        "play4_deal_one_card",
        "play4_shuffle",
        "play4_bet_init",
    ]
