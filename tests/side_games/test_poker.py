"""The card's bit fields, and pair poker."""

import re
from itertools import combinations_with_replacement

import pytest

from blackjack.game import cards
from blackjack.game.cards import parse_cards
from blackjack.side_games import poker
from tests.support import run

VALUES = "Ace Two Three Four Five Six Seven Eight Nine Ten Jack Queen King".split()  # noqa: SIM905
SUITS = [("Hearts", "Red"), ("Diamonds", "Red"), ("Clubs", "Black"), ("Spades", "Black")]
FRESH = [f"{value} of {suit}, is {colour}" for suit, colour in SUITS for value in VALUES]


def test_each_of_the_256_bytes_is_the_card_that_its_bits_say_or_is_refused():
    names = []
    for byte in range(256):
        bits = f"{byte:08b}"
        suit, value, red = int(bits[1:3], 2), int(bits[3:7], 2), bits[7] == "1"
        assert (cards.suit_of(byte), cards.value_of(byte), cards.is_red(byte)) == (suit, value, red)
        is_card = bits[0] == "0" and value < 13 and red == (suit < 2)
        assert cards.is_card(byte) == is_card
        if is_card:
            assert cards.make_card(value, suit) == byte
            names.append(cards.card_name(byte))
        else:
            with pytest.raises(ValueError, match="not a card"):
                cards.card_name(byte)
            with pytest.raises(ValueError, match="not a card"):
                poker.pairs_of([byte])
    assert names == FRESH
    assert not any(map(cards.is_card, (-1, 257)))


def test_the_pair_byte_agrees_with_a_plain_count_for_every_pattern_of_ranks():
    patterns = [p for p in combinations_with_replacement(range(13), 5) if p[0] != p[4]]
    assert len(patterns) == 6175
    for values in patterns:
        found, rest = [], list(values)
        while rest:
            if (value := rest.pop()) in rest:
                rest.remove(value)
                found.append(value)
        hand = [cards.make_card(value, index % 4) for index, value in enumerate(values)]
        pairs = poker.pairs_of(hand[2:] + hand[:2])
        assert pairs == len(found) + 16 * max(found, default=0)
        assert poker.pair_count(pairs) == len(found)
        assert poker.highest_pair(pairs) == max(found, default=None)


def test_more_pairs_than_four_bits_hold_are_refused():
    with pytest.raises(ValueError, match="26 pairs"):
        poker.pairs_of(cards.DECK)


@pytest.mark.parametrize(
    ("hands", "winner"),
    [
        (["2C 3C 4C 5C 7D", "AC AD 9C TC JD"], 1),
        (["2C 2D 4C 5C 7D", "AC AD 9C TC JD"], 0),
        (["QC QD QH QS 7D", "KC KD 9C TC JD", "2C 2D 3C 3D 4C"], 1),
        (["KH KS QH QS 7D", "KC KD 9C TC JD", "2C 2D 3C 3D 4C"], None),
        (["2H 2S 4H 5S 7D", "2C 2D 9C TC JD", "3C 3D 6C 8D 4C"], 2),
        (["2C 3C 4C 5C 7D"], None),
    ],
)
def test_only_the_highest_pair_counts_and_aces_are_lowest(hands, winner):
    assert poker.winner(map(parse_cards, hands)) == winner


def test_a_printed_game_follows_from_its_own_shuffled_deck():
    verdicts = set()
    for seed in range(300):
        fresh, mixed, *hands, verdict = "\n".join(poker.game_lines(seed)).split("\n\n")
        deck, highest = mixed.splitlines(), []
        assert fresh.splitlines() == FRESH
        assert sorted(deck) == sorted(FRESH)
        assert len(hands) == 5
        for index, hand in enumerate(hands):
            dealt = sorted(
                deck[5 * index : 5 * index + 5], key=lambda c: VALUES.index(c.split()[0])
            )
            held = [card.split()[0] for card in dealt]
            pairs = [value for value in VALUES for _ in range(held.count(value) // 2)]
            assert hand.splitlines() == [
                f"Hand {index + 1}:",
                *(f"\t{card}" for card in dealt),
                f"Number of pairs: {len(pairs)}",
                *(f"Highest pair is: {value}" for value in pairs[-1:]),
            ]
            highest.append(VALUES.index(pairs[-1]) if pairs else -1)
        if highest.count(best := max(highest)) > 1:
            assert verdict == "Drawn game"
        else:
            number = highest.index(best) + 1
            assert re.fullmatch(
                f"Winner is hand {number} with a pair of {VALUES[best]}e?s", verdict
            )
        verdicts.add(verdict.split()[-1])
    assert verdicts >= {"game", "Aces", "Sixes", "Kings"}


def test_the_command_repeats_a_seed_and_refuses_a_bad_one():
    assert run("bj-poker", "--seed", 3).stdout.splitlines() == list(poker.game_lines(3))
    assert run("bj-poker").stdout != run("bj-poker").stdout
    refused = run("bj-poker", "--seed", "x")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--seed must be a whole number" in refused.stderr
