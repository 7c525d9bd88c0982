"""The exact value of every position when cards come from an infinite deck, and the best chart.

Every hand, a player's or the dealer's, is one of 41 numbered states. Values are computed for those.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from operator import itemgetter, mul
from typing import NamedTuple, TypeAlias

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

FAIR_CHANCES = tuple(count / 52 for count in PER_DECK)

# No card leads to an earlier state of this list, so its reverse is the order of calculation.
_BY_GROWTH = sorted(range(len(HANDS)), key=lambda s: HANDS[s].total - 10 * HANDS[s].soft)
_BACKWARDS = (BUSTED, *reversed(_BY_GROWTH), *STATES[ONE_CARD:], EMPTY)
# The hands of 21 come last: `hit_on_21` can take a soft one back to any hard total.
_PLAYER_STEPS = [(state, may_draw(state)) for state in sorted(_BY_GROWTH, key=may_draw)[::-1]]
_DEALER_STEPS = [(state, None if dealer_draws(state) else strength(state)) for state in _BACKWARDS]
_AFTER_EACH_RANK = [itemgetter(*states) for states in AFTER]


def returns_of_moves(
    moves: Sequence[Move], stand: float, hit: float, draw_one: float
) -> dict[Move, float]:
    """Give each of `moves` its return. `draw_one` is the return of taking one card and standing."""
    returns = {STAND: stand, HIT: hit, DOUBLE: 2 * draw_one, SURRENDER: -0.5}
    return {move: returns[move] for move in moves}


class Values:
    """Expected returns of a one-chip bet, under the best play or else by `chart`.

    `standing[player][dealer]`  the return once the player has finished, for the dealer's state
    `moves[up][player]`         what each move returns against that up card's rank
    `playing[up][player]`       the return of the move that is chosen there
    `dealing[player]`           the return before the up card is dealt
    """

    def __init__(
        self,
        rules: RuleSet,
        *,
        chances: Sequence[float] = FAIR_CHANCES,
        chart: Chart | None = None,
        natural_pays: float = 1.5,
    ) -> None:
        game = Game(rules=rules, hit_on_21=True)  # so that a hit on 21 has a cost too
        self._legal = [game.legal_moves(hand.total) for hand in HANDS]
        self._chances = chances
        self._chart = chart
        strengths = [strength(state) for state in STATES[:EMPTY]]
        by_strength = {
            mine: self.dealer_average(partial(showdown, mine, natural_pays=natural_pays))
            for mine in set(strengths)
        }
        self.standing = [by_strength[mine] for mine in strengths]
        self.moves: list[list[dict[Move, float]]] = []
        self.playing: list[list[float]] = []
        for up in RANKS:
            self._solve_against(up)
        self.dealing = [0.0] * len(STATES)
        for state in _BACKWARDS:
            if state < EMPTY:
                self.dealing[state] = sum(chances[up] * self.playing[up][state] for up in RANKS)
            else:
                self.dealing[state] = self._after_a_card(self.dealing, state)

    @property
    def edge(self) -> float:
        """The return before any card is dealt."""
        return self.dealing[EMPTY]

    def dealer_average(self, worth: Callable[[int], float]) -> list[float]:
        """Return, for each state of the dealer's, the mean `worth` of its final strength."""
        means = [0.0] * len(STATES)
        for state, final in _DEALER_STEPS:
            means[state] = self._after_a_card(means, state) if final is None else worth(final)
        return means

    def _after_a_card(self, worth: list[float], state: int) -> float:
        mean: float = sum(map(mul, self._chances, _AFTER_EACH_RANK[state](worth)))
        return mean

    def _solve_against(self, up: int) -> None:
        stand = [by_dealer[ONE_CARD + up] for by_dealer in self.standing]
        playing = stand.copy()
        moves: list[dict[Move, float]] = [{} for _ in HANDS]
        for state, has_a_choice in _PLAYER_STEPS:
            hit, draw_one = self._after_a_card(playing, state), self._after_a_card(stand, state)
            returns = returns_of_moves(self._legal[state], stand[state], hit, draw_one)
            moves[state] = returns
            if has_a_choice:
                chosen = self._chart and self._chart[HANDS[state]][up]
                playing[state] = returns[chosen] if chosen else max(returns.values())
        self.moves.append(moves)
        self.playing.append(playing)

    def best_move(self, state: int, up: int) -> Move:
        returns = self.moves[up][state]
        return max(returns, key=returns.__getitem__) if may_draw(state) else STAND


@cache
def best_values(rules: RuleSet) -> Values:
    return Values(rules)


def best_chart(rules: RuleSet) -> Chart:
    """Return the best moves for hard 4 to 21, soft 12 to 21 and a natural, in that order."""
    values = best_values(rules)
    return {
        hand: tuple(values.best_move(state, up) for up in RANKS) for state, hand in enumerate(HANDS)
    }


def chart_edge(rules: RuleSet, chart: Chart, decks: int) -> float:
    """Compute the edge of playing by `chart` from a full shoe, ignoring terms in 1 / decks².

    A card drawn from a finite shoe makes its own rank scarcer. To first order, that changes the
    infinite deck's edge by its curvature in the share of each rank, over twice the cards.
    """
    step = 0.001

    def edge(rank: int, shift: float) -> float:
        chances = [p + shift * ((other == rank) - p) for other, p in enumerate(FAIR_CHANCES)]
        return Values(rules, chances=chances, chart=chart).edge

    infinite = edge(0, 0)
    # The slopes cancel in this mean, so one step to one side is enough.
    bend = sum(p * (edge(rank, step) - infinite) for rank, p in enumerate(FAIR_CHANCES))
    return infinite - bend / step**2 / (52 * decks)


@cache
def best_edge(game: Game) -> float:
    """Return the best chart's edge from a full shoe of this game. Only a counter does better."""
    return round(chart_edge(game.rules, best_chart(game.rules), game.decks), 5)
