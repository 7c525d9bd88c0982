"""Takes the luck out of one seat's hands, in bulk. docs/skill.md gives the method."""

from functools import cache

import numpy as np

from blackjack.game.moves import DOUBLE, HIT, SPLIT, SURRENDER, YES, RuleSet
from blackjack.game.rules import Game
from blackjack.odds.decisions import cells_for
from blackjack.odds.game_arrays import Hands, spread
from blackjack.odds.pools import (
    ONE_MORE_CARD,
    WEIGHT,
    Cards,
    Floats,
    Ints,
    Pools,
    Singles,
    state,
)
from blackjack.odds.positions import (
    ACE_RANK,
    BUSTED,
    FIRST_SPLIT,
    NATURAL,
    ONE_CARD,
    RANKS,
    STATES,
    TEN_RANK,
    positions_of,
)
from blackjack.odds.values import SURRENDERED
from blackjack.odds.worth import (
    DEALT,
    DOUBLING,
    FIRST_CARD,
    HITTING,
    PEEK_UNDER_ACE,
    PEEK_UNDER_TEN,
    SECOND_CARD,
    SPLIT_CARD,
    STANDING,
    WHEN_DEALT,
    Worth,
    payouts_of,
)

_HIT, _DOUBLE, _SURRENDER, _SPLIT, _YES = map(int, (HIT, DOUBLE, SURRENDER, SPLIT, YES))


