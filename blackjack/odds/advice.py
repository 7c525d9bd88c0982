"""The odds of one decision, given the cards that are still unseen. Only a split's are not exact.

After a peek, a way for the cards to fall that gives the dealer a natural counts as a return of 0.
The unseen cards can then be drawn in any order, as if there were no peek. At the end, each return
is divided by the chance of the ways that are still possible.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, compress
from math import inf
from operator import mul, truediv
from typing import NamedTuple, TypeAlias

import numpy as np

from blackjack.game.cards import DECK, RANK_LETTERS, total_of_points, value_of
from blackjack.game.moves import (
    DOUBLE,
    HIT,
    INSURANCE,
    NO,
    SPLIT,
    STAND,
    SURRENDER,
    YES,
    Move,
    Moves,
    RuleSet,
)
from blackjack.game.place import Place
from blackjack.game.table import Table
from blackjack.odds.pools import Floats, Ints
from blackjack.odds.positions import (
    AFTER,
    BUSTED,
    HANDS,
    NATURAL,
    ONE_CARD,
    RANK_OF,
    RANKS,
    TEN_RANK,
    dealer_draws,
    position_of,
    ruled_out_by_peek,
    state_of,
    state_of_two,
)
from blackjack.odds.values import NATURAL_STRENGTH, showdown, strength, surrendered

Counts: TypeAlias = tuple[int, ...]
"""The number of cards of each rank."""

_NOTHING = (0,) * len(RANKS)
_ENDS = (0, 17, 18, 19, 20, 21, NATURAL_STRENGTH)  # the strengths that the dealer can finish with
_LONGEST = 14  # more cards than the dealer ever draws
_LOG_ZERO = -400.0
_DEALER_ENDS = np.eye(len(_ENDS))


class Known(NamedTuple):
    """What a seat can know about the cards that are to come."""

    dealer: bytes
    """Both of the dealer's cards, or only the up card, with the hole card in `unseen`."""
    unseen: bytes
    refills: Sequence[bytes] = (DECK,)
    """The piles that finish the round if the unseen cards run out. The last one can repeat."""


def known_at(table: Table) -> Known:
    """Return what a seat knows now. If the shoe has run out, a counter knows the hole card too."""
    pile, new_decks = table.shoe.piles[-1], DECK * table.game.decks
    discards = pile.dealt[: -table.cards_on_table()] if pile.is_whole_shoe else b""
    refills = (discards or new_decks, new_decks)
    if not pile.left:
        return Known(bytes(table.dealer), refills[0], refills[1:])
    dealer = table.dealer[:1] if table.hole_is_in_pile else table.dealer
    return Known(bytes(dealer), table.unseen_cards(), refills)


def draw_chances(known: Known, rules: RuleSet) -> list[float]:
    """Return, for each value from ace to king, the chance of drawing it or a lower one."""
    ruled_out = ruled_out_by_peek(state_of(known.dealer) - ONE_CARD, rules)
    by_rank, counts = _odds_of_a_card(_count(known.unseen), ruled_out), Counter[int]()
    for card in known.unseen:
        counts[value_of(card)] += by_rank[RANK_OF[card]]
    at_most = accumulate(counts[value] for value in range(len(RANK_LETTERS)))
    return [count / counts.total() for count in at_most]


def advise(table: Table, place: Place) -> dict[Move, float]:
    """Compute the return of each legal answer of the seat whose turn it is."""
    known = known_at(table)
    if place.legal == INSURANCE:  # half a chip, which wins two halves under a ten
        holes = _count(known.dealer[1:] or known.unseen)
        return {YES: 1.5 * holes[TEN_RANK] / sum(holes) - 0.5, NO: 0.0}
    spare = (place.chips - place.staked) / place.bet
    return move_returns(place.cards, known, table.rules, place.hand_count, spare)


def move_returns(
    hand: bytes | bytearray, known: Known, rules: RuleSet, hands: int = 1, spare: float = inf
) -> dict[Move, float]:
    """Compute each legal move's expected return on one chip, with the best play after it.

    The seat has so many `hands`, and can afford `spare` more bets.
    """
    legal = rules.moves_on(hand, hands, spare >= 1)
    shoe = _Shoe(state_of(known.dealer), _count(known.unseen), tuple(map(_count, known.refills)))
    seat = _Seat(rules, hands, spare)
    returns = seat.returns(position_of(hand, legal, hands > 1).state, legal, shoe)
    if SPLIT in legal:
        returns[SPLIT] = seat.split(RANK_OF[hand[0]], shoe)
    return returns


