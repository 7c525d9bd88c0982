"""Classes of correct students, for tests in which only the host can go wrong."""

import json
import shutil
from contextlib import closing

from blackjack.runs.storage.store import Store
from tests.field import write_field
from tests.support import PLAYERS, ROOT, require

SETTINGS = "[game]\nrounds = 40\n[grading]\nmax_rounds = 80\n"
IN_C = {"build": "make -B bjplayer", "command": "./bjplayer"}
IN_JAVA = {"build": "javac Percent.java", "command": "java -cp . Percent"}


def hand_in(folder, keys=IN_C, source=None):
    """A student's folder, with a correct player unless `source` is given. Returns its keys."""
    folder.mkdir(parents=True)
    require(keys["build"].split()[0])
    if keys is IN_JAVA:
        shutil.copy(PLAYERS / "Percent.java", folder)
    else:
        require("cc")
        (folder / "bjplayer.c").write_text(source or (ROOT / "benchmarks/player.c").read_text())
    return {"dir": folder.name, **keys}


def write_class(folder, names=("ada", "bob"), keys=IN_C, settings=""):
    field = {name: hand_in(folder / name, keys) for name in names}
    return write_field(folder, field, f"{settings}\n{SETTINGS}")


def assert_full_marks(done):
    assert done.returncode == 0, done.stderr
    for student in json.loads(done.stdout)["students"]:
        assert (student["points"], student["review"]) == (student["out_of"], []), student


def assert_nobody_is_blamed(done, cause, run_folder):
    assert done.returncode == 3, done.stderr
    assert cause in done.stderr and "Traceback" not in done.stderr, done.stderr
    assert not (run_folder / "gradebook.csv").exists()
    checks = run_folder / "checks.json"
    assert not checks.exists() or '"failed"' not in checks.read_text()
    assert stored_faults(run_folder) == []


def stored_faults(run_folder):
    if not (run_folder / "run.db").exists():
        return []
    with closing(Store(run_folder)) as store:
        return [fault for each in store.records() for fault in each.outcome.faults if fault]
