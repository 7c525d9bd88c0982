"""Both formats against plain restatements of their rules, for any faults and any timing."""

import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blackjack.faults import Fault, FaultKind
from blackjack.tournament.elimination import Bracket
from blackjack.tournament.matches import DecidedBy, Offence, Outcome, lost_by_fault, pair
from blackjack.tournament.round_robin import RoundRobin
from blackjack.tournament.seeds import coin, derive_seed
from blackjack.tournament.standings import rank

FORGIVE = [FaultKind.TIMEOUT]
FORGIVEN = Fault(FaultKind.TIMEOUT, 1, "slept")
FATAL = Fault(FaultKind.EXITED, 1, "crashed")


def names_of(count):
    return [f"p{number}" for number in range(count)]


def outcome_of(pairing, plan):
    """`plan` maps (name, opponent) to the fault that `name` makes in that match."""
    first, second = pairing.players
    faults = [plan.get((first, second)), plan.get((second, first))]
    if any(faults):
        return lost_by_fault(faults)
    return Outcome(coin(pairing.seed, "test"), DecidedBy.CHIPS)


def play_out(schedule, plan, tables=1, timing=0):
    """Matches end in a random order. Returns them in the order in which they started."""
    rng, active, started = random.Random(timing), [], []
    while True:
        while len(active) < tables and (pairing := schedule.take_ready()):
            busy = {name for other in active for name in other.players}
            assert not (busy | schedule.disqualified) & set(pairing.players)
            active.append(pairing)
            started.append(pairing)
        assert schedule.undecided == sum(v.decided_by is None for v in schedule.verdicts())
        assert list(schedule.decided()) == [v for v in schedule.verdicts() if v.decided_by]
        if not active:
            assert schedule.finished
            return started
        pairing = active.pop(rng.randrange(len(active)))
        schedule.record(pairing, outcome_of(pairing, plan))


@st.composite
def fields(draw, least):
    names = names_of(draw(st.integers(least, 11)))
    opponents = [*names, "Filler1", "Filler2"]
    meetings = st.tuples(st.sampled_from(names), st.sampled_from(opponents))
    plan = draw(st.dictionaries(meetings, st.sampled_from([FORGIVEN, FATAL]), max_size=25))
    for name in draw(st.sets(st.sampled_from(names), max_size=3)):
        plan |= {(name, other): FATAL for other in opponents}
    return names, plan


def test_the_seed_decides_who_sits_first():
    assert {pair(seed, "test", 1, 1, "ab").players[0] for seed in range(20)} == {"a", "b"}


def test_the_seed_decides_who_meets_whom_in_a_bracket():
    first_matches = [Bracket(names_of(4), seed).verdict(1) for seed in range(40)]
    assert len({frozenset(match.players) for match in first_matches}) == 6


def test_either_of_two_fillers_may_advance():
    plan = {(name, f"Filler{number}"): FATAL for name in names_of(5) for number in (1, 2, 3)}
    seats = set()
    for seed in range(20):
        play_out(schedule := Bracket(names_of(5), seed), plan)
        tossed = [verdict for verdict in schedule.verdicts() if verdict.decided_by == "fillers"]
        seats |= {verdict.players.index(verdict.winner) for verdict in tossed}
    assert seats == {0, 1}


def test_the_disqualified_come_last_whatever_they_have_won():
    rows = rank(["ada", "bob"], {"ada": 2}, {}, [Offence("ada", 3, FATAL, disqualifies=True)])
    assert [(row.rank, row.name) for row in rows] == [(1, "bob"), (2, "ada")]


def test_a_round_robin_in_which_all_are_disqualified_has_no_winner():
    schedule = RoundRobin(["ada", "bob"], 1)
    play_out(schedule, {("ada", "bob"): FATAL, ("bob", "ada"): FATAL})
    assert schedule.winners() == []


@pytest.mark.parametrize("count", range(1, 20))
def test_every_pair_meets_once_and_nobody_twice_in_a_stage(count):
    names = names_of(count)
    schedule = RoundRobin(names, 1)
    verdicts = list(schedule.verdicts())
    assert schedule.total == len(verdicts)
    assert Counter(frozenset(v.players) for v in verdicts) == Counter(
        map(frozenset, combinations(names, 2))
    )
    assert [v.id for v in verdicts] == list(range(1, len(verdicts) + 1))
    assert [v.stage for v in verdicts] == sorted(v.stage for v in verdicts)
    assert list(map(schedule.verdict, range(len(verdicts) + 2))) == [None, *verdicts, None]
    for name in names:
        assert list(schedule.verdicts_of(name)) == [v for v in verdicts if name in v.players]
    appearances = [(v.stage, name) for v in verdicts for name in v.players]
    assert len(appearances) == len(set(appearances))
    if count > 1:
        assert verdicts[-1].stage == (count if count % 2 else count - 1)


