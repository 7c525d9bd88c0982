"""One run under watch: starting its command, and seeing what it leaves behind.

The soak adopts orphans, as init would. So all that a run ever starts stays among the soak's
descendants, and only those are looked at or signalled. No bare pid is kept: the command is
signalled only until it is reaped, and the others through psutil, which notices a reused pid.
"""

import json
import os
import subprocess
import time
from collections.abc import Callable, Collection
from pathlib import Path

import psutil

from benchmarks.harness import BIN
from benchmarks.soak.checks import Database, Miss
from benchmarks.soak.family import children, descendants
from benchmarks.soak.gauge import Gauge, Growth

WORKERS = 2
PATIENCE = 60.0  # seconds for what ought to take a moment, on however busy a host

_SAMPLE_INTERVAL = 0.2
_TELL_INTERVAL = 15.0


class Subject:
    main: subprocess.Popen

    def __init__(self, workshop: Path, name: str) -> None:
        self._workshop = workshop
        self._folder = workshop / name
        self._temporary = workshop / "tmp"
        self._temporary.mkdir(exist_ok=True)
        self._log = workshop / f"{name}.log"
        self._gauges: dict[psutil.Process, Gauge] = {}
        self._sampled_at, self._told_at = 0.0, time.monotonic()
        self.database = Database(self._folder)
        self.stored = 0

    def start(self) -> None:
        """As a user would: a run that was killed before it was stored is begun again."""
        begin = ["round-robin", "players.toml", "--out"]
        command = ["resume"] if self.database.path.exists() else begin
        with self._log.open("w") as log:
            self.main = subprocess.Popen(
                [BIN / "bj-tourney", *command, self._folder, "--workers", str(WORKERS)],
                cwd=self._workshop,
                env=os.environ | {"TMPDIR": str(self._temporary)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                process_group=0,
            )

    @property
    def is_running(self) -> bool:
        return self.main.poll() is None

    def send(self, signal: int, to_group: bool) -> None:
        """The group is the command's own. Until we reap the command, its number means no other."""
        if self.is_running:
            (os.killpg if to_group else os.kill)(self.main.pid, signal)

    def workers(self) -> list[psutil.Process]:
        return children(self.main.pid) if self.is_running else []

    def last_words(self) -> str:
        return self._log.read_text(errors="replace")[-3000:]

    def results(self) -> dict:
        return json.loads((self._folder / "results.json").read_bytes())

    def play_until(self, condition: Callable[[], object]) -> bool:
        """False if the command ended first."""
        moved_at = time.monotonic()
        while self.is_running:
            if condition():
                return True
            before = self.stored
            self._watch()
            if self.stored > before:
                moved_at = time.monotonic()
            elif time.monotonic() - moved_at > PATIENCE:
                raise Miss(f"the run stands still at {self.stored:,} matches:\n{self.last_words()}")
        return False

    def check_end(self, statuses: Collection[int]) -> None:
        """Wait for the command to end, with one of these."""
        self.play_until(lambda: False)
        if self.main.returncode not in statuses:
            raise Miss(f"the run ended with status {self.main.returncode}:\n{self.last_words()}")
        self.database.check()

    def remains(self) -> list[psutil.Process | Path]:
        """Every process and scratch folder of the run, as of now."""
        return [*descendants(), *self._temporary.iterdir()]

    def check_gone(self, doomed: Collection[psutil.Process | Path], after: str) -> None:
        """They must go without our help, and so must every orphan. A zombie has not gone."""
        deadline = time.monotonic() + PATIENCE
        while left := [*filter(exists, doomed), *self._orphans()]:
            if time.monotonic() > deadline:
                raise Miss(f"left behind after {after}: {', '.join(map(str, left[:5]))}")
            self._watch()

    def check_flat(self) -> list[Growth]:
        """Of every process that lived through a long stretch."""
        return [growth for gauge in self._gauges.values() if (growth := gauge.check())]

    def _orphans(self) -> list[psutil.Process]:
        """The living ones. The dead are reaped."""
        main = self.main.pid if self.is_running else None
        adopted = (child for child in children(os.getpid()) if child.pid != main)
        return [child for child in adopted if not os.waitpid(child.pid, os.WNOHANG)[0]]

    def _watch(self) -> None:
        time.sleep(0.02)
        now = time.monotonic()
        if now - self._sampled_at < _SAMPLE_INTERVAL or not self.is_running:
            return
        before, self.stored, self._sampled_at = self.stored, self.database.count(), now
        if self.stored > before:
            main = psutil.Process(self.main.pid)
            for role, process in [("main", main), *(("worker", w) for w in children(main.pid))]:
                self._gauges.setdefault(process, Gauge(role, process)).sample(self.stored)
        if now - self._told_at > _TELL_INTERVAL:
            self._told_at = now
            print(f"    {self.stored:,} matches", flush=True)


def exists(thing: psutil.Process | Path) -> bool:
    return thing.exists() if isinstance(thing, Path) else thing.is_running()
