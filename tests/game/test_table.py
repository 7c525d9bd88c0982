"""What takes several seats or many rounds: order, faults, shuffles, the log."""

import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blackjack.game.cards import CARD_TEXT, DECK, POINTS, parse_cards
from blackjack.game.moves import DOUBLE, HIT, NO, SPLIT, STAND, SURRENDER, YES
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import BET, DROPPED, MOVE, SETTLED, SHUFFLED, Table, replay
from tests.stacked import StackedShoe


def drive(table, answer):
    """Play to the end with `answer(event, place)`, yielding each event before it is answered."""
    steps, reply = table.play(), None
    while True:
        try:
            event, seat = steps.send(reply)
        except StopIteration:
            return
        yield event, seat
        reply = answer(event, table.places[seat]) if event in (BET, MOVE) else None


def scripted(cards, seats, answers, *, rounds=1, **options):
    """The table after exactly these answers, and its events in words."""
    table = Table(
        Game(rounds=rounds, chips=100), seats, StackedShoe(6, parse_cards(cards)), **options
    )
    remaining = list(answers)
    events = [f"{event.value}{seat}" for event, seat in drive(table, lambda *_: remaining.pop(0))]
    assert not remaining
    return table, " ".join(events)


def chips(table):
    return [place.chips for place in table.places]


def hits_below(limit):
    return lambda event, place: 1 if event is BET else HIT if place.total < limit else STAND


def test_all_bet_then_each_plays_its_hand_out_and_then_the_dealer():
    table, events = scripted("2C 3C 4C 5C 6D TD KH 9H 2S", 2, [10, 20, HIT, STAND, HIT, STAND])
    assert events == "bet0 bet1 move0 move0 move1 move1 settled0 settled1"
    hands = [*(place.cards for place in table.places), table.dealer]
    assert hands == [parse_cards(hand) for hand in ("2C 3C KH", "4C 5C 9H", "6D TD 2S")]
    assert chips(table) == [90, 100]


def test_the_hole_card_is_shown_only_when_it_is_turned():
    table = Table(Game(rounds=1), 1, StackedShoe(6, parse_cards("TC 2C 6D TD 8H 2S")))
    shown = [bytes(table.shown) for _ in drive(table, hits_below(17))]
    assert shown == [
        parse_cards(cards) for cards in ("", "TC 2C 6D", "TC 2C 6D 8H", "TC 2C 6D 8H TD 2S")
    ]


def test_the_hole_card_is_down_again_in_every_round():
    table = Table(Game(rounds=5), 1, Shoe(6, 1))
    for event, _ in drive(table, hits_below(17)):
        if event is MOVE:
            assert len(bytes(table.shown)) == len(table.places[0].cards) + 1


def test_the_game_ends_when_the_last_seat_is_broke():
    table, _ = scripted("2C 3C 9D TD", 1, [100, STAND], rounds=9)
    assert (table.round, table.rounds_settled) == (1, 1)


def test_a_seat_dropped_at_its_bet_is_dealt_nothing_and_the_other_plays_on():
    table, events = scripted("TC TC 9D TD", 2, [None, 20, STAND])
    assert events == "bet0 dropped0 bet1 move1 settled1"
    assert chips(table) == [100, 120]


def test_a_seat_dropped_in_a_hand_loses_even_a_winning_one():
    table, events = scripted(
        "TC TC TH TH 9D TD 9C 9C 9S 9S", 2, [10, 20, None, STAND, 5, STAND], rounds=2
    )
    assert events == "bet0 bet1 move0 dropped0 move1 settled1 bet1 move1 settled1"
    assert chips(table) == [90, 120]
    assert (table.rounds_settled, table.hands_settled) == (2, 2)


def test_a_broke_seat_hears_its_result_and_is_asked_no_more():
    table, events = scripted("2C 3C TH TH 9D TD", 2, [100, 20, STAND, STAND, 5, STAND], rounds=2)
    assert events == "bet0 bet1 move0 move1 settled0 settled1 bet1 move1 settled1"
    assert table.places[0].broke_in == 1


@pytest.mark.parametrize(
    ("answers", "expected", "left"),
    [
        ([0, 20], "bet0 dropped0 bet1", [100, 100]),
        ([0, None], "bet0 dropped0 bet1 dropped1", [100, 100]),
        ([10, 20, None], "bet0 bet1 move0 dropped0", [90, 100]),
        ([10, 20, HIT, None], "bet0 bet1 move0 move1 dropped1", [100, 80]),  # seat 0 is bust
    ],
)
def test_a_match_stops_at_a_fault_and_the_other_seat_keeps_its_stake(answers, expected, left):
    table, events = scripted("TC TC TH TH 9D TD KS", 2, answers, rounds=9, stop_at_fault=True)
    assert (events, chips(table), table.rounds_settled) == (expected, left, 0)