def round_robin_by_the_book(names, seed, plan):
    """One match after another, correcting the score sheet at each disqualification."""
    out, sheet = set(), []
    for blank in RoundRobin(names, seed).verdicts():
        pairing = pair(seed, "round-robin", blank.id, blank.stage, blank.players)
        row = {"players": pairing.players, "faulted": set(), "by": "forfeit", "winner": None}
        sheet.append(row)
        if out & set(pairing.players):
            row["winner"] = next((name for name in pairing.players if name not in out), None)
            continue
        outcome = outcome_of(pairing, plan)
        row["by"] = outcome.decided_by
        row["winner"] = None if outcome.winner is None else pairing.players[outcome.winner]
        faults = dict(zip(pairing.players, outcome.faults, strict=True))
        row["faulted"] = {name for name, fault in faults.items() if fault}
        out |= {name for name, fault in faults.items() if fault is FATAL}
        for earlier in sheet:
            if earlier["winner"] in out:
                heirs = set(earlier["players"]) - out - earlier["faulted"]
                earlier["winner"] = next(iter(heirs), None)
                earlier["by"] = "awarded" if earlier["by"] == "chips" else earlier["by"]
    return out, sheet


@settings(max_examples=200)
@given(fields(least=2), st.integers(0, 2**128), st.integers(1, 6), st.integers(0, 99))
def test_round_robin_equals_the_rules_restated(field, seed, tables, timing):
    names, plan = field
    schedule = RoundRobin(names, seed, FORGIVE)
    started = play_out(schedule, plan, tables, timing)
    out, sheet = round_robin_by_the_book(names, seed, plan)

    assert [(v.players, v.winner, v.decided_by) for v in schedule.verdicts()] == [
        (row["players"], row["winner"], row["by"]) for row in sheet
    ]
    wins = Counter(row["winner"] for row in sheet)
    standings = schedule.standings()
    for row in standings:
        ahead = [n for n in names if (n in out, -wins[n]) < (row.name in out, -wins[row.name])]
        assert (row.rank, row.disqualified) == (len(ahead) + 1, row.name in out)
        assert (row.wins, row.losses) == (wins[row.name], len(names) - 1 - wins[row.name])
        own = [pairing.id for pairing in started if row.name in pairing.players]
        assert own == sorted(own)
    assert [row.rank for row in standings] == sorted(row.rank for row in standings)
    best = max((wins[name] for name in names if name not in out), default=None)
    assert set(schedule.winners()) == {n for n in names if n not in out and wins[n] == best}


def test_a_match_starts_without_waiting_for_the_rest_of_its_stage():
    schedule = RoundRobin(names_of(6), 1)
    slow, *quick = iter(schedule.take_ready, None)
    for pairing in quick:
        schedule.record(pairing, outcome_of(pairing, {}))
    following = schedule.take_ready()
    assert (slow.stage, following.stage) == (1, 2)


def test_a_late_entry_changes_no_other_pairs_cards_or_seats():
    def games(names):
        return {(p.players, p.seed) for p in play_out(RoundRobin(names, 7), {})}

    assert games(names_of(5)) < games(["late", *reversed(names_of(5))])


def test_seeds_are_pinned_and_differ_by_format_and_by_where_names_split():
    assert derive_seed(7, "round-robin", "ada", "bob") == 0xA1DB5978D8CEFC468DF9341BA02F5952
    assert pair(7, "round-robin", 1, 1, "ab").seed != pair(7, "elimination", 1, 1, "ab").seed
    assert derive_seed(7, "ab", "c") != derive_seed(7, "a", "bc")


def test_an_unforgivable_fault_disqualifies_though_its_kind_is_forgiven():
    schedule = RoundRobin(["ada", "bob"], 1, FORGIVE)
    play_out(schedule, {("ada", "bob"): Fault(FaultKind.TIMEOUT, 1, "left", forgivable=False)})
    assert schedule.disqualified == {"ada"}


