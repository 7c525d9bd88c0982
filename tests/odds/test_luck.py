"""The scorer on chosen hands, and against the method restated card by card."""

import random
from collections import Counter, defaultdict
from functools import cache
from operator import mul

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.simulation import RICH, hits_below
from blackjack.game.cards import parse_cards
from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import BET, SETTLED, Table
from blackjack.odds import game_arrays, scoring
from blackjack.odds.decisions import played_chart
from blackjack.odds.estimates import Method, Skill
from blackjack.odds.positions import AFTER, BUSTED, EMPTY, HANDS, ONE_CARD, RANK_OF, RANKS, state_of
from blackjack.odds.scoring import ScoredGame
from blackjack.odds.values import FAIR_CHANCES, Values, best_values
from tests.odds.games import play, score
from tests.stacked import StackedShoe

LESSON = 25  # rounds, in place of the real thousand
STEP = 1e-6


class Model:
    """The values of playing as in `moves`, with slopes from finite differences, or with none."""

    def __init__(self, rules, moves=(), has_slopes=False, natural_pays=1.5):
        mix = [list(row) for row in best_values(rules).mix]
        for hand, up in {move[:2] for move in moves}:
            made = Counter(move for *where, move in moves if where == [hand, up])
            mix[up][HANDS.index(hand)] = {move: n / made.total() for move, n in made.items()}
        self.fair = Values(rules, mix, natural_pays=natural_pays)
        self.richer = [
            Values(rules, self.fair.mix, chances=self._richer_in(rank))
            for rank in RANKS
            if has_slopes
        ]
        self._slopes = cache(self._slopes)

    def value(self, position, pool):
        fair, slopes = self._slopes(position)
        return fair + sum(map(mul, slopes, pool)) / max(sum(pool), 1)

    def _richer_in(self, rank):
        return [p + STEP * ((r == rank) - p) for r, p in enumerate(FAIR_CHANCES)]

    def _slopes(self, position):
        fair = self._in(self.fair, *position)
        return fair, [(self._in(values, *position) - fair) / STEP for values in self.richer]

    def _in(self, values, mine, dealer, has_finished):
        if dealer == EMPTY:
            return before_the_up_card(values, mine)
        if has_finished:
            return values.standing[mine][dealer]
        return -1.0 if mine == BUSTED else values.playing[dealer - ONE_CARD][mine]


def before_the_up_card(values, mine):
    if mine >= EMPTY:
        return values.one_card[mine - ONE_CARD] if mine > EMPTY else values.edge
    return values._mean([by_state[mine] for by_state in values.playing])


model_of = cache(Model)
BEFORE_THE_DEAL = (EMPTY, EMPTY, False)


class WatchedShoe(Shoe):
    """Notes each card of a round, with the unseen cards of its pile."""

    def begin_round(self, seats):
        super().begin_round(seats)
        self.drawn = []
        self.number = sum(pile.is_whole_shoe for pile in self.piles)
        return self.draw

    def draw(self):
        card = super().draw()
        pile = self.piles[-1]
        if not hasattr(self, "unseen"):
            self.unseen = {}
        unseen = self.unseen.setdefault(pile, Counter(pile.cards.translate(RANK_OF)))
        self.drawn.append((RANK_OF[card], unseen))
        return card


def reveal_round(table):
    """Each card of the round in the order shown: its owner, rank and pool. Seat None deals.

    Last comes whether it is from the pile that began the round.
    """
    seats = [place.seat for place in table.in_round]
    owners = [seat for seat in [*seats, None] for _ in range(2)]
    owners += [place.seat for place in table.in_round for _ in place.cards[2:]]
    dealer_draws_at = len(owners)
    owners += [None] * (len(table.dealer) - 2)
    cards = list(zip(owners, table.shoe.drawn, strict=True))
    cards.insert(dealer_draws_at - 1, cards.pop(2 * len(seats) + 1))
    shown = []
    for owner, (rank, unseen) in cards:
        shown.append((owner, rank, [unseen[r] for r in RANKS], unseen is table.shoe.drawn[0][1]))
        unseen[rank] -= 1
    return shown


def card_luck(model, positions, rank, pool):
    """`positions` has the position that each rank would lead to."""
    worth = [model.value(positions[r], [n - (k == r) for k, n in enumerate(pool)]) for r in RANKS]
    return worth[rank] - sum(map(mul, worth, pool)) / sum(pool)


