"""The limits that always hold, and the runtimes that must be able to live with them."""

import json
import resource
import shutil
import sys
from pathlib import Path

import anyio
import psutil
import pytest

import blackjack
from blackjack.builds.build import build_entrants
from blackjack.builds.host_checks import warnings_about
from blackjack.classroom.check.run import check_entrants
from blackjack.config.players_file import settings_for
from blackjack.execution.match import Match
from blackjack.process import procfs
from blackjack.runs.state import RunState
from tests.process.support import HONEST, entrants_in, faults_of, output_of, write_players
from tests.support import PLAYERS, compile_c, linux_only, require, wait_until

ONLY_LATER = 'if [ -e tried ]; then exec "$@"; fi; : > tried'
FAILS_ONCE = {"name": "victim", "command": ["sh", "-c", ONLY_LATER, "sh", *HONEST["command"]]}

either_way = pytest.mark.parametrize(
    "confine", [False, pytest.param(True, marks=linux_only)], ids=["default", "confined"]
)


@pytest.fixture(scope="module")
def hog(tmp_path_factory):
    source = Path(__file__).with_name("hog.c")
    return str(compile_c(source, tmp_path_factory.mktemp("hog") / "hog", "-pthread"))


def only_job(players):
    state = RunState(settings_for(players, "round-robin"))
    return state.job_for(state.schedule.take_ready())


def run_out_of_processes_after(file, monkeypatch):
    """Fake the count of tasks: a real shortage takes thousands, and does not affect root."""
    tasks_on_host = procfs.tasks_on_host
    monkeypatch.setattr(procfs, "tasks_on_host", lambda: tasks_on_host() + 10**6 * file.exists())


def running(program):
    return [each for each in psutil.process_iter(["exe"]) if each.info["exe"] == program]


@either_way
def test_every_runtime_plays(tmp_path, confine):
    require("node"), require("java")
    for name in ("asan", "wrapped", "java"):
        (tmp_path / name).mkdir()
    compile_c(PLAYERS / "ace_five.c", tmp_path / "asan/player", "-fsanitize=address")
    shutil.copy(tmp_path / "asan/player", tmp_path / "wrapped")
    shutil.copy(PLAYERS / "Percent.java", tmp_path / "java")
    players = write_players(
        tmp_path,
        HONEST,
        {"command": "bjplayer"},
        {"command": ["node", str(PLAYERS / "paroli.js")]},
        {"dir": "java", "command": "java -cp . Percent", "build": "javac Percent.java"},
        {"dir": "asan", "command": "./player"},
        {"dir": "wrapped", "command": ["sh", "-c", 'exec ./player "$@"', "sh"]},
        rounds=80,
        confine=confine,
    )
    results = blackjack.elimination(players, seed=1, out=tmp_path / "run")
    assert faults_of(results) == {}


@either_way
def test_the_kernels_limits_are_hard_and_there_from_the_start(tmp_path, confine):
    script = "from resource import *; print([getrlimit(n) for n in (RLIMIT_CORE, RLIMIT_FSIZE)])"
    player = {"command": [sys.executable, "-S", "-c", script]}
    (ada,) = entrants_in(tmp_path, player, confine=confine, file_size=3)
    core, size = json.loads(output_of(ada.program).replace("(", "[").replace(")", "]"))
    assert core == [0, 0]
    assert size == [3 << 20] * 2 or sys.platform == "darwin"  # whose sh counts in other blocks


@linux_only
@either_way
def test_memory_that_is_asked_for_and_never_used_is_no_fault(tmp_path, confine):
    script = "import mmap, time; m = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE); time.sleep(0.4)"
    player = {"command": [sys.executable, "-S", "-c", f"{script}; print('granted')"]}
    (ada,) = entrants_in(tmp_path, player, confine=confine, memory=100)
    assert output_of(ada.program) == "granted\n"


