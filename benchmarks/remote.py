"""A round robin of 64 remote players on loopback.

Each player is a process of `examples/remote_client.py` with its own TCP connection, and all share
this machine with the host. The 2,016 matches have 10 rounds each. The time runs from the end of the
lobby to the host's exit. For scale, the same clients then answer a bare loop that sends one fixed
request to each in turn: the ratio of the two rates of replies is what the dealer, the clocks,
scoring and storage leave. The CPU time of the host and of all the clients includes their start.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from benchmarks.harness import BIN, CHIPS, HERE, report
from blackjack.runs.storage.store import Store

PLAYERS, ROUNDS = 64, 10

_CLIENT = HERE.parent / "examples" / "remote_client.py"
_REQUEST = (
    b'{"move":{"cards":["9D","3C"],"total":12,"up":"TH","legal":["STAND","HIT"],'
    b'"seen":["9D","3C","5S","KH","TH"]}}\n'
)


def run() -> bool:
    with tempfile.TemporaryDirectory(prefix="bj-bench-") as scratch:
        seconds, results, (host_cpu, clients_cpu) = _round_robin(Path(scratch))
        with closing(Store(Path(scratch, "run"))) as store:
            replies = sum(len(record.answers()) + 4 for record in store.records())
    hands = sum(2 * match["rounds"] for match in results["matches"])
    faults = sum(len(row["faults"]) for row in results["standings"])
    figure = (
        f"{hands / seconds:,.0f} hands/s, {replies / seconds:,.0f} replies/s, "
        f"{replies / seconds / _bare_rate():.2f} of a bare loop's, {faults} faults; "
        f"{seconds:.0f} s, CPU {host_cpu:.0f} s in the host and {clients_cpu:.0f} s in the clients"
    )
    return report(f"Round robin of {PLAYERS} remote players", figure, "no fault", not faults)


def _round_robin(folder: Path) -> tuple[float, dict, tuple[float, float]]:
    places = "".join(
        f'[[player]]\nname = "p{n}"\nremote = true\ntoken = "token-of-{n}"\n'
        for n in range(PLAYERS)
    )
    (folder / "players.toml").write_text(f"[game]\nrounds = {ROUNDS}\nchips = {CHIPS}\n{places}")
    argv = [BIN / "bj-tourney", "round-robin", "players.toml", "--seed=1", "--out=run", "--json"]
    pipe, before = subprocess.PIPE, _children_cpu()
    with subprocess.Popen(argv, cwd=folder, stdout=pipe, stderr=pipe, text=True) as host:
        port = int(host.stderr.readline().partition("127.0.0.1:")[2].split()[0])
        with _clients(port):
            next(line for line in host.stderr if line.startswith(("Everyone", "The wait")))
            began = time.perf_counter()
            results, _ = host.communicate()
            seconds, with_host = time.perf_counter() - began, _children_cpu()
    return seconds, json.loads(results), (with_host - before, _children_cpu() - with_host)


def _children_cpu() -> float:
    """Of those that have ended and been waited for."""
    times = os.times()
    return times.children_user + times.children_system


def _bare_rate(laps: int = 300) -> float:
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=PLAYERS))
        stack.enter_context(_clients(server.getsockname()[1]))
        connections = [stack.enter_context(server.accept()[0]) for _ in range(PLAYERS)]
        began = time.perf_counter()
        for _ in range(laps):
            for connection in connections:
                connection.sendall(_REQUEST)
            for connection in connections:
                connection.recv(100)
        return laps * PLAYERS / (time.perf_counter() - began)


@contextmanager
def _clients(port: int) -> Iterator[None]:
    argv = [sys.executable, "-S", _CLIENT, "127.0.0.1", str(port)]
    with ExitStack() as stack:
        for n in range(PLAYERS):
            env = {"BJ_TOKEN": f"token-of-{n}"}
            client = stack.enter_context(subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL))
            stack.callback(client.kill)
        yield
