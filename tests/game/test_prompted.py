"""Each rule and corner as the lines of the prompted protocol: `>` is the player, `<` the dealer."""

import json
import random
from collections import Counter
from typing import get_args

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from blackjack.config.game_keys import GAME_KEYS
from blackjack.game.cards import CARD_TEXT, DECK, POINTS, parse_cards
from blackjack.game.moves import SPLIT, STAND, Double, Move, NaturalPays, Surrender
from blackjack.game.prompted import Briefing
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import BET, DROPPED, MOVE, SETTLED, Table, replay
from blackjack.odds.scoring import ScoredGame
from tests.game.test_table import drive, points
from tests.stacked import StackedShoe


def talk(table, answer):
    """Play the game, and return each seat's lines. `answer(place)` gives a player's next line."""
    briefings = [Briefing(table, place) for place in table.places]
    said = [[] for _ in table.places]

    def hear(seat, text):
        said[seat] += [f"< {line}" for line in text.decode().splitlines()]

    def ask(event, place):
        if event is MOVE and place.legal == (STAND,):
            return STAND
        briefing = briefings[place.seat]
        hear(place.seat, briefing.ask_bet() if event is BET else briefing.ask_move())
        word = answer(event, place)
        said[place.seat].append(f"> {word}")
        return int(word) if event is BET else Move.__members__.get(word)

    for event, seat in drive(table, ask):
        if event is SETTLED:
            briefings[seat].note_settled()
    for seat, briefing in enumerate(briefings):
        hear(seat, briefing.take_news())
    return said


def play(cards, transcript, **keys):
    """Deal `cards` to one seat, and compare its lines after the first two with `transcript`."""
    expected = [line.strip() for line in transcript.replace("\n", " / ").split(" / ")]
    answers = iter(line[2:] for line in expected if line.startswith(">"))
    game = Game(**{"rules": "casino", "rounds": 1, "chips": 100, "decks": 8} | keys)
    table = Table(game, 1, StackedShoe(game.decks, parse_cards(cards)))
    [(_, shuffle, bet, *lines)] = talk(table, lambda *_: next(answers))
    assert (shuffle, bet, lines) == ("< shuffle", f"< bet {game.chips}", expected)
    return table.places[0]


