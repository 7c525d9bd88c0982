from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulation import RICH, hits_below
from blackjack.game.cards import DECK, is_natural, parse_cards, total
from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER
from blackjack.game.rules import Game
from blackjack.odds.advice import advise, draw_chances, move_returns
from tests.odds.games import play

TEN_RANKS = DECK[:10]
SIX_DECKS = (TEN_RANKS + TEN_RANKS[9:] * 3) * 24


def take(cards, card):
    return cards.replace(bytes([card]), b"", 1)


def draws(cards):
    return [(cards.count(c) / len(cards), bytes([c]), take(cards, c)) for c in set(cards)]


def test_six_decks_meet_farmers_exact_figures():
    edge, busts = 0, {}
    for p, up, rest in draws(SIX_DECKS):
        # Standing on 4 wins only when the dealer busts.
        busts[up] = p, (move_returns(parse_cards("2H 2H"), up, rest, "classic")[STAND] + 1) / 2
        returns = cache(lambda hand, left, up=up: move_returns(hand, up, left, "classic"))
        for q, first, after in draws(rest):
            for r, second, left in draws(after):
                edge += p * q * r * max(returns(bytes(sorted(first + second)), left).values())
    assert edge == pytest.approx(-0.023435, abs=1e-6)
    assert sum(p * bust for p, bust in busts.values()) == pytest.approx(0.281921, abs=1e-6)
    shown = [busts[parse_cards(up)][1] for up in ("AH", "6H", "TH")]
    assert shown == pytest.approx([0.115473, 0.422842, 0.212471], abs=1e-6)


def by_recursion(hand, up, unseen, discards):
    """Every way that the cards can fall, the discards after the rest."""

    @cache
    def stand(hand, dealer, pool, spare):
        if total(hand) > 21:
            return -1
        if total(dealer) < 17:
            pool, spare = (pool, spare) if pool else (spare, b"")
            return sum(p * stand(hand, dealer + card, rest, spare) for p, card, rest in draws(pool))
        mine, theirs = total(hand), (total(dealer) + is_natural(dealer)) * (total(dealer) <= 21)
        return (mine > theirs) - (mine < theirs)

    def draw(then, hand, dealer, pool, spare):
        if len(dealer) == len(pool) == 1:
            dealer, pool, spare = dealer + pool, spare, b""
        return sum(p * then(hand + card, dealer, rest, spare) for p, card, rest in draws(pool))

    @cache
    def best(hand, *rest):
        stood = stand(hand, *rest)
        return max(stood, draw(best, hand, *rest)) if total(hand) < 21 else stood

    now = (hand, up, unseen, discards)
    return {STAND: stand(*now), HIT: draw(best, *now), DOUBLE: 2 * draw(stand, *now)}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from([bytes(h) for h in product(TEN_RANKS, repeat=2) if total(bytes(h)) < 21]),
    st.sampled_from(TEN_RANKS),
    st.lists(st.sampled_from(TEN_RANKS), min_size=1, max_size=7).map(bytes),
)
def test_a_shoe_that_runs_dry_is_exact(hand, up, unseen):
    position = (hand, bytes([up]), unseen)
    discards = parse_cards("4H 7H TH") * 8
    expected = by_recursion(*position, discards) | {SURRENDER: -0.5}
    assert move_returns(*position, "lab", discards) == pytest.approx(expected, abs=1e-9)


def test_advice_at_a_table_uses_only_what_the_seats_have_seen():
    dry = []

    def mover(table, place):
        pile = table.shoe.piles[-1]
        if len(pile.left) < 3 or not pile.is_whole_shoe:
            dry.append(pile.is_whole_shoe)
            assert len(table.unseen_cards()) == len(pile.left) + pile.is_whole_shoe
            returns = advise(table, place)
            assert all(-2.001 < value < 2.001 for value in returns.values())
            assert (HIT in returns) == (place.total < 21)
        return hits_below(18)(table, place)

    play(Game(rules="lab", decks=2, rounds=40, chips=RICH), [mover] * 8)
    assert set(dry) == {True, False}


def test_draw_chances_run_from_the_ace_up():
    assert draw_chances(parse_cards("AH 3C 3D KS")) == [0.25, 0.25, *[0.75] * 10, 1]
