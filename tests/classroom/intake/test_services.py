"""Each course service's export is read rightly, and a source that would be misread is refused."""

from datetime import datetime
from pathlib import PurePath

import pytest

from blackjack.classroom.intake.services import time_of
from blackjack.errors import InputError
from tests.classroom.intake.test_intake import MAIN, MAKE, tarred, zipped

WORK = {"bjplayer.c": '#include "body.h"\n', "body.h": MAIN, "Makefile": MAKE}
UUID = "3f2b8c1e-7a4d-4e9b-b1c2-0d5e6f7a8b9c"
STAMP = "attempt_2026-10-01-12-30-45"
MOODLE = "Student {n}_700{n}_assignsubmission_file"
BRIGHTSPACE = "5010{n}-88001 - Student {n} - Oct 1, 2026 1159 PM"


def export(form, work=WORK, students=(1, 2)):
    return {
        form.format(
            n=n, k=k, x="abc"[n - 1], file=file, stem=PurePath(file).stem, end=PurePath(file).suffix
        ): text
        for n in students
        for k, (file, text) in enumerate(work.items())
    }


@pytest.mark.parametrize(
    ("form", "name", "student"),
    [
        ("student{n}_10{n}_90{n}{k}_{file}", "student{n}", "10{n}"),
        ("student{n}_LATE_10{n}_90{n}{k}_{stem}-7{end}", "student{n}", "10{n}"),
        ("student{n}_10{n}_90{n}{k}_{stem}-" + UUID + "{end}", "student{n}", "10{n}"),
        ("team_{n}_10{n}_90{n}{k}_{file}", "team_{n}", "10{n}"),
        ("lab_202{n}_10{n}_90{n}{k}_{file}", "lab_202{n}", "10{n}"),
        ("team_{n}_LATE_10{n}_90{n}{k}_{file}", "team_{n}", "10{n}"),
        ("anon_aB3x{n}_90{n}{k}_{file}", "aB3x{n}", "aB3x{n}"),
        ("LATE_anon_1234{n}_90{n}{k}_{file}", "1234{n}", "1234{n}"),
        ("student_{x}10{n}_question_55{k}_90{n}{k}_{file}", "student_{x}", "10{n}"),
        (MOODLE + "/{file}", "Student {n}", "700{n}"),
        (MOODLE + "_/{file}", "Student {n}", "700{n}"),
        (MOODLE + "_{file}", "Student {n}", "700{n}"),
        ("Participant_700{n}_assignsubmission_file/{file}", "700{n}", "700{n}"),
        ("HW_3_2026000{n}_" + STAMP + "_{file}", "2026000{n}", "2026000{n}"),
        (BRIGHTSPACE + "/{file}", "Student {n}", "5010{n}"),
        (BRIGHTSPACE + " - {file}", "Student {n}", "5010{n}"),
        ("team_1_{n}_4100{n}_88090{n}{k}_{file}", "team_1_{n}", "4100{n}"),
        ("lab_2026_7_{n}_LATE_4100{n}_88090{n}{k}_{file}", "lab_2026_7_{n}", "4100{n}"),
        ("510{n}-88 - Group - {n} - 1 oct. 2026 2359 - {file}", "Group - {n}", "510{n}"),
    ],
)
def test_each_students_files_come_together_under_the_right_id(course, form, name, student):
    strays = dict.fromkeys(["README.md", ".DS_Store", "index.html", "notes/rubric.pdf"], "")
    players = course.take(zipped(export(f"download/{form}") | export("download/{file}", strays)))
    assert {key: player["id"] for key, player in players.items()} == {
        name.format(n=n, x=x): student.format(n=n) for n, x in ((1, "a"), (2, "b"))
    }
    for player in players.values():
        assert course.files(player) == {file: text.encode() for file, text in WORK.items()}
        assert player.get("late", False) == ("LATE" in form) and "guessed" not in player


@pytest.mark.parametrize("name", ["hw-3.tar.gz", f"hw-{UUID}.tar.gz"])
def test_canvas_marks_a_repeat_before_all_extensions(course, name):
    files = {"a_101_9001_hw.tar.gz": tarred({"old.py": ""}), f"a_101_9002_{name}": tarred(WORK)}
    player = course.take(files)["a"]
    assert player["build"] == "make bjplayer" and "over the older" in player["guessed"][0]


