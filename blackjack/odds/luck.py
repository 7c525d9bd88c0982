"""Scores a logged game with its luck taken out, in bulk. docs/skill.md gives the method."""

import zlib
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from blackjack.game.rules import DOUBLE, HIT, STAND, SURRENDER, RuleSet
from blackjack.game.table import NO_ANSWER, Table
from blackjack.odds.decisions import CELLS, Decisions
from blackjack.odds.estimates import Skill, Sums
from blackjack.odds.game_arrays import (
    LANES,
    LARGEST_BET,
    Cards,
    Floats,
    GameArrays,
    Hands,
    Ints,
    spread,
    state,
)
from blackjack.odds.values import (
    AFTER,
    BUSTED,
    EMPTY,
    HANDS,
    ONE_CARD,
    RANKS,
    STATES,
    Values,
    best_values,
)

# A moment is a position that waits for a card. Each kind takes a block of rows in `_Worth.next`.
_SURRENDERED = BUSTED + 1  # one more way for a player's hand to end
_POSITIONS = len(HANDS) * len(RANKS)
_DEALING = 0  # + the player's state; with two cards, the up card is awaited
_HITTING = _DEALING + len(STATES)  # + position
_DOUBLING = _HITTING + _POSITIONS  # + position
_STANDING = _DOUBLING + _POSITIONS  # + the player's end * len(STATES) + the dealer's state

# Values are rounded to 1 / _GRID. Their sums are then exact in 32 bits, in any order of addition.
_GRID = 2**14
_HIT, _DOUBLE, _STAND, _SURRENDER = map(int, (HIT, DOUBLE, STAND, SURRENDER))


class _Worth:
    """Each position's value, in two layers: for one chip, and what rounding costs an odd bet."""

    def __init__(self, rules: RuleSet) -> None:
        exact, exact_end = self._tabulate(best_values(rules), -0.5)
        rounded, rounded_end = self._tabulate(Values(rules, natural_pays=1.0), -1.0)
        self.end = np.array([exact_end, exact_end - rounded_end])
        self.next = np.zeros((2, len(exact), LANES), np.float32)
        self.next[:, :, : len(RANKS)] = np.round(np.array([exact, exact - rounded]) * _GRID) / _GRID
        self.rounds_off: NDArray[np.bool_] = np.ptp(self.next[1, :, : len(RANKS)], axis=1) > 0

    @staticmethod
    def _tabulate(values: Values, surrender: float) -> tuple[Floats, Floats]:
        after = np.array(AFTER)
        standing = np.array([*values.standing, [surrender] * len(STATES)])
        playing = np.array(values.playing)
        stood = standing[:, ONE_CARD:].T
        blocks = [
            playing.T,
            np.array(values.dealing)[after[EMPTY:]],
            playing[:, after[: len(HANDS)]].swapaxes(0, 1),
            stood[:, after[: len(HANDS)]].swapaxes(0, 1),
            standing[:, after],
        ]
        return np.concatenate([block.reshape(-1, len(RANKS)) for block in blocks]), standing.ravel()


_worth = cache(_Worth)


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


