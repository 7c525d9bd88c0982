"""Measuring and cutting text in any script."""

import pytest
from rich.cells import cell_len

from blackjack.terminal.lines import Line, shortened, width_of

MECHANIC, HEART, THUMB = "👨\u200d🔧", "❤\ufe0f", "👍🏽"


@pytest.mark.parametrize("emoji", [MECHANIC, HEART, THUMB])
def test_an_emoji_of_several_characters_is_two_cells_wide_and_is_never_split(emoji):
    assert width_of(emoji) == 2
    assert shortened(emoji * 5, 5) == f"{emoji}…{emoji}"
    assert str(Line(emoji * 5).cut(4)) == f"{emoji}…"
    assert [str(line) for line in Line(emoji * 3).wrap(5)] == [emoji * 2, emoji]


def test_an_accent_stays_with_its_letter():
    assert shortened("e\u0301" * 9, 3) == "e\u0301…e\u0301"


def test_the_characters_that_are_measured_without_rich_get_its_width():
    printable = filter(str.isprintable, map(chr, range(0x3000)))
    assert [char for char in printable if width_of(char) != cell_len(char)] == []
