"""Each kind of program is recognised, and builds and starts."""

import subprocess
import sys

import pytest

from blackjack.builds.build import build_entrants
from blackjack.classroom.intake.candidates import QUICK_JAVA
from blackjack.classroom.intake.choice import Unplaced, choose_player
from tests.classroom.intake.support import (
    BROKEN,
    CALLBACK,
    DEALER,
    JAVA,
    MAIN,
    MAKE,
    PLAYER,
    entrant,
    made,
    tarred,
    zipped,
)
from tests.support import require, run


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Makefile": MAKE, "bjplayer.c": MAIN}, {"build": "make bjplayer"}),
        ({"MAKEFILE": MAKE, "bjplayer.c": MAIN}, {"build": "make -f MAKEFILE bjplayer"}),
        ({"hw3/src/makefile": MAKE, "hw3/src/bjplayer.c": MAIN}, {"dir": "entrants/s/hw3/src"}),
        (
            {"Makefile": "T := bot\nall: $(T)\n$(T): a.o\n\tcc -o $@ $^\nclean:\n", "a.c": MAIN},
            {"build": "make bot", "command": "./bot"},
        ),
        (
            {"Makefile": "player:\n\tcc a.c -o bjplayer\n", "a.c": MAIN},
            {"build": "make", "command": "./bjplayer"},
        ),
        (
            {"Makefile": "all: bjdealer bjplayer\nbjdealer: d.c\nbjplayer: p.c\n", "p.c": MAIN},
            {"build": "make bjplayer"},
        ),
        (
            {"bjdealer.c": MAIN, "my player.c": MAIN, "cards.c": "/* no main() */"},
            {"build": ["cc", "-fcommon", "-O2", "-o", "bjplayer", "my player.c", "cards.c", "-lm"]},
        ),
        (
            {"Makefile": "bjplayer: a.o\ntest_a:\n\tcc -o test_a t.c\n", "a.c": MAIN},
            {"build": "make bjplayer"},
        ),
        (
            {"a.c": "int main() { f(); }", "f.c": "int f() {}", "draft.c": "int g() { oops }"},
            {"build": ["cc", "-fcommon", "-O2", "-o", "bjplayer", "a.c", "f.c", "-lm"]},
        ),
        ({"Bot.java": "class Bot {}"}, {"unplaced": None}),
        (
            {"-x.cpp": MAIN},
            {"build": ["c++", "-std=gnu++2a", "-O2", "-o", "bjplayer", "./-x.cpp", "-lm"]},
        ),
        (
            {"go.py": "import cards", "cards.py": "", "test_go.py": "import go"},
            {"command": ["python3", "go.py"]},
        ),
        ({"a.py": "from blackjack.bots.kit import play"}, {"command": [sys.executable, "a.py"]}),
        ({"a.js": "require('./b')", "b.js": ""}, {"command": ["node", "a.js"]}),
        (
            {"src/edu/x/Bot.java": f"package edu.x;\n{JAVA}"},
            {
                "dir": "entrants/s/src",
                "command": ["java", *QUICK_JAVA, "-cp", "classes:.", "edu.x.Bot"],
            },
        ),
        ({"bjplayer": "#!/bin/sh\n"}, {"command": ["./bjplayer"]}),
        ({"mine.c": CALLBACK}, {"strategy": "mine.c"}),
        (
            {"player4.c": CALLBACK, "main.c": MAIN, "Makefile": "game: main.c player4.c\n"},
            {"strategy": "player4.c"},
        ),
        ({"s.py": "def play4_hit_or_stand(mine, dealer): return 0"}, {"strategy": "s.py"}),
        ({"work.zip": zipped({"w/in.tgz": tarred({"a.py": ""})})}, {"dir": "entrants/s/work/w/in"}),
        ({"a.py": "", "old.zip": zipped({"bjplayer.c": MAIN})}, {"command": ["python3", "a.py"]}),
    ],
)
def test_the_player_is_recognised(course, files, expected):
    player = course.take({f"s/{name}": text for name, text in files.items()} | {"t/x.txt": ""})["s"]
    assert {key: player.get(key) for key in expected} == expected
    assert course.file.get("game") == ({"rules": "lab"} if "strategy" in expected else None)
    assert course.file["limits"] == {"confine": True}
    assert course.file["tournament"] == {"decide_by": "edge"}


READS_FILES = """
public class Player { public static void main(String[] words) throws Exception {
    new java.io.FileReader("data/chart.csv"); Player.class.getResourceAsStream("notes").read(); } }
"""


