"""Programs as students hand them in: which is taken, whether it plays, and what is a guess."""

import csv
import sys

import pytest

from blackjack.builds.build import build_entrants
from blackjack.classroom.grading.course import load_course
from blackjack.errors import InputError
from tests.classroom.intake.test_intake import CALLBACK, JAVA, MAIN, MAKE, zipped
from tests.support import ROOT, require, run

CLASS = ROOT / "examples" / "class" / "submissions"
C_PLAYER = (CLASS / "student-01" / "bjplayer.c").read_text()
PYTHON_PLAYER = (CLASS / "student-02" / "careful.py").read_text()
BROKEN = "int main(void) { shuffle(\n"
READS = "input()\n"
GUARDED = "if __name__ == '__main__':\n    input()\n"


def entrant(course, files):
    return course.take({f"s/{name}": text for name, text in files.items()} | {"t/x.txt": ""})["s"]


@pytest.mark.parametrize(
    ("files", "taken", "guess"),
    [
        ({"player_latest.py": "import cards", "cards.py": ""}, "player_latest.py", ""),
        ({"contest.py": "import sys, cards as c", "cards.py": ""}, "contest.py", ""),
        ({"run.py": "from bot import player", "bot/player.py": READS}, "run.py", ""),
        ({"main.py": "import bjplayer", "bjplayer.py": READS}, "main.py", ""),
        ({"bot.py": READS, "chart.py": "# made for: import bot"}, "bot.py", ""),
        ({"bot.py": READS, "dealer.py": "import bot", "TestAll.py": "import bot"}, "bot.py", ""),
        ({"player/main.py": READS, "dealer/main.py": READS}, "main.py", ""),
        ({"latest.js": "require('./lib/player')", "lib/player.js": ""}, "latest.js", ""),
        ({"bjplayer.py": READS, "simulate.py": READS}, "bjplayer.py", ""),
        ({"my_test.py": f"import cards\n{READS}", "cards.py": ""}, "my_test.py", "not named like"),
        ({"sim.py": "import player", "player.py": GUARDED}, "sim.py", 'and not "player.py"'),
        ({"player.py": READS, "player_v2.py": READS, "bjplayer.py": READS}, "bjplayer.py", "not"),
        ({"sim.py": "import bot", "bot.py": GUARDED}, "sim.py", 'and not "bot.py"'),
        ({"mimic_dealer.py": READS, "plot.py": ""}, "mimic_dealer.py", "not named like"),
        ({"p.py": READS, "env/lib/site-packages/pip/player.py": READS}, "p.py", ""),
        ({"p.py": READS, "old/p.py": READS}, "p.py", 'and not "old/p.py"'),
        ({"p.py": "", "final.zip": zipped({"p.py": "1"})}, "p.py", '"final.zip" for a backup'),
        ({"dealer.py": "", "work.zip": zipped({"p.py": ""})}, "p.py", ""),
        ({"p.c": MAIN, "draft.c": "int f() {}"}, "./bjplayer", 'without "draft.c"'),
        ({"p.c": MAIN, "Makefile": "all:\n\tcc p.c"}, "./bjplayer", "without the Makefile"),
        ({"Makefile": "p:\n\tcc -o player_latest p.c", "p.c": MAIN}, "./player_latest", ""),
        ({"Makefile": MAKE, "bjplayer.c": MAIN, "plot.py": READS}, "./bjplayer", ""),
        (
            {"Makefile": MAKE, "bjplayer.c": MAIN, "v2/Makefile": MAKE, "v2/bjplayer.c": MAIN},
            "./bjplayer",
            'and not "v2/bjplayer"',
        ),
        ({"player4.c": 'int main() { scanf("%s", s); puts("STAND"); }'}, "./bjplayer", ""),
    ],
)
def test_only_a_choice_among_plausible_readings_is_a_guess(course, files, taken, guess):
    player = entrant(course, files)
    command, guessed = player["command"], " ".join(player.get("guessed", ()))
    assert (command if isinstance(command, str) else command[-1]) == taken
    assert guess in guessed and bool(guessed) == bool(guess)
    assert guessed in course.said


