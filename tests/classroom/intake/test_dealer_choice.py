"""Each student's dealer is found, and builds and starts whatever happens to the player."""

import shlex
import subprocess

import pytest

from tests.classroom.intake.support import BROKEN, CALLBACK, DEALER, JAVA, MAIN, PLAYER, entrant
from tests.support import require

FORKS = "#include <unistd.h>\nint main(void) { int decks[2]; return pipe(decks) || fork() < 0; }\n"
POPEN = "from subprocess import PIPE, Popen\ndef seat(shoe): return Popen('x', stdin=PIPE)\n"
GUARDED = f"{POPEN}if __name__ == '__main__': pass\n"
SPAWNS = "const { spawn } = require('child_process'); const shoe = [];"
JAVA_DEALER = """public class Dealer { public static void main(String[] a) { Cards c; }
    void seat() throws Exception { new ProcessBuilder().start().getOutputStream(); } }"""
READS = "input()"
RULES = "all: bjdealer bjplayer\nbjdealer bjplayer: %: %.c\n\tcc -o $@ $<\n"
NAMED = "dealer:\n\t@echo Making $@\n\tcc -o game dealer.c"
C = {"bjplayer.c": MAIN, "bjdealer.c": FORKS}


def found(table):
    """Return the last word of the player's and of the dealer's command, and the dealer's guess."""
    words = [table.get(key) for key in ("command", "dealer")]
    last = [each[-1] if isinstance(each, list) else each for each in words]
    return *last, " ".join(table.get("dealer_guessed", ()))


@pytest.mark.parametrize(
    ("files", "player", "dealer", "guess"),
    [
        (C, "./bjplayer", "./bjdealer", ""),
        (C | {"Makefile": RULES}, "./bjplayer", "./bjdealer", ""),
        (
            C | {"Makefile": f"bjplayer:\n\t{PLAYER}"},
            "./bjplayer",
            "./bjdealer",
            "without the Make",
        ),
        (C | {"dealer_old.c": FORKS, "test_dealer.c": FORKS}, "./bjplayer", "./bjdealer", ""),
        (C | {"bjdealer_v2.c": FORKS}, "./bjplayer", "./bjdealer", 'and not "bjdealer_v2.c"'),
        (C | {"simulate.py": POPEN}, "./bjplayer", "./bjdealer", ""),
        (C | {"bjdealer.c": "void deal() {"}, "./bjplayer", "./bjdealer", ""),
        ({"p.py": READS, "old/dealer.py": POPEN}, "p.py", "dealer.py", "an old version"),
        ({"p.py": READS, "dealer_a.py": POPEN, "dealer_b.py": POPEN}, "p.py", None, "could be"),
        ({"p.py": f"import dealer\n{READS}", "dealer.py": GUARDED}, "p.py", "dealer.py", ""),
        ({"p.py": READS, "dealer.py": "import io2", "io2.py": POPEN}, "p.py", "dealer.py", ""),
        ({"p.js": "process.stdin", "dealer.js": SPAWNS}, "p.js", "dealer.js", ""),
        ({"Bot.java": JAVA, "Dealer.java": JAVA_DEALER}, "Bot", "Dealer", ""),
        ({"p.c": MAIN, "bjdealer": "#!/bin/sh"}, "./bjplayer", "./bjdealer", ""),
        ({"bjplayer": "#!/bin/sh", "dealer.py": POPEN}, "./bjplayer", "dealer.py", ""),
        ({"p.py": READS, "dealer.py": POPEN, "bjdealer": "#!/bin/sh"}, "p.py", "dealer.py", ""),
        (
            {"p.c": MAIN, "dealer.c": FORKS, "Makefile": f"{NAMED}\nbjplayer: p.c"},
            "./bjplayer",
            "./game",
            "",
        ),
        # Not named like a dealer
        ({"ai.py": READS, "main.py": POPEN}, "ai.py", "main.py", "starts programs on pipes"),
        ({"bjplayer.c": MAIN, "house.c": FORKS}, "./bjplayer", "./bjdealer", '"house.c"'),
        ({"game.py": POPEN}, "game.py", "game.py", "starts programs on pipes"),
        # Only a dealer
        ({"dealer.c": FORKS, "cards.c": "int ten;"}, None, "./bjdealer", "without"),
        ({"bjdealer.c": BROKEN}, None, "./bjdealer", ""),
        ({"dealer/main.py": POPEN, "test_it.py": READS}, None, "main.py", ""),
        ({"dealer.c": FORKS, "Makefile": "game:\n\tcc -o game dealer.c"}, None, "./game", ""),
        # No dealer
        ({"bjplayer.c": MAIN, "Makefile": RULES}, "./bjplayer", None, ""),
        ({"bjplayer.c": MAIN, "dealer_hand.c": MAIN, "dealer.c": "int n;"}, "./bjplayer", None, ""),
        ({"p.py": f"import dealer\n{READS}", "dealer.py": "x = 1"}, "p.py", None, ""),
        ({"p.py": READS, "mimic_dealer.py": READS, "tests/game.py": POPEN}, "p.py", None, ""),
        ({"dealer.py": READS}, "dealer.py", None, ""),
        ({"player.py": POPEN}, "player.py", None, ""),
        ({"player4.c": CALLBACK, "dealer.c": FORKS}, None, None, ""),
    ],
)
def test_the_dealer_is_told_from_the_player(course, files, player, dealer, guess):
    table = entrant(course, files)
    *programs, guessed = found(table)
    assert programs == [player, dealer]
    assert guess in guessed and bool(guessed) == bool(guess) and guessed in course.said
    assert "dealer" not in " ".join(table.get("guessed", ())).replace("dealer.py", "")
    assert dealer or not table.keys() & {"dealer_build", "dealer_dir", "dealer_env"}
    assert player or "strategy" in table or "but no player" in table["unplaced"]


