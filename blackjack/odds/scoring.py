"""Scores a logged game: each seat's sums over shoes, its counts of moves, and its chips."""

import zlib
from collections.abc import Callable
from itertools import chain

import numpy as np
from msgspec.structs import replace

from blackjack.game.place import NO_ANSWER
from blackjack.game.rules import Game
from blackjack.game.table import Table
from blackjack.odds.decisions import FIRST_LESSON, LESSON_GROWTH, Decisions, cells_for
from blackjack.odds.estimates import Betting, Method, Skill, Sums
from blackjack.odds.game_arrays import LARGEST_BET, GameArrays, Hands
from blackjack.odds.luck import PlayedHands
from blackjack.odds.pools import Cards, Floats, Ints
from blackjack.odds.values import best_values
from blackjack.odds.worth import Worth, payouts_of, worth_of_play

_WIDEST_VALUE = 6  # in percent. A round that is further from the usual value is counted there


class ScoredGame:
    """A game's settled hands, scored with their luck taken out.

    It scores the table's log at once. With `in_parts` it starts empty, and you call `add_log` for
    each part. The figures are the same to the last bit, however the log is divided.

    `learnt` holds the moves that a lone player made in its earlier games. A long game also learns
    from its own earlier shoes. Ask for `with_bets` only if the players are shown every card.
    """

    def __init__(
        self,
        table: Table,
        method: Method = Method.OWN_CHART,
        learnt: Decisions = Decisions(),  # noqa: B008
        *,
        with_bets: bool = False,
        in_parts: bool = False,
    ) -> None:
        self._rounds = 0
        self._next_lesson = FIRST_LESSON
        self.seats = [ScoredSeat(table.game, method, learnt, with_bets) for _ in table.places]
        if not in_parts:
            self.add_log(table)

    def add_log(self, table: Table) -> None:
        """Score the table's log, which must follow on from the one that was added last."""
        arrays = GameArrays(table, self._rounds)
        while self._rounds < table.rounds_settled:
            if self._rounds >= self._next_lesson:
                self._next_lesson *= LESSON_GROWTH
                for seat in self.seats:
                    seat.learn()
            hands, cards = arrays.batch(self._rounds + 1, self._next_lesson)
            self._rounds = int(hands.round[-1])
            for number, seat in enumerate(self.seats):
                seat.add(hands.only((hands.seat == number).nonzero()[0]), cards)


class ScoredSeat:
    """One seat's scores so far. Set `on_rounds` to be given what each round adds to its edge."""

    def __init__(self, game: Game, method: Method, learnt: Decisions, with_bets: bool) -> None:
        self.on_rounds: Callable[[Floats], None] | None = None
        self._game, self._rules = game, game.rule_set
        self._method = method
        self._learnt = self._chart = learnt
        self._shoes = 0
        self._sums = np.zeros((3, 5))  # (x, xx, xn), of the hands and of Skill's four sums
        self._counts = np.zeros(cells_for(self._rules), np.int64)
        self._gains = _Gains()
        self._bets = _Bets(game) if with_bets else None

    def learn(self) -> None:
        """Score the shoes to come by all the moves so far. No shoe may get its own moves."""
        self._chart = Decisions.total([self._learnt, self.decisions()])

    def add(self, hands: Hands, cards: Cards) -> None:
        """Score whole shoes. A hand that ended in a fault is the last, and only loses its stake."""
        lost = -hands.stake[hands.last_move == NO_ANSWER]
        hands = hands.only(slice(len(hands.stake) - len(lost)))
        if len(hands.stake):
            played = PlayedHands(self._game, hands, cards)
            won = played.won(self._worth())
            hands = hands.only(played.firsts)
            by_shoe = _by_shoe(hands, None, *won)
            self._shoes += by_shoe.shape[1]
            self._sums = _plus(self._sums, np.array([by_shoe, by_shoe**2, by_shoe * by_shoe[0]]))
            self._counts += played.move_counts()
            self._gains.add(won[-1])
            if self.on_rounds:
                self.on_rounds(won[0])
            if self._bets:
                best = worth_of_play(self._rules, Decisions())
                self._bets.add(hands, played.round_values(best))
        if len(lost):
            self._gains.add(lost)

    def skill(self) -> Skill:
        hands, *won = self._sums.T.tolist()
        # Ten digits are ample, and halve a stored record.
        edge, chips, raw_edge, raw_chips = (Sums(*[float(f"{n:.10g}") for n in x]) for x in won)
        skill = Skill(int(hands[0]), self._shoes, int(hands[1]), edge, chips, raw_edge, raw_chips)
        betting = self._bets.betting() if self._bets and skill.hands else None
        return replace(skill, betting=betting, after_warm_up=skill if self._learnt.packed else None)

    def decisions(self) -> Decisions:
        return Decisions.pack(self._counts.astype("<u4").tobytes())

    def chips_curve(self, points: int) -> list[tuple[int, int]]:
        """Return at most `points` evenly spaced (round, chips), from round 0 to the seat's last.

        Fresh chips for a broke player are not counted, so the curve may go below zero.
        """
        gains = self._gains
        rounds = np.linspace(0, gains.rounds, min(points, gains.rounds + 1))
        picks = rounds.round().astype(np.int64)
        start = min(self._game.chips, LARGEST_BET)
        pairs = zip(picks.tolist(), gains.totals_after(picks).tolist(), strict=True)
        return [(round_, start + int(gain)) for round_, gain in pairs]

    def _worth(self) -> Worth:
        if self._method is Method.BEST_CHART:
            return payouts_of(self._rules).best_worth
        return worth_of_play(self._rules, self._chart)


