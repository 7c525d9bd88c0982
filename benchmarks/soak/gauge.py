"""Whether a process stays flat while matches go by.

The second fifth of its stretch is compared with the last, since the first holds its warming up.
Memory is the median resident size. A worker's descriptors and children come and go with each game,
so only those count that are there all through the fifth, as one that has leaked is. The main
process's are replaced whenever a worker is killed, so there the median number counts.
"""

import os
import statistics
from contextlib import suppress
from typing import NamedTuple

import psutil

from benchmarks.soak.checks import Miss
from benchmarks.soak.family import children

LONG_STRETCH = 1000  # matches
WARM_UP = {"main": 0, "worker": 2500}  # matches, in which two workers' heaps grow by 3.5 MB each
SLACK = 1_500_000  # bytes: Python takes memory a mebibyte at a time
BYTES_A_MATCH = {"main": 1500, "worker": 0}  # the standings are computed from every outcome


class Sample(NamedTuple):
    matches: int
    memory: int
    held: frozenset[str]


class Growth(NamedTuple):
    role: str
    matches: int
    memory: int | None  # None if it was still warming up
    held: int

    def __str__(self) -> str:
        memory = "memory not judged" if self.memory is None else f"{self.memory / 1e6:+.1f} MB"
        return (
            f"{self.role} over {self.matches:,} matches: {memory}, "
            f"{self.held:+} descriptors or children"
        )


class Gauge:
    def __init__(self, role: str, process: psutil.Process) -> None:
        self._role = role
        self._process = process
        self._samples: list[Sample] = []

    def sample(self, matches: int) -> None:
        with suppress(psutil.Error, OSError):
            held = {f"child {child.pid}" for child in children(self._process.pid)}
            for entry in list(os.scandir(f"/proc/{self._process.pid}/fd")):
                with suppress(OSError):
                    held.add(f"{entry.name} {os.readlink(entry)} {entry.stat().st_ino}")
            if memory := self._process.memory_info().rss:
                self._samples.append(Sample(matches, memory, frozenset(held)))

    def check(self) -> Growth | None:
        """None if its stretch was too short to tell."""
        samples = self._samples
        if not samples or (span := samples[-1].matches - samples[0].matches) < LONG_STRETCH:
            return None
        first = samples[0].matches
        early = [each for each in samples if 0.2 <= (each.matches - first) / span <= 0.4]
        late = [each for each in samples if (each.matches - first) / span >= 0.8]
        if not early:
            return None
        before, after = self._typical(early), self._typical(late)
        growth = Growth(
            self._role,
            after.matches - before.matches,
            after.memory - before.memory,
            len(after.held) - len(before.held),
        )
        if growth.held > 0:
            raise Miss(f"a leak in {growth}, such as {sorted(after.held - before.held)[:5]}")
        if before.matches - first < WARM_UP[self._role]:
            return growth._replace(memory=None)
        if after.memory - before.memory > SLACK + BYTES_A_MATCH[self._role] * growth.matches:
            raise Miss(f"a leak of memory in {growth}")
        return growth

    def _typical(self, samples: list[Sample]) -> Sample:
        matches, memory, held = zip(*samples, strict=True)
        middle = statistics.median_low
        if self._role == "main":
            kept = sorted(held, key=len)[len(held) // 2]
        else:
            kept = frozenset.intersection(*held)
        return Sample(middle(matches), middle(memory), kept)
