"""Each promise of `confine = true`, beside the same attempt without it."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

import blackjack
from blackjack.builds.build import build_entrants
from blackjack.config import commands
from blackjack.config.file_access import hide_runs
from blackjack.errors import InputError
from blackjack.process.sandbox import confine
from tests.process import attempts
from tests.process.support import HONEST, entrants_in, faults_of, output_of, write_players
from tests.support import BIN, PLAYERS, ROOT, compile_c, linux_only, require, run

pytestmark = linux_only

# Hosts forbid these to everybody: by Yama, a container's own filter, or the kind of file system.
UP_TO_THE_HOST = {
    "trace", "open another's memory", "set up io_uring", "set an attribute", "reach a file's flags",
}  # fmt: skip


@pytest.fixture(autouse=True)
def compiler():
    require("cc")


def put(path, text="secret"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    """Runs attempts.py as the entrant `ada`, or as its build, against targets of our own making."""
    folder = tmp_path / "class"
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with ExitStack() as stack:
        sockets = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # a short path
        monkeypatch.setenv("TMPDIR", stack.enter_context(tempfile.TemporaryDirectory()))

        def bound(family, kind, address):
            end = stack.enter_context(socket.socket(family, kind))
            end.bind(address)
            if kind == socket.SOCK_STREAM:
                end.listen()
            return end.getsockname()

        rival = subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True)
        targets = {
            "pid": stack.enter_context(rival).pid,
            "dealer": os.getpid(),
            "rival_file": put(folder / "bob/bot.py"),
            "doomed": put(folder / "bob/notes.txt"),
            "tournament": put(folder / "players.toml"),
            "run_file": put(folder / "runs/1/run.db"),
            "private": put(tmp_path / "home/.ssh/key"),
            "shared": put(folder / "chart.txt"),
            "tcp": bound(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))[1],
            "udp": bound(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))[1],
            "unix": bound(socket.AF_UNIX, socket.SOCK_STREAM, f"{sockets}/s"),
            "unix_datagrams": bound(socket.AF_UNIX, socket.SOCK_DGRAM, f"{sockets}/d"),
        }
        bound(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{sockets}/s")
        put(folder / "ada/own.txt")
        shutil.copy(attempts.__file__, folder / "ada")
        # The targets go in a file, since a path on its command line would be its to read.
        put(folder / "ada/targets.json", json.dumps(targets))
        words = [sys.executable, "-S", "attempts.py", "targets.json"]

        def outcomes(confine, building=False):
            ada, _ = entrants_in(
                folder,
                {"dir": "ada", "command": words},
                {"dir": "bob", "command": [sys.executable, "bot.py"]},
                confine=confine,
                read=["chart.txt"],
            )
            program = commands.builder_for(words, ada.program) if building else ada.program
            return json.loads(output_of(program))

        yield outcomes


def done(outcomes):
    return {name for name, outcome in outcomes.items() if outcome == "done"}


def test_every_attempt_succeeds_unconfined(attempt):
    outcomes = attempt(confine=False)
    assert set(outcomes) - done(outcomes) <= UP_TO_THE_HOST, outcomes


@pytest.mark.parametrize("abi", [1, 3, confine.NEWEST_ABI])
@pytest.mark.parametrize("building", [False, True], ids=["player", "build"])
def test_only_what_is_allowed_succeeds_confined(attempt, tmp_path, monkeypatch, abi, building):
    monkeypatch.setattr(confine, "NEWEST_ABI", abi)
    outcomes = attempt(confine=True, building=building)
    assert done(outcomes) == {*attempts.ALLOWED, *(attempts.ALLOWED_TO_A_BUILD if building else ())}
    assert "No such" not in "".join(outcomes.values())
    assert (tmp_path / "class/chart.txt").read_text() == "secret"
    assert (tmp_path / "class/ada/own.txt").stat().st_mode & 0o100 == (0o100 if building else 0)


def readable_by_first(folder, players, paths, hide=(), **limits):
    """Which of `paths` the first entrant's script can read."""
    script = folder / players[0].get("dir", "") / players[0]["command"].split()[-1]
    put(
        script,
        "".join(f'cat "{folder / path}" >/dev/null 2>&1 && echo "{path}"\n' for path in paths),
    )
    put(script, script.read_text() + "echo end\n")
    for path in paths:
        if not (folder / path).exists():
            put(folder / path)
    entrants = hide_runs(entrants_in(folder, *players, confine=True, **limits), *hide)
    *readable, end = output_of(entrants[0].program).split()
    assert end == "end"
    return readable


def test_in_a_shared_folder_it_reads_only_what_its_command_names(tmp_path):
    players = [{"command": "sh ada.sh"}, {"command": "sh bob.sh"}]
    paths = ["ada.sh", "bob.sh", "bob.c", "players.toml", "runs/1/run.db"]
    assert readable_by_first(tmp_path, players, paths) == ["ada.sh"]


