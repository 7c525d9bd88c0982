"""Takes the luck out of one seat's hands, in bulk. docs/skill.md gives the method."""

import numpy as np

from blackjack.game.rules import DOUBLE, HIT, STAND, SURRENDER, Game
from blackjack.odds.decisions import CELLS
from blackjack.odds.game_arrays import Cards, Floats, Hands, Ints, spread, state
from blackjack.odds.values import BUSTED, EMPTY, ONE_CARD, RANKS, STATES
from blackjack.odds.worth import (
    DEALING,
    HITTING,
    POSITIONS,
    STANDING,
    SURRENDERED,
    Singles,
    Worth,
    payouts_of,
)

_HIT, _DOUBLE, _STAND, _SURRENDER = map(int, (HIT, DOUBLE, STAND, SURRENDER))


class PlayedHands:
    """Settled hands, as the positions that they went through and the cards that came there."""

    def __init__(self, game: Game, hands: Hands, cards: Cards) -> None:
        self._game, self._hands, self._cards = game, hands, cards
        before, count = cards.weight_before, len(hands.bet)
        each = np.arange(count)
        self._doubled = hands.last_move == _DOUBLE
        self._up = up = cards.ranks[hands.up_at]
        dealt = cards.weight(hands.first_at, 2)
        self._dealt = DEALING + state(dealt)

        drawer, drawn_at = spread(hands.draws_at, hands.draws)
        draws_end = hands.draws_at + hands.draws
        offset = dealt - before[hands.draws_at]
        position = state(offset[drawer] + before[drawn_at]) * len(RANKS) + up[drawer]
        doubling = drawn_at == (draws_end * self._doubled - 1)[drawer]
        self._drawing = position + POSITIONS * doubling
        self._final = final = state(offset + before[draws_end])
        surrendered = hands.last_move == _SURRENDER
        end = STANDING + np.where(surrendered, SURRENDERED, final) * len(STATES)
        self._stood = end + ONE_CARD + up

        # The dealer's cards, from the hole card on, count for each hand that is still open.
        is_open = (final != BUSTED) & ~surrendered
        waiting = is_open.nonzero()[0]
        facing, dealer_at = spread(hands.dealer_draws_at, hands.dealer_draws * is_open)
        offset = cards.weight(hands.up_at, 2) - before[hands.dealer_draws_at]
        self._round_end = hands.dealer_draws_at + hands.dealer_draws
        self._showdown = end - STANDING + state(offset + before[self._round_end])

        # A card's owner is its hand's index, plus `count` if it counts for the final stake.
        self._moments, self._at, self._owners = (
            np.concatenate(column)
            for column in zip(
                (np.full(count, DEALING + EMPTY), hands.first_at, each),
                (DEALING + ONE_CARD + cards.ranks[hands.first_at], hands.first_at + 1, each),
                (self._dealt, hands.up_at, each),
                (HITTING + self._drawing, drawn_at, drawer + count * doubling),
                (self._stood[waiting], hands.up_at[waiting] + 1, waiting + count),
                (
                    end[facing] + state(offset[facing] + before[dealer_at]),
                    dealer_at,
                    facing + count,
                ),
                strict=True,
            )
        )

    def won(self, worth: Worth) -> list[Floats]:
        """Return what each hand won: at one chip and at its own bet, without luck and with it."""
        hands, payouts, count = self._hands, payouts_of(self._game.rules), len(self._up)
        luck = _luck_of_cards(worth, self._moments, self._cards, self._at)
        early, late = np.bincount(self._owners, luck, 2 * count).astype(float).reshape(2, count)
        if worth.follows_the_pool:
            early += self._luck_of_later_rounds(worth)
            if hands.seated.max() > 1:
                before_moving, after_moving = self._luck_of_other_seats(worth)
                early += before_moving
                late += after_moving

        result, times = payouts.result.take(self._showdown), 1.0 + self._doubled
        flat, chips = times * result, hands.stake * result
        chips_luck = hands.bet * early + hands.stake * late
        if (odd := hands.bet != 2 * np.floor(hands.bet / 2)).any():
            some = payouts.rounds_off[self._moments].nonzero()[0]
            luck = _luck_of_cards(
                payouts.rounding_worth, self._moments[some], self._cards, self._at[some]
            )
            chips -= odd * payouts.rounding.take(self._showdown)
            chips_luck -= odd * np.bincount(self._owners[some] % count, luck, count)
        return [flat - early - times * late, chips - chips_luck, flat, chips]

    def round_values(self, worth: Worth) -> Floats:
        """Return how much better each round was, before its deal, than one from a full shoe."""
        start = self._hands.round_at
        return self._cards.pool_mean(worth.slopes_now[DEALING + EMPTY], start, start)

    def move_counts(self) -> Ints:
        """Count the moves, in the order of `Decisions`. A move's block there is -1 - move."""
        last = self._hands.last_move
        stops = (-1 - last) * POSITIONS + self._final * len(RANKS) + self._up
        draws = (-1 - _HIT) * POSITIONS + self._drawing
        made = np.concatenate((stops[(last == _STAND) | (last == _SURRENDER)], draws))
        return np.bincount(made, minlength=CELLS)

    def _luck_of_later_rounds(self, worth: Worth) -> Floats:
        """Compute what each round's cards did to the rounds that its shoe has still to give."""
        game, hands, (dealers, own) = self._game, self._hands, worth.cards
        spare = self._cards.left_at(hands.round_at) - game.reshuffle_below + 0.5
        expected = spare / (dealers + own * hands.seated) - 0.5
        to_come = np.minimum(np.maximum(expected, 0), game.rounds - hands.round)
        slopes = worth.slopes_now[DEALING + EMPTY]
        luck: Floats = to_come * self._drift(slopes, hands.round_at, self._round_end)
        return luck

    def _luck_of_other_seats(self, worth: Worth) -> tuple[Floats, Floats]:
        """Compute what other seats' cards did to each hand: before its moves, and after them."""
        hands, now = self._hands, worth.slopes_now
        to_move = worth.slopes[self._dealt, :, self._up]
        # The players' draws are shown before the hole card, so each is one place earlier.
        own_draws, dealers_turn = hands.draws_at - 1, hands.dealer_draws_at - 1
        before = (
            self._drift(now[DEALING + EMPTY], hands.round_at, hands.first_at)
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
        mean, round_at = self._cards.pool_mean, self._hands.round_at
        return mean(slopes, round_at, stop) - mean(slopes, round_at, start)


def _luck_of_cards(worth: Worth, moments: Ints, cards: Cards, at: Ints) -> Floats:
    """Compute each card's value, minus the mean value of all the cards that it could have been.

    Each of those is valued in the pool that it would leave.
    """
    pools, sizes = cards.pools(at)
    came = np.arange(0, len(at) * len(RANKS), len(RANKS)) + cards.ranks[at]

    def above_the_mean(by_rank: Singles, weights: Singles | Floats) -> Floats:
        total: Floats = np.einsum("ij,ij->i", by_rank, weights)
        return by_rank.take(came) - total / sizes

    luck = above_the_mean(worth.next.take(moments, axis=0), pools)
    if worth.follows_the_pool:
        shifts = (pools[:, None] @ worth.slopes.take(moments, axis=0))[:, 0]
        shifts -= worth.own_slopes.take(moments, axis=0)
        luck += above_the_mean(shifts, pools.astype(np.float64)) / np.maximum(sizes - 1, 1)
    return luck
