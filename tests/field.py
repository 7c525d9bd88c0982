"""Fields of entrants for tests: writing them, playing them, and finding what they leave behind."""

import json
import os
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support import BIN, FAULTY, PLAYERS, run, wait_until


def python(path):
    """A command that starts quickly, whatever `python3` is on PATH."""
    return [sys.executable, "-S", str(path)]


def honest(name="mimic_dealer"):
    return python(PLAYERS / f"{name}.py")


def faulty(name):
    return python(FAULTY / f"{name}.py")


def script(folder, name, source):
    """`signal` is `_signal` plus `enum`, whose import would be a third of a player's start."""
    path = folder / f"{name}.py"
    path.write_text("import os, _signal as signal, sys, time\n" + textwrap.dedent(source))
    return python(path)


def variant(folder, name, methods):
    """The correct player of players/faulty/_honest.py, with some methods replaced."""
    body = textwrap.indent(textwrap.dedent(methods), "    ")
    head = f"sys.path.append({str(FAULTY)!r}); sys.modules['signal'] = signal\n"
    head += "from _honest import Honest\n"
    return script(folder, name, f"{head}class Player(Honest):\n{body}\nPlayer().play()\n")


def toml_table(header, keys):
    values = {key: json.dumps(each, ensure_ascii=False, default=str) for key, each in keys.items()}
    return "\n".join([header, *(f"{key} = {value}" for key, value in values.items()), ""])


def write_field(folder, commands, settings="", name="players.toml"):
    """`commands` maps a name to a command, or to all its keys. `settings` is TOML for the top."""
    entries = []
    for entrant, given in commands.items():
        keys = given if isinstance(given, dict) else {"command": given}
        entries.append(toml_table("[[player]]", {"name": entrant, **keys}))
    path = folder / name
    path.write_text("\n".join([textwrap.dedent(settings), *entries]))
    return path


def results_of(folder, *arguments, **options):
    """Run bj-tourney in `folder` to a good end, and return its results document."""
    done = run("bj-tourney", *arguments, "--json", cwd=folder, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def faults_in(results):
    return {row["name"]: row["faults"] for row in results["standings"] if row["faults"]}


@contextmanager
def started(folder, *arguments, command="bj-tourney"):
    """A command running in `folder`, in a process group of its own, as a shell would start it."""
    argv = [BIN / command, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=folder, process_group=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def processes_in(folder):
    """Whatever is running in `folder`: a command, its workers and their players."""
    return [
        process
        for process in psutil.process_iter(["cwd"])
        if process.info["cwd"]
        and Path(process.info["cwd"]).is_relative_to(folder)
        and process.pid != os.getpid()
    ]


def wait_until_nothing_runs_in(folder):
    wait_until(lambda: not processes_in(folder))


def stored_matches(run_folder):
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(f"file:{run_folder}/run.db?mode=rw", uri=True)) as db,
    ):
        return db.execute("SELECT count(*) FROM matches").fetchone()[0]
    return 0