class _Shoe(NamedTuple):
    """A `Known` as numbers: the dealer's state, and counts of cards."""

    dealer: int
    pool: Counts
    refills: tuple[Counts, ...]

    @property
    def is_dry(self) -> bool:
        """True if no card is left to draw. A hole card that is hidden is still in the pool."""
        return sum(self.pool) <= (self.dealer >= ONE_CARD)

    def without(self, rank: int) -> "_Shoe":
        return _Shoe(self.dealer, _changed(self.pool, rank, -1), self.refills)

    def refilled(self) -> "_Shoe":
        """Give the dealer all of the pool, and take the next pile."""
        dealer = self.dealer
        for rank, count in enumerate(self.pool):
            for _ in range(count):
                dealer = AFTER[dealer][rank]
        return _Shoe(dealer, self.refills[0], self.refills[1:] or self.refills)


class _Seat(NamedTuple):
    """All that decides a seat's moves, besides its cards."""

    rules: RuleSet
    hands: int
    spare: float

    def returns(self, player: int, legal: Moves, shoe: _Shoe) -> dict[Move, float]:
        """Compute the return of each of these moves, except a split."""
        possible, returns = self._solve(player, legal, shoe)
        return {move: worth / possible for move, worth in returns.items()}

    def split(self, rank: int, shoe: _Shoe) -> float:
        """Estimate the return of a split, by valuing each new hand as if it were played first.

        That is exact without resplits, for a player that plays each hand by its own cards alone.
        Each resplit makes the pair's rank scarcer, but does not change what a hand is worth.
        """
        if shoe.is_dry:
            shoe = shoe.refilled()
        ruled_out = ruled_out_by_peek(shoe.dealer - ONE_CARD, self.rules)

        @cache
        def hand_worth(second: int, legal: Moves, spare: float) -> float:
            state = state_of_two(rank, second, is_split=True)
            seat = _Seat(self.rules, self.hands + 1, spare)
            return max(seat.returns(state, legal, shoe.without(second)).values())

        @cache
        def worth(waiting: int, splits: int) -> float:
            """Compute the return of the hands that wait for a second card, after so many splits."""
            if not waiting:
                return 0.0
            spare, gain = min(1, self.spare - splits), 0.0
            counts = _changed(shoe.pool, rank, -min(splits - 1, shoe.pool[rank]))
            odds = [*map(mul, counts, _odds_of_a_card(counts, ruled_out))]
            if not any(odds):  # the resplits would take all that is left
                odds = [*map(mul, shoe.pool, _odds_of_a_card(shoe.pool, ruled_out))]
            for second in compress(RANKS, odds):
                points = rank + 1, second + 1
                hands, hand_total = self.hands + splits, total_of_points(points)
                legal = self.rules.legal_moves(hand_total, points, hands, spare >= 1)
                best = hand_worth(second, legal, spare) + worth(waiting - 1, splits)
                if SPLIT in legal:
                    best = max(best, worth(waiting + 1, splits + 1))
                gain += odds[second] * best
            return gain / sum(odds)

        return worth(2, 1)

    def _solve(self, player: int, legal: Moves, shoe: _Shoe) -> tuple[float, dict[Move, float]]:
        """Return the chance that the peek allows, and each move's return times that chance."""
        rules = self.rules
        later = [rules.legal_moves(hand.total, hands=self.hands) for hand in HANDS]
        # List each hand that hitting can lead to, shortest first. Its key is its pool of cards.
        hands, index = [(player, legal, shoe)], {shoe.pool: 0}
        branches: list[list[tuple[float, int]]] = []  # (chance, the hand that it leads to)
        for state, moves, left in hands:
            branches.append([])
            if HIT in moves and not left.is_dry:
                for rank, reached in enumerate(AFTER[state]):
                    if left.pool[rank] and reached != BUSTED:
                        rest = left.without(rank)
                        if index.setdefault(rest.pool, len(hands)) == len(hands):
                            hands.append((reached, later[reached], rest))
                        branches[-1].append((left.pool[rank] / sum(left.pool), index[rest.pool]))

        ends = _dealer_ends([left for _, _, left in hands], rules)
        ends[:, -1] *= not rules.peek
        odds = truediv(*rules.natural_odds)
        pays = [
            [showdown(strength(mine), end, odds) for end in _ENDS] for mine in range(NATURAL + 1)
        ]
        stand: list[float] = (ends * [pays[state] for state, _, _ in hands]).sum(axis=1).tolist()
        surrender: list[float] = (ends @ [surrendered(rules, end) for end in _ENDS]).tolist()
        possible: list[float] = ends.sum(axis=1).tolist()
        best, doubled = stand.copy(), 1 + min(1, self.spare)

        def after_a_card(hand: int, worth: list[float]) -> float:
            # A bust loses the chip, so add up what the other cards gain over that.
            gains = (chance * (worth[to] + possible[to]) for chance, to in branches[hand])
            return sum(gains) - possible[hand]

        for hand, (state, moves, left) in reversed([*enumerate(hands)]):
            if HIT in moves and left.is_dry:
                _, returns = self._solve(state, moves, left.refilled())
            else:
                every = {
                    STAND: stand[hand],
                    HIT: after_a_card(hand, best),
                    DOUBLE: doubled * after_a_card(hand, stand),
                    SURRENDER: surrender[hand],
                }
                returns = {move: every[move] for move in moves if move in every}
            best[hand] = max(returns.values())
        return possible[0], returns