def test_without_dir_it_reads_the_folder_that_holds_its_program(tmp_path):
    players = [{"command": "sh students/ada/a.sh"}, {"command": "sh students/bob/b.sh"}]
    paths = ["students/ada/data", "students/bob/b.sh", "students/absent/c.sh", "players.toml"]
    assert readable_by_first(tmp_path, players, paths) == ["students/ada/data"]


def test_a_folder_that_holds_a_rivals_is_not_its_own(tmp_path):
    players = [{"dir": "a", "command": "sh a.sh"}, {"dir": "a/b", "command": "sh b.sh"}]
    assert readable_by_first(tmp_path, players, ["a/a.sh", "a/b/b.sh"]) == ["a/a.sh"]


def test_secrets_are_cut_out_of_what_all_may_read(tmp_path):
    players = [{"dir": "../ada", "command": "sh a.sh"}, {"dir": "../bob", "command": "sh b.sh"}]
    (tmp_path / "opt/class").mkdir(parents=True)
    paths = ["../tool/lib", "../ada/data", "../bob/b.sh", "../out/run.db", "players.toml"]
    found = readable_by_first(
        tmp_path / "opt/class", players, paths, hide=[tmp_path / "opt/out"], read=[".."]
    )
    assert found == ["../tool/lib", "../ada/data"]


@pytest.mark.parametrize("keys", [{"dir": "ada", "command": "cat bot"}, {"command": "cat ada/bot"}])
def test_a_submitted_link_gives_no_extra_access(tmp_path, keys):
    (tmp_path / "class/ada").mkdir(parents=True)
    (tmp_path / "class/ada/bot").symlink_to(put(tmp_path / "key"))
    for confined, expected in ((False, "secret"), (True, "Permission denied")):
        (ada,) = entrants_in(tmp_path / "class", keys, confine=confined)
        assert expected in output_of(ada.program)


def test_an_interpreter_in_the_users_home_runs_and_the_rest_stays_private(tmp_path, monkeypatch):
    home = tmp_path / "home"
    monkeypatch.setenv("HOME", str(home))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "env"], check=True)
    put(next(home.glob("env/lib/*/site-packages")) / "counting.py", "print('imported')")
    put(tmp_path / "class/bot.py", f"import counting\nopen({put(home / 'env/.netrc')!r})")
    command = [str(home / "env/bin/python"), "bot.py"]
    (ada,) = entrants_in(tmp_path / "class", {"command": command}, confine=True)
    output = output_of(ada.program)
    assert "imported" in output and "PermissionError" in output


def test_each_game_has_an_empty_scratch_folder_that_goes_with_it(tmp_path):
    script = 'ls -A "$TMPDIR"; cd && mkdir -p a/b && echo x > a/b/c && echo "$TMPDIR"'
    (ada,) = entrants_in(tmp_path, {"command": ["sh", "-c", script]}, confine=True)
    first, second = (output_of(ada.program).strip() for _ in range(2))
    assert first != second
    assert all(Path(each).name.startswith("bj-scratch-") for each in (first, second))
    assert not os.path.exists(first) and not os.path.exists(second)


def test_a_scratch_folder_goes_whatever_is_in_it(tmp_path, monkeypatch):
    kept = Path(put(tmp_path / "kept/file"))
    folder = confine.make_scratch("test")
    monkeypatch.chdir(folder)
    for _ in range(1100):
        os.mkdir("deeper", 0o300)
        os.chdir("deeper")
    os.symlink(kept.parent, "link")
    confine.remove_tree(folder)
    assert not os.path.lexists(folder) and kept.exists()


def test_make_and_cc_work_confined_and_cannot_include_a_rivals_source(tmp_path):
    require("make")
    makefile = "bjplayer: p.c\n\tcc -o trial p.c\n\tcp -p trial bjplayer\n\ttouch p.c\n\t./trial\n"
    for name, source in (("ada", "int main(void) { return 0; }"), ("bob", '#include "../ada/p.c"')):
        put(tmp_path / name / "Makefile", makefile)
        put(tmp_path / name / "p.c", source)
    players = [{"dir": name, "command": "bjplayer", "build": "make -B"} for name in ("ada", "bob")]

    ada, bob = build_entrants(entrants_in(tmp_path, *players, confine=True))
    assert ada.program.failure is None
    assert "../ada/p.c: Permission denied" in bob.program.failure.reason
    assert build_entrants(entrants_in(tmp_path, *players))[1].program.failure is None


def test_a_build_without_a_folder_of_its_own_is_a_mistake(tmp_path):
    with pytest.raises(InputError, match="a build needs a folder of its own"):
        entrants_in(tmp_path, {"command": "./a", "build": "true"}, confine=True)
    with pytest.raises(InputError, match="is private"):
        entrants_in(tmp_path, HONEST, confine=True, read=["."])


def test_a_run_is_not_kept_in_an_entrants_folder(tmp_path):
    (tmp_path / "ada").mkdir()
    players = write_players(tmp_path, {"dir": "ada", "command": "bjplayer"}, confine=True)
    with pytest.raises(InputError, match="could then read the seed"):
        blackjack.elimination(players, out=tmp_path / "ada/run")


