"""The exports of Canvas, Moodle, Blackboard and Brightspace are read correctly."""

from datetime import datetime

import pytest

from blackjack.classroom.intake.services import parse_time
from tests.classroom.intake.support import JAVA, MAIN, MOODLE, STAMP, WORK, export, tarred, zipped

UUID = "3f2b8c1e-7a4d-4e9b-b1c2-0d5e6f7a8b9c"
BRIGHTSPACE = "5010{n}-88001 - Student {n} - Oct 1, 2026 1159 PM"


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
    extras = dict.fromkeys(["README.md", ".DS_Store", "index.html", "notes/rubric.pdf"], "")
    players = course.take(zipped(export(f"download/{form}") | export("download/{file}", extras)))
    assert {key: player["id"] for key, player in players.items()} == {
        name.format(n=n, x=x): student.format(n=n) for n, x in ((1, "a"), (2, "b"))
    }
    for player in players.values():
        assert course.files(player) == {file: text.encode() for file, text in WORK.items()}
        assert player.get("late", False) == ("LATE" in form) and "guessed" not in player


def test_canvas(course):
    players = course.take(
        zipped(
            {
                "one_0101_5001_Bot.java": "old " + JAVA,
                "one_0101_5009_Bot-1.java": JAVA,
                "two_b_LATE_102_5002_Makefile-1": "bjplayer: part-1.c part-2.c\n",
                "two_b_LATE_102_5003_part-1.c": MAIN,
                "two_b_LATE_102_5004_part-2.c": "",
                "three_103_5005_hw 3.tar-1.gz": tarred({"./hw/bot.py": ""}),
                "four_104_text.html": "see my mail",
                "five_105_5006_2024_01_bot.py": "",
            }
        )
    )
    assert {name: (player["id"], player.get("late")) for name, player in players.items()} == {
        "one": ("0101", None),
        "two_b": ("102", True),
        "three": ("103", None),
        "four": ("104", None),
        "five": ("105", None),
    }
    assert course.files(players["one"])["Bot.java"] == JAVA.encode()
    assert set(course.files(players["two_b"])) == {"Makefile", "part-1.c", "part-2.c"}
    assert players["three"]["command"] == ["python3", "bot.py"]
    assert players["five"]["command"] == ["python3", "2024_01_bot.py"]
    assert "entry.html" in players["four"]["unplaced"]


@pytest.mark.parametrize("name", ["hw-3.tar.gz", f"hw-{UUID}.tar.gz"])
def test_canvas_marks_a_repeat_before_all_extensions(course, name):
    files = {"a_101_9001_hw.tar.gz": tarred({"old.py": ""}), f"a_101_9002_{name}": tarred(WORK)}
    player = course.take(files)["a"]
    assert player["build"] == "make bjplayer" and "and not the older" in player["guessed"][0]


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


def test_blackboards_attempts(course):
    files = {f"HW_a_attempt_2026-10-0{day}-12-30-45_a.py": str(day) for day in (1, 3, 2)}
    assert course.files(course.take(files)["a"])["a.py"] == b"3"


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
    assert parse_time(written) == datetime(2026, *time)