# Cards are dealt: two to the seat, the up card, the hole card, the seat's draws, the dealer's.
# fmt: off
RULES = {
    "the manual's round": ({"chips": 1000}, "8D 8S AH 7C 3C 9H TS",
        """> 10 / < seen 8D,8S,AH / < insure 8D,8S|AH / > NO
        < move 8D,8S|AH STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 3C / < move 8D,3C|AH STAND,HIT,DOUBLE / > DOUBLE
        < seen 9H,TS / < move 8S,TS|AH STAND,HIT,DOUBLE / > STAND
        < seen 7C / < result WIN,TIE 1020"""),
    "nothing is asked on a natural": ({}, "AD KC 9H 9D",
        "> 10 / < seen AD,KC,9H,9D / < result WIN 115"),
    "nothing is asked after a hit to 21": ({}, "TD 5C 9H 9D 6S",
        """> 10 / < seen TD,5C,9H / < move TD,5C|9H STAND,HIT,DOUBLE / > HIT
        < seen 6S,9D / < result WIN 110"""),
    "with hit_on_21 a natural is asked": ({"hit_on_21": True}, "AD KC 9H 9D",
        """> 10 / < seen AD,KC,9H / < move AD,KC|9H STAND,HIT / > STAND / < seen 9D
        < result WIN 115"""),
    "6:5 is rounded down": ({"natural_pays": "6:5"}, "AD KC 9H 9D",
        "> 14 / < seen AD,KC,9H,9D / < result WIN 116"),
    "1:1": ({"natural_pays": "1:1"}, "AD KC 9H 9D", "> 7 / < seen AD,KC,9H,9D / < result WIN 107"),
    "2:1": ({"natural_pays": "2:1"}, "AD KC 9H 9D", "> 7 / < seen AD,KC,9H,9D / < result WIN 114"),
    "the dealer hits soft 17": ({}, "TD 8C 6H AD 2S",
        """> 10 / < seen TD,8C,6H / < move TD,8C|6H STAND,HIT,DOUBLE / > STAND
        < seen AD,2S / < result LOSS 90"""),
    "the dealer stands on a hard 17 with an ace": ({}, "TD 8C 6H AD TS",
        """> 10 / < seen TD,8C,6H / < move TD,8C|6H STAND,HIT,DOUBLE / > STAND
        < seen AD,TS / < result WIN 110"""),
    "the dealer may stand on soft 17": ({"hit_soft_17": False}, "TD 8C 6H AD",
        """> 10 / < seen TD,8C,6H / < move TD,8C|6H STAND,HIT,DOUBLE / > STAND
        < seen AD / < result WIN 110"""),
    "no double on three cards": ({}, "2D 3C 9H 9D 6S",
        """> 10 / < seen 2D,3C,9H / < move 2D,3C|9H STAND,HIT,DOUBLE / > HIT
        < seen 6S / < move 2D,3C,6S|9H STAND,HIT / > STAND / < seen 9D / < result LOSS 90"""),
    "late surrender is only the first move": ({"surrender": "late"}, "TD 2C 9H 9D 4S",
        """> 10 / < seen TD,2C,9H / < move TD,2C|9H STAND,HIT,DOUBLE,SURRENDER / > HIT
        < seen 4S / < move TD,2C,4S|9H STAND,HIT / > STAND / < seen 9D / < result LOSS 90"""),
    "late surrender returns half, rounded down": ({"surrender": "late"}, "TD 6C TH 9D",
        """> 5 / < seen TD,6C,TH / < move TD,6C|TH STAND,HIT,DOUBLE,SURRENDER / > SURRENDER
        < seen 9D / < result LOSS 97"""),
    "a natural takes all of a late surrender": ({"surrender": "late", "peek": False}, "TD 6C TH AD",
        """> 10 / < seen TD,6C,TH / < move TD,6C|TH STAND,HIT,DOUBLE,SURRENDER / > SURRENDER
        < seen AD / < result LOSS 90"""),
    "no late surrender after a split": ({"surrender": "late"}, "8D 8S TH 9D 7C 7S",
        """> 10 / < seen 8D,8S,TH / < move 8D,8S|TH STAND,HIT,DOUBLE,SURRENDER,SPLIT / > SPLIT
        < seen 7C / < move 8D,7C|TH STAND,HIT,DOUBLE / > STAND
        < seen 7S / < move 8S,7S|TH STAND,HIT,DOUBLE / > STAND / < seen 9D
        < result LOSS,LOSS 80"""),
    "a peek under a ten ends the round": ({}, "5D 6C KH AD",
        "> 10 / < seen 5D,6C,KH,AD / < result LOSS 90"),
    "naturals tie at the peek": ({}, "AD KC KH AS", "> 10 / < seen AD,KC,KH,AS / < result TIE 100"),
    "without a peek, a natural takes doubled and split stakes": (
        {"peek": False}, "8D 8S TH AD 3C TS 2C",
        """> 10 / < seen 8D,8S,TH / < move 8D,8S|TH STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 3C / < move 8D,3C|TH STAND,HIT,DOUBLE / > DOUBLE
        < seen TS,2C / < move 8S,2C|TH STAND,HIT,DOUBLE / > STAND / < seen AD
        < result LOSS,LOSS 70"""),
    "insurance pays 2:1 on half the bet, rounded down": ({}, "TD 9C AH KD",
        "> 11 / < seen TD,9C,AH / < insure TD,9C|AH / > YES / < seen KD / < result LOSS 99"),
    "lost insurance, and play goes on": ({}, "TD 9C AH 7D",
        """> 10 / < seen TD,9C,AH / < insure TD,9C|AH / > YES
        < move TD,9C|AH STAND,HIT,DOUBLE / > STAND / < seen 7D / < result WIN 105"""),
    "an insured natural wins even money": ({}, "AD KC AH KD",
        "> 10 / < seen AD,KC,AH / < insure AD,KC|AH / > YES / < seen KD / < result TIE 110"),
    "insurance without a peek is paid at the end": ({"peek": False}, "TD 6C AH KD TS",
        """> 10 / < seen TD,6C,AH / < insure TD,6C|AH / > YES
        < move TD,6C|AH STAND,HIT,DOUBLE / > HIT / < seen TS,KD / < result BUST 100"""),
    "no insurance on a bet of 1": (
        {}, "TD 9C AH KD", "> 1 / < seen TD,9C,AH,KD / < result LOSS 99"),
    "no insurance where it is off": ({"insurance": False}, "TD 9C AH KD",
        "> 10 / < seen TD,9C,AH,KD / < result LOSS 90"),
    "too few chips to insure": ({}, "TD 9C AH KD", "> 68 / < seen TD,9C,AH,KD / < result LOSS 32"),
    "just enough chips to insure": ({}, "TD 9C AH KD",
        "> 67 / < seen TD,9C,AH / < insure TD,9C|AH / > YES / < seen KD / < result LOSS 99"),
    "insurance leaves too few chips to split": ({}, "8D 8S AH 7D",
        """> 50 / < seen 8D,8S,AH / < insure 8D,8S|AH / > YES / < move 8D,8S|AH STAND,HIT / > STAND
        < seen 7D / < result LOSS 25"""),
    "too few chips to double or split": ({}, "5D 5S 9H 9D",
        """> 51 / < seen 5D,5S,9H / < move 5D,5S|9H STAND,HIT / > STAND / < seen 9D
        < result LOSS 49"""),
    "a split can take the last chips, and break the seat": ({"rounds": 9}, "8D 8S 9H TD 3C 8C",
        """> 50 / < seen 8D,8S,9H / < move 8D,8S|9H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 3C / < move 8D,3C|9H STAND,HIT / > STAND
        < seen 8C / < move 8S,8C|9H STAND,HIT / > STAND / < seen TD / < result LOSS,LOSS 0"""),
    "any-time doubles for what a split has left": ({"double": "any-time"}, "8D 8S 9H 8H 3C TS TC",
        """> 40 / < seen 8D,8S,9H / < move 8D,8S|9H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 3C / < move 8D,3C|9H STAND,HIT,DOUBLE / > DOUBLE
        < seen TS,TC / < move 8S,TC|9H STAND,HIT,DOUBLE / > STAND / < seen 8H
        < result WIN,WIN 200"""),
    "any two tens split, and their 21 is no natural": ({}, "KD TS 9H 9D AC 5C TC",
        """> 10 / < seen KD,TS,9H / < move KD,TS|9H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen AC,5C / < move TS,5C|9H STAND,HIT,DOUBLE / > HIT
        < seen TC,9D / < result WIN,BUST 100"""),
    "a 21 after a split ties a drawn 21": ({}, "AD AS 9H 2D KC QC TS",
        """> 10 / < seen AD,AS,9H / < move AD,AS|9H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen KC,QC,2D,TS / < result TIE,TIE 100"""),
    "resplitting stops at four hands, which are played in order": (
        {}, "8D 8S 7H TD 8C 8H 8S 9C TC 2C",
        """> 10 / < seen 8D,8S,7H / < move 8D,8S|7H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 8C / < move 8D,8C|7H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 8H / < move 8D,8H|7H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 8S / < move 8D,8S|7H STAND,HIT,DOUBLE / > STAND
        < seen 9C / < move 8H,9C|7H STAND,HIT,DOUBLE / > STAND
        < seen TC / < move 8C,TC|7H STAND,HIT,DOUBLE / > STAND
        < seen 2C / < move 8S,2C|7H STAND,HIT,DOUBLE / > STAND
        < seen TD / < result LOSS,TIE,WIN,LOSS 90"""),
    "two hands at most, and no double after a split": (
        {"split_hands": 2, "double_after_split": False}, "8D 8S 7H TD 8C 3C",
        """> 10 / < seen 8D,8S,7H / < move 8D,8S|7H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 8C / < move 8D,8C|7H STAND,HIT / > STAND
        < seen 3C / < move 8S,3C|7H STAND,HIT / > STAND / < seen TD / < result LOSS,LOSS 80"""),
    "split aces get one card each": ({"hit_on_21": True}, "AD AS 9H 9D AC KC",
        """> 10 / < seen AD,AS,9H / < move AD,AS|9H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen AC,KC,9D / < result LOSS,WIN 100"""),
    "aces may be split again, and nothing else": ({"resplit_aces": True}, "AD AS 9H 9D AC 9C 2C AH",
        """> 10 / < seen AD,AS,9H / < move AD,AS|9H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen AC / < move AD,AC|9H STAND,SPLIT / > SPLIT
        < seen 9C,2C,AH / < move AS,AH|9H STAND,SPLIT / > STAND
        < seen 9D / < result WIN,LOSS,LOSS 90"""),
    "a shuffle comes after the result": ({"rounds": 2, "reshuffle_below": 416}, "AD KC 9H 9D",
        "> 10 / < seen AD,KC,9H,9D / < result WIN 115 / < shuffle / < bet 115 / > 0"),
}

