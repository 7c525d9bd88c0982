"""Pair poker: five hands of five cards, and the highest pair wins. See docs/poker.md."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from blackjack.game.cards import DECK, VALUE_NAMES, card_name, is_card, value_of
from blackjack.game.shoe import shuffled

HANDS = HAND_SIZE = 5

_MOST_PAIRS = 0b1111


def pairs_of(hand: Iterable[int]) -> int:
    """Return a byte with the number of pairs in bits 0-3, and the highest's value in bits 4-7."""
    cards = list(hand)
    for card in cards:
        if not is_card(card):
            raise ValueError(f"{card!r} is not a card")
    pairs = {value: n // 2 for value, n in Counter(map(value_of, cards)).items() if n > 1}
    if (count := sum(pairs.values())) > _MOST_PAIRS:
        raise ValueError(f"{count} pairs do not fit into four bits")
    return count | max(pairs, default=0) << 4


def pair_count(pairs: int) -> int:
    return pairs & _MOST_PAIRS


def highest_pair(pairs: int) -> int | None:
    """Return the highest pair's value, from 0 for aces to 12 for kings, or None without a pair."""
    return pairs >> 4 if pair_count(pairs) else None


def winner(hands: Iterable[Iterable[int]]) -> int | None:
    """Return the index of the one hand that holds the highest pair, or None for a draw."""
    highest = [highest_pair(pairs_of(hand)) for hand in hands]
    best = max((value for value in highest if value is not None), default=None)
    return highest.index(best) if best is not None and highest.count(best) == 1 else None


def deal_hands(deck: bytes) -> list[bytes]:
    """Deal five cards at a time from the top, and sort each hand by value."""
    starts = range(0, HANDS * HAND_SIZE, HAND_SIZE)
    return [bytes(sorted(deck[at : at + HAND_SIZE], key=value_of)) for at in starts]


def game_lines(seed: int) -> Iterator[str]:
    """Yield the lines that `bj-poker` prints."""
    deck = shuffled(DECK, seed, 0)
    for cards in (DECK, deck):
        yield from map(card_name, cards)
        yield ""
    hands = deal_hands(deck)
    for number, hand in enumerate(hands, start=1):
        yield f"Hand {number}:"
        yield from (f"\t{card_name(card)}" for card in hand)
        pairs = pairs_of(hand)
        yield f"Number of pairs: {pair_count(pairs)}"
        if (value := highest_pair(pairs)) is not None:
            yield f"Highest pair is: {VALUE_NAMES[value]}"
        yield ""
    yield _verdict(hands)


def _verdict(hands: Sequence[bytes]) -> str:
    if (best := winner(hands)) is None:
        return "Drawn game"
    value = highest_pair(pairs_of(hands[best]))
    assert value is not None
    name = VALUE_NAMES[value]
    return f"Winner is hand {best + 1} with a pair of {name}{'es' if name == 'Six' else 's'}"
