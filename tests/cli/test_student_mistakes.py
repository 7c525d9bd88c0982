"""What a student types or forgets on the way to a first working player."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest

from blackjack.config import fields
from blackjack.config.commands import resolve
from blackjack.errors import InputError
from blackjack.process.program import CannotStart
from blackjack.runs.storage.store import Store
from tests.field import results_of, script
from tests.support import BIN, FAULTY, PLAYERS, compile_c, linux_only, require, run


@pytest.mark.parametrize("typed", ["-2.9%", "\N{MINUS SIGN}2.90 %", "-0.029", "-.029", -0.029])
def test_an_edge_may_be_typed_as_it_is_shown(typed):
    assert fields.share(-1, 1)(typed) == -0.029


@pytest.mark.parametrize("typed", ["my bot.c", "./my bot"])
def test_a_program_that_was_not_compiled_gets_a_command_that_does_it(tmp_path, typed):
    require("cc")
    shutil.copy(PLAYERS / "ace_five.c", tmp_path / "my bot.c")
    with pytest.raises(CannotStart, match="Compile it") as refusal:
        resolve([typed], tmp_path)
    subprocess.run(str(refusal.value).partition(": ")[2], shell=True, cwd=tmp_path, check=True)
    assert resolve(["./my bot"], tmp_path).argv == (str(tmp_path / "my bot"),)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_lab_strategy_is_not_taken_for_a_program(tmp_path, encoding):
    (tmp_path / "player4.c").write_text("int play4_bet_init(int c) { return 1; }", encoding)
    with pytest.raises(CannotStart, match="write strategy in place of command"):
        resolve(["player4.c"], tmp_path)


@pytest.mark.parametrize(("newer_by", "warned"), [(60, True), (1, False), (-60, False)])
def test_a_program_older_than_its_source_gets_a_warning(tmp_path, newer_by, warned):
    program, source = tmp_path / "mine", tmp_path / "mine.c"
    program.symlink_to(require("true"))
    source.touch()
    os.utime(source, (0, program.stat().st_mtime + newer_by))
    done = run("bjdealer", 1, 2, 10, "./mine", cwd=tmp_path)
    assert done.returncode == 0
    assert ('"./mine.c" has changed since "./mine" was made' in done.stderr) is warned


def test_a_tournament_takes_programs_as_a_bench_does(tmp_path):
    crasher = f"{sys.executable} {FAULTY / 'crashes.py'}"
    results = results_of(tmp_path, "elimination", crasher, "bjplayer", "-s", 1, "--rounds", 9)
    assert results["winners"] == ["bjplayer"]


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("runs", "such as .*runs/2$"), ("runs/1/run.db", "folder, .*runs/1$"), ("rnus", "no such")],
)
def test_a_near_miss_of_a_runs_folder(tmp_path, typed, advice):
    for name in "12":
        (tmp_path / "runs" / name).mkdir(parents=True)
        (tmp_path / "runs" / name / "run.db").touch()
    with pytest.raises(InputError, match=advice):
        Store(tmp_path / typed)


_STOPS_ITSELF = """
import anyio, os, signal, time
from blackjack.runs.progress import Progress

async def main():
    progress, began = Progress(None), time.monotonic()
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(progress.leave_out_stops)
        await anyio.sleep(0.01)
        os.kill(os.getpid(), signal.SIGSTOP)
        await anyio.sleep(0.1)
        tasks.cancel_scope.cancel()
    print(time.monotonic() - began - progress.elapsed)

anyio.run(main)
"""


def test_time_spent_stopped_is_left_out_of_the_rates():
    with subprocess.Popen([sys.executable, "-c", _STOPS_ITSELF], stdout=subprocess.PIPE) as child:
        os.waitpid(child.pid, os.WUNTRACED)
        time.sleep(3)
        child.send_signal(signal.SIGCONT)
        assert float(child.communicate(timeout=60)[0]) > 2.4


def test_a_fault_comes_with_the_commands_that_show_it_and_find_its_cause(tmp_path):
    sleeper = script(tmp_path, "sleeper", "time.sleep(30)")
    options = ("--rules", "casino", "--start-timeout", 0.2, "--out", "run")
    done = run("bj-tourney", "bench", shlex.join(sleeper), *options, cwd=tmp_path)
    assert "within 0.2 s" in " ".join(done.stdout.split())
    assert (
        "To find its cause: bj-tourney check --rules casino PROGRAM --start-timeout 0.2"
        in done.stderr
    )
    assert "sleeper" in run("bj-tourney", "replay", "run", cwd=tmp_path).stdout


def test_a_log_file_that_a_grading_would_refuse_gets_a_warning(tmp_path):
    logger = shlex.join(script(tmp_path, "logger", "open('log.txt', 'a').write('started')"))
    assert 'a player wrote "log.txt"' in run("bj-tourney", "check", logger, cwd=tmp_path).stderr
    with (tmp_path / "said.txt").open("w") as said:
        command = [BIN / "bj-tourney", "check", "false", "true"]
        subprocess.run(command, stdout=said, stderr=said, cwd=tmp_path)
    assert "Warning: it seems" not in (tmp_path / "said.txt").read_text()
    piped = f"{shlex.join(map(str, command))} 2>&1 | tee said.txt"
    said = subprocess.check_output(piped, shell=True, cwd=tmp_path, text=True)
    assert "0 of 2 players passed" in said and "Warning: it seems" not in said


@pytest.mark.parametrize(("typed", "offered"), [("--html", []), ("--rule", ["--rules"])])
def test_only_an_option_that_is_really_alike_is_suggested(typed, offered):
    said = run("bj-tourney", "check", "true", typed).stderr
    assert re.findall(r"Possible options: (.*?)\)", said) == offered


@linux_only
def test_a_crash_inside_a_library_is_traced_to_the_students_line(tmp_path):
    source = tmp_path / "mine.c"
    source.write_text("#include <stdio.h>\nint main(int n, char **a) {\n puts((char *)(long)n);\n}")
    player = compile_c(source, tmp_path / "mine", "-g", "-O0", "-fsanitize=address")
    assert re.search(r"in main \S*mine\.c:3", run("bj-tourney", "check", player).stdout)
