import os
import subprocess
import sys

import pytest

from blackjack.process import host
from tests.support import linux_only

V1 = "cpu,cpuacct"


@pytest.mark.parametrize(
    ("membership", "files", "quota"),
    [
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/", {"cpu.max": "50000 100000"}, 0.5),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "400000 100000"}, 2),
        ("0::/seen/from/outside", {"cpu.max": "300000 100000"}, 3),
        (
            f"4:{V1}:/j",
            {f"{V1}/j/cpu.cfs_quota_us": "-1", f"{V1}/j/cpu.cfs_period_us": "100"},
            None,
        ),
        (
            f"4:{V1}:/j",
            {f"{V1}/j/cpu.cfs_quota_us": "150", f"{V1}/j/cpu.cfs_period_us": "100"},
            1.5,
        ),
        ("nonsense", {}, None),
    ],
)
def test_the_tightest_cgroup_quota_is_found(tmp_path, monkeypatch, membership, files, quota):
    (tmp_path / "membership").write_text(membership + "\n")
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(host, "_OUR_CGROUPS", tmp_path / "membership")
    monkeypatch.setattr(host, "_CGROUP_ROOT", tmp_path)
    assert host.cpu_quota() == quota


@pytest.mark.parametrize(("quota", "cores"), [(None, 8), (0.1, 1), (1.5, 2), (2.1, 2), (64, 8)])
def test_a_quota_caps_the_cores(monkeypatch, quota, cores):
    monkeypatch.setattr(host, "allowed_cpus", lambda: list(range(8)))
    monkeypatch.setattr(host, "cpu_quota", lambda: quota)
    assert host.usable_cores() == cores


@linux_only
def test_affinity_caps_the_cores():
    one = {min(os.sched_getaffinity(0))}
    code = "from blackjack.process.host import usable_cores; print(usable_cores())"
    output = subprocess.check_output(
        [sys.executable, "-c", code], preexec_fn=lambda: os.sched_setaffinity(0, one)
    )
    assert output == b"1\n"
