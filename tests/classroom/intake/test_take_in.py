"""Whole classes, from a source to a players.toml and to grades."""

import csv
import sys

import pytest

from blackjack.builds.build import build_entrants
from blackjack.classroom.grading.course import load_course
from blackjack.classroom.intake import archives, unpack
from blackjack.classroom.intake.take_in import take_in_one
from blackjack.errors import InputError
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
    snapshot,
    tarred,
    zipped,
)
from tests.support import ROOT, require, run

CLASS = ROOT / "examples" / "class" / "submissions"
C_PLAYER = (CLASS / "student-01" / "bjplayer.c").read_text()
PYTHON_PLAYER = (CLASS / "student-02" / "careful.py").read_text()


def test_a_messy_class_builds_and_its_originals_stay_as_they_were(course):
    require("cc"), require("make"), require("javac")
    source = course.source(
        {
            "top/__MACOSX/hw3-a/._Makefile": "x",
            "top/roster.csv": "",
            "top/hw3-zoë b/MakeFile": "\ufeff" + MAKE.replace("\n", "\r\n"),
            "top/hw3-zoë b/bjplayer.c": MAIN,
            "top/hw3-zoë b/bjplayer": b"\xcf\xfa\xed\xfe stale",
            "top/hw3-zoë b/bjplayer.o": "stale",
            "top/hw3-script/Makefile": "bjplayer:\n\t./build.sh\n",
            "top/hw3-script/build.sh": "#!/bin/sh\r\ncc -o bjplayer p.c\r\n",
            "top/hw3-script/p.c": MAIN,
            "top/hw3-java/Bot.java": JAVA,
            "top/hw3-empty/.git/HEAD": "",
        }
    )
    before = snapshot(source)
    players = course.take(source)
    assert [player["id"] for player in players.values()] == ["empty", "java", "script", "zoë b"]
    assert set(course.files(players["zoë b"])) == {"MakeFile", "bjplayer.c"}
    built = build_entrants(course.settings().entrants)
    assert [e.name for e in built if e.program.failure] == ["empty"]
    assert "empty: the submission has no source code" in course.said
    assert "roster.csv" in course.said and "__MACOSX" not in course.said
    assert snapshot(source) == before


def test_one_bad_submission_costs_only_itself(course, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_FILES", 10)
    players = course.take(
        {
            "big/a.zip": zipped({"a.py": "", "zeros": bytes(3 << 20)}),
            "many.tgz": tarred({f"{number}.py": "" for number in range(11)}),
            "cut/a.zip": zipped({"a.py": "x" * 100})[:40],
            "deep/a.zip": zipped({"d/" * 2000 + "a.py": ""}),
            "two/a.py": "",
            "two/b.py": "",
            "rar.rar": "Rar!",
            "fine/a.zip": zipped({"a.py": "", "a.py/b": "", "n" * 300: ""}),
        },
        max_mib=2,
    )
    reasons = {
        "big": "more than 2 MiB",
        "many": "more than 10 files",
        "cut": "damaged",
        "deep": "more than 30 deep",
        "two": 'several programs that could be the player: "a.py", "b.py"',
        "rar": 'only "rar.rar"',
    }
    for name, reason in reasons.items():
        assert reason in players[name]["unplaced"] and f"{name}: the submission" in course.said
    assert course.files(players["big"]) == {}
    assert [e.name for e in course.settings().entrants if not e.program.failure] == ["fine"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"not a zip", "neither a zip nor a tar"),
        ({"notes.txt": ""}, "holds no submission"),
        ({"Makefile": MAKE, "bjplayer.c": MAIN}, "looks like one submission"),
        ({"submission_metadata.yml": "a: [\n"}, "cannot read submission_metadata.yml"),
        ({f"{number}/a.py": "" for number in range(30)}, "more than 50 files"),
        ({f"{number}/a.py": bytes(1 << 20) for number in range(3)}, "more than 2 MiB"),
    ],
)
def test_a_refused_source_leaves_nothing_behind(course, monkeypatch, content, message):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 50)
    monkeypatch.setattr(unpack, "MAX_TOTAL_MIB", 2)
    with pytest.raises(InputError, match=message):
        course.take(content)
    assert list(course.home.iterdir()) == []


def test_late_work_is_appended_and_nothing_is_overwritten(course):
    course.take({"hw-a/a.py": "1", "hw-b/a.py": "2"})
    file = course.home / "players.toml"
    file.write_text(first := file.read_text() + "[grading]\neach_check = 2")
    copies = snapshot(course.home / "entrants/a") | snapshot(course.home / "entrants/b")
    with pytest.raises(InputError, match="never overwritten"):
        course.take({"hw-c/a.py": ""})
    assert file.read_text() == first

    assert list(course.take({"hw-c/a.py": ""}, add=True)) == ["a", "b", "c"]
    again = {"hw-a/a.py": "1", "hw-b/a.py": "fixed", "hw-d/player4.c": CALLBACK}
    assert 'rules = "lab"' in course.take(again, add=True)["d"]["unplaced"]
    assert "and unchanged: 1." in course.said and "use --update:\n  b\n" in course.said
    assert file.read_text().startswith(first)

    tables = file.read_text().split("[[player]]")
    file.write_text("[[player]]".join(table for table in tables if 'name = "b"' not in table))
    assert course.files(course.take(again, add=True)["b"]) == {"a.py": b"fixed"}
    assert copies.items() <= snapshot(course.home / "entrants").items()


def test_the_command_in_the_folder_of_submissions_itself(course):
    source = course.source({'a "b"\x1b/a.py': "", "c/a.py": ""})
    assert "Wrote 2 entrants" in run("bj-tourney", "intake", ".", cwd=source).stdout
    assert "Nothing to add" in run("bj-tourney", "intake", ".", "--add", cwd=source).stdout
    refused = run("bj-tourney", "intake", ".", cwd=source)
    assert refused.returncode == 2 and "--add" in refused.stderr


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


@pytest.mark.parametrize(
    "files",
    [
        {"src/player.py": "from lib import cards", "lib/cards.py": ""},
        {"player/main.c": MAIN, "dealer/main.c": MAIN, "__MACOSX/._a": ""},
        {"hw.zip": zipped(made(f"all:\n\t{DEALER}\n\t{PLAYER}\n"))},
        {".DS_Store": ""},
    ],
)
def test_one_submission_is_taken_as_it_would_be_in_a_class(course, files):
    source = course.source({f"submission/{n}": text for n, text in files.items()} | {"t/x": ""})
    (course.root / "secret.py").write_text("input()")
    (source / "submission" / "bjplayer.py").symlink_to(course.root / "secret.py")
    alone = course.root / "alone"
    assert take_in_one(source / "submission", alone) == course.take(source)["submission"]
    assert [path.name for path in alone.iterdir()] == ["entrants"]
    assert not list(alone.rglob("bjplayer.py"))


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