def test_classic_rules_refuse_a_lab_move_from_any_kind_of_seat():
    table, _ = scripted("5C 6C", 1, [10, DOUBLE])
    assert "these rules allow only HIT and STAND" in table.places[0].why_illegal


def test_a_number_for_a_move_is_a_bug_and_no_players_fault():
    with pytest.raises(TypeError, match="must be a Move"):
        scripted("5C 6C", 1, [10, int(HIT)])


@pytest.mark.parametrize(
    ("rules", "left", "rounds", "shuffles"),
    [
        ("classic", 52, 2, False),
        ("classic", 51, 2, True),
        ("classic", 51, 1, False),  # none follows the last round
        ("lab", 20, 2, False),
        ("lab", 19, 2, True),
    ],
)
def test_a_shuffle_is_known_by_the_time_of_the_result(rules, left, rounds, shuffles):
    burnt = 104 - left - 4
    hand = parse_cards("KS KS QS QS")
    shoe = StackedShoe(2, bytes(card for card in DECK * 2 if card not in hand)[:burnt] + hand)
    for _ in range(burnt):
        shoe.draw()
    table = Table(Game(decks=2, rounds=rounds, rules=rules), 1, shoe)
    next(event for event, _ in drive(table, hits_below(0)) if event is SETTLED)
    assert table.reshuffled == shuffles
    assert len(shoe.piles[-1].left) == (104 if shuffles else left)


def test_a_round_that_empties_the_shoe_ends_on_the_discards_and_a_full_shuffle_follows():
    # The 52 lowest cards come last, and are too few for eight seats that all draw until they bust.
    shoe = StackedShoe(2, bytes(sorted(DECK * 2, key=POINTS.__getitem__, reverse=True)))
    discards = bytes(shoe.draw() for _ in range(52))
    table = Table(Game(decks=2, rounds=2, hit_on_21=True), 8, shoe)
    steps = drive(table, hits_below(22))
    next(event for event, _ in steps if event is SETTLED)
    assert [pile.is_whole_shoe for pile in shoe.piles] == [True, False, True]
    assert sorted(shoe.piles[1].cards) == sorted(discards)
    assert Counter(table.shown) <= Counter([*DECK * 2, SHUFFLED])
    assert table.reshuffled


def test_without_a_log_nothing_piles_up_and_the_game_is_the_same():
    kept, unkept = (Table(Game(decks=2), 2, Shoe(2, 1)) for _ in range(2))
    unkept.drain_log()
    for table in (kept, unkept):
        list(drive(table, hits_below(17)))
    assert chips(kept) == chips(unkept)
    assert len(unkept.shoe.piles) == 1
    assert len(unkept.log.answers) < 100 < len(kept.shoe.piles)


def points(hand):
    ranks = [CARD_TEXT[card][0] for card in hand]
    total = sum(11 if rank == "A" else 10 if rank in "TJQK" else int(rank) for rank in ranks)
    for _ in range(ranks.count("A")):
        if total > 21:
            total -= 10
    return total


