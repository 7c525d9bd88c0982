"""The most likely program and attempt are graded, and any doubt is reported as a guess."""

import pytest

from blackjack.classroom.intake.choice import choose_player
from tests.classroom.intake.support import CALLS, MAIN, MAKE, PYTHON, WORK, entrant, write, zipped

PATTERN = "all: bjplayer bjdealer\n%: %.c\n\tcc -o $@ $<\nshuffle: shuffle.c\n\tcc -o $@ $<\n"
READS = "input()\n"
GUARDED = "if __name__ == '__main__':\n    input()\n"
NEW = "int main(void) { return 1; }"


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
    found = choose_player(tmp_path)
    assert found.entry == tmp_path / taken
    assert found.guesses == [f'chose "{taken}" as the player, and not "{rival}"'] * bool(rival)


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
        ({"p.py": "", "final.zip": zipped({"p.py": "1"})}, "p.py", '"final.zip", which seems'),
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


def attempts(course, *works):
    """Take in one student's attempts, the latest last. As text, their times sort backwards."""
    times = ["Sep 30, 2026 815 PM", "Oct 9, 2026 900 AM", "Oct 10, 2026 100 AM"]
    player = course.take(
        {
            f"501-88 - S - {time}/{name}": text
            for time, work in zip(times, works, strict=False)
            for name, text in work.items()
        }
    )["S"]
    files = {name: data.decode() for name, data in course.files(player).items() if name[0] != "."}
    return files, " ".join(player.get("guessed", ()))


@pytest.mark.parametrize(
    ("works", "files", "said"),
    [
        (
            [WORK, {"a.py": "input(1)"}, {"a.py": "input(2)"}],
            {"a.py": "input(2)"},
            "Oct 10, 2026 100 AM, and not",
        ),
        ([WORK, {"bjplayer.c": NEW}], {"bjplayer.c": NEW}, "and not an earlier"),
        ([WORK, {"report.txt": ""}], WORK | {"report.txt": ""}, "used the attempt of Sep 30"),
        ([WORK, {"hw.zip": "cut short"}], WORK, "the latest attempt has"),
        ([WORK, {"body.h": NEW}], WORK | {"body.h": NEW}, 'with the later "body.h"'),
        ([{"hw.zip": zipped(WORK)}, {"body.h": NEW}], WORK | {"body.h": NEW}, '"body.h"'),
        ([WORK, {"bjdealer.c": NEW}], WORK | {"bjdealer.c": NEW}, "Sep 30"),
        ([WORK, {"Makefile": MAKE + "#"}], WORK | {"Makefile": MAKE + "#"}, "Sep 30"),
        ([PYTHON, {"cards.py": "new"}], PYTHON | {"cards.py": "new"}, "Sep 30"),
        (
            [PYTHON, {"v2.py": PYTHON["bot.py"]}],
            {"v2.py": PYTHON["bot.py"], "cards.py": "old"},
            'with "cards.py" from',
        ),
        (
            [{"p.c": MAIN, "f.c": "int f() {}", "g.c": "int g() {}"}, {"p.c": CALLS}],
            {"p.c": CALLS, "f.c": "int f() {}"},
            'with "f.c" from',
        ),
        ([WORK, WORK], WORK, ""),
        ([{"report.txt": ""}, WORK], WORK, ""),
    ],
)
def test_the_latest_attempt_counts_and_gets_what_it_lacks(course, works, files, said):
    taken, guessed = attempts(course, *works)
    assert taken == files
    assert said in guessed and bool(guessed) == bool(said)