def luck(model, table, place, shown, bet, stake):
    game, (dealers, own) = table.game, model.fair.cards
    spare = sum(shown[0][2]) - game.reshuffle_below + 0.5
    expected = spare / (dealers + own * len(table.in_round)) - 0.5
    to_come = min(max(expected, 0), game.rounds - table.round)
    mine, dealer, held, total = EMPTY, EMPTY, 0, 0.0
    for number, (owner, rank, pool, is_from_the_first_pile) in enumerate(shown):
        if is_from_the_first_pile:
            total += bet * to_come * card_luck(model, [BEFORE_THE_DEAL] * 10, rank, pool)
        is_dealt = number > 2 * len(table.in_round)
        has_had_its_turn = owner is None or owner > place.seat
        doubles = owner == place.seat and place.move is DOUBLE and held + 1 == len(place.cards)
        has_finished = is_dealt and (has_had_its_turn or doubles)
        if has_finished and place.move is SURRENDER:
            continue
        positions = [(mine, dealer, has_finished)] * 10
        if owner == place.seat:
            positions = [(state, dealer, has_finished) for state in AFTER[mine]]
            held += 1
        elif owner is None:
            positions = [(mine, state, has_finished) for state in AFTER[dealer]]
        elif not is_from_the_first_pile:
            continue
        total += (stake if has_finished else bet) * card_luck(model, positions, rank, pool)
        mine, dealer, _ = positions[rank]
    return total


def restate(table, method, rng, by_shoe, made):
    """Play at random, with faults and all-in bets, and score each hand as it is settled."""
    rules, follows = table.rules, method is Method.OWN_CHART
    exact, even_money = model_of(rules), model_of(rules, natural_pays=1)
    best = model_of(rules, has_slopes=True)
    models = dict.fromkeys(range(len(table.places)), best if follows else exact)
    steps, answer, shown, chips, moves = table.play(), None, {}, {}, {}
    shoe, lesson = 1, LESSON
    while True:
        try:
            event, seat = steps.send(answer)
        except StopIteration:
            return
        place = table.places[seat]
        if event is BET:
            chips[seat], moves[seat] = place.chips, []
            answer = place.chips if rng.random() < 0.03 else rng.randint(1, min(place.chips, 9))
        elif event is SETTLED:
            if table.round not in shown:
                shown[table.round] = reveal_round(table)
                if follows and table.shoe.number > shoe and table.round > lesson:
                    models = {each: Model(rules, made[each], True) for each in models}
                    lesson *= 4
                shoe = table.shoe.number
            hand, times = (table, place, shown[table.round]), 1 + (place.move is DOUBLE)
            won = place.chips - chips[seat]
            unit = exact.fair.standing[state_of(place.cards)][state_of(table.dealer)]
            flat = -0.5 if place.move is SURRENDER else times * unit
            flat_luck = luck(models[seat], *hand, 1, times)
            chips_luck = luck(models[seat], *hand, place.bet, place.stake)
            if place.bet % 2:
                chips_luck -= luck(exact, *hand, 1, 1) - luck(even_money, *hand, 1, 1)
            value = best.value(BEFORE_THE_DEAL, hand[2][0][2]) - best.fair.edge
            row = (1, flat - flat_luck, won - chips_luck, flat, won, place.bet, value)
            by_shoe[seat][shoe].append((*row, place.bet * value))
            made[seat] += moves[seat]
        elif place.playing:
            choices = [STAND, HIT, HIT] + [DOUBLE, SURRENDER] * (table.game.rules == "lab")
            answer = rng.choice(
                choices if place.total < 21 else choices[: 1 + table.game.hit_on_21]
            )
            moves[seat].append((HANDS[state_of(place.cards)], RANK_OF[table.dealer[0]], answer))
            # Someone must be paid in each round, for it to be seen here.
            may_fail = table._stop_at_fault or place is not table.in_round[0]
            if may_fail and rng.random() < 0.004:
                answer = None