class ScoredGame:
    """A game's settled hands, scored with their luck taken out.

    It scores the table's log at once. With `in_parts` it starts empty, and you call `add_log` for
    each part. The figures are the same to the last bit, however the log is divided.
    """

    def __init__(self, table: Table, *, in_parts: bool = False) -> None:
        self._game = table.game
        self._seats = len(table.places)
        self._rounds = 0
        self._shoes = np.zeros(self._seats, np.int64)
        self._sums = np.zeros((3, 5, self._seats))  # (x, xx, xn), (hands and 4 sums), seat
        self._counts = np.zeros(self._seats * CELLS, np.int64)
        self._gains = [_Gains() for _ in table.places]
        if not in_parts:
            self.add_log(table)

    def add_log(self, table: Table) -> None:
        """Score the table's log, which must follow on from the one that was added last."""
        arrays = GameArrays(table, self._rounds)
        self._rounds = table.rounds_settled
        settled = arrays.hands.last_move != NO_ANSWER
        won = np.empty((4, len(settled)))  # in the order of Skill's sums
        for part, hands, cards in arrays.batches():
            self._score(hands, cards, settled[part], won[:, part])
        self._add_by_shoe(arrays, settled, won)
        chips = np.where(settled, won[3], -arrays.hands.stake)
        for seat, gains in enumerate(self._gains):
            gains.add(chips[arrays.hands.seat == seat])

    def skills(self) -> list[Skill]:
        """Return each seat's skill."""
        skills = []
        for shoes, (hands, *won) in zip(self._shoes.tolist(), self._sums.T.tolist(), strict=True):
            # Ten digits are ample, and halve a stored record.
            short = [Sums(*[float(f"{number:.10g}") for number in three]) for three in won]
            skills.append(Skill(int(hands[0]), shoes, int(hands[1]), *short))
        return skills

    def decisions(self) -> list[Decisions]:
        """Return each seat's counts of moves."""
        by_seat = self._counts.astype("<u4").reshape(self._seats, CELLS)
        return [Decisions.pack(counts.tobytes()) for counts in by_seat]

    def chips_curve(self, seat: int, points: int) -> list[tuple[int, int]]:
        """Return at most `points` evenly spaced (round, chips), from round 0 to the seat's last.

        Fresh chips for a broke player are not counted, so the curve may go below zero.
        """
        gains = self._gains[seat]
        rounds = np.linspace(0, gains.rounds, min(points, gains.rounds + 1))
        picks = rounds.round().astype(np.int64)
        start = min(self._game.chips, LARGEST_BET)
        pairs = zip(picks.tolist(), gains.totals_after(picks).tolist(), strict=True)
        return [(round_, start + int(gain)) for round_, gain in pairs]

    def _add_by_shoe(self, arrays: GameArrays, settled: NDArray[np.bool_], won: Floats) -> None:
        bins = self._seats * arrays.shoes
        group = arrays.hands.seat * arrays.shoes + arrays.hands.shoe
        group[~settled] = bins
        by_shoe = np.array([np.bincount(group, x, bins + 1) for x in (None, *won)], float)
        by_shoe = by_shoe[:, :bins].reshape(-1, self._seats, arrays.shoes)
        n = by_shoe[0]
        terms = np.array([by_shoe, by_shoe * by_shoe, by_shoe * n])
        terms[..., 0] += self._sums
        # cumsum adds in order, where the last bits of sum depend on the processor.
        self._sums = terms.cumsum(axis=3)[..., -1]
        self._shoes += (n > 0).sum(axis=1)

    def _score(self, hands: Hands, cards: Cards, settled: NDArray[np.bool_], won: Floats) -> None:
        worth, before = _worth(self._game.rules), cards.weight_before
        count = len(settled)
        each = np.arange(count)
        doubled = hands.last_move == _DOUBLE
        up = cards.ranks[hands.up_at]
        dealt = cards.weight(hands.first_at, 2)

        drawer, drawn_at = spread(hands.draws_at, hands.draws)
        draws_end = hands.draws_at + hands.draws
        offset = dealt - before[hands.draws_at]
        position = state(offset[drawer] + before[drawn_at]) * len(RANKS) + up[drawer]
        doubling = drawn_at == (draws_end * doubled - 1)[drawer]
        drawing = position + _POSITIONS * doubling
        final = state(offset + before[draws_end])
        end = _STANDING + np.where(hands.last_move == _SURRENDER, _SURRENDERED, final) * len(STATES)

        # The dealer's cards count for every hand of the round.
        facing, dealer_at = spread(hands.dealer_draws_at, hands.dealer_draws)
        offset = cards.weight(hands.up_at, 2) - before[hands.dealer_draws_at]
        dealer_final = state(offset + before[hands.dealer_draws_at + hands.dealer_draws])

        # A card's owner is its hand's index, plus `count` if it counts for the final stake.
        moments, at, owners = (
            np.concatenate(column)
            for column in zip(
                (np.full(count, _DEALING + EMPTY), hands.first_at, each),
                (_DEALING + ONE_CARD + cards.ranks[hands.first_at], hands.first_at + 1, each),
                (_DEALING + state(dealt), hands.up_at, each),
                (_HITTING + drawing, drawn_at, drawer + count * doubling),
                (end + ONE_CARD + up, hands.up_at + 1, each + count),
                (
                    end[facing] + state(offset[facing] + before[dealer_at]),
                    dealer_at,
                    facing + count,
                ),
                strict=True,
            )
        )
        surprise = _surprise(worth.next[0], moments, cards, at)
        early, late = np.bincount(owners, surprise, 2 * count).reshape(2, count)
        some = worth.rounds_off[moments].nonzero()[0]
        surprise = _surprise(worth.next[1], moments[some], cards, at[some])
        rounding_luck = np.bincount(owners[some] % count, surprise, count)

        result, rounding = worth.end.take(end - _STANDING + dealer_final, axis=1)
        odd = hands.bet != 2 * np.floor(hands.bet / 2)
        times = 1.0 + doubled
        won[2] = times * result
        won[3] = hands.stake * result - odd * rounding
        won[0] = won[2] - early - times * late
        won[1] = won[3] - hands.bet * early - hands.stake * late + odd * rounding_luck

        # A move's block among the cells is -1 - move. A hand that ended in a fault is left out.
        cells = hands.seat * CELLS
        stopped = (hands.last_move == _STAND) | (hands.last_move == _SURRENDER)
        stops = cells + (-1 - hands.last_move) * _POSITIONS + final * len(RANKS) + up
        draws = cells[drawer] + (-1 - _HIT) * _POSITIONS + drawing
        made = np.concatenate((stops[stopped], draws[settled[drawer]]))
        self._counts += np.bincount(made, minlength=len(self._counts))


def _surprise(worth: NDArray[np.float32], moments: Ints, cards: Cards, at: Ints) -> Floats:
    """Compute each card's luck: its value, minus the mean value of the cards that were unseen."""
    counts, sizes = cards.pools(at)
    pooled: Floats = np.einsum("ij,ij->i", worth.take(moments, axis=0), counts)
    return worth.take(moments * LANES + cards.ranks[at]) - pooled / sizes