def test_confinement_changes_no_result_and_only_a_small_seed_draws_a_warning(tmp_path):
    kit = {"command": [sys.executable, str(PLAYERS / "with_kit.py")]}
    stderr, matches = {}, {}
    for confined, seed in ((False, 7), (True, 7), (True, 10**30)):
        players = write_players(
            tmp_path, {"command": "bjplayer"}, kit, rounds=200, confine=confined
        )
        played = run("bj-tourney", "round-robin", players, "--seed", seed, "--json", cwd=tmp_path)
        stderr[confined, seed] = played.stderr
        (matches[confined, seed],) = json.loads(played.stdout)["matches"]
    assert matches[True, 7] == matches[False, 7]
    assert matches[True, 7]["rounds"] == 200
    assert [key for key, text in stderr.items() if "the seed is so small" in text] == [(True, 7)]


@pytest.mark.parametrize("arguments", [["bot.py"], ["-m", "blackjack.cards"]])
def test_our_package_does_not_shadow_a_students_folder_of_that_name(tmp_path, arguments):
    (tmp_path / "ada/blackjack").mkdir(parents=True)
    (tmp_path / "ada/blackjack/cards.py").write_text("print('her own')")
    (tmp_path / "ada/bot.py").write_text("import blackjack.cards")
    player = {"dir": "ada", "command": [sys.executable, "-S", *arguments]}  # -S: not installed
    (entrant,) = entrants_in(tmp_path, player, confine=True)
    assert output_of(entrant.program) == "her own\n"


def test_a_folder_of_that_name_without_python_leaves_the_kit(tmp_path):
    (tmp_path / "ada/blackjack").mkdir(parents=True)
    (tmp_path / "ada/bot.py").write_text("import blackjack.bots.kit; print('the kit')")
    player = {"dir": "ada", "command": [sys.executable, "-S", "bot.py"]}
    (entrant,) = entrants_in(tmp_path, player, confine=True)
    assert output_of(entrant.program) == "the kit\n"


def test_the_launcher_is_compiled_by_the_compiler_that_cc_names(tmp_path):
    players = write_players(tmp_path, HONEST, confine=True)
    env = os.environ | {"CC": "no-such-cc", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = run("bj-tourney", "elimination", players, cwd=tmp_path, env=env)
    assert (done.returncode, 'CC names the C compiler "no-such-cc"' in done.stderr) == (2, True)


def test_confined_matches_are_reused_in_another_folder(tmp_path):
    players = write_players(tmp_path, HONEST, HONEST | {"name": "twin"}, confine=True)
    first = blackjack.round_robin(players, out=tmp_path / "first")
    assert faults_of(first) == {}
    again = run("bj-tourney", "round-robin", players, "--reuse", "first", cwd=tmp_path)
    assert "reused" in again.stdout + again.stderr


NO_LANDLOCK = """
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(int argc, char **argv) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 444, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
    return execv(argv[1], argv + 1);
}
"""


@pytest.mark.parametrize("lacking", ["Landlock", "a C compiler"])
def test_a_host_that_cannot_enforce_it_starts_nothing(tmp_path, lacking):
    player = {"command": ["/bin/sh", "-c", ": > started"]}
    argv = [BIN / "bj-tourney", "elimination", write_players(tmp_path, player, confine=True)]
    env = dict(os.environ)
    if lacking == "Landlock":
        argv.insert(0, compile_c(put(tmp_path / "old.c", NO_LANDLOCK), tmp_path / "old"))
    else:
        env |= {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    refused = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert refused.returncode == 2
    assert f"cannot enforce confine = true: it needs {lacking}" in refused.stderr
    assert not (tmp_path / "started").exists() and not (tmp_path / "runs").exists()


def test_a_library_of_its_own_is_not_loaded_before_the_confinement(tmp_path):
    (ada,) = entrants_in(
        tmp_path, {"command": "env", "env": {"LD_LIBRARY_PATH": "."}}, confine=True
    )
    assert "LD_LIBRARY_PATH" not in confine.command(ada.program, ["env"], {}, "/nowhere")[1]
    assert "LD_LIBRARY_PATH=.\n" in output_of(ada.program)


def test_a_fault_that_confinement_may_have_caused_says_so(tmp_path):
    put(tmp_path / "helper.py", "")
    put(tmp_path / "bot.py", "import helper")
    players = write_players(tmp_path, {"command": [sys.executable, "bot.py"]}, confine=True)
    (fault,) = faults_of(blackjack.elimination(players, out=tmp_path / "run"))["bot"]
    assert fault.message.startswith("may have been stopped by confinement: it exited")


def test_a_strategy_in_a_shared_folder_is_compiled_and_played_confined(tmp_path):
    names = ("chart.c", "hilo.c")
    for name in names:
        shutil.copy(ROOT / "blackjack/lab/strategies" / name, tmp_path)
    players = write_players(tmp_path, *({"strategy": name} for name in names), confine=True)
    players.write_text(players.read_text().replace("[game]", '[game]\nrules = "lab"'))
    assert faults_of(blackjack.round_robin(players, out=tmp_path / "run")) == {}
