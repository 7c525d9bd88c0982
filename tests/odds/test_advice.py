from functools import cache
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from benchmarks.simulation import RICH, hits_below
from blackjack.game.cards import DECK, POINTS, is_natural, is_soft, parse_cards, total
from blackjack.game.moves import DOUBLE, HIT, NO, SPLIT, STAND, SURRENDER, YES, RuleSet
from blackjack.game.rules import Game
from blackjack.odds.advice import Known, advise, draw_chances, known_at, move_returns
from tests.odds.games import play
from tests.stacked import StackedShoe

CASINO = Game(rules="casino").rule_set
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
        returns = cache(lambda hand, left, up=up: move_returns(hand, Known(up, left), RuleSet()))
        busts[up] = p, (returns(parse_cards("2H 2H"), rest)[STAND] + 1) / 2
        for q, first, after in draws(rest):
            for r, second, left in draws(after):
                edge += p * q * r * max(returns(bytes(sorted(first + second)), left).values())
    assert edge == pytest.approx(-0.023435, abs=1e-6)
    assert sum(p * bust for p, bust in busts.values()) == pytest.approx(0.281921, abs=1e-6)
    shown = [busts[parse_cards(up)][1] for up in ("AH", "6H", "TH")]
    assert shown == pytest.approx([0.115473, 0.422842, 0.212471], abs=1e-6)


def off_the_top(hand, up, decks, rules):
    hand, up = parse_cards(" ".join(rank + "H" for rank in hand)), parse_cards(up + "H")
    unseen = SIX_DECKS[: 52 * decks]
    for card in hand + up:
        unseen = take(unseen, card)
    return move_returns(hand, Known(up, unseen), rules)


NAIRNS_RULES = RuleSet(double="two-cards", peek=True)
"""The figures are John Nairn's, from the web tables of github.com/nairnj/Blackjack."""


def test_one_deck_after_a_peek_meets_nairns_figures():
    assert off_the_top("23", "A", 1, NAIRNS_RULES) == pytest.approx(
        {STAND: -0.659375, HIT: -0.291566, DOUBLE: -1.318750}, abs=2e-6
    )


@pytest.mark.parametrize(
    ("decks", "pair", "up", "keys", "published", "within"),
    [
        (1, "AA", "A", {"split_hands": 2}, 0.223932, 2e-6),
        (1, "88", "A", {"split_hands": 2}, -0.333718, 2e-6),
        (1, "88", "A", {"split_hands": 2, "double_after_split": False}, -0.340317, 2e-6),
        (1, "AA", "A", {"split_hands": 4}, 0.223932, 2e-6),
        (1, "AA", "A", {"split_hands": 4, "resplit_aces": True}, 0.261074, 0.003),
        (1, "88", "A", {"split_hands": 4}, -0.317635, 0.003),
        (6, "AA", "2", {"split_hands": 4, "resplit_aces": True}, 0.610531, 0.001),
        (6, "66", "2", {"split_hands": 4}, -0.196973, 0.001),
        (6, "88", "2", {"split_hands": 4}, 0.081675, 0.001),
        (6, "TT", "2", {"split_hands": 4}, 0.356393, 2e-6),  # it is best not to split again
    ],
)
def test_a_split_is_close_to_nairns_figures(decks, pair, up, keys, published, within):
    returns = off_the_top(pair, up, decks, NAIRNS_RULES._replace(**keys))
    assert returns[SPLIT] == pytest.approx(published, abs=within)


