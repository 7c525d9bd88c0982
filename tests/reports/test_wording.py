"""Words and figures that every report shares."""

from types import SimpleNamespace

import pytest

from blackjack.odds import estimates
from blackjack.odds.estimates import Estimate
from blackjack.reports import wording
from blackjack.reports.columns import Figure
from blackjack.tournament.matches import DecidedBy


def test_every_way_to_win_has_words():
    assert all(each.phrase.startswith(("on ", "by ", "in ")) for each in DecidedBy)


@pytest.mark.parametrize(
    ("share", "text"), [(-0.02361, "-2.36%"), (0.01, "+1.00%"), (-1e-6, "0.00%")]
)
def test_per_cents(share, text):
    assert estimates.percent(share) == text


def test_a_page_has_the_terminal_s_digits():
    chips = Estimate(-0.5, -12.5, 11.5)
    assert estimates.chips_parts(chips) == ("-0.5", "12.0")
    assert wording.figure_text(Figure(chips.value, *estimates.chips_parts(chips))) == "−0.5 ± 12.0"


@pytest.mark.parametrize(
    ("gain", "chips", "words"),
    [
        (0.01, 0.02, "its count works. It wins chips"),
        (0.01, -0.02, "its count works. It still loses chips"),
        (0.01, 0.001, "It may win or lose chips"),
        (-0.01, -0.02, "check the count's sign"),
        (0.003, 0.02, ""),  # its interval is above 0, as that of one random bettor in 40 is
        (-0.003, 0.02, ""),
    ],
)
def test_a_count_is_judged_only_far_beyond_chance(gain, chips, words):
    gain, chips = (Estimate(each, each - 0.002, each + 0.002) for each in (gain, chips))
    verdict = wording.betting_verdict(SimpleNamespace(bet_gain=gain, chips_per_hand=chips))
    assert verdict.endswith(words) and bool(verdict) == bool(words)


@pytest.mark.parametrize(("decide_by", "is_said"), [("edge", True), ("chips", False)])
def test_a_match_by_edge_that_was_lost_by_going_broke_is_pointed_out(decide_by, is_said):
    ways = (DecidedBy.SURVIVAL, DecidedBy.EDGE, DecidedBy.SURVIVAL)
    played = {n: (None, SimpleNamespace(decided_by=way)) for n, way in enumerate(ways)}
    state = SimpleNamespace(
        settings=SimpleNamespace(decide_by=decide_by), schedule=SimpleNamespace(played=played)
    )
    assert wording.survival_note(state).startswith("In 2 matches, ") == is_said
