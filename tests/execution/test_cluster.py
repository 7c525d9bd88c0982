"""Runs on a real `dask scheduler` and real `dask worker` processes, all on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import anyio
import psutil
import pytest
from dask import config
from distributed import Client

import blackjack
from blackjack.config.players_file import settings_for
from blackjack.execution import cluster as cluster_module
from blackjack.execution import dask_worker, pool
from blackjack.execution.options import Execution
from blackjack.runs.run import new_run
from tests.field import faults_in, honest
from tests.network import Client as RemoteClient
from tests.remote.hosting import ending_of, hosting_command, player, write_places
from tests.support import BIN, ROOT, compile_c, require, run, wait_until

# Holds its first bet back while the file `hold` exists, so that a test can act mid-run.
GATED = """#!/bin/sh
trap '' USR1
echo $$ >> pids
while [ -e hold ]; do sleep 0.1; done
exec ./player "$@"
"""

# For its dashboard, an idle Dask process would wake 150 times a second.
UNWATCHED = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
}


class Dask:
    def __init__(self, folder, stack, *options):
        self._folder, self._stack, self._options = folder, stack, options
        self.workers = []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"), 90)
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, **env):
        worker = self._start("worker", self.address, "--nthreads", "1", "--no-nanny", **env)
        self.workers.append(worker)
        return worker

    def remove_workers(self):
        while self.workers:
            worker = self.workers.pop()
            worker.kill()
            worker.wait()
        wait_until(lambda: not self.ask(lambda client: client.nthreads()))

    def ask(self, question):
        with Client(self.address, set_as_default=False) as client:
            return question(client)

    def _start(self, *arguments, **env):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        argv = [BIN / "dask", *arguments, *loopback, *self._options]
        env = os.environ | UNWATCHED | {"DASK_TEMPORARY_DIRECTORY": str(self._folder)} | env
        process = subprocess.Popen(argv, cwd=self._folder, env=env, stderr=subprocess.DEVNULL)
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


@pytest.fixture(scope="module")
def shared_dask(tmp_path_factory):
    with ExitStack() as stack:
        yield Dask(tmp_path_factory.mktemp("dask"), stack)


@pytest.fixture
def dask(shared_dask):
    """A scheduler without workers."""
    shared_dask.remove_workers()
    yield shared_dask
    shared_dask.remove_workers()


@pytest.fixture
def staffed_dask(shared_dask):
    """A scheduler with one worker, which the test leaves as it is for the next."""
    if not shared_dask.workers:
        shared_dask.add_worker()
    return shared_dask


def write_players(folder):
    compile_c(ROOT / "benchmarks/player.c", folder / "player")
    (folder / "gated").write_text(GATED)
    (folder / "gated").chmod(0o755)
    commands = ["./gated"] * 6 + ["./player", "false"]
    entrants = "".join(f'[[player]]\ncommand = "{command}"\n' for command in commands)
    path = folder / "players.toml"
    path.write_text(
        "[game]\nrounds = 30\n[timeouts]\nstart = 150\nmove = 30\n"
        f"[tournament]\nseed = 7\n{entrants}"
    )
    return path


@pytest.fixture
def players(tmp_path):
    return write_players(tmp_path)


def started(folder):
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def alive(pids):
    found = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.append(pid)
    return found


@contextmanager
def held_run(players, dask):
    """A round robin whose gated players have started, and wait."""
    folder = players.parent
    (folder / "hold").touch()
    (folder / "pids").write_text("")
    argv = [BIN / "bj-tourney", "round-robin", players, "--out", folder / "run", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*argv, "--cluster", dask.address], **pipes) as process:
        try:
            wait_until(lambda: len(started(folder)) >= 4 or process.poll() is not None, 90)
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """The results of `players` without a cluster."""
    folder = tmp_path_factory.mktemp("local")
    return json.loads(blackjack.round_robin(write_players(folder), out=folder / "run").to_json())


def test_a_killed_worker_leaves_no_player_and_changes_no_result(dask, players, expected):
    workers = [dask.add_worker(), dask.add_worker()]
    dask.ask(lambda client: client.wait_for_workers(2, timeout=90))
    with held_run(players, dask) as process:
        victim = max(workers, key=lambda w: len(psutil.Process(w.pid).children(recursive=True)))
        family = [child.pid for child in psutil.Process(victim.pid).children(recursive=True)]
        assert set(family) & set(started(players.parent))
        victim.kill()
        wait_until(lambda: not alive(family))
        (players.parent / "hold").unlink()
        stdout, stderr = process.communicate(timeout=120)
    assert process.returncode == 0, stderr
    assert json.loads(stdout) == expected
    wait_until(lambda: not dask.ask(lambda client: client.who_has()))


async def until(condition):
    with anyio.fail_after(90):
        while not condition():
            await anyio.sleep(0.05)


def test_a_frozen_worker_is_left_out_and_the_last_one_stops_the_run(
    dask, players, expected, monkeypatch
):
    folder = players.parent
    players.write_text(players.read_text().replace("move = 30", "move = 30\nhost = 4"))
    first, second = dask.add_worker(), dask.add_worker()
    dask.ask(lambda client: client.wait_for_workers(2, timeout=90))
    (folder / "hold").touch()
    (folder / "pids").write_text("")

    def players_of(worker):
        family = {child.pid for child in psutil.Process(worker.pid).children(recursive=True)}
        return family.intersection(alive(started(folder)))

    async def freeze_in_turn(warnings):
        await until(lambda: players_of(first) or players_of(second))
        frozen, other = (first, second) if players_of(first) else (second, first)
        await until(lambda: len(started(folder)) >= 6)
        monkeypatch.setattr(pool, "_LEAST_LIMIT", 0)
        frozen.send_signal(signal.SIGSTOP)
        await until(lambda: len(players_of(other)) == 6)
        assert sum("is left out: it has not answered for 4 s" in each for each in warnings) == 1
        frozen.send_signal(signal.SIGCONT)
        other.send_signal(signal.SIGSTOP)

    async def play(run):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(freeze_in_turn, run.progress.warnings)
            with pytest.raises(blackjack.HostError, match=r"no Dask worker can play.*not answered"):
                await run.play_remaining(Execution(cluster=dask.address), {})

    with new_run(settings_for(players, "round-robin"), folder / "run") as opened:
        anyio.run(play, opened)
    for worker in (first, second):
        worker.send_signal(signal.SIGCONT)
    monkeypatch.undo()
    wait_until(lambda: not alive(started(folder)))
    (folder / "hold").unlink()
    assert json.loads(blackjack.resume(folder / "run", cluster=dask.address).to_json()) == expected


def tls_settings(authority, certificate, key):
    files = {"ca-file": authority, "client.cert": certificate, "client.key": key}
    return config.set({f"distributed.comm.tls.{name}": str(file) for name, file in files.items()})


@pytest.fixture
def certificates(tmp_path):
    """Two certificates that are each their own authority, with their keys."""
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=dask"
    pairs = [(tmp_path / f"{name}.pem", tmp_path / f"{name}.key") for name in ("ours", "other")]
    for certificate, key in pairs:
        argv = [require("openssl"), "req", *options.split(), "-out", certificate, "-keyout", key]
        subprocess.run(argv, check=True, capture_output=True)
    return pairs


def test_a_tls_cluster_takes_its_certificates_from_dasks_settings(
    certificates, players, expected, monkeypatch
):
    (ours, key), (other, other_key) = certificates
    monkeypatch.chdir(players.parent)
    with ExitStack() as stack:
        options = ["--protocol", "tls", "--tls-ca-file", ours, "--tls-cert", ours, "--tls-key", key]
        dask = Dask(players.parent, stack, *options)
        dask.add_worker()
        # As dask-jobqueue holds them under `security=True`: the text, and no file.
        with tls_settings(ours.read_text(), ours.read_text(), key.read_text()):
            results = blackjack.round_robin(players, cluster=dask.address)
        assert json.loads(results.to_json()) == expected
        monkeypatch.setattr(cluster_module, "_TIME_TO_CONNECT", 0.5)
        for wrong in ((other, ours, key), (ours, other, other_key)):
            with (
                tls_settings(*wrong),
                pytest.raises(blackjack.HostError, match="this cluster's certificates"),
            ):
                blackjack.round_robin(players, cluster=dask.address)


def test_missing_or_unusable_certificates_are_named_before_any_play(certificates, address):
    (ours, key), (_, other_key) = certificates
    with pytest.raises(blackjack.InputError, match=r"needs certificates.*tls\.ca-file"):
        Execution(cluster=f"tls://{address}")
    for wrong in ((ours, ours, other_key), (ours, "gone.pem", key), (key, ours, key)):
        with (
            tls_settings(*wrong),
            pytest.raises(blackjack.InputError, match="cannot load the certificates"),
        ):
            Execution(cluster=f"tls://{address}")


def test_ctrl_c_ends_remote_players_and_the_run_resumes_on_the_cluster(
    staffed_dask, players, expected
):
    dask = staffed_dask
    with held_run(players, dask) as process:
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == 130, stderr
    wait_until(lambda: not alive(started(players.parent)))
    (players.parent / "hold").unlink()
    results = blackjack.resume(players.parent / "run", cluster=dask.address)
    assert json.loads(results.to_json()) == expected


def test_a_script_finds_its_interpreter_on_our_path_and_not_the_workers(staffed_dask, players):
    dask, folder = staffed_dask, players.parent
    (folder / "tools").mkdir()
    (folder / "tools/our-shell").symlink_to("/bin/sh")
    (folder / "gated").write_text(GATED.replace("/bin/sh", "/usr/bin/env our-shell"))
    env = os.environ | {"PATH": f"{folder}/tools:{os.environ['PATH']}"}
    done = run(
        "bj-tourney",
        "elimination",
        players,
        "--json",
        "--cluster",
        dask.address,
        cwd=folder,
        env=env,
    )
    assert list(faults_in(json.loads(done.stdout))) == ["false"]


def test_bench_measures_the_same_edge_on_a_cluster(staffed_dask, players):
    def edges(*options):
        arguments = ["bench", "./player", "--max-rounds", 2500, "--seed", 1, "--json", *options]
        done = run("bj-tourney", *arguments, cwd=players.parent)
        assert done.returncode == 0, done.stderr
        return [row["edge"] for row in json.loads(done.stdout)["standings"]]

    assert edges("--cluster", staffed_dask.address) == edges()


@pytest.fixture
def doomed_dask(tmp_path_factory):
    with ExitStack() as stack:
        yield Dask(tmp_path_factory.mktemp("dask"), stack)


def test_a_lost_scheduler_stops_the_run_and_its_players(doomed_dask, players, expected):
    dask = doomed_dask
    dask.add_worker()
    with held_run(players, dask) as process:
        dask.scheduler.kill()
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == 3
    assert f"scheduler at {dask.address} was lost" in stderr
    assert "bj-tourney resume" in stderr
    assert "Traceback" not in stderr
    wait_until(lambda: not alive(started(players.parent)))
    (players.parent / "hold").unlink()
    assert json.loads(blackjack.resume(players.parent / "run").to_json()) == expected


def test_a_run_waits_for_workers_and_refuses_one_with_other_code(dask, players, tmp_path):
    shutil.copytree(ROOT / "blackjack", tmp_path / "other/blackjack")
    (tmp_path / "other/blackjack/added.py").write_text("ADDED = True\n")

    async def play(run):
        async def add_a_worker_when_told():
            while not any("has no workers" in warning for warning in run.progress.warnings):
                await anyio.sleep(0.05)
            dask.add_worker(PYTHONPATH=str(tmp_path / "other"))

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(add_a_worker_when_told)
            with pytest.raises(blackjack.HostError, match=r"it has bj-tourney .* Install the same"):
                await run.play_remaining(Execution(cluster=dask.address), {})

    with new_run(settings_for(players, "round-robin"), tmp_path / "run") as opened:
        anyio.run(play, opened)
        assert not opened.state.schedule.played


def test_a_worker_without_the_package_is_named(dask, players, tmp_path):
    (tmp_path / "blackjack.py").write_text("raise ModuleNotFoundError('no blackjack')\n")
    dask.add_worker(PYTHONPATH=str(tmp_path))
    with pytest.raises(blackjack.HostError, match="it cannot load bj-tourney"):
        blackjack.elimination(players, out=tmp_path / "run", cluster=dask.address)


def test_other_files_on_a_worker_are_no_fault_of_a_player(
    staffed_dask, players, monkeypatch, tmp_path
):
    dask = staffed_dask
    for required, complaint in [
        ({str(tmp_path / "only-here"): "0"}, "it cannot use .*only-here"),
        ({str(tmp_path / "player"): "0"}, "its copy of .*player.* differs"),
    ]:
        monkeypatch.setattr(dask_worker, "required_files", lambda _, seen=required: seen)
        monkeypatch.chdir(tmp_path)
        with pytest.raises(blackjack.HostError, match=complaint):
            blackjack.round_robin(players, cluster=dask.address)

    with held_run(players, dask) as process:
        (tmp_path / "gated").unlink()
        (tmp_path / "hold").unlink()
        _, stderr = process.communicate(timeout=120)
    assert process.returncode == 3
    assert 'gated" was moved or removed' in stderr


def test_an_unreachable_scheduler_is_the_hosts_failure(address, players, monkeypatch):
    monkeypatch.setattr(cluster_module, "_TIME_TO_CONNECT", 0.5)
    with pytest.raises(blackjack.HostError, match="cannot reach a Dask scheduler"):
        blackjack.round_robin(players, out=players.parent / "run", cluster=f"tcp://{address}")


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://127.0.0.1:x", "http://127.0.0.1:1"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(blackjack.InputError, match="tcp://HOST:8786"):
        Execution(cluster=address)


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(blackjack.InputError, match=r"bj-tourney\[cluster\]"):
        Execution(cluster="tcp://127.0.0.1:8786")


def test_workers_do_not_go_with_a_cluster(players):
    options = ["--cluster", "tcp://127.0.0.1:8786", "--workers", 2]
    done = run("bj-tourney", "round-robin", players, *options, cwd=players.parent)
    assert done.returncode == 2
    assert "Leave out --workers" in done.stderr
    assert not (players.parent / "runs").exists()


async def test_matches_with_a_remote_entrant_stay_on_the_host(staffed_dask, tmp_path):
    dask = staffed_dask
    file = write_places(tmp_path, ["far"], dict.fromkeys("ab", honest()))
    with hosting_command(tmp_path, "round-robin", file, "--cluster", dask.address) as (host, where):
        await (await RemoteClient.connect(int(where.split(":")[1]))).play(player("far"))
        results = json.loads(ending_of(host)[0])
    assert not faults_in(results) and [match["rounds"] for match in results["matches"]] == [20] * 3