def build_and_start(course, table):
    """Build the dealer and then the player, start both, and return what each said if it failed."""
    dealer = table.get("dealer_dir", table["dir"]), table.get("dealer_env")
    player = table["dir"], table.get("env")
    failures = {}
    for role, key, (folder, env) in [
        ("dealer", "dealer_build", dealer),
        ("player", "build", player),
        ("dealer", "dealer", dealer),
        ("player", "command", player),
    ]:
        if key in table and role not in failures:
            words = shlex.split(table[key]) if isinstance(table[key], str) else table[key]
            assert "/" in words[0] or require(words[0])
            words = ["env", *(f"{name}={value}" for name, value in (env or {}).items()), *words]
            done = subprocess.run(words, cwd=course.home / folder, capture_output=True, text=True)
            failures |= {role: done.stderr} if done.returncode else {}
    return failures


@pytest.mark.parametrize("broken", ["player", "dealer"])
@pytest.mark.parametrize(
    "makefile",
    [
        RULES,
        f"all:\n\t{PLAYER}\n\t{DEALER}\n\tstrip bjplayer",
        f"all: clean\n\t{PLAYER} && {DEALER}\nclean:\n\trm -f bjplayer bjdealer",
        "all:\n\tcc -c *.c\n\tcc -o bjplayer bjplayer.o\n\tcc -o bjdealer bjdealer.o",
        "bjdealer: bjplayer\n\tcc -o $@ bjdealer.c\nbjplayer: bjplayer.o",
        "bjplayer: bjdealer\n\tcc -o $@ bjplayer.c\nbjdealer: bjdealer.o",
        f"bjplayer: clean\n\t{PLAYER}\nbjdealer:\n\t{DEALER}\nclean:\n\trm -f bjdealer",
    ],
)
def test_an_error_fails_only_its_own_program(course, makefile, broken):
    table = entrant(course, C | {"Makefile": makefile, f"bj{broken}.c": BROKEN})
    failures = build_and_start(course, table)
    assert list(failures) == [broken] and f"bj{broken}.c:1" in failures[broken]


def test_the_dealers_build_does_not_show_the_players_errors(course):
    recipe = "cc -c bjplayer.c\n\tcc -o bjplayer bjplayer.o; cc -o bjdealer bjdealer.c"
    files = {"Makefile": f"all:\n\t{recipe}", "bjplayer.c": BROKEN, "bjdealer.c": BROKEN}
    said = build_and_start(course, entrant(course, files))["dealer"]
    assert "bjdealer.c:1" in said and "bjplayer" not in said


USES = '#include "../common/cards.h"\nint (*used)(void) = ten;\n'
COMMON = {"common/cards.h": "int ten(void);", "common/cards.c": "int ten(void) { return 10; }"}
CPP = "int seat(); int main() { return seat(); }"


