"""Where another program could be the player, intake takes the likelier one and says so."""

import subprocess

import pytest

from blackjack.classroom.intake.mixups import check_is_no_export
from blackjack.classroom.intake.recognise import Unplaced, recognise
from blackjack.errors import InputError
from tests.support import require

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


JAVA = """public class Player { public static void main(String[] words) throws Exception {
    new java.io.FileReader("data/chart.csv"); Player.class.getResourceAsStream("notes").read(); } }
"""


@pytest.mark.parametrize(
    "files",
    [
        {"src/player.py": "open('data/chart.csv')"},
        {"src/p.c": '#include <stdio.h>\nint main() { return !fopen("data/chart.csv", "r"); }'},
        {"src/Player.java": JAVA, "src/notes": ""},
        {"p.cpp": '#include <string>\nint main() { return std::string().starts_with("a"); }'},
        {"p.c": "int f(), n; int main() { return f(); }", "f.c": "int n; int f() { return n; }"},
        {"p.C": "int main() { delete new volatile int; }"},
        {"p.c": MAIN, "Makefile": "CC = gcc-99\nbjplayer: p.c\n\t$(CC) -o $@ p.c\n"},
        {"p.c": MAIN, "build/Makefile": "# CMAKE generated file\nbot:\n\tx -o $@", "build/a.c": ""},
    ],
    ids=["python", "c", "java", "c++20", "common", "capital C", "compiler", "cmake"],
)
def test_it_builds_and_runs_as_on_its_authors_machine(tmp_path, files):
    for name, text in (files | {"data/chart.csv": ""}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    found = recognise(tmp_path)
    for words in filter(None, (found.keys.get("build"), found.keys["command"])):
        words = words.split() if isinstance(words, str) else words
        assert "/" in words[0] or require(words[0])
        subprocess.run(words, cwd=found.folder, check=True)


def test_a_lone_test_script_is_no_player(tmp_path):
    (tmp_path / "test_player.rb").write_text("#!/usr/bin/env ruby\n")
    with pytest.raises(Unplaced):
        recognise(tmp_path)
