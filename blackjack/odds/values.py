"""The exact value of every position when cards come from an infinite deck, and the best chart.

Every hand, a player's or the dealer's, is one of 41 numbered states. Values are computed for those.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from operator import itemgetter, mul
from typing import Any, NamedTuple, TypeAlias

from blackjack.game.cards import POINTS
from blackjack.game.rules import DOUBLE, HIT, STAND, SURRENDER, Game, Move, RuleSet

RANKS = range(10)
"""A rank is a card's points minus one: 0 is the ace, and 9 any ten-point card."""

RANK_OF = bytes(max(points - 1, 0) for points in POINTS)
"""Each card's rank, as a table for `bytes.translate`."""

PER_DECK = (4,) * 9 + (16,)


class HandState(NamedTuple):
    """A hand of two or more cards, reduced to what matters for its value."""

    total: int
    soft: bool = False
    natural: bool = False

    def __str__(self) -> str:
        return "a natural" if self.natural else f"{'soft' if self.soft else 'hard'} {self.total}"


HANDS = (
    *(HandState(total) for total in range(4, 22)),
    *(HandState(total, soft=True) for total in range(12, 22)),
    HandState(21, soft=True, natural=True),
)
"""The hands that a player decides on. Each one's index is its state."""

NATURAL = len(HANDS) - 1
BUSTED = NATURAL + 1
EMPTY = BUSTED + 1
ONE_CARD = EMPTY + 1  # plus the card's rank
STATES = range(ONE_CARD + len(RANKS))

_STATE_OF_HAND = {hand: state for state, hand in enumerate(HANDS)}


def state_with(cards: int, hard: int, has_ace: bool) -> int:
    """Return the state of this many cards, whose total is `hard` when every ace counts 1."""
    if cards < 2:
        return EMPTY + min(hard, len(RANKS))
    soft = has_ace and hard < 12
    total = hard + 10 * soft
    return _STATE_OF_HAND.get(HandState(total, soft, total == 21 and cards == 2), BUSTED)


def _after(state: int, rank: int) -> int:
    if state == BUSTED:
        return BUSTED
    if state >= EMPTY:
        cards, hard, has_ace = min(state - EMPTY, 1), state - EMPTY, state == ONE_CARD
    else:
        total, has_ace, _ = HANDS[state]
        cards, hard = 2, total - 10 * has_ace
    return state_with(cards + 1, hard + rank + 1, has_ace or rank == 0)


AFTER = tuple(tuple(_after(state, rank) for rank in RANKS) for state in STATES)
"""The state that one more card leads to, as `AFTER[state][rank]`."""


def state_of(cards: bytes | bytearray) -> int:
    state = EMPTY
    for card in cards:
        state = AFTER[state][RANK_OF[card]]
    return state


def chart_moves(rules: RuleSet, state: int) -> tuple[Move, ...]:
    """Return the legal moves that a chart chooses from.

    A chart ignores `hit_on_21`, because the extra move that it allows is never the best.
    """
    return Game(rules=rules).legal_moves(HANDS[state].total)


@cache
def may_draw(state: int) -> bool:
    """Return whether a chart may hit in this state."""
    return state < BUSTED and HIT in chart_moves("classic", state)


def dealer_draws(state: int) -> bool:
    return state >= EMPTY or (state < NATURAL and HANDS[state].total < 17)


def strength(state: int) -> int:
    """Rank a finished hand: a bust is 0, any total under 17 is 16, and a natural is 22."""
    if state == BUSTED:
        return 0
    return 22 if state == NATURAL else max(HANDS[state].total, 16)


def showdown(player: int, dealer: int, natural_pays: float = 1.5) -> float:
    """Return what one chip wins, given the strengths of the two hands."""
    if player == 0 or player < dealer:
        return -1.0
    if player == dealer:
        return 0.0
    return natural_pays if player == 22 else 1.0


Chart: TypeAlias = dict[HandState, tuple[Move, ...]]
"""Each hand's move against each up card: the ace first, the ten last."""

Mix: TypeAlias = Sequence[Sequence[Mapping[Move, float]]]
"""The share of each move, as `mix[up][state]`. Where there is none, the best move is made."""

FAIR_CHANCES = tuple(count / 52 for count in PER_DECK)

# No card leads to an earlier state of this list, so its reverse is the order of calculation.
_BY_GROWTH = sorted(range(len(HANDS)), key=lambda s: HANDS[s].total - 10 * HANDS[s].soft)
_BACKWARDS = (BUSTED, *reversed(_BY_GROWTH), *STATES[ONE_CARD:], EMPTY)
_DEALER_STEPS = [(state, None if dealer_draws(state) else strength(state)) for state in _BACKWARDS]
_AFTER_EACH_RANK = [itemgetter(*states) for states in AFTER]