FAULTS = {
    "a fault in the second hand loses every stake": ("8D 8S AH 7D 3C 9H 4S 2C", 65,
        """> 10 / < seen 8D,8S,AH / < insure 8D,8S|AH / > YES
        < move 8D,8S|AH STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 3C / < move 8D,3C|AH STAND,HIT,DOUBLE / > DOUBLE
        < seen 9H,4S / < move 8S,4S|AH STAND,HIT,DOUBLE / > HIT
        < seen 2C / < move 8S,4S,2C|AH STAND,HIT / > DOUBLE""",
        "said DOUBLE in round 1 with a total of 14, where the only legal answers "
        "are HIT and STAND"),
    "a fault in the first hand loses the waiting one": ("8D 8S 9H 7D 3C", 80,
        """> 10 / < seen 8D,8S,9H / < move 8D,8S|9H STAND,HIT,DOUBLE,SPLIT / > SPLIT
        < seen 3C / < move 8D,3C|9H STAND,HIT,DOUBLE / > what""", ""),
    "a split with too few chips": ("8D 8S 9H", 40,
        "> 60 / < seen 8D,8S,9H / < move 8D,8S|9H STAND,HIT / > SPLIT",
        "said SPLIT in round 1 with a total of 16, where the only legal answers are HIT and STAND. "
        "It could not afford another bet of 60"),
    "a move for an answer to insurance": ("8D 8S AH KD", 90,
        "> 10 / < seen 8D,8S,AH / < insure 8D,8S|AH / > STAND",
        "said STAND in round 1 to an offer of insurance, where the only legal answers "
        "are NO and YES"),
}
# fmt: on