def test_guesses_reach_the_course(course):
    guessed = entrant(course, {"p.py": "", "old/p.py": ""})["guessed"]
    file = course.home / "players.toml"
    authors = load_course(str(file))[1].authors
    assert [list(each.guessed) for each in authors.values()] == [guessed, []]
    file.write_text(file.read_text() + "guessed = true")
    with pytest.raises(InputError, match="guessed: must be a list"):
        load_course(str(file))


def test_one_strategy_changes_the_rules_for_all_and_they_are_marked(course):
    players = course.take({"a/player4.c": CALLBACK, "b/p.py": ""})
    assert "guessed" not in players["a"] and "lab's rules" in players["b"]["guessed"][0]


@pytest.mark.parametrize("name", ["player4.c", "mine.c"])
def test_a_half_written_strategy_with_a_main_is_told_what_it_lacks(course, name):
    require("cc")
    entrant(course, {name: f'#include "card.h"\n{CALLBACK}{MAIN}'})
    failure = build_entrants(course.settings().entrants)[0].program.failure
    assert failure.reason.startswith("it lacks play4_hit_or_stand")


def made(recipe, **more):
    return {"Makefile": recipe, "bjplayer.c": MAIN, "bjdealer.c": BROKEN, **more}


DEALER, PLAYER = "cc -o bjdealer bjdealer.c", "cc -o bjplayer bjplayer.c"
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


JAVA_PLAYER = """// Écrit à la maison
import java.util.Scanner;

public class Bot {
    public static void main(String[] args) {
        sun.misc.Signal.handle(new sun.misc.Signal("USR1"), signal -> {});
        Scanner in = new Scanner(System.in);
        for (long café = Long.parseLong(args[3]); café > 0; in.nextLine()) {
            System.out.println(1);
            if (!in.hasNextLine()) return;
            String deal = in.nextLine();
            int points = value(deal.charAt(0)) + value(deal.charAt(3));
            while (points <= 11) {
                System.out.println("HIT");
                points += value(in.nextLine().charAt(0));
            }
            System.out.println("STAND");
            café += "LTW".indexOf(in.nextLine().charAt(0)) - 1;
        }
    }

    static int value(char rank) {
        return rank == 'A' ? 11 : rank <= '9' ? rank - '0' : 10;
    }
}
"""


def test_a_messy_class_gets_full_marks(course):
    require("cc"), require("make"), require("javac")
    first, last = "Sep 30, 2026 815 AM", "Oct 1, 2026 1159 PM"
    package = {"bot/__main__.py": "from . import play", "bot/play.py": PYTHON_PLAYER}
    handed_in = {
        (1, last): made(f"all:\r\n\t{DEALER}\r\n\t{PLAYER}\r\n", **{"bjplayer.c": C_PLAYER}),
        (2, last): {"player_latest.py": f"import cards\n{PYTHON_PLAYER}", "cards.py": ""},
        (3, last): {"hw 3.zip": zipped(package | {"__MACOSX/bot/._play.py": ""})},
        (4, last): {"Bot.java": JAVA_PLAYER.encode("cp1252")},
        (5, first): {"p.c": '#include "body.h"', "body.h": BROKEN},
        (5, last): {"body.h": C_PLAYER},
        (6, last): {"report.pdf": ""},
    }
    files = {
        f"5010{n}-88001 - Élève {n} - {time}/{name}": text
        for (n, time), work in handed_in.items()
        for name, text in work.items()
    }
    source = course.source(zipped(files | {"index.html": ""}))
    assert run("bj-tourney", "intake", source, cwd=course.home).returncode == 0
    file = course.home / "players.toml"
    text = file.read_text().replace("true", str(sys.platform == "linux").lower())
    file.write_text(f"{text}[grading]\nprecision = 0.02\nbands = [{{ edge = -0.2, points = 5 }}]")
    done = run("bj-tourney", "grade", file, "--out", "grades", "--seed", 1, cwd=course.home)
    assert done.returncode == 0, done.stderr
    with (course.home / "grades" / "gradebook.csv").open(encoding="utf-8-sig") as table:
        rows = {row["id"]: row for row in csv.DictReader(table)}
    shares = {key: float(row["points"]) / float(row["out_of"]) for key, row in rows.items()}
    assert shares == {f"5010{n}": int(n < 6) for n in range(1, 7)}
    assert not any(rows[f"5010{n}"]["review"] for n in range(1, 5))
    authors = load_course(str(file))[1].authors
    assert [name for name, each in authors.items() if each.guessed] == ["Élève 5"]