@pytest.mark.parametrize(
    ("files", "failing"),
    [
        ({"bjplayer/main.c": USES + MAIN, "bjdealer/main.c": USES + FORKS, **COMMON}, []),
        ({"player/main.c": BROKEN, "dealer/main.c": FORKS}, ["player"]),
        ({"bjplayer.c": "to do", "bjdealer.c": FORKS}, ["player"]),
        ({"bjplayer.c": MAIN, "bjdealer.c": "to do"}, ["dealer"]),
        (
            {"bjdealer.c": FORKS, "Makefile": f"all: bjplayer.c\n\t{PLAYER}\n\t{DEALER}"},
            ["player"],
        ),
        (
            {
                "bjdealer.cpp": CPP,
                "dealer_seat.cpp": "int seat() { return 0; }",
                "bjplayer.cpp": MAIN,
                "strategy.cpp": "int hit() {",
            },
            ["player"],
        ),
        (
            {"Bot.java": JAVA[:-1], "Dealer.java": JAVA_DEALER, "Cards.java": "class Cards {}"},
            ["player"],
        ),
        (
            {
                "player.py": "",
                "dealer/main.py": f"from lib import cards\n{POPEN}",
                "lib/cards.py": "",
            },
            [],
        ),
        (
            {
                "player.py": "import cards",
                "dealer.py": f"from . import cards\n{POPEN}",
                "cards.py": "",
            },
            [],
        ),
        (
            {
                "player.py": "from . import cards",
                "dealer.py": f"import cards\n{POPEN}",
                "cards.py": "",
            },
            [],
        ),
    ],
)
def test_both_build_and_start_without_harming_each_other(course, files, failing):
    table = entrant(course, files)
    assert "dealer" in table and list(build_and_start(course, table)) == failing


def test_a_dealer_is_taken_from_an_earlier_attempt_if_the_latest_has_none(course):
    first, last = "5-8 - S - Oct 1, 2026 900 AM", "5-8 - S - Oct 2, 2026 900 AM"
    table = course.take({f"{first}/dealer.py": POPEN, f"{last}/p.py": READS})["S"]
    assert (course.home / table["dealer_dir"] / "dealer.py").exists()
    assert "used the dealer of Oct 1" in table["dealer_guessed"][0]


def test_students_without_a_dealer_are_named_only_if_others_have_one(course):
    course.take({"ada/p.py": READS, "bob/p.py": READS})
    assert "dealer" not in course.said
    course.take({"cy/p.py": READS, "cy/dealer.py": POPEN, "di/p.py": READS}, add=True)
    assert "Found 1 dealer: Python (1)." in course.said
    assert "`dealer` in players.toml:\n  di\n\n" in course.said


def test_an_object_that_both_share_is_made_with_each_programs_own_flags(course):
    makefile = (
        "all: bjplayer bjdealer\nbjplayer: bjplayer.o role.o\nbjdealer: bjdealer.o role.o\n"
        "bjdealer: CFLAGS += -DDEALER\n"
    )
    role = "#ifdef DEALER\nint deals;\n#else\nint plays;\n#endif\n"
    files = {
        "Makefile": makefile,
        "role.c": role,
        "bjplayer.c": f"extern int plays; int *used = &plays;\n{MAIN}",
        "bjdealer.c": f"extern int deals; int *used = &deals;\n{FORKS}",
    }
    table = entrant(course, files)
    assert "dealer" in table
    assert build_and_start(course, table) == {} == build_and_start(course, table)


@pytest.mark.parametrize(
    "makefile",
    [
        "BINS = out/bjplayer out/bjdealer\nall: $(BINS)\nout/%: %.c\n\tmkdir -p out\n",
        "PROGS = $(SRCS:.c=)\nSRCS = $(wildcard *.c)\nall: $(PROGS)\n$(PROGS): %: %.c\n",
    ],
)
def test_programs_that_only_a_pattern_makes_get_the_makefiles_flags(course, makefile):
    files = {name: f"int cut = CUT;\n{text}" for name, text in C.items()}
    table = entrant(course, files | {"Makefile": f"{makefile}\tcc -DCUT=52 -o $@ $<\n"})
    assert "dealer" in table and build_and_start(course, table) == {}
    assert not table.keys() & {"guessed", "dealer_guessed"}


def test_a_python_dealer_need_not_name_its_pipes(course):
    code = "import subprocess\nsubprocess.Popen('x', stdin=-1).stdout.readline() == 'STAND'"
    table = entrant(course, {"bjdealer.py": code})
    assert "dealer" in table and "unplaced" in table