@pytest.mark.parametrize(
    ("names", "ids", "is_guess"),
    [
        (["team_1_101_9001_a.py", "team_2_102_9002_a.py", "team_3_103_text.html"], "123", False),
        (["a_101_9001_20260001_a.py", "b_102_9002_a.py"], "12", False),
        (["a_101_9001_20260001_a.py", "b_102_9002_20260002_a.py"], "12", True),
    ],
)
def test_the_id_in_a_row_of_numbers(course, names, ids, is_guess):
    players = course.take(dict.fromkeys(names, "")).values()
    assert [(p["id"], "guessed" in p) for p in players] == [(f"10{n}", is_guess) for n in ids]


def test_moodles_online_text_is_the_same_students(course):
    text = export("Student {n}_700{n}_assignsubmission_onlinetext/{file}", {"onlinetext.html": ""})
    players = course.take(export(MOODLE + "/{file}", students=[1]) | text)
    assert set(course.files(players["Student 1"])) == {*WORK, "onlinetext.html"}
    assert "onlinetext.html" in players["Student 2"]["unplaced"]


def test_a_blackboard_receipt_gives_the_name_and_divides_title_from_user(course):
    files = export("HW_3_s_{n}_" + STAMP + "_{file}", students=(1, 2, 3))
    for n in 1, 2:
        files[f"HW_3_s_{n}_{STAMP}.txt"] = f"Name: Student (B) {n} (s_{n})\r\nAssignment: HW_3\r\n"
    assert {name: (p["id"], "guessed" in p) for name, p in course.take(files).items()} == {
        "Student (B) 1": ("s_1", False),
        "Student (B) 2": ("s_2", False),
        "s_3": ("s_3", True),
    }


def test_blind_marking_in_another_language_gives_no_namesakes(course):
    players = course.take(export("Teilnehmer_700{n}_assignsubmission_file/{file}", WORK, (1, 2, 3)))
    assert list(players) == [f"Teilnehmer 700{n}" for n in (1, 2, 3)]
    assert not any("guessed" in player for player in players.values())


def test_two_students_of_one_name_stay_apart_and_are_marked(course):
    players = course.take(export("Student_700{n}_assignsubmission_file/{file}")).values()
    assert [(p["id"], "guessed" in p) for p in players] == [("7001", True), ("7002", True)]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Oct 1, 2026 1159 PM", (10, 1, 23, 59)),
        ("Sep 30, 2026 815 AM", (9, 30, 8, 15)),
        ("Sept. 3, 2026 1205\u202fa.m.", (9, 3, 0, 5)),
        ("13 September 2026 1210 PM", (9, 13, 12, 10)),
        ("2 Dec, 2026 0007", (12, 2, 0, 7)),
        ("2026-10-01-12-30-45", (10, 1, 12, 30, 45)),
    ],
)
def test_the_time_of_an_attempt(written, time):
    assert time_of(written) == datetime(2026, *time)


def attempts(course, *works):
    """One student's attempts, the latest last. As text, their times sort the other way."""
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


NEW = "int main(void) { return 1; }"
CALLS = "int f(void);\nint main(void) { return f(); }"
PYTHON = {"bot.py": "import cards\ninput()", "cards.py": "old"}


@pytest.mark.parametrize(
    ("works", "files", "said"),
    [
        (
            [WORK, {"a.py": "input(1)"}, {"a.py": "input(2)"}],
            {"a.py": "input(2)"},
            "Oct 10, 2026 100 AM, and not",
        ),
        ([WORK, {"bjplayer.c": NEW}], {"bjplayer.c": NEW}, "and not an earlier"),
        ([WORK, {"report.txt": ""}], WORK | {"report.txt": ""}, "took the attempt of Sep 30"),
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


def test_blackboards_attempts(course):
    files = {f"HW_a_attempt_2026-10-0{day}-12-30-45_a.py": str(day) for day in (1, 3, 2)}
    assert course.files(course.take(files)["a"])["a.py"] == b"3"


TWO_PROGRAMS = {"bjplayer.c": MAIN, "bjdealer.c": MAIN}
CANVAS = export("student{n}_10{n}_90{n}{k}_{file}")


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
        (CANVAS | export(MOODLE + "/{file}"), "as Moodle does"),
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
        ({"a/p.py": "", "export.zip": zipped(CANVAS)}, '"export" is no student'),
        (export("{x}/" + MOODLE + "/{file}") | export("a/" + MOODLE + "/{file}"), "no student"),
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