def outcome(hand, dealer, bet, last_move, had):
    """The result and the chips won: the rules said again, as plainly as they can be."""
    stake = min(2 * bet, had) if last_move is DOUBLE else bet
    natural, dealers_natural = (len(cards) == 2 and points(cards) == 21 for cards in (hand, dealer))
    if last_move is SURRENDER:
        return "LOSS", stake // 2 - stake
    if points(hand) > 21:
        return "BUST", -stake
    if natural:
        return ("TIE", 0) if dealers_natural else ("WIN", stake + stake // 2)
    if dealers_natural:
        return "LOSS", -stake
    if points(dealer) > 21 or points(hand) > points(dealer):
        return "WIN", stake
    return ("TIE", 0) if points(hand) == points(dealer) else ("LOSS", -stake)


class Gambler:
    """Answers at random for every seat, now and then with a fault, and remembers what it said."""

    def __init__(self, game, seed):
        self.random = random.Random(seed)
        self.moves = [HIT, HIT, STAND] + [DOUBLE, SURRENDER] * (game.rules == "lab")
        self.bets, self.last_moves = {}, {}

    def __call__(self, event, place):
        faulty = self.random.random() < 0.005
        if event is BET:
            self.bets[place.seat] = 0 if faulty else self.random.randint(1, min(place.chips, 30))
            return self.bets[place.seat]
        move = STAND if points(place.cards) == 21 else self.random.choice(self.moves)
        self.last_moves[place.seat] = move
        return None if faulty else move


games = st.builds(
    Game,
    rounds=st.integers(1, 60),
    decks=st.integers(2, 8),
    chips=st.integers(1, 900),
    rules=st.sampled_from(["classic", "lab"]),
)
seat_counts, seeds = st.integers(1, 8), st.integers(0, 2**64 - 1)


@given(games, seat_counts, seeds)
def test_every_chip_is_accounted_for(game, seats, seed):
    table, gambler = Table(game, seats, Shoe(game.decks, seed)), Gambler(game, seed)
    ledger = [game.chips] * seats
    for event, seat in drive(table, gambler):
        place, dealer = table.places[seat], table.dealer
        if event is DROPPED:
            ledger[seat] -= gambler.bets[seat]
        elif event is SETTLED:
            assert points(dealer) >= 17
            assert all(points(dealer[:size]) < 17 for size in range(2, len(dealer)))
            said = gambler.bets[seat], gambler.last_moves[seat]
            result, won = outcome(place.cards, dealer, *said, ledger[seat])
            assert place.result == result
            ledger[seat] += won
    assert chips(table) == ledger
    assert min(ledger) >= 0
    assert table.round == game.rounds or not any(place.playing for place in table.places)


@given(games, seat_counts, seeds)
def test_no_card_is_seen_too_often_between_shuffles(game, seats, seed):
    table, seen, counted_round = Table(game, seats, Shoe(game.decks, seed)), Counter(), 0
    whole = Counter(DECK * game.decks)
    for event, _ in drive(table, Gambler(game, seed)):
        if event is SETTLED and table.round > counted_round:
            counted_round = table.round
            shown = Counter(card for card in table.shown if card != SHUFFLED)
            assert shown <= whole
            seen += shown
            left = whole.total() - seen.total()
            assert left < 0 or seen <= whole  # below 0, the round ended on the discards
            if table.round < game.rounds:
                assert table.reshuffled == (left < game.reshuffle_below)
            if table.reshuffled:
                seen.clear()


@given(games, seat_counts, seeds, st.booleans())
def test_a_log_replays_the_game(game, seats, seed, stop_at_fault):
    def history(table, events):
        return [(step[:2], bytes(table.shown), chips(table)) for step in events]

    played, again = (
        Table(game, seats, Shoe(game.decks, seed), stop_at_fault=stop_at_fault) for _ in range(2)
    )
    expected = history(played, drive(played, Gambler(game, seed)))
    assert history(again, replay(again, played.log.answers)) == expected
    assert vars(again.log) == vars(played.log)


def test_the_numbers_of_moves_never_change_since_stored_logs_hold_them():
    assert (STAND, HIT, DOUBLE, SURRENDER, SPLIT, YES, NO) == (-1, -2, -3, -4, -5, -6, -7)


def test_a_log_that_is_cut_short_is_refused():
    with pytest.raises(ValueError, match="ends before the game"):
        list(replay(Table(Game(), 1, Shoe(6, 1)), [5]))


@pytest.mark.parametrize(
    ("bet", "why"),
    [
        (4, "bet 4 in round 1, but the least bet is 5"),
        (5, ""),
        (20, ""),
        (21, "bet 21 in round 1, but the largest bet is 20"),
    ],
)
def test_a_bet_outside_the_limits_is_illegal(bet, why):
    table = Table(Game(rounds=1, min_bet=5, max_bet=20), 1, Shoe(6, 1))
    events = [event for event, _ in drive(table, lambda event, _: bet if event is BET else STAND)]
    assert (table.places[0].why_illegal, DROPPED in events) == (why, bool(why))


@pytest.mark.parametrize(("chips", "rounds"), [(9, 1), (10, 2)])
def test_a_player_with_less_than_the_least_bet_is_broke(chips, rounds):
    shoe = StackedShoe(6, parse_cards("TH 7H TC 9D " * 2))
    table = Table(Game(chips=chips, min_bet=5), 1, shoe)
    list(drive(table, lambda event, _: 5 if event is BET else STAND))
    assert (table.places[0].broke_in, table.round) == (rounds, rounds)
