"""Where another program could be the player, intake takes the likelier one and says so."""

import pytest

from blackjack.classroom.intake.mixups import check_is_no_export
from blackjack.classroom.intake.recognise import recognise
from blackjack.errors import InputError

MAIN = "int main(void) { return 0; }\n"
PATTERN = "all: bjplayer bjdealer\n%: %.c\n\tcc -o $@ $<\nshuffle: shuffle.c\n\tcc -o $@ $<\n"


def write(folder, names, makefile=""):
    for name in names.split():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(MAIN)
    if makefile:
        (folder / "Makefile").write_text(makefile)


@pytest.mark.parametrize(
    ("names", "makefile", "taken", "rival"),
    [
        ("blackjack.c old/bjplayer.c", "", "blackjack.c", "old/bjplayer.c"),
        ("a/bjplayer.c b/bot.c", "", "a/bjplayer.c", "b/bot.c"),
        ("bjplayer.c first.c", "first: first.c\n\tcc -o $@ $<\n", "first", "bjplayer.c"),
        ("bjplayer.c bjdealer.c shuffle.c", PATTERN, "bjplayer", None),
        ("blackjack.c", "blackjack: blackjack.c\n\tcc -o $@ $<\n", "blackjack", None),
    ],
)
def test_a_rival_is_named_in_a_guess(tmp_path, names, makefile, taken, rival):
    write(tmp_path, names, makefile)
    found = recognise(tmp_path)
    assert found.entry == tmp_path / taken
    assert found.guesses == [f'took "{taken}" for the player, and not "{rival}"'] * bool(rival)


def test_numbered_experiments_are_no_export(tmp_path):
    write(tmp_path, "sim_100_6_decks.py sim_1000_6_decks.py")
    check_is_no_export("ada", tmp_path)
    write(tmp_path, "bob_200_7_bot.py")
    with pytest.raises(InputError, match="holds an export"):
        check_is_no_export("ada", tmp_path)
