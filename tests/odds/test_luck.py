"""The scorer on chosen hands, and against the method restated card by card."""

import random
from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blackjack.game.cards import parse_cards
from blackjack.game.rules import DOUBLE, HIT, STAND, SURRENDER, Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import BET, SETTLED, Table
from blackjack.odds import game_arrays
from blackjack.odds.decisions import played_chart
from blackjack.odds.estimates import Skill
from blackjack.odds.luck import ScoredGame
from blackjack.odds.values import AFTER, HANDS, ONE_CARD, RANK_OF, Values, state_of
from tests.odds.games import RICH, hits_below, play, score
from tests.stacked import StackedShoe

VALUES = {
    rules: (Values(rules), Values(rules, natural_pays=1)) for rules in ("classic", "lab")
}  # fmt: skip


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
    """Each card of the round in the order shown: its owner, rank and pool. Seat None deals."""
    seats = [place.seat for place in table.in_round]
    owners = [seat for seat in [*seats, None] for _ in range(2)]
    owners += [place.seat for place in table.in_round for _ in place.cards[2:]]
    dealer_draws_at = len(owners)
    owners += [None] * (len(table.dealer) - 2)
    cards = list(zip(owners, table.shoe.drawn, strict=True))
    cards.insert(dealer_draws_at - 1, cards.pop(2 * len(seats) + 1))
    shown = []
    for owner, (rank, unseen) in cards:
        shown.append((owner, rank, unseen.copy()))
        unseen[rank] -= 1
    return shown


def luck(values, place, shown, bet, stake):
    mine, dealer, held, total = state_of(b""), state_of(b""), 0, 0.0
    for owner, rank, pool in shown:
        if owner == place.seat:
            held += 1
            if held <= 2:
                worth = [bet * values.dealing[state] for state in AFTER[mine]]
            elif place.move is DOUBLE and held == len(place.cards):
                worth = [stake * values.standing[state][dealer] for state in AFTER[mine]]
            else:
                worth = [bet * values.playing[dealer - ONE_CARD][state] for state in AFTER[mine]]
            mine = AFTER[mine][rank]
        elif owner is None:
            if dealer == state_of(b""):
                worth = [bet * by_state[mine] for by_state in values.playing]
            elif place.move is SURRENDER:
                break
            else:
                worth = [stake * values.standing[mine][state] for state in AFTER[dealer]]
            dealer = AFTER[dealer][rank]
        else:
            continue
        total += worth[rank] - sum(n * worth[r] for r, n in pool.items()) / pool.total()
    return total


def restate(table, rng, by_shoe, made):
    """Play at random, with faults and all-in bets, and score each hand as it is settled."""
    exact, even_money = VALUES[table.game.rules]
    steps, answer, shown, chips, moves = table.play(), None, {}, {}, {}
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
            cards, times = shown[table.round], 1 + (place.move is DOUBLE)
            won = place.chips - chips[seat]
            unit = exact.standing[state_of(place.cards)][state_of(table.dealer)]
            flat = -0.5 if place.move is SURRENDER else times * unit
            flat_luck = luck(exact, place, cards, 1, times)
            chips_luck = luck(exact, place, cards, place.bet, place.stake)
            if place.bet % 2:
                chips_luck -= luck(exact, place, cards, 1, 1) - luck(even_money, place, cards, 1, 1)
            row = (1, flat - flat_luck, won - chips_luck, flat, won, place.bet)
            by_shoe[seat][table.shoe.number].append(row)
            made[seat].update(moves[seat])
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


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    game=st.builds(
        Game,
        rounds=st.integers(1, 50),
        decks=st.sampled_from([2, 2, 3, 8]),
        chips=st.sampled_from([12, 500, 10**25]),
        hit_on_21=st.booleans(),
        rules=st.sampled_from(["classic", "lab", "lab"]),
    ),
    seats=st.integers(1, 8),
    stop_at_fault=st.booleans(),
    batch=st.sampled_from([1, 30, 4096]),
    seed=st.integers(0, 2**32),
)
def test_bulk_scoring_equals_the_method_card_by_card(game, seats, stop_at_fault, batch, seed):
    shoe, rng = WatchedShoe(game.decks, seed), random.Random(seed)
    by_shoe, made = defaultdict(lambda: defaultdict(list)), defaultdict(Counter)
    table = Table(game, seats, shoe, stop_at_fault=stop_at_fault)
    restate(table, rng, by_shoe, made)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(game_arrays, "_BATCH_HANDS", batch)
        scored = ScoredGame(table)

    for seat, (skill, decisions) in enumerate(
        zip(scored.skills(), scored.decisions(), strict=True)
    ):
        shoes = [list(map(sum, zip(*rows, strict=True))) for rows in by_shoe[seat].values()]
        assert skill.shoes == len(shoes)
        assert skill.hands == sum(row[0] for row in shoes)
        assert skill.hands_squared == sum(row[0] ** 2 for row in shoes)
        wagered = sum(row[5] for row in shoes)
        columns = [skill.edge_sums, skill.chips_sums, skill.raw_edge_sums, skill.raw_chips_sums]
        for k, sums in enumerate(columns, 1):
            slack = (wagered if k % 2 == 0 else skill.hands) * (2e-4 if k < 3 else 1e-9)
            assert sums.x == pytest.approx(sum(row[k] for row in shoes), abs=slack)
            for found, other in ((sums.xx, k), (sums.xn, 0)):
                largest = 2 * max((abs(row[other]) for row in shoes), default=0) + slack
                expected = sum(row[k] * row[other] for row in shoes)
                assert found == pytest.approx(expected, abs=slack * largest)
        assert decisions.are_legal(game)
        assert made[seat] == {
            (square.hand, square.up, move): times
            for row in played_chart(decisions, game.rules).values()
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
    assert ScoredGame(table).chips_curve(0, 50) == [(0, 1000)]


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
    curve = ScoredGame(table).chips_curve(1, 50)
    assert (len(curve), curve[0][0], curve[-1][0]) == (50, 0, 333)
    assert curve == [(round_, seen[round_]) for round_, _ in curve]