class _Bets:
    """The sums of `Betting`, as arrays."""

    def __init__(self, game: Game) -> None:
        self._usual: float = best_values(game.rule_set).edge
        self._sums, self._products = np.zeros(4), np.zeros((4, 4))
        self._by_value = np.zeros((2, 2 * _WIDEST_VALUE + 1))
        self._least = round(100 * self._usual) - _WIDEST_VALUE

    def add(self, hands: Hands, values: Floats) -> None:
        by_shoe = _by_shoe(hands, hands.bet * values, hands.bet, values, None)
        self._sums = _plus(self._sums, by_shoe.copy())
        self._products = _plus(self._products, by_shoe[:, None] * by_shoe)
        percents = np.rint(100 * (self._usual + values)).astype(np.int64)
        bins = (percents - self._least).clip(0, 2 * _WIDEST_VALUE)
        self._by_value += [np.bincount(bins, x, 2 * _WIDEST_VALUE + 1) for x in (None, hands.bet)]

    def betting(self) -> Betting:
        bins = enumerate(self._by_value.T.tolist(), self._least)
        by_value = {value: (int(rounds), chips) for value, (rounds, chips) in bins if rounds}
        return Betting(tuple(self._sums.tolist()), tuple(self._products.ravel().tolist()), by_value)


def _by_shoe(hands: Hands, *columns: Floats | None) -> Floats:
    """Add up each column over each shoe. A column of None counts the hands."""
    shoe = hands.shoe - hands.shoe[0]
    return np.array([np.bincount(shoe, column) for column in columns], float)


def _plus(sums: Floats, terms: Floats) -> Floats:
    """Add the terms along their last axis, in order. The last bits of `sum` vary by processor."""
    terms[..., 0] += sums
    return terms.cumsum(axis=-1)[..., -1]


class _Gains:
    """The chips that one seat won in each round. All but the latest part are kept compressed.

    All rounds are kept, because the length of the game decides which ones a curve shows.
    """

    def __init__(self) -> None:
        self.rounds = 0
        self._earlier: list[bytes] = []
        self._latest: Floats = np.empty(0)

    def add(self, gains: Floats) -> None:
        if len(self._latest):
            self._earlier.append(zlib.compress(self._latest.tobytes(), 3))
        self._latest = gains
        self.rounds += len(gains)

    def totals_after(self, rounds: Ints) -> Floats:
        totals, first, total = np.zeros(len(rounds)), 0, 0.0
        earlier = (np.frombuffer(zlib.decompress(part)) for part in self._earlier)
        for gains in chain(earlier, [self._latest]):
            running = np.append(total, gains).cumsum()
            here = (first < rounds) & (rounds <= first + len(gains))
            totals[here] = running[rounds[here] - first]
            first, total = first + len(gains), running[-1]
        return totals
