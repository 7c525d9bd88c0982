"""Intake of each kind of source, with the messes that real ones have."""

import base64
import io
import os
import stat
import sys
import tarfile
import tomllib
import unicodedata
import zipfile

import pytest

from blackjack.builds.build import build_entrants
from blackjack.classroom.intake import members, unpack
from blackjack.classroom.intake.output import summary
from blackjack.classroom.intake.run import take_in
from blackjack.config.players_file import settings_from
from blackjack.errors import InputError
from tests.support import require, run

MAIN = "int main(void) { return 0; }\n"
MAKE = "bjplayer: bjplayer.c\n\tcc -o bjplayer bjplayer.c\n"
JAVA = "public class Bot { public static void main(String[] a) {} }"
CALLBACK = "int play4_bet_init(int credit) { return 1; }\n"


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, *specials):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for kind, name, target in specials:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, str(target)
            archive.addfile(info)
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(_bytes(content))
            archive.addfile(info, io.BytesIO(_bytes(content)))
    return data.getvalue()


def snapshot(folder):
    return {p: (p.read_bytes(), p.stat().st_mode) for p in folder.rglob("*") if p.is_file()}


class Course:
    def __init__(self, root):
        self.root, self.home, self.sources = root, root / "home", 0
        self.home.mkdir()

    def source(self, content):
        """A folder from a dict, or an archive from its bytes."""
        self.sources += 1
        path = self.root / f"source{self.sources}"
        for name, data in content.items() if isinstance(content, dict) else [("", content)]:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(_bytes(data))
        return path

    def take(self, content, max_mib=100, **options):
        """The file's entrants, by name."""
        source = content if isinstance(content, os.PathLike) else self.source(content)
        self.said = summary(take_in(source, self.home, max_mib=max_mib, **options))
        self.file = tomllib.loads((self.home / "players.toml").read_text())
        return {player["name"]: player for player in self.file["player"]}

    def files(self, player):
        folder = self.home / player["dir"]
        return {str(path.relative_to(folder)): data for path, (data, _) in snapshot(folder).items()}

    def settings(self):
        return settings_from(self.file | {"limits": {}}, "bench", None, self.home)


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
                "command": ["java", "-XX:+UseSerialGC", "-cp", "classes:.", "edu.x.Bot"],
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
def test_a_shared_prefix_is_no_part_of_an_id(course, folders, prefix, ids):
    players = course.take({f"{name}/a.py": "" for name in folders}, prefix=prefix)
    assert [player["id"] for player in players.values()] == ids


METADATA = f"""---
submission_11:
  :submitters: &1
  - :name: Student One
    :sid: 0012
    :email: one@example.edu
  :created_at: 2026-03-01 10:00:00.123456000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    output: !binary |-
      /w==
  :history:
  - :submitters: *1
    :created_at: !ruby/object:ActiveSupport::TimeWithZone
      utc: 2026-02-01 10:00:00.000000000 Z
submission_12:
  :submitters:
  - :name: !binary |-
      {base64.b64encode("Élève Two".encode()).decode()}
    :sid: '007'
  - :name: Student Three
    :sid:
    :email: three@example.edu
submission_13:
  :submitters:
  - :name: Student One
    :sid: '1e3'
"""


def test_gradescope(course):
    files = {f"submission_{number}/a.py": "" for number in (11, 12, 14)}
    files["submission_metadata.yml"] = METADATA
    players = course.take(zipped({f"assignment_1_export/{k}": v for k, v in files.items()}))
    assert {name: (player["id"], "unplaced" in player) for name, player in players.items()} == {
        "Student One": ("0012", False),
        "Student One (1e3)": ("1e3", True),
        "Élève Two & Student Three": (["007", "three@example.edu"], False),
        "submission_14": ("submission_14", False),
    }
    assert len(course.settings().entrants) == 4


def test_gradescope_accounts_that_share_a_sid_are_not_taken_for_one_student(course):
    people = {1: ("A", "N/A"), 2: ("B", "N/A"), 3: ("C", "5"), 4: ("C", "5")}
    files = {f"submission_{number}/a.py": "" for number in people}
    files["submission_metadata.yml"] = "".join(
        f"submission_{number}:\n  :submitters:\n"
        f"  - {{':name': {name}, ':sid': {sid}, ':email': {name}@example.edu}}\n"
        for number, (name, sid) in people.items()
    )
    ids = {name: player["id"] for name, player in course.take(zipped(files)).items()}
    assert (ids["A"], ids["B"], ids["C"]) == ("A@example.edu", "B@example.edu", "5")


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


