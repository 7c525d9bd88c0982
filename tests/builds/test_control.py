"""A host that cannot build or start a correct program gives status 3, and no grade."""

import errno
import fcntl
import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import pytest

import blackjack
from blackjack.builds.build import build_entrants
from blackjack.builds.program_locks import lock_programs
from blackjack.config.players_file import settings_for
from tests.classroom.grading.classes import (
    IN_JAVA,
    SETTINGS,
    assert_full_marks,
    assert_nobody_is_blamed,
    hand_in,
    write_class,
)
from tests.field import faults_in, results_of, write_field
from tests.support import BIN, PLAYERS, linux_only, missing, require, run

GRADE = ("grade", "class/players.toml", "--out", "run", "--workers", "1", "--json")
FILL = "mount -t tmpfs -o size=256k none {0} && {{ cp -r kept/* {0}; cat /dev/zero > {0}/x; }} 2>&-"
CONFINED = "limits.confine = true"


def grade(folder, **options):
    return run("bj-tourney", *GRADE, cwd=folder, **options)


def with_tool(folder, name, script):
    """The environment in which this script is the program `name`."""
    tool = folder / "bin" / name
    tool.parent.mkdir(exist_ok=True)
    tool.write_text(f"#!/bin/sh\n{script}\n")
    tool.chmod(0o755)
    return os.environ | {"PATH": f"{tool.parent}:{os.environ['PATH']}"}