@linux_only
@either_way
@pytest.mark.parametrize(
    "what, expected",
    [
        ("memory", "was killed in round 1: it used more than its limit of 64 MiB of memory"),
        ("file", "may have been stopped by its limit of 1 MiB for one file: it was killed"),
        ("leak", "it asked for far more than its limit of 64 MiB of memory"),
        ("threads", "more than its limit of 512 threads"),
        ("forks", "more than its limit of 64 processes"),
        ("sessions", "more than its limit of 64 processes"),
        ("daemons", "more than its limit of 64 processes"),
    ],
)
def test_a_hog_is_stopped_and_told_why_while_the_others_play_on(
    tmp_path, monkeypatch, hog, confine, what, expected
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    others = [HONEST | {"name": name} for name in "abc"]
    players = write_players(
        tmp_path, {"command": [hog, what]}, *others, confine=confine, memory=64, file_size=1
    )
    results = blackjack.elimination(players, seed=1, workers=1, out=tmp_path / "run")
    ((name, (fault,)),) = faults_of(results).items()
    assert (name, fault.kind) == ("hog", "exited")
    assert expected in fault.message
    assert running(hog) == []


@linux_only
@either_way
def test_a_daemon_ends_with_its_game_in_a_process_that_adopts_no_orphans(tmp_path, confine):
    script = "(setsid sh -c 'echo $$; exec sleep 60 >&-' &) | head -1"
    (ada,) = entrants_in(tmp_path, {"command": ["sh", "-c", script]}, confine=confine)
    daemon = int(output_of(ada.program))
    wait_until(lambda: procfs.has_ended(daemon), timeout=10)  # it may be killed, and still dying


@linux_only
def test_a_fault_while_the_host_was_out_of_processes_is_tried_again(tmp_path, monkeypatch):
    job = only_job(write_players(tmp_path, FAILS_ONCE, HONEST))
    assert any(anyio.run(Match(job).play).outcome.faults)

    (tmp_path / "tried").unlink()
    run_out_of_processes_after(tmp_path / "tried", monkeypatch)
    assert not any(anyio.run(Match(job).play).outcome.faults)


@linux_only
def test_a_check_that_failed_for_lack_of_processes_is_tried_again(tmp_path, monkeypatch):
    settings = settings_for(write_players(tmp_path, FAILS_ONCE), "check")
    assert anyio.run(check_entrants, settings)[0].failures

    (tmp_path / "tried").unlink()
    run_out_of_processes_after(tmp_path / "tried", monkeypatch)
    assert not anyio.run(check_entrants, settings)[0].failures


@linux_only
def test_a_build_that_failed_for_lack_of_processes_is_tried_again(tmp_path, monkeypatch):
    build = ["sh", "-c", "[ -e tried ] || { : > tried; exit 2; }"]
    run_out_of_processes_after(tmp_path / "tried", monkeypatch)
    (built,) = build_entrants(entrants_in(tmp_path, HONEST | {"build": build}))
    assert built.program.failure is None


@linux_only
def test_a_fault_caused_by_the_opponents_fork_loop_is_ignored(tmp_path, monkeypatch, hog):
    victim = {"name": "victim", "command": ["sh", "-c", ": > tried"]}
    players = write_players(tmp_path, victim, {"command": [hog, "forks"]})
    run_out_of_processes_after(tmp_path / "tried", monkeypatch)
    record = anyio.run(Match(only_job(players)).play)
    assert record.pairing.players[record.outcome.winner] == "victim"


@linux_only
def test_players_leave_the_engine_some_of_a_low_limit_on_processes(tmp_path, monkeypatch):
    getrlimit = resource.getrlimit
    low = {resource.RLIMIT_NPROC: (200, 200)}
    monkeypatch.setattr(resource, "getrlimit", lambda which: low.get(which) or getrlimit(which))
    monkeypatch.setattr("os.getuid", lambda: 1000)
    script = "from resource import *; print(getrlimit(RLIMIT_NPROC))"
    players = write_players(tmp_path, {"command": [sys.executable, "-S", "-c", script]})
    settings = settings_for(players, "elimination")
    assert output_of(settings.entrants[0].program) == "(168, 168)\n"
    (warning,) = warnings_about(settings)
    assert "only 200 processes" in warning


def test_the_launcher_passes_on_words_and_environment_as_they_are(tmp_path):
    words = ["", "$HOME", "a b", "*", "; exit", "é'\""]
    script = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"
    env = {"java.option": "a b", "PLAIN": "$x"}
    player = {"command": [sys.executable, "-S", "-c", script, *words], "env": env}
    arguments, environment = json.loads(output_of(entrants_in(tmp_path, player)[0].program))
    assert arguments == words
    assert environment.items() >= env.items()