@pytest.mark.parametrize(
    "raw", ["é".encode("cp437"), "é".encode(), unicodedata.normalize("NFD", "é").encode()]
)
def test_a_zip_s_names_in_any_encoding(course, raw):
    stand_in = "~" * len(raw)  # zipfile would mark any other name as UTF-8
    data = zipped({f"caf{stand_in}\\a.py": "", "日本/a.py": ""})
    assert list(course.take(data.replace(b"caf" + stand_in.encode(), b"caf" + raw))) == [
        "café",
        "日本",
    ]


def test_nothing_is_written_outside_a_submission_s_folder(course):
    outside = course.root / "outside"
    outside.mkdir()
    (outside / "private").write_text("private")
    link = zipfile.ZipInfo("zip-link/out")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    paths = {"../../../../../outside/x": "x", f"{outside}/y": "y", "out/z": "z", "a.py": ""}
    specials = (tarfile.SYMTYPE, "out", outside), (tarfile.LNKTYPE, "hard", outside / "private")
    players = course.take(
        zipped(
            {
                "../../../outside/w": "w",
                link: str(outside),
                "zip-link/out/v": "v",
                "zip-link/a.py": "",
                "tar/work.tar.gz": tarred(paths, *specials),
                "zip/work.zip": zipped(paths),
            }
        )
    )
    assert [path.name for path in outside.iterdir()] == ["private"]
    assert not any(path.is_symlink() or path.name == "hard" for path in course.home.rglob("*"))
    assert [player["command"] for player in players.values()] == [["python3", "a.py"]] * 3
    assert "outside/w (its path has ..)" in course.said and '"out", a link' in course.said


def test_a_student_s_link_is_not_followed(course):
    source = course.source({"a/bot.py": "", "b/notes.txt": ""})
    (source / "b/bot.py").symlink_to(source / "a/bot.py")
    os.mkfifo(source / "b/pipe.py")
    assert set(course.files(course.take(source)["b"])) == {"notes.txt"}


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
    monkeypatch.setattr(members, "MAX_MEMBERS", 50)
    monkeypatch.setattr(unpack, "MAX_TOTAL_MIB", 2)
    with pytest.raises(InputError, match=message):
        course.take(content)
    assert list(course.home.iterdir()) == []


def test_late_work_is_appended_and_nothing_is_overwritten(course):
    course.take({"hw-a/a.py": "1", "hw-b/a.py": "2"})
    file = course.home / "players.toml"
    file.write_text(first := file.read_text() + "[grading]\neach_check = 2")
    copies = snapshot(course.home / "entrants")
    with pytest.raises(InputError, match="never overwritten"):
        course.take({"hw-c/a.py": ""})
    assert file.read_text() == first

    assert list(course.take({"hw-c/a.py": ""}, add=True)) == ["a", "b", "c"]
    again = {"hw-a/a.py": "1", "hw-b/a.py": "mended", "hw-d/player4.c": CALLBACK}
    assert 'rules = "lab"' in course.take(again, add=True)["d"]["unplaced"]
    assert "1 in players.toml already" in course.said and "run this again:\n  b\n" in course.said
    assert file.read_text().startswith(first)

    tables = file.read_text().split("[[player]]")
    file.write_text("[[player]]".join(table for table in tables if 'name = "b"' not in table))
    assert course.files(course.take(again, add=True)["b"]) == {"a.py": b"mended"}
    assert copies.items() <= snapshot(course.home / "entrants").items()


def test_the_command_in_the_folder_of_submissions_itself(course):
    source = course.source({'a "b"\x1b/a.py': "", "c/a.py": ""})
    assert "Wrote 2 entrants" in run("bj-tourney", "intake", ".", cwd=source).stdout
    assert "Nothing to add" in run("bj-tourney", "intake", ".", "--add", cwd=source).stdout
    refused = run("bj-tourney", "intake", ".", cwd=source)
    assert refused.returncode == 2 and "--add" in refused.stderr