@settings(max_examples=200)
@given(fields(least=1), st.integers(0, 2**128), st.integers(1, 6), st.integers(0, 99))
def test_bracket_equals_the_rules_restated(field, seed, tables, timing):
    names, plan = field
    schedule = Bracket(names, seed, FORGIVE)
    started = {pairing.id: pairing for pairing in play_out(schedule, plan, tables, timing)}
    verdicts = list(schedule.verdicts())

    field = [name for v in verdicts if v.stage == 1 for name in v.players]
    assert sorted(field) == sorted([*names, *schedule.fillers])
    assert len(field) == min(size for size in (2, 4, 8, 16) if size >= len(names))
    wins, out, stage = Counter(), set(), 0
    while len(field) > 1:
        stage, following = stage + 1, []
        matches = [v for v in verdicts if v.stage == stage]
        for verdict, *players in zip(matches, field[::2], field[1::2], strict=True):
            assert Counter(verdict.players) == Counter(players)
            if None in players:
                expected = (players[0] or players[1], "walkover")
            elif schedule.fillers.issuperset(players):
                assert stage > 1 and verdict.winner in players and verdict.id not in started
                expected = (verdict.winner, "fillers")
            else:
                outcome = outcome_of(started[verdict.id], plan)
                seated = zip(verdict.players, outcome.faults, strict=True)
                out |= {name for name, fault in seated if fault is FATAL}
                winner = None if outcome.winner is None else verdict.players[outcome.winner]
                expected = (winner, outcome.decided_by)
            assert (verdict.winner, verdict.decided_by) == expected
            wins[verdict.winner] += 1
            following.append(verdict.winner)
        field = following

    assert schedule.winners() == [name for name in field if name]
    standings = schedule.standings()
    for row in standings:
        key = (row.name in out, -wins[row.name])
        ahead = [other for other in standings if (other.name in out, -wins[other.name]) < key]
        assert (row.rank, row.wins) == (len(ahead) + 1, wins[row.name])
        assert row.losses == (row.name not in field)
        assert (row.filler, row.disqualified) == (row.name not in names, row.name in out)


def test_a_filler_is_listed_after_an_entrant_of_the_same_rank():
    schedule = Bracket(names_of(3), 1)
    assert [row.name for row in schedule.standings()] == [*names_of(3), "Filler1"]


@pytest.mark.parametrize("format_", [RoundRobin, Bracket])
@pytest.mark.parametrize("count", [2, 5, 6])
def test_the_most_matches_at_once_are_those_of_the_first_stage(format_, count):
    schedule = format_(names_of(count), 1)
    assert schedule.most_at_once == sum(verdict.stage == 1 for verdict in schedule.verdicts())


def test_a_match_that_ends_before_play_has_no_rounds():
    assert lost_by_fault([FATAL, None]).rounds == Outcome(0, DecidedBy.PLAY).rounds == 0


def test_a_final_in_which_both_fault_has_no_winner():
    schedule = Bracket(["ada", "bob"], 1)
    assert schedule.winners() == []
    play_out(schedule, {("ada", "bob"): FATAL, ("bob", "ada"): FATAL})
    assert schedule.winners() == []


def test_an_entrant_named_like_a_filler_is_no_filler():
    schedule = Bracket(["Filler1", "filler2", "ada"], 1)
    assert schedule.fillers == {"Filler3"}


def test_the_draw_follows_the_seed_and_not_the_order_of_the_file():
    def first_stage(names, seed):
        return [v.players for v in Bracket(names, seed).verdicts() if v.stage == 1]

    names = names_of(11)
    assert first_stage(names, 1) == first_stage(names[::-1], 1) != first_stage(names, 2)


@pytest.mark.parametrize("format_", [RoundRobin, Bracket])
@given(fields(least=2), st.integers(0, 30), st.integers(0, 99))
def test_a_restored_schedule_ends_as_an_unbroken_one(format_, field, kept, timing):
    names, plan = field
    unbroken = format_(names, 3, FORGIVE)
    play_out(unbroken, plan, tables=4, timing=timing)
    stored = list(unbroken.played.values())[:kept]

    restored = format_(names, 3, FORGIVE)
    for pairing, outcome in sorted(stored, key=lambda match: match[0].id):
        restored.record(pairing, outcome)
    replayed = play_out(restored, plan)

    assert len(replayed) == len(unbroken.played) - len(stored)
    assert list(restored.verdicts()) == list(unbroken.verdicts())
    assert restored.standings() == unbroken.standings()
