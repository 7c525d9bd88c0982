"""The legal moves, and that every part of the package agrees with the table about them."""

import asyncio
import re
import struct
from types import SimpleNamespace
from unittest.mock import AsyncMock, MagicMock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from blackjack.game.callbacks import Briefing
from blackjack.game.cards import parse_cards, total
from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER, Move
from blackjack.game.protocol import expected_move, parse_move
from blackjack.game.rules import Game
from blackjack.game.table import DROPPED, Table
from blackjack.lab.person import PersonSeat
from blackjack.odds.advice import advise
from blackjack.odds.decisions import CELLS, Decisions, played_chart
from blackjack.odds.positions import HANDS, RANKS, state_of
from blackjack.remote.bridge import _Mirror
from blackjack.remote.messages import MoveRequest, card_names, move_reply
from blackjack.reports.html.plots import has_lab_moves
from tests.stacked import StackedShoe

GAMES = [Game(rules=rules, hit_on_21=on) for rules in ("classic", "lab") for on in (False, True)]


def cards_of(ranks):
    return parse_cards(" ".join(rank + "S" for rank in ranks))


def is_reached_by_hitting(ranks):
    cards = cards_of(ranks)
    return total(cards) <= 21 and all(total(cards[:n]) < 21 for n in range(2, len(cards)))


def on_any_hand(test):
    """Run `test(game, ranks)` in every kind of game, on random hands and on each kind of 21."""
    for ranks in ("AK", "A55", "T65", "TT"):
        test = example(ranks=ranks)(test)
    hands = st.text("A23456789T", min_size=2, max_size=4).filter(is_reached_by_hitting)
    return pytest.mark.parametrize("game", GAMES)(given(ranks=hands)(test))


def waiting_for_a_move(game, ranks):
    """Return a table whose only seat holds these cards, and the table's steps."""
    cards = cards_of(ranks)
    table = Table(game, 1, StackedShoe(game.decks, cards[:2] + parse_cards("9H 9D") + cards[2:]))
    steps = table.play()
    for answer in (None, 1, *[HIT] * (len(cards) - 2)):
        steps.send(answer)
    assert table.places[0].cards == cards
    return table, steps


def accepted(game, ranks):
    """Try every move at a real table, and return those that it accepts."""
    return {move for move in Move if waiting_for_a_move(game, ranks)[1].send(move)[0] != DROPPED}


def offered_to_a_person(table):
    display = MagicMock(ask=AsyncMock(return_value="s"))
    narrator = MagicMock(show_turn=AsyncMock(), display=display)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("blackjack.lab.person.replace", MagicMock())
        seat = PersonSeat(narrator, chances=False, advice=False)
        seat.table, seat.place = table, table.places[0]
        assert asyncio.run(seat._ask_move()) is STAND
    keys = display.ask.call_args.args[1] if display.ask.called else {"s": "stand"}
    return {Move[name.upper()] for name in keys.values()}


def test_the_legal_moves_are_those_of_the_manual():
    assert [set(game.legal_moves(20)) for game in GAMES] == [
        *[{HIT, STAND}] * 2,
        *[{HIT, STAND, DOUBLE, SURRENDER}] * 2,
    ]
    assert [set(game.legal_moves(21)) for game in GAMES] == [{STAND}, {HIT, STAND}] * 2


@on_any_hand
def test_the_rules_the_seats_and_the_stored_counts_agree_with_the_table(game, ranks):
    legal, cards = accepted(game, ranks), cards_of(ranks)
    assert set(game.legal_moves(total(cards))) == legal
    assert {Move[word] for word in re.findall("[A-Z]+", expected_move(game, total(cards)))} == legal
    assert offered_to_a_person(waiting_for_a_move(game, ranks)[0]) == legal
    for index, move in enumerate(Move):
        mirror = _Mirror(SimpleNamespace(game=game, players=1))
        mirror.show_hand(MoveRequest(card_names(cards), total(cards), "9H"))
        assert mirror.takes_move(move) == (move in legal)

        counts = [0] * CELLS
        counts[(index * len(HANDS) + state_of(cards)) * len(RANKS)] = 1
        decisions = Decisions.pack(struct.pack(f"<{CELLS}I", *counts))
        assert decisions.are_legal(game) == (move in legal)


@on_any_hand
def test_strategies_advice_and_charts_agree_with_the_table_without_hit_on_21(game, ranks):
    legal = accepted(replace(game, hit_on_21=False), ranks)
    table, _ = waiting_for_a_move(game, ranks)
    (place,) = table.places
    assert Briefing(table, place).has_choice() == (legal != {STAND})
    assert set(advise(table, place)) == legal
    row = played_chart(Decisions(), game.rules)[HANDS[state_of(place.cards)]]
    assert all(set(square.choices) == legal and square.best in legal for square in row)


@pytest.mark.parametrize("game", GAMES)
def test_both_protocols_and_the_charts_key_know_the_moves_that_the_table_does(game):
    known = accepted(game, "23")
    assert {move for move in Move if parse_move(move.name.encode(), game)} == known
    assert {move for move in Move if move_reply(game).read({"move": move.name})} == known
    assert has_lab_moves(played_chart(Decisions(), game.rules)) == (DOUBLE in known)
