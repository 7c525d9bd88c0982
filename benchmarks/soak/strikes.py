"""Breaks a run at random, and resumes it until it is done."""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from signal import SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM, Signals
from typing import NamedTuple

import psutil

from benchmarks.soak.subject import Subject, exists

MATCHES_A_STRIKE = 100
CALM = (0.3, 0.6)
"""The part of the run in which the main process is spared, to be measured as its workers die."""


class Strike(NamedTuple):
    signal: Signals
    target: str

    def __str__(self) -> str:
        return f"{self.signal.name} to {self.target}"


MAIN, GROUP, WORKER, NEWBORN = "the main process", "the group", "a worker", "a worker and its heir"
FATAL = [
    *(Strike(number, MAIN) for number in (SIGKILL, SIGKILL, SIGKILL, SIGTERM, SIGINT)),
    *(Strike(number, GROUP) for number in (SIGKILL, SIGKILL, SIGTERM, SIGINT, SIGHUP)),
]
SURVIVABLE = [
    *(Strike(number, WORKER) for number in (SIGKILL, SIGKILL, SIGKILL, SIGKILL, SIGTERM)),
    Strike(SIGKILL, NEWBORN),
    *(Strike(SIGSTOP, target) for target in (MAIN, GROUP, WORKER)),
]


class Striker:
    """The seed decides what strikes, and after how many matches. The host decides the instant."""

    def __init__(self, subject: Subject, seed: int, start_up: float) -> None:
        self.landed: Counter[str] = Counter()
        self._subject = subject
        self._random = random.Random(seed)
        self._start_up = start_up
        self._fatal, self._survivable = self._deck(FATAL), self._deck(SURVIVABLE)
        self._unattended: list[psutil.Process | Path] = []

    def play(self, matches: int) -> None:
        """`matches` is how many the run will store. The last strike comes as it writes results."""
        subject, chance = self._subject, self._random
        moments = sorted(chance.sample(range(1, matches), 2 + matches // MATCHES_A_STRIKE))
        self._start(falsely=True)
        for moment in moments:
            is_calm = CALM[0] < moment / matches < CALM[1]
            is_fatal, delay = chance.random() < 0.4, chance.uniform(0, 0.2)
            strike = next(self._fatal if is_fatal and not is_calm else self._survivable)
            subject.play_until(lambda moment=moment: subject.stored >= moment)
            time.sleep(delay)
            if subject.is_running and self._land(strike):
                self._start(falsely=chance.random() < 0.5)
        if subject.play_until(lambda: subject.database.count() == matches):
            self._land(Strike(SIGKILL, MAIN))
            subject.start()
        subject.check_end([0])
        subject.check_gone(subject.remains(), "the end")

    def _deck(self, strikes: Sequence[Strike]) -> Iterator[Strike]:
        """Each has its turn before any has another."""
        while True:
            yield from self._random.sample(strikes, len(strikes))

    def _start(self, falsely: bool) -> None:
        subject = self._subject
        if falsely:
            subject.start()
            time.sleep(self._random.uniform(0, self._start_up))
            strike = Strike(self._random.choice([SIGKILL, SIGKILL, SIGTERM]), MAIN)
            if subject.is_running:
                self._end_the_command(strike, " at start-up")
            subject.check_end([0, -strike.signal, 128 + strike.signal])
        stored = subject.stored = subject.database.count()
        subject.start()
        subject.play_until(lambda: subject.stored > stored)
        subject.check_gone(self._unattended, "SIGKILL to the group, and a resume")

    def _land(self, strike: Strike) -> bool:
        """Whether it ended the command."""
        if strike.signal is SIGSTOP:
            self._suspend(strike)
        elif strike.target in (MAIN, GROUP):
            self._end_the_command(strike)
            return True
        else:
            self._end_a_worker(strike)
        return False

    def _end_the_command(self, strike: Strike, when: str = "") -> None:
        subject = self._subject
        subject.send(strike.signal, to_group=strike.target == GROUP)
        subject.check_end([0, -strike.signal, 128 + strike.signal])
        self.landed[f"{strike}{when}"] += 1
        if strike == (SIGKILL, GROUP):  # nobody is left to clear up, until the run is resumed
            self._unattended = subject.remains()
        elif not any(map(exists, self._unattended)):
            subject.check_gone(subject.remains(), f"{strike}{when}")

    def _end_a_worker(self, strike: Strike) -> None:
        subject = self._subject
        if not (workers := subject.workers()):
            return
        victim = workers[int(self._random.random() * len(workers))]  # one draw, however many
        doomed = [victim, *(each for each in subject.remains() if isinstance(each, Path))]
        with suppress(psutil.NoSuchProcess):
            doomed += victim.children(recursive=True)
            victim.send_signal(strike.signal)

        def newborn() -> set[psutil.Process]:
            return set(subject.workers()) - set(workers)

        if strike.target == NEWBORN and subject.play_until(newborn):
            heirs = newborn()
            time.sleep(self._random.uniform(0, self._start_up / 2))
            for heir in heirs:
                with suppress(psutil.NoSuchProcess):
                    heir.kill()
            doomed += heirs
        subject.check_gone(doomed, str(strike))
        self.landed[str(strike)] += 1

    def _suspend(self, strike: Strike) -> None:
        """For up to six times a player's limit for a move."""
        subject, seconds = self._subject, self._random.uniform(0, 1.2)
        if strike.target != WORKER:
            send = partial(subject.send, to_group=strike.target == GROUP)
        elif workers := subject.workers():
            send = workers[0].send_signal
        else:
            return
        with suppress(psutil.NoSuchProcess):
            send(SIGSTOP)
            time.sleep(seconds)
            send(SIGCONT)
            self.landed[str(strike)] += 1