@pytest.mark.parametrize("name", RULES)
def test_rule(name):
    keys, cards, transcript = RULES[name]
    play(cards, transcript, **keys)


@pytest.mark.parametrize("name", FAULTS)
def test_fault(name):
    cards, chips, transcript, why_illegal = FAULTS[name]
    place = play(cards, transcript, rounds=5)
    assert (place.chips, place.dropped_in, place.why_illegal) == (chips, 1, why_illegal)


@pytest.mark.parametrize(
    ("double", "totals"),
    [
        ("never", []),
        ("10-11", [10, 11]),
        ("9-11", [9, 10, 11]),
        ("two-cards", [8, 9, 10, 11, 12, 13]),
    ],
)
def test_the_totals_that_may_be_doubled(double, totals):
    def may_double(cards):
        table = Table(Game(double=double), 1, StackedShoe(6, parse_cards(f"2C {cards} 9H")))
        next(event for event, _ in drive(table, lambda *_: 1) if event is MOVE)
        return Move.DOUBLE in table.places[0].legal

    seconds = dict(zip(range(8, 14), "6789TA", strict=True))
    assert [total for total, rank in seconds.items() if may_double(f"{rank}D")] == totals


def test_the_first_line_has_every_key_and_the_rounds_that_are_left():
    table = Table(Game(rounds=5, max_bet=9), 1, Shoe(6, 1))
    table.rounds_settled = 2
    word, _, text = Briefing(table, table.places[0]).ask_bet().splitlines()[0].partition(b" ")
    keys = json.loads(text)
    assert (word, keys.keys()) == (b"rules", GAME_KEYS.keys())
    assert Game(**keys) == Game(rounds=3, max_bet=9, protocol="prompted")