@pytest.mark.parametrize(
    "files",
    [
        {"src/player.py": "open('data/chart.csv')"},
        {"src/p.c": '#include <stdio.h>\nint main() { return !fopen("data/chart.csv", "r"); }'},
        {"src/Player.java": READS_FILES, "src/notes": ""},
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
    found = choose_player(tmp_path)
    for words in filter(None, (found.keys.get("build"), found.keys["command"])):
        words = words.split() if isinstance(words, str) else words
        assert "/" in words[0] or require(words[0])
        subprocess.run(words, cwd=found.folder, check=True)


@pytest.mark.parametrize("name", ["player4.c", "mine.c"])
def test_a_half_written_strategy_with_a_main_is_told_what_it_lacks(course, name):
    require("cc")
    entrant(course, {name: f'#include "card.h"\n{CALLBACK}{MAIN}'})
    failure = build_entrants(course.settings().entrants)[0].program.failure
    assert failure.reason.startswith("it lacks play4_hit_or_stand")


USES_CARDS = '#include "cards.h"\nint main(void) { return ten() - 10; }\n'
CARDS = {"cards.h": "int ten(void);\nvoid shuffle(void);\n", "cards.c": "int ten() { return 10; }"}
STARTING = {
    "dealer last": made(f"all:\n\t{PLAYER}\n\t{DEALER}\n"),
    "dealer first": made("CC = cc\nall:\n\t@$(CC) \\\n -o bjdealer bjdealer.c\n\t" + PLAYER),
    "one line": made(f"all:\n\t{DEALER} && {PLAYER}\n"),
    "objects": made("all:\n\tcc -c *.c\n\tcc -o bjdealer bjdealer.o\n\tcc -o bjplayer bjplayer.o"),
    "phony rules": made(f"all: d p\nd:\n\t{DEALER}\np:\n\t{PLAYER}\n"),
    "dealer needed": made(f"all: bjdealer\n\t{PLAYER}\nbjdealer:\n\t{DEALER}\n"),
    "no Makefile": {"p.c": USES_CARDS, "dealer.c": BROKEN, "shoe.c": "void shuffle() {", **CARDS},
    "dealer without main": {"p.c": MAIN, "bjdealer.c": "void deal(void) { if ("},
    "dealer includes a source": {
        "p.c": USES_CARDS,
        "dealer.c": f'#include "cards.c"\n{BROKEN} read(',
        **CARDS,
    },
    "self-test": {
        "p.c": USES_CARDS,
        **CARDS,
        "cards.c": f"{CARDS['cards.c']}\n#ifdef UNIT_TEST\n{MAIN}#endif\n",
    },
    "src and include": {
        "src/p.c": USES_CARDS,
        "include/cards.h": CARDS["cards.h"],
        "lib/cards.c": CARDS["cards.c"],
    },
    "shared folder": {
        "player/Makefile": "bjplayer:\n\tcc -I../common -o bjplayer p.c ../common/cards.c",
        "player/p.c": USES_CARDS,
        **{f"common/{name}": text for name, text in CARDS.items()},
    },
    "package": {"bot/__main__.py": "from .cards import x", "bot/cards.py": "x = 1"},
    "package at the top": {"__main__.py": "from . import cards", "cards.py": ""},
    "package by its name": {
        "bot/__main__.py": "from bot import cards",
        "bot/cards.py": "",
        "bot/bot.py": "",
    },
    "package or script": {
        "p.py": "import more\ntry:\n from . import cards\nexcept ImportError:\n import cards",
        "cards.py": "",
        "more.py": "",
    },
    "Python beside its library": {"src/player.py": "from lib import cards", "lib/cards.py": ""},
    "subpackage": {"v1.0/ai/play.py": "from ..cards import x", "v1.0/cards.py": "x = 1"},
    "Python from Windows": {"p.py": "# é\nassert 'é' == '\\xe9'".encode("cp1252")},
    "Java and its dealer": {
        "Bot (1).java": "package p;\n" + JAVA.replace("{}", "{ C c; }"),
        "Helpers.java": "package p;\nclass C { int año; }",
        "Dealer.java": "package p;\nclass Dealer {",
    },
}


def test_each_of_these_builds_and_starts(course):
    require("cc"), require("make"), require("javac")
    course.take(
        {f"{s}/{name}": text for s, work in STARTING.items() for name, text in work.items()}
    )
    outcomes = {}
    for each in build_entrants(course.settings().entrants):
        program = each.program
        outcomes[each.name] = (
            program.failure or run(*program.argv, cwd=program.dir, env=program.env).stderr
        )
    assert outcomes == dict.fromkeys(STARTING, "")


@pytest.mark.parametrize("recipe", [f"{DEALER}\n\t{PLAYER}", f"{PLAYER} && {DEALER}"])
def test_a_broken_player_is_not_replaced_by_the_binary_that_came_with_it(course, recipe):
    require("cc"), require("make")
    with open(require("true"), "rb") as binary:
        files = {"bjplayer.c": BROKEN, "bjdealer.c": MAIN, "bjplayer": binary.read()}
    entrant(course, made(f"all:\n\t{recipe}\n", **files))
    failure = build_entrants(course.settings().entrants)[0].program.failure
    assert "bjplayer.c" in failure.reason and "succeeded" not in failure.reason


def test_a_lone_test_script_is_not_a_player(tmp_path):
    (tmp_path / "test_player.rb").write_text("#!/usr/bin/env ruby\n")
    with pytest.raises(Unplaced):
        choose_player(tmp_path)
