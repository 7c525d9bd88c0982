"""Warnings about limits that this host cannot enforce, or makes tighter."""

import resource
import subprocess
import sys

from blackjack.builds.host_checks import warnings_about
from blackjack.config.players_file import settings_for
from tests.classroom.grading.classes import write_class
from tests.field import write_field
from tests.support import linux_only

GVISOR = """
from blackjack.process import procfs
read = procfs._read
procfs._read = lambda entry: b"0.00 0.00 0.00 0/0 0" if entry == "loadavg" else read(entry)
from blackjack.cli.tourney import main
main()
"""


@linux_only
def test_a_host_that_counts_no_tasks_keeps_the_limit_on_memory_and_says_what_it_lacks(tmp_path):
    hog = [sys.executable, "-S", "-c", "import time; x = b'x' * (99 << 20); time.sleep(20)"]
    write_field(tmp_path, {"a": hog, "b": hog}, "limits.memory = 64")
    argv = [sys.executable, "-c", GVISOR, "check", "players.toml"]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.count("limit of 64 MiB") == 2
    assert done.stderr.count("does not count its processes") == 1


def test_a_tighter_limit_of_the_hosts_gets_a_warning(tmp_path, monkeypatch):
    settings, getrlimit = settings_for(write_class(tmp_path), "bench"), resource.getrlimit
    low = {resource.RLIMIT_AS: (500 << 20, 500 << 20)}
    monkeypatch.setattr(resource, "getrlimit", lambda which: low.get(which) or getrlimit(which))
    assert sum("ulimit -v gives each player only 500" in w for w in warnings_about(settings)) == 1
