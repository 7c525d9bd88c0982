"""The exact value of every position when cards come from an infinite deck, and the best chart.

The house player loads this file without site-packages, so it must import no library.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial
from operator import itemgetter, mul, truediv
from typing import Any, TypeAlias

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
    RuleSet,
    situation_of,
)
from blackjack.odds.positions import (
    ACE_RANK,
    AFTER,
    BUSTED,
    EMPTY,
    HANDS,
    NATURAL,
    ONE_CARD,
    PER_DECK,
    RANKS,
    STATES,
    TEN_RANK,
    Position,
    dealer_draws,
    positions_of,
    ruled_out_by_peek,
)

SURRENDERED = BUSTED + 1
"""One more way for a player's hand to end, after the states in which it can stand or bust."""

NATURAL_STRENGTH = 22


def strength(state: int) -> int:
    """Rank a finished hand: a bust is 0, any total under 17 is 16, and a natural is 22."""
    if state == BUSTED:
        return 0
    return NATURAL_STRENGTH if state == NATURAL else max(HANDS[state].total, 16)


def showdown(player: int, dealer: int, natural_pays: float) -> float:
    """Return what one chip wins, given the strengths of the two hands."""
    if player == 0 or player < dealer:
        return -1.0
    if player == dealer:
        return 0.0
    return natural_pays if player == NATURAL_STRENGTH else 1.0


def surrendered(rules: RuleSet, dealer: int) -> float:
    """Return what one chip wins after a surrender, given the strength of the dealer's hand."""
    return -1.0 if dealer == NATURAL_STRENGTH and rules.surrender == "late" else -0.5


Mix: TypeAlias = Sequence[Sequence[Mapping[Move, float]]]
"""The share of each move, as `mix[up][position]`. Where there is none, the best move is made."""

FAIR_CHANCES = tuple(count / 52 for count in PER_DECK)

# No card leads to an earlier state of this list, so its reverse is the order of calculation.
_BY_GROWTH = sorted(range(len(HANDS)), key=lambda s: HANDS[s].total - 10 * HANDS[s].soft)
_BACKWARDS = (BUSTED, *reversed(_BY_GROWTH), *STATES[ONE_CARD:], EMPTY)
_AFTER_EACH_RANK = [itemgetter(*states) for states in AFTER]