def test_a_seat_sees_the_cards_of_the_seats_before_and_after_it():
    game = Game(rules="casino", rounds=1, chips=100)
    table = Table(game, 3, StackedShoe(6, parse_cards("TC 2C TD 9D 5S 6S 7H TH KC 9S")))
    moves = ["HIT", "STAND", "DOUBLE"]
    assert talk(table, lambda event, place: "2" if event is BET else moves[place.seat])[1][4:] == [
        "< seen TC,2C,TD,9D,5S,6S,7H,KC",
        "< move TD,9D|7H STAND,HIT,DOUBLE",
        "> STAND",
        "< seen 9S,TH",
        "< result WIN 102",
    ]


def test_a_shoe_that_runs_dry_is_shuffled_between_two_seen_lines():
    last = parse_cards("TC 2C 7H TH")
    shoe = StackedShoe(1, bytes(card for card in DECK if card not in last) + last)
    gone = bytes(shoe.draw() for _ in range(48))
    table = Table(Game(rules="casino", rounds=2, decks=1, reshuffle_below=0), 1, shoe)
    answers = iter(["2", "DOUBLE", "0"])
    [lines] = talk(table, lambda *_: next(answers))
    drawn = CARD_TEXT[shoe.piles[1].cards[0]]
    assert sorted(shoe.piles[1].cards) == sorted(gone)
    assert lines[5:10] == [
        "< seen TC,2C,7H",
        "< move TC,2C|7H STAND,HIT,DOUBLE",
        "> DOUBLE",
        "< shuffle",
        f"< seen {drawn},TH",
    ]
    assert lines[11] == "< shuffle"


def test_one_deck_at_a_full_table_of_splitters_is_ended_with_a_new_deck():
    by_points = bytes(sorted(DECK, key=POINTS.__getitem__))
    table = Table(Game(rules="casino", rounds=1, decks=1), 8, StackedShoe(1, by_points[4:]))

    def greedy(event, place):
        return "1" if event is BET else "SPLIT" if SPLIT in place.legal else "HIT"

    last_seat = talk(table, greedy)[7]
    first, second = table.shoe.piles
    assert (len(first.dealt), sorted(second.cards)) == (52, sorted(DECK))
    assert last_seat.count("< shuffle") == 2 and last_seat[-1].startswith("< result ")
    assert all(len(place.hands) > 1 for place in table.places)
    assert max(map(len, last_seat[1:])) < 200


games = st.builds(
    Game,
    rules=st.just("casino"),
    rounds=st.integers(1, 40),
    decks=st.sampled_from([1, 1, 2, 6]),
    chips=st.integers(1, 300),
    reshuffle_below=st.sampled_from([0, 1, 9, 78, 500]),
    natural_pays=st.sampled_from(get_args(NaturalPays)),
    double=st.sampled_from(get_args(Double)),
    surrender=st.sampled_from(get_args(Surrender)),
    split_hands=st.integers(1, 4),
    **dict.fromkeys(
        ["hit_soft_17", "hit_on_21", "peek", "insurance", "double_after_split", "resplit_aces"],
        st.booleans(),
    ),
)


def on_any_game(test):
    crowded = Game(rules="casino", rounds=200, decks=1, chips=10**6, resplit_aces=True)
    return example(crowded, 8, 1)(given(games, st.integers(1, 8), st.integers(0, 2**64))(test))