def _count(cards: bytes) -> Counts:
    return tuple(map(cards.translate(RANK_OF).count, RANKS))


def _changed(counts: Counts, rank: int, by: int) -> Counts:
    return (*counts[:rank], counts[rank] + by, *counts[rank + 1 :])


def _odds_of_a_card(pool: Counts, ruled_out: int | None) -> list[int]:
    """Return, for each rank, a number in proportion to the chance that one card of it comes next.

    A card of the rank that the peek `ruled_out` is in the shoe. Any other may be the hole card.
    """
    if ruled_out is None:
        return [1] * len(RANKS)
    holes = sum(pool) - pool[ruled_out]
    return [holes - (rank != ruled_out) for rank in RANKS]


def _dealer_ends(shoes: list[_Shoe], rules: RuleSet) -> Floats:
    """Compute the chance of each of `_ENDS`, for shoes that differ only in their pools."""
    drawn, orders = _dealer_hands(shoes[0].dealer, rules)
    counts = np.array([shoe.pool for shoe in shoes])
    counts = np.column_stack((counts, counts.sum(axis=1)))
    # The chance of one sequence of draws is a product of falling factorials, one for each rank,
    # divided by one for all the cards. In logarithms, one matrix product does that for every case.
    factors = counts[:, :, None] - np.arange(_LONGEST)
    logs = np.log(np.maximum(factors, 1))
    logs[:, -1] *= -1
    logs[factors < 1] = _LOG_ZERO
    used = drawn.any(axis=1)
    chances = logs.reshape(len(shoes), -1)[:, used] @ drawn[used]
    ends: Floats = np.exp(np.maximum(chances, _LOG_ZERO, out=chances), out=chances) @ orders

    # What is missing is the chance that the dealer takes every card of the pool and wants more.
    missing = 1 - ends.sum(axis=1)
    for row in (missing > 1e-12).nonzero()[0]:
        ends[row] += missing[row] * _dealer_ends([shoes[row].refilled()], rules)[0]
    return ends


@cache
def _dealer_hands(dealer: int, rules: RuleSet) -> tuple[Floats, Floats]:
    """List every set of cards that can finish the dealer's hand, as two matrices.

    The first marks the factors in each set's chance. The second counts the orders in which the set
    can be drawn, in the column of the end that it gives.
    """
    growing, finished = {(_NOTHING, dealer): 1}, {}
    while growing:
        longer: dict[tuple[Counts, int], int] = defaultdict(int)
        for (cards, state), orders in growing.items():
            if dealer_draws(state, rules):
                for rank in RANKS:
                    longer[_changed(cards, rank, 1), AFTER[state][rank]] += orders
            else:
                finished[cards, state] = orders
        growing = longer
    counts: Ints = np.array([(*cards, sum(cards)) for cards, _ in finished])
    drawn = (np.arange(_LONGEST) < counts[:, :, None]).reshape(len(finished), -1).T
    ends = _DEALER_ENDS[[_ENDS.index(strength(state)) for _, state in finished]]
    return drawn.astype(np.float64), ends * np.array(list(finished.values()))[:, None]