def returns_of_moves(
    moves: Sequence[Move], stand: float, hit: float, draw_one: float
) -> dict[Move, float]:
    """Give each of `moves` its return. `draw_one` is the return of taking one card and standing."""
    returns = {STAND: stand, HIT: hit, DOUBLE: 2 * draw_one, SURRENDER: -0.5}
    return {move: returns[move] for move in moves}


class Values:
    """Expected returns of a one-chip bet, under the best play or else by `mix`.

    `standing[player][dealer]`  the return once the player has finished, for the dealer's state
    `moves[up][player]`         what each move returns against that up card's rank
    `playing[up][player]`       the return of the moves that are made there
    `dealing[player]`           the return before the up card is dealt

    The returns are floats. A subclass may use any numbers that can be added and scaled.
    """

    def __init__(
        self,
        rules: RuleSet,
        mix: Mix | None = None,
        *,
        chances: Sequence[float] = FAIR_CHANCES,
        natural_pays: float = 1.5,
    ) -> None:
        game = Game(rules=rules, hit_on_21=True)  # so that a hit on 21 has a cost too
        self._legal = [game.legal_moves(hand.total) for hand in HANDS]
        self._chances = chances
        self.mix = [list(row) for row in mix or [[{}] * len(HANDS)] * len(RANKS)]
        strengths = [strength(state) for state in STATES[:EMPTY]]
        by_strength = {
            mine: self.dealer_average(partial(showdown, mine, natural_pays=natural_pays))
            for mine in set(strengths)
        }
        self.standing = [by_strength[mine] for mine in strengths]
        self.moves: list[list[dict[Move, float]]] = []
        self.playing: list[list[Any]] = []
        for up in RANKS:
            self._solve_against(up)
        self.dealing = self._before_the_up_card(self.playing)

    @property
    def edge(self) -> Any:
        """The return before any card is dealt."""
        return self.dealing[EMPTY]

    @cached_property
    def cards(self) -> tuple[Any, Any]:
        """The mean number of cards in the dealer's hand, and in the player's."""
        dealer = [self._certain(0.0)] * len(STATES)
        for state in filter(dealer_draws, _BACKWARDS):
            dealer[state] = 1 + self._after_a_card(dealer, state)
        draws = [[self._certain(0.0)] * len(STATES) for _ in RANKS]
        for mix, left in zip(self.mix, draws, strict=True):
            for state in reversed(_BY_GROWTH):
                if hits := mix[state].get(HIT):
                    left[state] = hits * (1 + self._after_a_card(left, state))
                left[state] = left[state] + mix[state].get(DOUBLE, 0)
        return dealer[EMPTY], 2 + self._before_the_up_card(draws)[EMPTY]

    def dealer_average(self, worth: Callable[[int], float]) -> list[Any]:
        """Return, for each state of the dealer's, the mean `worth` of its final strength."""
        means = [0.0] * len(STATES)
        for state, final in _DEALER_STEPS:
            means[state] = (
                self._after_a_card(means, state) if final is None else self._certain(worth(final))
            )
        return means

    def best_move(self, state: int, up: int) -> Move:
        returns = self.moves[up][state]
        return max(returns, key=returns.__getitem__) if may_draw(state) else STAND

    def _certain(self, worth: float) -> Any:
        return worth

    def _mean(self, by_rank: Sequence[Any]) -> Any:
        return sum(map(mul, self._chances, by_rank))

    def _after_a_card(self, worth: list[Any], state: int) -> Any:
        return self._mean(_AFTER_EACH_RANK[state](worth))

    def _solve_against(self, up: int) -> None:
        stand = [by_dealer[ONE_CARD + up] for by_dealer in self.standing]
        playing, mix = stand.copy(), self.mix[up]
        moves: list[dict[Move, float]] = [{} for _ in HANDS]
        self.moves.append(moves)
        self.playing.append(playing)
        for state in reversed(_BY_GROWTH):
            legal = self._legal[state]
            draw_one = self._after_a_card(stand, state) if DOUBLE in legal else 0
            hit = self._after_a_card(playing, state)
            returns = moves[state] = returns_of_moves(legal, stand[state], hit, draw_one)
            mix[state] = mix[state] or {self.best_move(state, up): 1.0}
            parts = (share * returns[move] for move, share in mix[state].items())
            playing[state] = sum(parts, self._certain(0.0))

    def _before_the_up_card(self, by_up_card: list[list[Any]]) -> list[Any]:
        means = [0.0] * len(STATES)
        for state in _BACKWARDS:
            if state < EMPTY:
                means[state] = self._mean([by_state[state] for by_state in by_up_card])
            else:
                means[state] = self._after_a_card(means, state)
        return means


@cache
def best_values(rules: RuleSet) -> Values:
    return Values(rules)


def best_chart(rules: RuleSet) -> Chart:
    """Return the best moves for hard 4 to 21, soft 12 to 21 and a natural, in that order."""
    values = best_values(rules)
    return {
        hand: tuple(values.best_move(state, up) for up in RANKS) for state, hand in enumerate(HANDS)
    }