class PlayedHands:
    """Settled hands, as the moments that they went through and the cards that came there.

    `firsts` are the indexes of the hands that were dealt, and that no split made.
    """

    def __init__(self, game: Game, hands: Hands, cards: Cards) -> None:
        self._game, self._hands, self._cards = game, hands, cards
        self._rules = rules = game.rule_set
        before, count, last = cards.weight_before, len(hands.bet), hands.last_move
        self._is_first = is_first = hands.situation < FIRST_SPLIT
        self.firsts = firsts = is_first.nonzero()[0]
        splits = (~is_first).nonzero()[0]
        self._doubled = last == _DOUBLE
        self._up = up = cards.ranks[hands.up_at]
        one, two = cards.ranks[hands.first_at], cards.ranks[hands.second_at]
        opening = _position_arrays(rules)[0]
        self._opening = opening[hands.situation, one, two]
        # Not `_opening`: insurance can change what a seat can afford, and it comes after the deal.
        self._dealt = DEALT + WHEN_DEALT * opening[0, one, two]

        drawer, drawn_at = spread(hands.draws_at, hands.draws)
        self._drawer = drawer
        draws_end = hands.draws_at + hands.draws
        # A split hand counts as one card longer, so that its 21 is no natural.
        offset = WEIGHT[one] + WEIGHT[two] + ONE_MORE_CARD * ~is_first - before[hands.draws_at]
        self._drawing = state(offset[drawer] + before[drawn_at])
        self._is_first_draw = drawn_at == hands.draws_at[drawer]
        self._doubling = doubling = drawn_at == (draws_end * self._doubled - 1)[drawer]
        self._final = final = state(offset + before[draws_end])
        surrendered = last == _SURRENDER
        end = STANDING + np.where(surrendered, SURRENDERED, final) * len(STATES)
        self._stood = end + ONE_CARD + up

        offset = before[hands.up_at + 2] - before[hands.up_at] - before[hands.dealer_draws_at]
        self._round_end = hands.dealer_draws_at + hands.dealer_draws
        self._dealer = state(offset + before[self._round_end])
        self._showdown = end - STANDING + self._dealer
        self._ended_at_peek = (self._dealer == NATURAL) & rules.peek
        peeked = (is_first & ((up == ACE_RANK) | (up == TEN_RANK)) & rules.peek).nonzero()[0]

        # The dealer's cards, from the hole card on, count for each hand that is still open.
        is_open = (final != BUSTED) & (last != _SPLIT) & ~self._ended_at_peek
        is_open &= ~surrendered | (rules.surrender == "late")
        waiting = is_open.nonzero()[0]
        facing, dealer_at = spread(hands.dealer_draws_at, hands.dealer_draws * is_open)

        draws = np.where(doubling, DOUBLING, HITTING) + self._drawing * len(RANKS) + up[drawer]
        hands_over_two = (hands.situation[splits] - FIRST_SPLIT) // 2
        split_cards = (hands_over_two * len(RANKS) + one[splits]) * len(RANKS) + up[splits]
        peeks = np.where(up[peeked] == ACE_RANK, PEEK_UNDER_ACE, PEEK_UNDER_TEN)
        dealers = end[facing] + state(offset[facing] + before[dealer_at])
        # A card's owner is its hand's index, plus `count` if it counts for the final stake.
        self._moments, self._at, self._owners = (
            np.concatenate(column)
            for column in zip(
                (self._dealt[peeked] + peeks, hands.up_at[peeked] + 1, peeked),
                (np.full(len(firsts), FIRST_CARD), hands.first_at[firsts], firsts),
                (SECOND_CARD + one[firsts], hands.second_at[firsts], firsts),
                (self._dealt[firsts], hands.up_at[firsts], firsts),
                (SPLIT_CARD + split_cards, hands.second_at[splits], splits),
                (draws, drawn_at, drawer + count * doubling),
                (self._stood[waiting], hands.up_at[waiting] + 1, waiting + count),
                (dealers, dealer_at, facing + count),
                strict=True,
            )
        )
        self._is_peek = np.arange(len(self._at)) < len(peeked)

    def won(self, worth: Worth) -> list[Floats]:
        """Return what each round won: at one chip and at its own bet, without luck and with it."""
        hands, payouts, count = self._hands, payouts_of(self._rules), len(self._up)
        luck = self._luck_of_cards(worth, slice(None))
        early, late = np.bincount(self._owners, luck, 2 * count).astype(float).reshape(2, count)
        if worth.follows_the_pool:
            early += self._is_first * self._luck_of_later_rounds(worth)
            if self._rules.split_hands > 1 or hands.seated.max() > 1:
                before_moving, after_moving = self._luck_of_other_hands(worth)
                early += self._is_first * before_moving
                late += after_moving

        result = payouts.result.take(self._showdown)
        times = (1.0 + self._doubled) * (hands.last_move != _SPLIT)
        flat, chips = times * result, hands.stake * result
        chips_luck = hands.bet * early + hands.stake * late
        for rounding in payouts.roundings:
            if (over := hands.bet - rounding.unit * np.floor(hands.bet / rounding.unit)).any():
                some = rounding.matters[self._moments].nonzero()[0]
                luck = self._luck_of_cards(rounding.worth, some)
                chips -= over * rounding.result.take(self._showdown)
                chips_luck -= over * np.bincount(self._owners[some] % count, luck, count)
        won = [flat - early - times * late, chips - chips_luck, flat, chips]
        if self._rules.insurance:
            self._add_insurance(won)
        if len(self.firsts) < count:
            round_ = self._is_first.cumsum() - 1
            won = [np.bincount(round_, column).astype(float) for column in won]
        return won

    def round_values(self, worth: Worth) -> Floats:
        """Return how much better each round was, before its deal, than one from a full shoe."""
        start = self._hands.round_at[self.firsts]
        return self._cards.undealt(start, start).mean(worth.slopes_now[FIRST_CARD])

    def move_counts(self) -> Ints:
        """Count the moves, in the order of `Decisions`."""
        hands, last, drawer = self._hands, self._hands.last_move, self._drawer
        positions, later = positions_of(self._rules), _position_arrays(self._rules)[1]
        is_split = (~self._is_first).view(np.uint8)

        def cells(move: Ints, position: Ints | int, up: Ints | int) -> Ints:
            return np.asarray(((-1 - move) * len(positions.all) + position) * len(RANKS) + up, int)

        drawing = later[is_split[drawer], self._drawing]
        drawing = np.where(self._is_first_draw, self._opening[drawer], drawing)
        stops = ((last != _HIT) & (last != _DOUBLE) & ~self._ended_at_peek).nonzero()[0]
        stopping = later[is_split[stops], self._final[stops]]
        stopping = np.where(hands.draws[stops], stopping, self._opening[stops])
        made = [
            cells(np.where(self._doubling, _DOUBLE, _HIT), drawing, self._up[drawer]),
            cells(last[stops], stopping, self._up[stops]),
        ]
        if positions.insurance is not None:
            answers = hands.insurance[self.firsts]
            made.append(cells(answers[answers != 0], positions.insurance, ACE_RANK))
        return np.bincount(np.concatenate(made), minlength=cells_for(self._rules))

    def _add_insurance(self, won: list[Floats]) -> None:
        """Add each side bet. Without its luck, it wins what the share of tens in the pool gives."""
        hands = self._hands
        some = ((hands.insurance == _YES) & self._is_first).nonzero()[0]
        pools = self._cards.pools(hands.up_at[some] + 1, np.ones(len(some), np.bool_))
        expected = 3 * (pools.counts[:, TEN_RANK] / pools.sizes) - 1
        real = 3.0 * (self._dealer[some] == NATURAL) - 1
        stake = np.floor(hands.bet[some] / 2)
        gains = (expected / 2, stake * expected, real / 2, stake * real)
        for column, gain in zip(won, gains, strict=True):
            column[some] += gain

    def _luck_of_cards(self, worth: Worth, some: slice | Ints) -> Floats:
        at = self._at[some]
        pools = self._cards.pools(at, self._is_peek[some])
        return _luck_of_cards(worth, self._moments[some], pools, self._cards.ranks[at])

    def _luck_of_later_rounds(self, worth: Worth) -> Floats:
        """Compute what each round's cards did to the rounds that its shoe has still to give."""
        game, hands, (dealers, own) = self._game, self._hands, worth.cards
        spare = self._cards.left_at(hands.round_at) - game.reshuffle_below + 0.5
        expected = spare / (dealers + own * hands.seated) - 0.5
        to_come = np.minimum(np.maximum(expected, 0), game.rounds - hands.round)
        slopes = worth.slopes_now[FIRST_CARD]
        luck: Floats = to_come * self._drift(slopes, hands.round_at, self._round_end)
        return luck

    def _luck_of_other_hands(self, worth: Worth) -> tuple[Floats, Floats]:
        """Compute what other hands' cards did to each hand: before its moves, and after them."""
        hands, now = self._hands, worth.slopes_now
        to_move = worth.slopes[self._dealt, :, self._up]
        # The players' draws are shown before the hole card, so each is one place earlier.
        own_draws, dealers_turn = hands.draws_at - 1, hands.dealer_draws_at - 1
        before = (
            self._drift(now[FIRST_CARD], hands.round_at, hands.first_at)
            + self._drift(now.take(self._dealt, axis=0), hands.first_at + 2, hands.up_at)
            + self._drift(to_move, hands.up_at + 1, own_draws)
        )
        stood = now.take(self._stood, axis=0)
        return before, self._drift(stood, own_draws + hands.draws, dealers_turn)

    def _drift(self, slopes: Singles, start: Ints, stop: Ints) -> Floats:
        """Compute the luck of the cards from `start` to `stop`, which change only the pool.

        Taking a random card out of a pool leaves its mean the same on average. So the luck of such
        cards is simply how far they moved the mean.
        """
        undealt, round_at = self._cards.undealt, self._hands.round_at
        return undealt(round_at, stop).mean(slopes) - undealt(round_at, start).mean(slopes)


@cache
def _position_arrays(rules: RuleSet) -> tuple[Ints, Ints]:
    positions = positions_of(rules)
    return np.array(positions.opening), np.array(positions.later)


def _luck_of_cards(worth: Worth, moments: Ints, pools: Pools, ranks: Ints) -> Floats:
    """Compute each card's value, minus the mean value of all the cards that it could have been.

    Each of those is valued in the pool that it would leave.
    """
    came = np.arange(0, len(ranks) * len(RANKS), len(RANKS)) + ranks
    values = worth.next.take(moments, axis=0)
    luck: Floats = values.take(came) - pools.mean(values)
    if worth.follows_the_pool:
        shifts = (pools.counts[:, None] @ worth.slopes.take(moments, axis=0))[:, 0]
        shifts -= worth.own_slopes.take(moments, axis=0)
        luck += (shifts.take(came) - pools.mean(shifts, np.float64)) / np.maximum(
            pools.sizes - 1, 1
        )
    return luck
