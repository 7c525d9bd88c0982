"""What the viewer is given, held against the stored records."""

from collections import Counter
from contextlib import closing

import pytest

from blackjack.config.settings import BenchPlan
from blackjack.game.cards import CARD_TEXT, parse_cards
from blackjack.game.moves import SPLIT
from blackjack.game.rules import Game
from blackjack.odds.decisions import habits
from blackjack.reports.html.match_history import history_of
from blackjack.reports.html.match_page import viewed_match
from blackjack.reports.html.steps import steps_of
from blackjack.runs.replay import load_match
from blackjack.runs.storage.store import Store
from blackjack.terminal.cards import hand_value
from tests.reports.html.played_runs import number, played_run
from tests.support import ROOT

GAMES = {
    "classic": Game(rounds=200, chips=5000),
    "lab": Game(rules="lab", rounds=200, chips=5000),
    "casino": Game(rules="casino", rounds=400, chips=9000),
    "one deck": Game(rules="casino", decks=1, peek=False, surrender="late", rounds=300, chips=9000),
    "going broke": Game(rules="casino", rounds=200, chips=150),
}
STORED = sorted(ROOT.glob("tests/runs/storage/format_*/*/run.db"))


def match_of(folder, game, **options):
    return load_match(played_run(folder / "run", "round-robin", ["ada", "bob"], game, **options), 1)


def viewed(match, most=5000, wanted=()):
    return viewed_match(match, history_of(match), match.job.pairing.players, most, wanted)


def texts(cards):
    return [CARD_TEXT[card] for card in cards]


def agrees_with_its_record(match):
    rounds, record = viewed(match).rounds, match.record
    assert [each.number for each in rounds] == list(range(1, match.last_round + 1))
    assert rounds[-1].chips == list(record.outcome.scores)
    settled = record.outcome.rounds  # a record has no moves of the round that a fault cut short
    for seat, stored in enumerate(record.seats):
        edge = stored.skill.mean_edge
        assert rounds[-1].edges[seat] == (edge and pytest.approx(100 * edge, abs=0.0006))
        steps = [step for each in rounds[:settled] for step in each.steps if step.who == seat]
        found = habits(stored.decisions, 1, match.job.game.rule_set, None)
        made = Counter()
        for habit in found:
            made[f"{habit.action}.", habit.best.name] += habit.times
        assert Counter((s.says, s.mistake.split()[-3]) for s in steps if s.mistake) == made
        assert history_of(match).costs[seat, : settled + 1].sum() == pytest.approx(
            sum(h.cost for h in found)
        )
    for each in rounds:
        assert [number(seat.chips) for seat in each.steps[-1].seats] == each.chips
    return rounds


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_every_round_ends_as_the_text_replay_has_it(tmp_path, game):
    match = match_of(tmp_path, game)
    for shown, played in zip(agrees_with_its_record(match), match.rounds(), strict=True):
        first, last = shown.steps[0], shown.steps[-1]
        assert first.dealer.cards == [CARD_TEXT[played.dealer[0]], "??"]
        assert last.dealer.cards == texts(played.dealer)
        assert ("peeks" in last.says, "shuffled" in last.says) == (
            played.ended_at_peek,
            played.reshuffled,
        )
        for seat in played.seats:
            dealt, end = first.seats[seat.seat], last.seats[seat.seat]
            assert (number(dealt.chips), dealt.change) == (seat.chips_before, "")
            assert [(h.cards, number(h.stake), h.result) for h in dealt.hands] == [
                (texts(seat.hands[0].cards[:2]), seat.bet, "")
            ]
            assert [(h.cards, h.result.replace("SURRENDERED", "LOSS")) for h in end.hands] == [
                (texts(hand.cards), hand.result) for hand in seat.hands if hand.result
            ]
            assert number(end.change) == seat.chips - seat.chips_before
            assert end.note == ("broke" if seat.is_broke else end.note * seat.insured)
            assert bool(end.note) == (seat.is_broke or seat.insured)
            moves = [
                (hand.move, hand.cards)
                for step in shown.steps
                for hand in step.seats[seat.seat].hands
                if hand.move not in ("", "YES", "NO")
            ]
            assert moves == [(m.move.name, texts(m.cards)) for h in seat.hands for m in h.moves]
        absent = {0, 1} - {seat.seat for seat in played.seats}
        assert all((last.seats[s].hands, last.seats[s].note) == ([], "broke") for s in absent)


