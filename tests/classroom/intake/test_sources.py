"""A plain source is divided among its students, and one that would be misread is refused."""

import pytest

from blackjack.classroom.intake.sources import check_is_not_an_export
from blackjack.errors import InputError
from tests.classroom.intake.support import (
    CALLS,
    MAIN,
    MAKE,
    MOODLE,
    PYTHON,
    STAMP,
    WORK,
    export,
    write,
    zipped,
)

TWO_PROGRAMS = {"bjplayer.c": MAIN, "bjdealer.c": MAIN}
CANVAS = export("student{n}_10{n}_90{n}{k}_{file}")


@pytest.mark.parametrize(
    ("folders", "prefix", "ids"),
    [
        (["bj-hw-a-b", "bj-hw-c", "bj-hw-d", "notes"], None, ["a-b", "c", "d", "notes"]),
        (["student-01", "student-02"], None, ["student-01", "student-02"]),
        (["hw-student-01", "hw-student-02"], None, ["student-01", "student-02"]),
        (["hw-a", "hw-b"], "", ["hw-a", "hw-b"]),
        (["0012", "12"], None, ["0012", "12"]),
    ],
)
def test_a_shared_prefix_is_not_part_of_an_id(course, folders, prefix, ids):
    players = course.take({f"{name}/a.py": "" for name in folders}, prefix=prefix)
    assert [player["id"] for player in players.values()] == ids


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (export("student{n}-{file}"), "seem to be one student's"),
        (export("{file}", {"a_p.c": MAIN, "a_Makefile": MAKE, "b_p.c": MAIN}), "one student's"),
        (export("{stem} [{x}]{end}", PYTHON), "seem to be one student's"),
        (export("{x}_{file}", TWO_PROGRAMS), "seem to be one student's"),
        (export("{x}_{file}", {"p.c": CALLS, "f.c": "int f() {}"}), "seem to be one student's"),
        (export("{x}_{file}", {"player.zip": "", "dealer.zip": ""}), "seem to be one student's"),
        (CANVAS | {"mailed/a.py": ""}, '"mailed" is not named like the rest'),
        (CANVAS | {"student3_bjplayer.c": MAIN}, "is not named like the rest"),
        (CANVAS | export(MOODLE + "/{file}"), "in the style of Moodle"),
        ({"submission_metadata.yml": "submission_1: {}"} | CANVAS, "is not named like the rest"),
        ({"a_101_9001_a.py": "", "b_101_9002_a.py": ""}, 'the id "101" has two names'),
        (export("Student {n}_7001_assignsubmission_file/{file}"), "has two names"),
        (export("a_10{k}_900{k}_{file}"), '"a" has the ids "100" and "101"'),
        (export("501-8{n} - S - Oct {n}, 2026 100 AM/{file}"), "has two assignments"),
        (export("HW_{n}_a_" + STAMP + "_{file}"), "cannot tell whose"),
        (export("501-88 - S - {n} févr. 2026 2359/{file}"), "not a date in English"),
        (export("hw_3_2026000{n}_{file}", {"p.c": MAIN}), "would be one student's"),
        ({"a/p.py": "", "a (1)/p.py": "", "b/p.py": ""}, "two versions"),
        (export("a_2026-10-0{n}/{file}"), "two versions"),
        (export("section {n}/{x}{k}/p.py"), "seems to hold several students"),
        (dict.fromkeys(["s1/ada/p.py", "s1/bob/p.py", "s2/cy/p.py"], ""), '"s1" seems to hold'),
        ({"a/p.py": "", "export.zip": zipped(CANVAS)}, '"export" is not a student'),
        (export("{x}/" + MOODLE + "/{file}") | export("a/" + MOODLE + "/{file}"), "not a student"),
    ],
)
def test_a_reading_that_would_mix_students_up_is_refused(course, files, reason):
    with pytest.raises(InputError, match=reason):
        course.take(files)
    assert not any(course.home.iterdir())


@pytest.mark.parametrize(
    "files",
    [
        {"hw3_a.c": MAIN, "hw3_b.c": "int f() {}", "hw3_c.py": "import sys"},
        {"a_x.c": MAIN, "a_y.c": MAIN, "b_x.c": MAIN, "README": ""},
        export("{x}_card.c", {"": '#include "card.h"\nint play4_shuffle() {}'}, (1, 2, 3))
        | {"card.h": ""},
        {"a/p.py": "", "b.zip": zipped(WORK), "c_2026_10_p.py": ""},
        export("{x}/{file}", {"src/p.c": MAIN, "tests/t.c": MAIN}, (1, 2, 3)) | {"Makefile": ""},
    ],
)
def test_a_plain_layout_is_not_taken_for_a_mixup(course, files):
    players = course.take(files).values()
    assert len(players) == 3 and not any("unplaced" in player for player in players)


def test_numbered_experiments_are_not_an_export(tmp_path):
    write(tmp_path, "sim_100_6_decks.py sim_1000_6_decks.py")
    check_is_not_an_export("ada", tmp_path)
    write(tmp_path, "bob_200_7_bot.py")
    with pytest.raises(InputError, match="holds an export"):
        check_is_not_an_export("ada", tmp_path)
