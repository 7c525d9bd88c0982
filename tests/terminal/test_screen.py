from blackjack.terminal.lines import Line
from blackjack.terminal.look import Look
from blackjack.terminal.screen import picture_of


def test_only_a_row_with_joined_emoji_is_erased_before_it_is_drawn():
    mechanic = "👨\u200d🔧"
    picture = picture_of([Line("李 😀"), Line(mechanic)], Look(width=20, height=3))
    assert picture.count("\x1b[2K") == 1 and f"\x1b[2K{mechanic}" in picture
    assert picture.count("\x1b[?7l") == picture.count("\x1b[?7h") == 1  # wrapping: off, and on