@linux_only
@pytest.mark.parametrize(
    ("mount", "cause", "settings"),
    [
        (FILL.format("class"), "MiB free", ""),
        ("mount -t tmpfs -o size=8k none tmp && head -c 4096 /dev/zero > tmp/x", "MiB free", ""),
        ("mount --bind -o ro class class", "Read-only file system", CONFINED),
        ("mount --bind -o noexec class class", "mounted noexec", CONFINED),
    ],
    ids=["full", "TMPDIR full", "read-only", "noexec"],
)
def test_a_disk_that_fails_everybody(tmp_path, mount, cause, settings):
    private = [require("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*private, "true"]).returncode:
        missing("this host allows no mounts of one's own")
    write_class(tmp_path / "class", settings=settings)
    shutil.copytree(tmp_path / "class", tmp_path / "kept")
    (tmp_path / "tmp").mkdir()
    argv = [*private, f'{mount}; TMPDIR=$PWD/tmp exec "$@"', "sh", BIN / "bj-tourney", *GRADE]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert_nobody_is_blamed(done, cause, tmp_path / "run")


@linux_only
@pytest.mark.parametrize("is_built", [False, True], ids=["javac", "java"])
def test_java_under_a_low_ulimit_v(tmp_path, is_built):
    keys = hand_in(tmp_path / "class/ada", IN_JAVA)
    if is_built:
        subprocess.run(keys.pop("build").split(), cwd=tmp_path / "class/ada", check=True)
    write_field(tmp_path / "class", {"ada": keys}, SETTINGS)
    limit = [1_500_000 << 10] * 2
    done = grade(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit))
    assert_nobody_is_blamed(done, "start a Java program", tmp_path / "run")


@linux_only
@pytest.mark.parametrize("most", [6, 16])
def test_a_low_ulimit_u(tmp_path, most):
    # The kernel exempts root, so root becomes another user, who may still read these files.
    caps = ("--inh-caps=+dac_override", "--ambient-caps=+dac_override")
    user = [require("setpriv"), f"--reuid={54300 + most}", *caps] if os.geteuid() == 0 else []
    argv = [*user, require("prlimit"), f"--nproc={most}", BIN / "bj-tourney", "grade", "bjplayer"]
    done = subprocess.run([*argv, "--out", "run"], cwd=tmp_path, capture_output=True, text=True)
    assert_nobody_is_blamed(done, "ulimit -u", tmp_path / "run")


@pytest.mark.parametrize("tool", ["cc", "make"])
def test_a_broken_tool(tmp_path, tool):
    write_class(tmp_path / "class")
    done = grade(tmp_path, env=with_tool(tmp_path, tool, "echo 'error: no licence' >&2; exit 1"))
    assert_nobody_is_blamed(done, "no licence", tmp_path / "run")
    assert "its build" not in done.stderr and not list(tmp_path.glob("class/*/.bj-*"))


def test_a_compiler_whose_programs_do_not_run_here(tmp_path):
    """As when its libraries are newer than those that a program finds."""
    write_class(tmp_path / "class", ["ada"])
    (tmp_path / "dies.c").write_text(
        "#include <unistd.h>\n__attribute__((constructor)) static void die(void) { _exit(127); }\n"
    )
    env = with_tool(tmp_path, "cc", f'exec {require("cc")} "$@" {tmp_path}/dies.c')
    assert_nobody_is_blamed(grade(tmp_path, env=env), "status 127", tmp_path / "run")
    done = run("bj-tourney", "bench", "class/players.toml", "--out", "bench", cwd=tmp_path, env=env)
    assert_nobody_is_blamed(done, "status 127", tmp_path / "bench")


@pytest.mark.parametrize("command", ["python3 bot.py", "./bot.py", "sh start.sh"])
def test_a_broken_interpreter_stops_a_run_that_then_resumes(tmp_path, command):
    shutil.copy(PLAYERS / "mimic_dealer.py", tmp_path / "bot.py")
    (tmp_path / "start.sh").write_text('exec python3 bot.py "$@"\n')
    write_field(tmp_path, {"ada": command, "bob": command}, SETTINGS)
    (tmp_path / "broken").touch()
    script = f'[ -e broken ] && echo "no libpython" >&2 && exit 127\nexec {sys.executable} "$@"'
    env = with_tool(tmp_path, "python3", script)
    done = run("bj-tourney", "round-robin", "players.toml", "--out", "run", cwd=tmp_path, env=env)
    assert_nobody_is_blamed(done, "no libpython", tmp_path / "run")
    (tmp_path / "broken").unlink()
    assert faults_in(results_of(tmp_path, "resume", "run", env=env)) == {}


def test_a_build_that_failed_only_for_a_while_costs_nothing(tmp_path):
    write_class(tmp_path / "class", ["ada"])
    tried = tmp_path / "tried"
    script = f'[ -e {tried} ] && exec {require("cc")} "$@"; : > {tried}; exit 1'
    assert_full_marks(grade(tmp_path, env=with_tool(tmp_path, "cc", script)))


@linux_only
def test_a_parent_that_ignores_sigchld(tmp_path):
    players = write_class(tmp_path / "class", ["ada"], settings=CONFINED)
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with pytest.raises(blackjack.HostError, match="ignores SIGCHLD"):
            blackjack.bench(players, out=tmp_path / "call")
    finally:
        signal.signal(signal.SIGCHLD, before)
    assert_full_marks(
        grade(tmp_path, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    )


@pytest.mark.parametrize("locale", [{"LC_ALL": "C"}, {"LANG": "xx_XX.UTF-8"}], ids=str)
def test_java_in_a_folder_with_an_accent_plays_under_any_locale(tmp_path, locale):
    write_class(tmp_path, ["zoë"], IN_JAVA)
    env = {"PATH": os.environ["PATH"], **locale}
    results = results_of(tmp_path, "bench", "players.toml", "--max-rounds", 20, env=env)
    assert results["standings"][0]["hands"] == 20 and faults_in(results) == {}


def test_a_students_own_failure_is_graded_and_reviewed_and_cannot_stop_the_class(tmp_path):
    folder = tmp_path / "class"
    field = {
        "typo": hand_in(folder / "typo", source="int main(void) { return oops; }"),
        "locks": hand_in(folder / "locks") | {"build": ["sh", "-c", "chmod 500 .; exit 1"]},
        "quits": hand_in(folder / "quits", source="int main(void) { return 1; }"),
    }
    (folder / "typo/notes.go").touch()
    write_field(folder, field, SETTINGS)
    done = grade(tmp_path)
    assert done.returncode == 0, done.stderr
    typo, locks, quits = json.loads(done.stdout)["students"]
    assert (typo["points"], typo["review"]) == (0, ["did not build or start"])
    assert locks["review"] == typo["review"] and (folder / "locks").stat().st_mode & 0o200
    assert quits["review"][0].startswith("ended before its first bet")


def test_nothing_of_a_students_is_taken_for_a_tool_or_for_a_change(tmp_path):
    unknown = "int main(void) {\ngo = 1;\n}"
    field = {"go": hand_in(tmp_path / "go", source=unknown) | {"build": "make -s bjplayer"}}
    (tmp_path / "players").mkdir()
    shutil.copy(require("false"), tmp_path / "players/node")
    hand_in(tmp_path / "compiles")
    launcher = tmp_path / "compiles/start.sh"
    launcher.write_text('cc -o new$$ bjplayer.c && mv new$$ bot\nexec ./bot "$@"\n')
    shutil.copy(require("false"), tmp_path / "compiles/bot")
    field |= {"node": "players/node", "compiles": {"dir": "compiles", "command": "sh start.sh"}}
    write_field(tmp_path, field, SETTINGS)
    with_tool(tmp_path, "go", "exit 1")
    env = with_tool(tmp_path, "node", "exit 1")
    results = results_of(tmp_path, "round-robin", "players.toml", env=env)
    assert set(faults_in(results)) == {"go", "node"}


def test_a_source_file_that_the_grader_may_not_read(tmp_path, monkeypatch):
    """Root reads all files and a user cannot give one away, so the answers are simulated."""
    players = write_class(tmp_path, ["ada"])
    (tmp_path / "ada/bjplayer.c").write_text("not C")
    access = os.access
    monkeypatch.setattr(os, "access", lambda p, m: str(p)[-2:] != ".c" and access(p, m))
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(blackjack.HostError, match=r"you may not read .*bjplayer.c"):
        blackjack.bench(players, out=tmp_path / "run")


def test_a_build_does_not_depend_on_the_time(tmp_path):
    source = "#include <stdio.h>\nint main(void) { puts(__DATE__); }"
    players = write_field(tmp_path, {"ada": hand_in(tmp_path / "ada", source=source)})
    (ada,) = build_entrants(settings_for(players, "bench").entrants)
    assert subprocess.check_output(ada.program.argv) == b"Jan  1 2000\n"


def test_a_file_system_without_locks(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    players, told = write_class(tmp_path), []
    monkeypatch.setattr(fcntl, "flock", flock)
    with pytest.raises(blackjack.HostError, match=r"has no locks.*local disk"):
        blackjack.bench(players, out=tmp_path / "run")
    with lock_programs(settings_for(players, "bench").entrants, told.append):
        (warning,) = told
    assert "cannot be locked" in warning
