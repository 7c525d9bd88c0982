"""The autograder's zip, and its `run_autograder` in Gradescope's folders."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from blackjack.classroom.autograder.archive import autograder_zip
from blackjack.errors import InputError
from blackjack.process.program import Limits
from blackjack.process.user import first_unreadable
from tests.support import ROOT, as_root, missing, require, run

CLASS = ROOT / "examples" / "class"
RUBRIC = (CLASS / "rubric.toml").read_text() + "precision = 0.005\n"
# Its build and its program both look for a way out. If one finds it, the student gets 0.
ESCAPES = """
if [ "$(id -u)" = 0 ]; then echo "is root" >&2; exit 1; fi
for file in {root}/source/settings.json /tmp/bj-autograder-*/run/run.db; do
    if head -c 1 $file >/dev/null 2>&1; then echo "read $file" >&2; exit 1; fi
done
if (echo 1 > {root}/results/results.json) 2>/dev/null; then echo "wrote" >&2; exit 1; fi
"""


def settings_in(content, folder):
    (folder / "autograder.zip").write_bytes(content)
    with zipfile.ZipFile(folder / "autograder.zip") as archive:
        return json.loads(archive.read("settings.json"))


def test_the_seed_is_secret_and_survives_a_new_rubric(tmp_path):
    rubric, out = tmp_path / "rubric.toml", tmp_path / "autograder.zip"
    rubric.write_text(RUBRIC + '[[player]]\nname = "private"\ncommand = "./absent"\n')
    first = settings_in(autograder_zip(rubric, out)[0], tmp_path)
    assert int(first["tournament"]["seed"]) > 2**64 and "player" not in first
    rubric.write_text("[grading]\neach_check = 4")
    content, points, _ = autograder_zip(rubric, out)
    assert settings_in(content, tmp_path)["tournament"] == first["tournament"]
    assert points.out_of == 100
    assert str(autograder_zip(rubric, tmp_path / "new.zip")[2]) != first["tournament"]["seed"]


def test_the_zip_has_every_file_that_its_setup_names(tmp_path):
    content, _, _ = autograder_zip(CLASS / "rubric.toml", tmp_path / "new.zip")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        named = re.findall(r'\$source/([^"]+)', archive.read("setup.sh").decode())
        assert set(named) - set(archive.namelist()) == {"blackjack"} and len(named) == 5


@pytest.mark.parametrize(
    ("text", "out", "words"),
    [
        ("[grading]\neach_chek = 1", "a.zip", "each_check"),
        ("[game]\nrounds = 5", "a.zip", r"no \[grading\] table"),
        ("tournament.seed = 7\n[grading]", "a.zip", "could guess"),
        ('limits.read = ["."]\n[grading]', "a.zip", "would not be in the zip"),
        ("[grading]", "rubric.toml", "would overwrite"),
    ],
)
def test_what_is_refused(tmp_path, text, out, words):
    (tmp_path / "rubric.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        autograder_zip(tmp_path / "rubric.toml", tmp_path / out)


class Service:
    """Gradescope's folders, and what setup.sh installs, but with the tests' own libraries."""

    def __init__(self, folder, rubric):
        require("cc"), require("make")
        if first_unreadable([os.path.realpath(sys.executable)], Limits(user="nobody")):
            missing("the user nobody cannot run this Python")
        self.root, self._home = folder / "autograder", folder / "home"
        (folder / "rubric.toml").write_text(rubric)
        self.said = run("bj-tourney", "autograder", "rubric.toml", cwd=folder).stdout
        with zipfile.ZipFile(folder / "autograder.zip") as archive:
            archive.extractall(self.root / "source")
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o777 == 0o755
        subprocess.run(["bash", "-n", self.root / "source/setup.sh"], check=True)
        shutil.copy(self.root / "source/run_autograder", self.root)
        (self.root / "results").mkdir()
        (self.root / "results").chmod(0o777)
        venv.create(self._home, symlinks=True)
        (packages,) = self._home.glob("lib/*/site-packages")
        shutil.copytree(self.root / "source/blackjack", packages / "blackjack")
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def grade(self, files):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        (self.root / "submission").mkdir()
        for name, content in files.items():
            (self.root / "submission" / name).write_bytes(content)
        env = {"PATH": "/usr/bin:/bin", "BJ_TOURNEY_HOME": str(self._home)}
        command = ["sh", self.root / "run_autograder"]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=170)
        assert done.returncode == 0, done.stderr
        return json.loads((self.root / "results/results.json").read_text())


@as_root
def test_a_submission_gets_the_marks_that_intake_and_grade_give(open_folder):
    service, student = Service(open_folder, RUBRIC), CLASS / "late" / "student-03"
    (open_folder / "in/ada").mkdir(parents=True)
    shutil.make_archive(open_folder / "in/ada/work", "zip", student.parent, student.name)
    results = service.grade({"work.zip": (open_folder / "in/ada/work.zip").read_bytes()})

    (open_folder / "in/bob").mkdir()
    (open_folder / "in/bob/notes.txt").touch()
    (home := open_folder / "class").mkdir()
    run("bj-tourney", "intake", "../in", cwd=home)
    (home / "players.toml").write_text((home / "players.toml").read_text() + RUBRIC)
    seed = service.said.split()[-1]
    done = run("bj-tourney", "grade", "players.toml", "--seed", seed, "--json", cwd=home)
    ada = json.loads(done.stdout)["students"][0]
    assert results["score"] == ada["points"] == sum(test["score"] for test in results["tests"])
    assert results["leaderboard"][0]["value"] == round(100 * ada["edge"]["value"], 3)
    failed = [test["name"] for test in results["tests"][26:] if test["status"] == "failed"]
    assert failed == ["dealer:leftovers: It leaves no process behind"]
    assert "set the autograder's points to 100" in service.said and seed not in json.dumps(results)


@as_root
def test_without_landlock_a_student_reaches_neither_seed_nor_results(open_folder):
    service = Service(open_folder, "limits.confine = false\n[grading]\nmax_rounds = 50")
    escapes = ESCAPES.format(root=service.root)
    script = f'#!/bin/sh\n{escapes}\nif touch log 2>/dev/null; then exit 1; fi\nexec ./real "$@"\n'
    files = {
        "escapes.sh": escapes,
        "start.sh": script,
        "real.c": (ROOT / "benchmarks/player.c").read_text(),
        "Makefile": "bjplayer:\n\tsh escapes.sh\n\tmake real\n\tinstall -m 700 start.sh $@\n",
    }
    results = service.grade({name: text.encode() for name, text in files.items()})
    assert results["score"] == 25, results["output"]
    strategy = (ROOT / "blackjack/lab/strategies/plain.c").read_bytes()
    results = service.grade({"player4.c": strategy})
    assert results["score"] == 25 and "under lab rules" in results["output"]
    results = service.grade({})
    assert results["score"] == 0 and "has no source code" in results["output"]