def gamble(game, seats, seed):
    """Play at random, with many splits and a few faults. Return the table and each seat's lines."""
    rng, table = random.Random(seed), Table(game, seats, Shoe(game.decks, seed))

    def answer(event, place):
        if event is BET:
            return str(rng.randint(1, min(place.chips, 30)))
        if rng.random() < 0.003:
            return "oops"
        likes = [{"SPLIT": 20, "HIT": 4}.get(move.name, 1) for move in place.legal]
        return rng.choices(place.legal, likes)[0].name

    return table, talk(table, answer)


def won_by(hand, dealer, stake, last_move, was_split, game):
    """The result and the chips won: the rules said again, as plainly as they can be."""
    natural = len(hand) == 2 and points(hand) == 21 and not was_split
    dealers_natural = len(dealer) == 2 and points(dealer) == 21
    wins, for_each = map(int, game.natural_pays.split(":"))
    if last_move is Move.SURRENDER and not (dealers_natural and game.surrender == "late"):
        return "LOSS", stake // 2 - stake
    if points(hand) > 21:
        return "BUST", -stake
    if natural:
        return ("TIE", 0) if dealers_natural else ("WIN", stake * wins // for_each)
    if dealers_natural or points(hand) < points(dealer) <= 21:
        return "LOSS", -stake
    return ("TIE", 0) if points(hand) == points(dealer) else ("WIN", stake)


@on_any_game
def test_every_chip_is_accounted_for(game, seats, seed):
    played, _ = gamble(game, seats, seed)
    table = Table(game, seats, Shoe(game.decks, seed))
    ledger, stakes, insured = [game.chips] * seats, {}, {}
    for event, seat, answer in replay(table, played.log.answers):
        place, dealer = table.places[seat], table.dealer
        if event is BET:
            stakes[seat], insured[seat] = [answer], 0
            continue
        in_play = place.hands.index(place)
        spare = ledger[seat] - sum(stakes[seat]) - insured[seat]
        if answer is Move.YES:
            insured[seat] = place.bet // 2
        elif answer is SPLIT:
            stakes[seat].insert(in_play, place.bet)
        elif answer is Move.DOUBLE:
            stakes[seat][in_play] += (
                min(place.bet, spare) if game.double == "any-time" else place.bet
            )
        elif event is DROPPED:
            ledger[seat] = spare
        elif event is SETTLED:
            ledger[seat] += insured[seat] * (2 if (len(dealer), points(dealer)) == (2, 21) else -1)
            for hand, stake in zip(place.hands, stakes[seat], strict=True):
                result, won = won_by(
                    hand.cards, dealer, stake, hand.move, bool(place.earlier), game
                )
                assert hand.result == result
                ledger[seat] += won
            assert len(place.hands) <= game.split_hands
        assert spare >= 0
    assert [place.chips for place in played.places] == ledger
    assert vars(table.log) == vars(played.log)
    for place, scored in zip(table.places, ScoredGame(table).seats, strict=True):
        assert scored.chips_curve(2)[-1][1] == place.chips or place.dropped_in == table.round
        assert scored.decisions().are_legal(table.rules)


@on_any_game
def test_every_card_is_shown_once_to_every_seat(game, seats, seed):
    table, said = gamble(game, seats, seed)
    piles = table.shoe.piles
    for place, lines in zip(table.places, said, strict=True):
        shoes = []
        for line in lines:
            if line == "< shuffle":
                shoes.append(Counter())
            elif line.startswith("< seen "):
                shoes[-1].update(parse_cards(line[7:]))
            elif line.startswith(("< move ", "< insure ")):  # its own cards were shown first
                assert set(parse_cards(line.split()[2].replace("|", ","))) <= set().union(*shoes)
        hole_card = Counter()  # it is shown after the shuffle, if the shoe ran dry before its turn
        for number, (pile, seen) in enumerate(zip(piles, shoes, strict=False), 1):
            expected = Counter(pile.dealt) + hole_card
            hole_card = expected - seen
            assert not seen - expected
            if number < len(shoes) or place.playing:
                assert hole_card.total() <= (
                    number < len(piles) and not piles[number].is_whole_shoe
                )
        assert len(shoes) == len(piles) or not place.playing
