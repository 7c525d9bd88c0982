"""Commands whose stdout or stderr is closed or full."""

import json
import os
import subprocess

import pytest

from tests.field import honest, write_field
from tests.support import BIN, FAULTY, linux_only

TOURNAMENT = ("bj-tourney", "round-robin", "players.toml", "--rounds", "2", "--out", "run")


def redirected(folder, redirection, command, *arguments):
    write_field(folder, dict.fromkeys("ab", honest()))
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    argv = ["/bin/sh", "-c", f'exec "$@" {redirection}', "sh", BIN / command, *arguments]
    return subprocess.run(
        argv, cwd=folder, env=buffered, capture_output=True, text=True, timeout=120
    )


@pytest.mark.parametrize("redirection", [">&-", "<&- >&- 2>&-"])
def test_a_run_needs_no_stdout(tmp_path, redirection):
    assert redirected(tmp_path, redirection, *TOURNAMENT).returncode == 0
    assert json.loads((tmp_path / "run" / "results.json").read_text())["finished"]


@pytest.mark.parametrize("redirection", ["2>&-", pytest.param("2>/dev/full", marks=linux_only)])
def test_without_stderr_the_status_and_stdout_are_as_ever(tmp_path, redirection):
    done = redirected(tmp_path, redirection, *TOURNAMENT, "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["finished"]
    done = redirected(tmp_path, redirection, *TOURNAMENT)
    assert (done.returncode, done.stdout) == (2, "")
    done = redirected(tmp_path, redirection, "bjdealer", "-v", "1", "2", "5", FAULTY / "crashes.py")
    assert done.returncode == 0 and done.stdout.startswith("Game outcome:\n")


@linux_only
def test_lost_output_is_status_3_and_the_reports_are_still_written(tmp_path):
    done = redirected(tmp_path, ">/dev/full", *TOURNAMENT, "--json", "--csv", "standings.csv")
    assert done.returncode == 3
    assert done.stderr.endswith("bj-tourney: cannot write to stdout: No space left on device\n")
    assert (tmp_path / "standings.csv").read_text()
    assert redirected(tmp_path, ">/dev/full", "bj-tourney", "--help").returncode == 3
