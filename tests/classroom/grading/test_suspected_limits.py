"""Where a limit of ours or confinement may be the cause, the student reads that first."""

import json
import re
import subprocess
import sys

import blackjack
from blackjack.process.sandbox import confine
from tests.classroom.grading.classes import IN_JAVA, SETTINGS, hand_in
from tests.field import write_field
from tests.process.support import faults_of, write_players
from tests.support import ROOT, linux_only, require, run

pytestmark = linux_only

CORRECT = (ROOT / "benchmarks/player.c").read_text()
BEFORE, AFTER = "__attribute__((constructor))", "__attribute__((destructor))"
SOURCES = {
    "tmpfile": f'{BEFORE} void f(void) {{ fputs("x", tmpfile()); }}',
    "at-exit": f'{AFTER} void f(void) {{ fputs("x", fopen("totals", "w")); }}',
    "complains": f'{BEFORE} void f(void) {{ if (!fopen("log", "w")) puts("Error opening it"); }}',
    "leak": f"{BEFORE} void f(void) {{ for (;;) *(volatile char *)malloc(64 << 20) = 1; }}",
    "own-bug": f"{BEFORE} void f(void) {{ *(volatile char *)0 = 1; }}",
}


def test_the_feedback_opens_with_the_limit_and_the_grade_is_marked(tmp_path):
    field = {n: hand_in(tmp_path / n, source=f"{CORRECT}\n{more}") for n, more in SOURCES.items()}
    field["big"] = hand_in(tmp_path / "big") | {"build": "dd if=/dev/zero of=big bs=1M seek=300"}
    write_field(tmp_path, field, f"limits.confine = true\n{SETTINGS}")
    done = run("bj-tourney", "grade", "players.toml", "--out", "run", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    reviews = {each["name"]: each["review"] for each in json.loads(done.stdout)["students"]}
    pages = {name: (tmp_path / f"run/feedback/{name}.html").read_text() for name in field}
    first = {name: re.search("What happened<dd>(.*)", page)[1] for name, page in pages.items()}
    for name in ("tmpfile", "at-exit", "complains"):
        assert first[name].startswith("It may have been stopped by confinement: it ")
        assert reviews[name] == ["may have been stopped by confinement"]
    assert "far more than its limit of 1,024 MiB of memory" in first["leak"] and reviews["leak"]
    assert "its build may have been stopped by its limit of 256 MiB for one file" in first["big"]
    assert first["own-bug"].startswith("It crashed with SIGSEGV")
    assert [name for name, page in pages.items() if "bad pointer" in page] == ["own-bug"]


def test_java_behind_a_script_makes_a_temporary_file(tmp_path):
    keys = hand_in(tmp_path / "ada", IN_JAVA)
    source = tmp_path / "ada/Percent.java"
    start = r'\g<0> java.io.File.createTempFile("notes", "");'
    text, mains = re.subn(r"void main\(.*\{", start, source.read_text())
    source.write_text(text)
    keys["command"] = ["sh", "-c", 'exec java -cp . Percent "$@"', "sh"]
    players = write_players(tmp_path, keys, confine=True)
    assert mains == 1 and faults_of(blackjack.elimination(players, out=tmp_path / "run")) == {}


def test_a_compiler_that_rustup_stands_in_for_runs_confined(tmp_path):
    """As rustup's does, this rustc looks for the real one below the user's home."""
    for name, script in (
        ("home/.cargo/bin/rustc", 'exec "${RUSTUP_HOME:-$HOME/.rustup}/toolchains/rustc"'),
        ("home/.rustup/toolchains/rustc", "cp /bin/true bot"),
    ):
        (tool := tmp_path / name).parent.mkdir(parents=True)
        tool.write_text(f"#!/bin/sh\n{script}\n")
        tool.chmod(0o755)
    (tmp_path / "class/ada").mkdir(parents=True)
    ada = {"dir": "ada", "build": ["sh", "-c", "rustc"], "command": "./bot"}
    write_players(tmp_path / "class", ada, confine=True)
    env = {"HOME": f"{tmp_path}/home", "PATH": f"{tmp_path}/home/.cargo/bin:/usr/bin:/bin"}
    done = run("bj-tourney", "check", "class/players.toml", cwd=tmp_path, env=env)
    assert "Built 1 of 1" in done.stderr, done.stderr


def test_a_host_whose_seccomp_listener_is_taken_gets_advice_on_wsl(tmp_path):
    """A confined build holds the listener, as WSL2 does with mirrored networking."""
    require("cc")
    confine.require(for_builds=True)
    (tmp_path / "ada").mkdir()
    write_players(tmp_path, {"dir": "ada", "build": "true", "command": "./a"}, confine=True)
    holder = [f"{confine._launcher_folder(False)}/confine", "-m", "build", "-w", "/", "--"]
    argv = [*holder, sys.executable, "-c", "from blackjack.cli.tourney import main; main()"]
    done = subprocess.run([*argv, "check", "players.toml"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 2 and b"networkingMode=NAT" in done.stderr, done.stderr
