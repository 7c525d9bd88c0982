"""One shell, into which a page's commands are typed in turn."""

import doctest
import os
import re
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.network import LOOPBACK
from tests.support import require, wait_until

_PORTS = ("8106", "8786")  # the manual's, which may be taken on this machine
_HOST = re.compile(r"""(?://|--host |"host": ")([\w.-]+)|(?<![\w.-])(?!rsa:)([\w.-]+):\d{4,5}\b""")


class Shell:
    """Stdout and stderr go to one log, as they would to a terminal."""

    def __init__(self, folder, environment, log):
        self._log = log
        self._ports = {port: _free_port() for port in _PORTS}
        self._bash = subprocess.Popen(
            [require("bash"), "-o", "pipefail"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
            cwd=folder,
            env=environment | {"LOG": str(log)},
            start_new_session=True,
        )
        log.touch()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._bash:
            os.killpg(self._bash.pid, signal.SIGKILL)

    @property
    def folder(self):
        return Path(self._ask("pwd"))

    def run(self, command, shown=""):
        hosts = {"".join(found) for found in _HOST.findall(command)} - {LOOPBACK, "localhost"}
        assert not hosts, f"`{command}` would leave loopback"
        for port, free in self._ports.items():
            command, shown = command.replace(port, free), shown.replace(port, free)
        start = self._log.stat().st_size

        def printed():
            return self._log.read_bytes()[start:].decode(errors="replace")

        def as_shown():
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            return doctest.OutputChecker().check_output(shown or "...", printed(), flags)

        status = self._ask(f'{{ {command}\n}} </dev/null >>"$LOG" 2>&1; echo $?')
        (wanted,) = re.findall(r"#.*\bstatus (\d+)$", command) or ["0"]
        assert status == wanted, f"`{command}` gave status {status}:\n{printed()}"
        with suppress(AssertionError):  # what is shown may come from a job in the background
            wait_until(lambda: not self._ask("echo $(jobs -pr)") or as_shown(), timeout=90)
        assert as_shown(), f"`{command}` printed:\n{printed()}\nand not:\n{shown}"

    def _ask(self, line):
        self._bash.stdin.write(f"{line}\n")
        return self._bash.stdout.readline().rstrip("\n")


def _free_port():
    with socket.create_server((LOOPBACK, 0)) as listening:
        return str(listening.getsockname()[1])
