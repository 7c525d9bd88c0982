"""Words and figures that every report shares."""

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