@settings(max_examples=20, deadline=None, derandomize=True, phases=["generate"])
@given(
    game=st.builds(
        Game,
        rounds=st.sampled_from([50, 1, 7, 45, 60]),
        decks=st.sampled_from([2, 2, 3, 8]),
        chips=st.sampled_from([12, 500, 10**25]),
        hit_on_21=st.booleans(),
        rules=st.sampled_from(["classic", "lab", "lab"]),
    ),
    method=st.sampled_from([Method.OWN_CHART] * 3 + [Method.BEST_CHART]),
    seats=st.sampled_from([1, 2, 3, 8]),
    stop_at_fault=st.booleans(),
    batch=st.sampled_from([1, 30, 4096]),
    seed=st.integers(0, 2**32),
)
@example(  # the shoe runs dry
    game=Game(rounds=40, decks=2, rules="lab"),
    method=Method.OWN_CHART,
    seats=8,
    stop_at_fault=False,
    batch=30,
    seed=1,
)
def test_bulk_scoring_equals_the_method_card_by_card(
    game, method, seats, stop_at_fault, batch, seed
):
    shoe, rng = WatchedShoe(game.decks, seed), random.Random(seed)
    by_shoe, made = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    table = Table(game, seats, shoe, stop_at_fault=stop_at_fault)
    restate(table, method, rng, by_shoe, made)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(game_arrays, "_BATCH_HANDS", batch)
        patch.setattr(scoring, "FIRST_LESSON", LESSON)
        scored = ScoredGame(table, method, with_bets=True)

    for seat, each in enumerate(scored.seats):
        skill, decisions = each.skill(), each.decisions()
        shoes = [list(map(sum, zip(*rows, strict=True))) for rows in by_shoe[seat].values()]
        assert skill.shoes == len(shoes)
        assert skill.hands == sum(row[0] for row in shoes)
        assert skill.hands_squared == sum(row[0] ** 2 for row in shoes)
        wagered = sum(row[5] for row in shoes)
        rounding = 1e-3 / max(skill.hands, 1) ** 0.5  # of the scorer's tables, for each hand
        columns = [skill.edge_sums, skill.chips_sums, skill.raw_edge_sums, skill.raw_chips_sums]
        for k, sums in enumerate(columns, 1):
            slack = (wagered if k % 2 == 0 else skill.hands) * (rounding if k < 3 else 1e-9)
            assert sums.x == pytest.approx(sum(row[k] for row in shoes), abs=slack)
            for found, other in ((sums.xx, k), (sums.xn, 0)):
                largest = 2 * max((abs(row[other]) for row in shoes), default=0) + slack
                expected = sum(row[k] * row[other] for row in shoes)
                assert found == pytest.approx(expected, abs=slack * largest)
        if shoes:
            expected = [sum(row[k] for row in shoes) for k in (7, 5, 6, 0)]
            scales = [wagered, wagered, skill.hands, 1]
            for found, total, scale in zip(skill.betting.sums, expected, scales, strict=True):
                assert found == pytest.approx(total, abs=2.5e-4 * scale)
        assert decisions.are_legal(game.rule_set)
        assert Counter(made[seat]) == {
            (square.position.hand, square.up, move): times
            for row in played_chart(decisions, game.rule_set).values()
            for square in row
            for move, times in square.made.items()
        }


@pytest.mark.parametrize(
    ("cards", "move", "bet", "chips", "flat", "won"),
    [
        ("AH KH 9C 9D", STAND, 3, 10, 1.5, 4),
        ("TH 6H TC 9D", SURRENDER, 3, 10, -0.5, -2),
        ("5H 6H TC 9D KS", DOUBLE, 7, 10, 2, 10),
    ],
)
def test_edge_is_exact_where_chips_are_rounded(cards, move, bet, chips, flat, won):
    game = Game(rules="lab", rounds=1, chips=chips)
    shoe = StackedShoe(game.decks, parse_cards(cards))
    [skill] = score(play(game, [lambda *_: move], bettor=lambda *_: bet, shoe=shoe))
    assert (skill.raw_edge_sums.x, skill.raw_chips_sums.x) == (flat, won)


@pytest.mark.parametrize("bet", [None, 1])
def test_a_game_with_no_settled_round_is_empty(bet):
    table = play(Game(), [lambda *_: None] * 2, bettor=lambda *_: bet, stop_at_fault=True)
    assert score(table) == [Skill(), Skill()]
    assert ScoredGame(table).seats[0].chips_curve(50) == [(0, 1000)]


def test_bets_beyond_any_float_still_score():
    table = play(Game(rounds=200, chips=10**400), [hits_below(17)], bettor=lambda *_: 10**390)
    [skill] = score(table)
    assert skill.chips_per_hand.value == pytest.approx(skill.edge.value * 1e100, rel=1e-4)


def test_part_of_a_shoes_history_is_refused():
    game = Game(rounds=5)
    first = play(game, [hits_below(17)])
    with pytest.raises(ValueError, match="whole log"):
        score(play(game, [hits_below(17)], shoe=first.shoe))


def test_chips_curve_follows_the_seat():
    seen = {0: RICH}

    def note(table, place):
        seen[table.round] = place.chips  # the last seat is settled last

    game = Game(rounds=333, chips=RICH)
    table = play(game, [hits_below(12), hits_below(17)], bettor=lambda *_: 3, on_settled=note)
    curve = ScoredGame(table).seats[1].chips_curve(50)
    assert (len(curve), curve[0][0], curve[-1][0]) == (50, 0, 333)
    assert curve == [(round_, seen[round_]) for round_, _ in curve]