def by_recursion(hand, up, unseen, discards, rules, hands):
    """Every way that the cards can fall, the hole card first and the discards after the rest."""

    def with_hole(dealer, pool):
        if len(dealer) == 2:
            return [(1, dealer, pool)]
        ways = [(p, dealer + card, rest) for p, card, rest in draws(pool)]
        ways = [way for way in ways if not (rules.peek and is_natural(way[1]))]
        return [(p / sum(way[0] for way in ways), *rest) for p, *rest in ways]

    @cache
    def stand(hand, dealer, pool, spare):
        if total(hand) > 21:
            return -1
        if len(dealer) == 1:
            return sum(p * stand(hand, *rest, spare) for p, *rest in with_hole(dealer, pool))
        if total(dealer) < 17 + (rules.hit_soft_17 and is_soft(dealer)):
            pool, spare = (pool, spare) if pool else (spare, b"")
            return sum(p * stand(hand, dealer + card, rest, spare) for p, card, rest in draws(pool))
        mine, theirs = total(hand), (total(dealer) + is_natural(dealer)) * (total(dealer) <= 21)
        return (mine > theirs) - (mine < theirs)

    def draw(then, hand, dealer, pool, spare):
        if len(dealer) == len(pool) == 1:
            dealer, pool, spare = dealer + pool, spare, b""
        return sum(
            p * q * then(hand + card, dealer, take(pool, card[0]), spare)
            for p, _, shoe in with_hole(dealer, pool)
            for q, card, _ in draws(shoe)
        )

    def surrender(_hand, dealer, pool, _spare):
        naturals = sum(p for p, cards, _ in with_hole(dealer, pool) if is_natural(cards))
        return -0.5 - 0.5 * naturals * (rules.surrender == "late")

    moves = {
        STAND: stand,
        HIT: lambda *now: draw(best, *now),
        DOUBLE: lambda *now: 2 * draw(stand, *now),
        SURRENDER: surrender,
    }

    def returns(hand, *rest):
        points = tuple(hand.translate(POINTS)) if len(hand) == 2 else ()
        legal = rules.legal_moves(total(hand), points, hands)
        return {move: moves[move](hand, *rest) for move in legal}

    @cache
    def best(hand, *rest):
        return max(returns(hand, *rest).values()) if total(hand) <= 21 else -1

    return returns(hand, up, unseen, discards)


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.sampled_from([bytes(h) for h in product(TEN_RANKS, repeat=2) if total(bytes(h)) < 21]),
    st.sampled_from(TEN_RANKS + parse_cards("AH TH") * 4),
    st.lists(st.sampled_from(TEN_RANKS + parse_cards("AH TH")), min_size=1, max_size=7).map(bytes),
    st.builds(
        RuleSet,
        hit_soft_17=st.booleans(),
        double=st.sampled_from(["any-time", "two-cards", "10-11"]),
        surrender=st.sampled_from(["any-time", "late"]),
        peek=st.booleans(),
        split_hands=st.just(1),
        double_after_split=st.booleans(),
    ),
    st.sampled_from([1, 1, 2]),
)
def test_a_shoe_that_runs_dry_is_exact(hand, up, unseen, rules, hands):
    assume(not (rules.peek and all(is_natural(bytes([up, hole])) for hole in unseen)))
    discards = parse_cards("4H 7H TH") * 8
    expected = by_recursion(hand, bytes([up]), unseen, discards, rules, hands)
    returns = move_returns(hand, Known(bytes([up]), unseen, [discards]), rules, hands)
    assert returns == pytest.approx(expected, abs=1e-9)


def test_a_natural_pays_as_the_rules_say_but_not_after_a_split():
    hand, known = parse_cards("KH AH"), Known(parse_cards("9H"), parse_cards("9S 9C"))
    rules = CASINO._replace(natural_pays="6:5")
    assert move_returns(hand, known, rules) == pytest.approx({STAND: 1.2})
    assert move_returns(hand, known, rules, hands=2) == pytest.approx({STAND: 1})


def test_chips_that_are_short_limit_a_double():
    tens = Known(parse_cards("7H"), parse_cards("TH") * 9)
    lab = Game(rules="lab").rule_set
    assert move_returns(parse_cards("5H 6H"), tens, lab, spare=0.5)[DOUBLE] == pytest.approx(1.5)
    twos, nines = parse_cards("2H 2D"), Known(parse_cards("7H 9H"), parse_cards("9H") * 9)
    returns = [move_returns(twos, nines, CASINO, spare=spare)[SPLIT] for spare in (1, 3)]
    assert returns == pytest.approx([2, 4])  # each hand is 11, and the dealer busts


def test_insurance_is_worth_the_share_of_tens_among_the_unseen_cards():
    told = []

    def mover(table, place):
        told.append(advise(table, place))
        return NO

    shoe = StackedShoe(1, parse_cards("2H TH AH KH"))
    play(Game(rules="casino", decks=1, rounds=1, min_bet=2), [mover], shoe=shoe)
    assert told == [pytest.approx({YES: 15 / 49 - 0.5 * 34 / 49, NO: 0})]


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


def test_one_deck_that_runs_dry_among_splits_has_advice_for_each_legal_move():
    advised = set()

    def mover(table, place):
        if len(table.shoe.piles[-1].left) < 2:
            returns, known = advise(table, place), known_at(table)
            assert set(returns) == set(place.legal) and all(abs(r) <= 8 for r in returns.values())
            assert draw_chances(known, RuleSet())[-1] == 1
            if len(known.dealer) == 2:  # the discards come next
                on_table = b"".join(hand.cards for seat in table.in_round for hand in seat.hands)
                assert len(known.unseen) == 52 or not set(on_table) & set(known.unseen)
            advised.update(returns)
        wanted = (SPLIT, NO, HIT if place.total < 19 else STAND, STAND)
        return next(move for move in wanted if move in place.legal)

    game = Game(rules="casino", decks=1, reshuffle_below=0, rounds=90, min_bet=2, chips=RICH)
    play(game, [mover] * 8)
    assert advised >= {SPLIT, DOUBLE, HIT}


def test_draw_chances_run_from_the_ace_up():
    known = Known(parse_cards("5H"), parse_cards("AH 3C 3D KS"))
    assert draw_chances(known, CASINO) == [0.25, 0.25, *[0.75] * 10, 1]


def test_draw_chances_count_the_peek():
    """The hole card is one of the threes, so the shoe has a three and the king."""
    known = Known(parse_cards("AH"), parse_cards("3C 3D KS"))
    assert draw_chances(known, CASINO) == [0, 0, *[0.5] * 10, 1]
    assert draw_chances(known, RuleSet())[2] == 2 / 3
