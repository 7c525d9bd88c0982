"""Who makes the cut, and where a seeded bracket puts them."""

from hypothesis import given, settings
from hypothesis import strategies as st

from blackjack.tournament.elimination import Bracket
from blackjack.tournament.matches import DecidedBy, Outcome
from blackjack.tournament.seeding import best_of

SEEDS = st.integers(0, 2**128)
RANKS = st.dictionaries(st.text("abc", min_size=1, max_size=3), st.integers(1, 4), min_size=1)


def seeded(count, seed=0):
    bracket = Bracket([str(place) for place in range(1, count + 1)], seed)
    bracket.use_seeding()
    return bracket


def first_stage(bracket):
    return [set(verdict.players) for verdict in bracket.verdicts() if verdict.stage == 1]


def test_the_usual_bracket_of_eight_and_its_fillers():
    assert first_stage(seeded(8)) == [{"1", "8"}, {"4", "5"}, {"2", "7"}, {"3", "6"}]
    assert first_stage(seeded(6)) == [{"1", "Filler1"}, {"4", "5"}, {"2", "Filler2"}, {"3", "6"}]


def test_an_unseeded_draw_is_the_same_in_every_release():
    pairs = [{"c", "d"}, {"a", "b"}, {"Filler1", "e"}, {"Filler2", "f"}]
    assert first_stage(Bracket(list("abcdef"), 7)) == pairs


@settings(max_examples=40)
@given(st.integers(1, 70), SEEDS)
def test_if_the_better_always_wins_the_first_meets_the_last_in_every_stage(count, seed):
    bracket = seeded(count, seed)
    size, played = bracket.total + 1, 0

    def place(name):
        return size + 1 - int(name[6:]) if name in bracket.fillers else int(name)

    while pairing := bracket.take_ready():
        places = [place(name) for name in pairing.players]
        assert sum(places) == (size >> pairing.stage - 1) + 1
        bracket.record(pairing, Outcome(places.index(min(places)), DecidedBy.CHIPS))
        played += 1
    assert (bracket.winners(), played) == (["1"], size - 1)


@settings(max_examples=60)
@given(RANKS, st.integers(1, 12), SEEDS)
def test_the_cut_takes_the_best_and_tells_exactly_the_tie_that_it_splits(ranks, top, seed):
    cut = best_of(ranks, top, seed)
    assert [ranks[name] for name in cut.names] == sorted(ranks.values())[:top]
    assert len(set(cut.names)) == len(cut.names)
    split = {ranks[name] for name in cut.names} & {ranks[n] for n in ranks.keys() - cut.names}
    assert set(cut.tied) == {name for name in ranks if ranks[name] in split}
    assert set(cut.tied_and_in) == set(cut.tied) & set(cut.names)
    assert best_of(dict(reversed(ranks.items())), top, seed) == cut


def test_the_seed_settles_ties_at_the_cut_and_above_it():
    ranks = {"a": 1, "b": 1, "c": 3, "d": 3}
    orders = {"".join(best_of(ranks, 3, seed).names) for seed in range(40)}
    assert orders == {"abc", "abd", "bac", "bad"}
