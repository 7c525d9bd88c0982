"""Submissions, archives and a course to take them in, for the tests of intake."""

import io
import os
import tarfile
import tomllib
import zipfile
from pathlib import PurePath

from blackjack.classroom.intake.printout import summary
from blackjack.classroom.intake.take_in import take_in
from blackjack.config.players_file import settings_from

MAIN = "int main(void) { return 0; }\n"
MAKE = "bjplayer: bjplayer.c\n\tcc -o bjplayer bjplayer.c\n"
JAVA = "public class Bot { public static void main(String[] a) {} }"
CALLBACK = "int play4_bet_init(int credit) { return 1; }\n"
CALLS = "int f(void);\nint main(void) { return f(); }"
BROKEN = "int main(void) { shuffle(\n"
DEALER, PLAYER = "cc -o bjdealer bjdealer.c", "cc -o bjplayer bjplayer.c"
WORK = {"bjplayer.c": '#include "body.h"\n', "body.h": MAIN, "Makefile": MAKE}
PYTHON = {"bot.py": "import cards\ninput()", "cards.py": "old"}
STAMP = "attempt_2026-10-01-12-30-45"
MOODLE = "Student {n}_700{n}_assignsubmission_file"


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


def export(form, work=WORK, students=(1, 2)):
    return {
        form.format(
            n=n, k=k, x="abc"[n - 1], file=file, stem=PurePath(file).stem, end=PurePath(file).suffix
        ): text
        for n in students
        for k, (file, text) in enumerate(work.items())
    }


def made(recipe, **more):
    return {"Makefile": recipe, "bjplayer.c": MAIN, "bjdealer.c": BROKEN, **more}


def write(folder, names, makefile=""):
    for name in names.split():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(MAIN)
    if makefile:
        (folder / "Makefile").write_text(makefile)


class Course:
    def __init__(self, root):
        self.root, self.home, self.sources = root, root / "home", 0
        self.home.mkdir()

    def source(self, content):
        """Make a folder from a dict, or an archive from its bytes."""
        self.sources += 1
        path = self.root / f"source{self.sources}"
        for name, data in content.items() if isinstance(content, dict) else [("", content)]:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(_bytes(data))
        return path

    def take(self, content, max_mib=100, **options):
        """Run intake, and return the entrants of players.toml by name."""
        source = content if isinstance(content, os.PathLike) else self.source(content)
        self.said = summary(take_in(source, self.home, max_mib=max_mib, **options))
        self.file = tomllib.loads((self.home / "players.toml").read_text())
        return {player["name"]: player for player in self.file["player"]}

    def files(self, player):
        folder = self.home / player["dir"]
        return {str(path.relative_to(folder)): data for path, (data, _) in snapshot(folder).items()}

    def settings(self):
        return settings_from(self.file | {"limits": {}}, "bench", None, self.home)


def entrant(course, files):
    return course.take({f"s/{name}": text for name, text in files.items()} | {"t/x.txt": ""})["s"]