def test_the_games_have_what_they_are_meant_to_test(tmp_path):
    steps = [s for each in viewed(match_of(tmp_path, GAMES["casino"])).rounds for s in each.steps]
    seats = [seat for step in steps for seat in step.seats]
    assert {2, 3} <= {len(seat.hands) for seat in seats}
    assert any("insured" in seat.note for seat in seats)
    assert {SPLIT.name, "DOUBLE"} <= {hand.move for seat in seats for hand in seat.hands}
    split = [hand for seat in seats if seat.hands[1:] for hand in seat.hands if hand.cards[1:]]
    twenty_ones = [
        h.value for h in split if hand_value(parse_cards(" ".join(h.cards))) == "blackjack"
    ]
    assert set(twenty_ones) == {"soft 21"}


@pytest.mark.parametrize("path", STORED, ids=lambda path: "/".join(path.parts[-3:-1]))
def test_every_stored_format_can_be_watched(path):
    with closing(Store(path.parent)) as store:
        ids = [record.pairing.id for record in store.records()]
    assert ids
    for match_id in ids[:6]:
        agrees_with_its_record(load_match(path.parent, match_id))


def test_a_later_game_of_a_bench_is_scored_by_the_chart_that_was_learnt(tmp_path):
    plan, game = BenchPlan(max_rounds=1500, precision=1e-9), Game(rounds=500, chips=100)
    folder = played_run(tmp_path / "run", "bench", ["ada", "bob"], game, bench=plan)
    match = load_match(folder, 6)
    assert match.job.learnt.packed and match.record.restarts
    rounds = agrees_with_its_record(match)
    fresh = [each for each in rounds if "fresh chips" in each.steps[0].says]
    assert [each.number for each in fresh] == [r.number for r in match.rounds() if r.restarted]
    assert {each.steps[0].seats[0].chips for each in fresh} == {"100"}
    assert history_of(match).gains.sum() == match.record.seats[0].curve()[-1][1] - 100


def test_a_fault_is_the_last_step_and_the_hole_card_stays_down(tmp_path):
    match = match_of(tmp_path, GAMES["classic"], crashes={"bob": (1, 12)})
    *before, step = agrees_with_its_record(match)[-1].steps
    seat = match.job.pairing.players.index("bob")
    assert step.is_fault and step.who == seat and step.says.startswith("crashed in round 12")
    assert step.dealer.cards[1] == "??" and step.seats[seat].hands[0].cards
    assert not any(each.is_fault for each in before)


def test_faults_before_the_deal_show_no_cards(tmp_path):
    match = match_of(tmp_path, GAMES["casino"], crashes={"ada": (1, 0), "bob": (1, 0)})
    (only,) = agrees_with_its_record(match)
    assert [(step.who, step.is_fault) for step in only.steps] == [(0, True), (1, True)]
    assert only.out == ["✗ fault"] * 2 and only.leader is None
    assert not any(seat.hands or step.dealer.cards for step in only.steps for seat in step.seats)


def test_a_long_game_keeps_its_ends_its_worst_mistakes_and_its_swings(tmp_path):
    match = match_of(tmp_path, Game(rounds=3000, chips=100_000))
    whole, cut = viewed(match), viewed(match, 200, [1234, -5, 9999])
    kept = {each.number: each for each in cut.rounds}
    assert 180 < len(kept) <= 200 and {*range(1, 21), 1234, *range(2981, 3001)} <= kept.keys()
    assert all(whole.rounds[at - 1] == each for at, each in kept.items())
    assert cut.swings == whole.swings and {swing.round for swing in cut.swings} <= kept.keys()
    assert history_of(match).costs.sum(axis=0).argmax() in kept
    assert max(b - a for a, b in zip(list(kept), list(kept)[1:], strict=False)) < 40
    assert f"{len(kept)} of the game’s 3,000 rounds" in cut.cut and not whole.cut


def test_a_swing_is_what_a_round_moved_between_the_players(tmp_path):
    match = match_of(tmp_path, GAMES["casino"])
    moved = {}
    for played in match.rounds():
        one, other = (seat.chips - seat.chips_before for seat in played.seats)
        moved[played.number] = abs(one - other)
    swings = viewed(match).swings
    assert [moved[swing.round] for swing in swings] == sorted(moved.values())[:-11:-1]
    assert swings[0].says == f"Swing 1 of 10: {max(moved.values())} chips."


def test_only_the_rounds_that_are_asked_for_are_pictured(tmp_path):
    match = match_of(tmp_path, GAMES["classic"], crashes={"bob": (1, 12)})
    steps = steps_of(match, [3, 11])
    assert list(steps) == [3, 11] and not steps[11][-1].is_fault