class Values:
    """Expected returns of a one-chip bet, under the best play or else by `mix`.

    `standing[end][dealer]`   the return once the player has finished, for the dealer's state
    `moves[up][position]`     what each move returns against that up card's rank
    `playing[up][position]`   the return of the moves that are made there
    `dealt[up][position]`     the same before insurance and the peek, for a round's first position
    `edge`                    the return before any card is dealt

    Where the dealer peeks, `standing`, `moves` and `playing` are for a peek that found no natural.
    The returns are floats. A subclass may use any numbers that can be added and scaled.
    """

    def __init__(
        self,
        rules: RuleSet,
        mix: Mix | None = None,
        *,
        chances: Sequence[float] = FAIR_CHANCES,
        natural_pays: float | None = None,
    ) -> None:
        self.rules, self.positions = rules, positions_of(rules)
        self._chances = chances
        self.mix = [list(row) for row in mix or [[{}] * len(self.positions.all)] * len(RANKS)]
        pays = partial(showdown, natural_pays=natural_pays or truediv(*rules.natural_odds))
        strengths = [strength(state) for state in STATES[:EMPTY]]
        by_strength = {mine: self.dealer_average(partial(pays, mine)) for mine in set(strengths)}
        self.standing = [by_strength[mine] for mine in strengths]
        self.standing.append(self.dealer_average(partial(surrendered, rules)))
        self.moves: list[list[dict[Move, Any]]] = [[{} for _ in row] for row in self.mix]
        self.playing: list[list[Any]] = [[None] * len(row) for row in self.mix]
        for up in RANKS:
            self._solve_against(up)
        self.dealt = self._before_the_peek(
            self.playing, lambda state: self.standing[state][NATURAL]
        )
        if (insurance := self.positions.insurance) is not None:
            gain = self.playing[ACE_RANK][insurance]
            self.dealt[ACE_RANK] = {at: worth + gain for at, worth in self.dealt[ACE_RANK].items()}
        self.two_cards, self.one_card, self.edge = self._before_the_up_card(self.dealt)

    @cached_property
    def cards(self) -> tuple[Any, Any]:
        """The mean number of cards in the dealer's hand, and in the player's, without resplits."""
        zero = self._certain(0.0)
        dealer = [zero] * len(STATES)
        for state in _BACKWARDS:
            if dealer_draws(state, self.rules):
                dealer[state] = 1 + self._after_a_card(dealer, state)
        draws = self._before_the_peek([self._draws(mix) for mix in self.mix], lambda _: zero)
        return dealer[EMPTY], 2 + self._before_the_up_card(draws)[-1]

    def dealer_average(self, worth: Callable[[int], float]) -> list[Any]:
        """Return, for each state of the dealer's, the mean `worth` of its final strength."""
        means = [0.0] * len(STATES)
        for state in _BACKWARDS:
            if not dealer_draws(state, self.rules):
                means[state] = self._certain(worth(strength(state)))
            elif (ruled_out := ruled_out_by_peek(state - ONE_CARD, self.rules)) is None:
                means[state] = self._after_a_card(means, state)
            else:
                means[state] = self._mean_without(_AFTER_EACH_RANK[state](means), ruled_out)
        return means

    def best_move(self, position: Position, up: int) -> Move:
        returns = self.moves[up][self.positions.index[position]]
        return max(returns, key=returns.__getitem__)

    def _certain(self, worth: float) -> Any:
        return worth

    def _usual(self, worth: Any) -> Any:
        """Return a value as a float, for cards that come by `chances`."""
        return worth

    def _mean(self, by_rank: Sequence[Any]) -> Any:
        return sum(map(mul, self._chances, by_rank))

    def _mean_without(self, by_rank: Sequence[Any], rank: int) -> Any:
        """Return the mean over all ranks but one.

        That is the worth which, put in this rank's place, is also the mean over all of them.
        """

        def mean_with(worth: float) -> Any:
            return self._mean([*by_rank[:rank], self._certain(worth), *by_rank[rank + 1 :]])

        chance = self._chances[rank]
        usual = self._usual(mean_with(0.0)) / (1 - chance)
        return (mean_with(usual) - chance * self._certain(usual)) / (1 - chance)

    def _after_a_card(self, worth: Sequence[Any], state: int) -> Any:
        return self._mean(_AFTER_EACH_RANK[state](worth))

    def _solve_against(self, up: int) -> None:
        positions, moves, playing = self.positions, self.moves[up], self.playing[up]
        stand = [by_dealer[ONE_CARD + up] for by_dealer in self.standing]

        def solve(index: int, after_a_hit: list[Any]) -> None:
            if moves[index]:
                return
            state, legal = position = positions.all[index]
            if legal == INSURANCE:  # half a chip, which wins two halves under a ten
                wins = [self._certain(1.0 if rank == TEN_RANK else -0.5) for rank in RANKS]
                moves[index] = {YES: self._mean(wins), NO: self._certain(0.0)}
            else:
                returns = moves[index] = {STAND: stand[state]}
                if HIT in legal:
                    returns[HIT] = self._after_a_card(after_a_hit, state)
                if DOUBLE in legal:
                    returns[DOUBLE] = 2 * self._after_a_card(stand, state)
                if SURRENDER in legal:
                    returns[SURRENDER] = stand[SURRENDERED]
            if position.pair is None:
                self._choose(up, index)

        after_a_hit = [stand.copy(), stand.copy()]
        for later, worth in zip(positions.later, after_a_hit, strict=True):
            for state in reversed(_BY_GROWTH):
                solve(later[state], worth)
                worth[state] = playing[later[state]]
        for index in range(len(positions.all)):
            solve(index, after_a_hit[index in positions.after_split])
        pairs = {at: each.pair for at, each in enumerate(positions.all) if each.pair is not None}
        splits = {rank: self._split(up, rank) for rank in set(pairs.values())}
        for index, rank in pairs.items():
            moves[index][SPLIT] = splits[rank]
            self._choose(up, index)

    def _choose(self, up: int, index: int) -> None:
        returns, mix = self.moves[up][index], self.mix[up]
        mix[index] = mix[index] or {max(returns, key=returns.__getitem__): 1.0}
        parts = (share * returns[move] for move, share in mix[index].items())
        self.playing[up][index] = sum(parts, self._certain(0.0))

    def _split(self, up: int, rank: int) -> Any:
        """Compute the return of a first split. A pair's `moves` do not have that one yet."""
        positions, playing = self.positions, self.playing[up]

        @cache
        def worth(waiting: int, hands: int) -> Any:
            """Compute the return of the hands that wait for a second card, of so many in all."""
            if not waiting:
                return self._certain(0.0)
            rest = worth(waiting - 1, hands)
            opening = positions.opening[situation_of(hands, True)][rank]
            by_rank = [rest if playing[at] is None else rest + playing[at] for at in opening]
            if positions.all[pair := opening[rank]].pair is not None:
                returns = {move: rest + gain for move, gain in self.moves[up][pair].items()}
                returns[SPLIT] = worth(waiting + 1, hands + 1)
                mix = self.mix[up][pair] or {max(returns, key=returns.__getitem__): 1.0}
                by_rank[rank] = sum(share * returns[move] for move, share in mix.items())
            return self._mean(by_rank)

        return worth(2, 2)

    def _draws(self, mix: Sequence[Mapping[Move, float]]) -> list[Any]:
        """Compute the mean number of cards that the player takes from each position."""
        positions, zero = self.positions, self._certain(0.0)
        after_a_hit = [zero] * len(STATES)

        def unsplit(index: int) -> Any:
            hits, state = mix[index].get(HIT), positions.all[index].state
            by_hits = hits * (1 + self._after_a_card(after_a_hit, state)) if hits else zero
            return by_hits + mix[index].get(DOUBLE, 0)

        for state in reversed(_BY_GROWTH):
            after_a_hit[state] = unsplit(state)
        draws = [*after_a_hit[: len(HANDS)], *map(unsplit, range(len(HANDS), len(mix)))]

        def with_split(index: int) -> Any:
            if (rank := positions.all[index].pair) is None or SPLIT not in mix[index]:
                return draws[index]
            each = [1 + draws[at] for at in positions.opening[situation_of(2, True)][rank]]
            return draws[index] + mix[index][SPLIT] * 2 * self._mean(each)

        return [with_split(index) for index in range(len(mix))]

    def _before_the_peek(
        self, after: list[list[Any]], at_a_natural: Callable[[int], Any]
    ) -> list[dict[int, Any]]:
        """Give each first position its worth, where a natural may end the round at once."""
        firsts = {index for row in self.positions.opening[0] for index in row}

        def worth(up: int, index: int) -> Any:
            if (natural := ruled_out_by_peek(up, self.rules)) is None:
                return after[up][index]
            ended = at_a_natural(self.positions.all[index].state)
            return self._mean([ended if rank == natural else after[up][index] for rank in RANKS])

        return [{index: worth(up, index) for index in firsts} for up in RANKS]

    def _before_the_up_card(self, dealt: list[dict[int, Any]]) -> tuple[Any, Any, Any]:
        """Return the means with two cards and with one, by their ranks, and with none."""
        means = {index: self._mean([by_up[index] for by_up in dealt]) for index in dealt[0]}
        two_cards = [[means[index] for index in row] for row in self.positions.opening[0]]
        one_card = [self._mean(row) for row in two_cards]
        return two_cards, one_card, self._mean(one_card)


@cache
def best_values(rules: RuleSet) -> Values:
    return Values(rules)
