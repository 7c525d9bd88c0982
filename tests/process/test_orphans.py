"""What a killed worker or run leaves is cleared up, and nothing else is."""

import os
import shutil
import signal
import tempfile

import psutil
import pytest

from blackjack.process.sandbox.confine import remove_scratch_of
from blackjack.runs.storage.folder import lock_run
from tests.field import processes_in, results_of, started, wait_until_nothing_runs_in
from tests.process.support import HONEST, write_players
from tests.support import PLAYERS, linux_only, wait_until

pytestmark = linux_only

START = ("round-robin", "players.toml", "--workers", 1, "--out", "run")
# Until the file `go` exists, it leaves a file and a child in a session of its own, and waits.
LITTER = """
if [ ! -e go ]; then setsid sh -c 'echo > "$TMPDIR/litter"; exec sleep 100' & wait; fi
exec "$@"
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "tmp"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def write_litterer(folder, confine):
    (folder / "ada").mkdir()
    shutil.copy(PLAYERS / "mimic_dealer.py", folder / "ada")
    command = ["sh", "-c", LITTER, "sh", *HONEST["command"][:2], "mimic_dealer.py"]
    ada = {"name": "ada", "dir": "ada", "command": command}
    path = write_players(folder, ada, HONEST, rounds=2, confine=confine)
    path.write_text(f"[timeouts]\nstart = 600\n{path.read_text()}")


def test_the_scratch_folders_of_a_killed_worker_go(tmp_path, temporary):
    write_litterer(tmp_path, confine=True)
    with started(tmp_path, *START) as process:
        wait_until(lambda: list(temporary.glob("*/litter")))
        (tmp_path / "ada/go").touch()
        (worker,) = psutil.Process(process.pid).children()
        worker.kill()
        assert process.wait(60) == 0
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("confine", [False, True])
def test_resume_clears_up_after_a_run_that_was_killed_whole(tmp_path, temporary, confine):
    write_litterer(tmp_path, confine)

    def leftovers():
        return list(temporary.iterdir()) if confine else processes_in(tmp_path / "ada")

    with started(tmp_path, *START) as process:
        wait_until(lambda: list(temporary.rglob("litter")))
        os.killpg(process.pid, signal.SIGSTOP)  # so that none outlives another and clears up
        os.killpg(process.pid, signal.SIGKILL)
    with lock_run(shutil.copytree(tmp_path / "run", tmp_path / "copy")):
        assert leftovers()  # a copy cannot know that its original is dead
    (tmp_path / "ada/go").touch()
    assert results_of(tmp_path, "resume", "run")["finished"]
    wait_until_nothing_runs_in(tmp_path)
    assert not leftovers()


def test_only_the_scratch_folders_of_one_mark_are_removed(tmp_path, temporary):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/file").touch()
    (temporary / "bj-scratch-ab.1.link").symlink_to(tmp_path / "kept")
    for name in ("ab.1.x", "ab.1.7.x", "ab.12.x", "cd.1.x"):
        (temporary / f"bj-scratch-{name}/inner").mkdir(parents=True)
    remove_scratch_of("ab.1")
    left = {path.name.removeprefix("bj-scratch-") for path in temporary.iterdir()}
    assert left == {"ab.1.link", "ab.12.x", "cd.1.x"} and (tmp_path / "kept/file").exists()
