"""Runs `intake` and `grade` on a generated class, and times them and their progress lines."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.course.generate import RUBRIC, write_class
from benchmarks.course.judge import judge
from benchmarks.harness import BIN, report

SECONDS, FACTOR, STANDSTILL = 600, 1.5, 20  # the targets
PHASES = ("Building", "Checking", "Bench", "Writing")
NEARLY_DONE = "about 1 s left"

Lines = list[tuple[float, str]]  # each with the seconds since its command began


class Finished(NamedTuple):
    seconds: float
    stdout: str
    stderr: Lines


def _tourney(folder: Path, *arguments: str) -> Finished:
    argv = [BIN / "bj-tourney", *arguments]
    with tempfile.TemporaryFile("w+") as out:
        began = time.perf_counter()
        with subprocess.Popen(
            argv, cwd=folder, stdout=out, stderr=subprocess.PIPE, text=True
        ) as it:
            lines = [(time.perf_counter() - began, line) for line in it.stderr]
        seconds = time.perf_counter() - began
        if it.returncode:
            sys.exit(f"{arguments[0]} failed:\n{''.join(line for _, line in lines)}")
        out.seek(0)
        return Finished(seconds, out.read(), lines)


def phase_seconds(lines: Lines, end: float) -> dict[str, float]:
    """How long each phase took. A phase lasts until a line begins with another one's word."""
    starts = [(at, phase) for at, line in lines for phase in PHASES if line.startswith(phase)]
    seconds = Counter()
    for (at, phase), (until, _) in pairwise([(0.0, "Starting"), *starts, (end, "")]):
        seconds[phase] += until - at
    return seconds


def longest_standstill(lines: Lines, end: float) -> float:
    """The longest time for which progress said that it was nearly done. Warnings do not count."""
    progress = [(at, line) for at, line in lines if " left" in line or line.startswith(PHASES)]
    longest = so_far = 0.0
    for (at, line), (until, _) in pairwise([*progress, (end, "")]):
        so_far = so_far + until - at if NEARLY_DONE in line else 0.0
        longest = max(longest, so_far)
    return longest


def measure(size: int = 300) -> bool:
    """Grade a class of that size, and report each figure against its target."""
    if missing := [name for name in ("gcc", "make", "javac", "kill") if not shutil.which(name)]:
        sys.exit(f"This benchmark needs {', '.join(missing)}.")
    with tempfile.TemporaryDirectory(prefix="bj-bench-") as scratch:
        folder = Path(scratch)
        expected = write_class(folder, size)
        intake = _tourney(folder, "intake", "submissions.zip")
        with (folder / "players.toml").open("a") as players:
            players.write(RUBRIC)
        # In a copy, or else the grading would find some programs already built.
        with tempfile.TemporaryDirectory(prefix="bj-bench-") as copy:
            shutil.copytree(folder, copy, dirs_exist_ok=True)
            dry_run = _tourney(Path(copy), "grade", "players.toml", "--dry-run", "--json")
        options = "--roster", "roster.csv", "--column", "Blackjack", "--out", "grades", "--json"
        grade = _tourney(folder, "grade", "players.toml", *options)

    phases = {"Intake": intake.seconds, **phase_seconds(grade.stderr, grade.seconds)}
    print(", ".join(f"{phase} {seconds:.1f} s" for phase, seconds in phases.items()))
    total = intake.seconds + grade.seconds
    estimate = json.loads(dry_run.stdout)["seconds"] or 0
    standstill = longest_standstill(grade.stderr, grade.seconds)
    met = [
        report(
            f"Intake and grade of {size}", f"{total:.0f} s", f"under {SECONDS} s", total < SECONDS
        ),
        judge(expected, json.loads(grade.stdout)),
        report(
            f"The dry run, which took {dry_run.seconds:.0f} s",
            f"said {estimate:.0f} s for {grade.seconds:.0f} s",
            f"within a factor of {FACTOR}",
            1 / FACTOR <= estimate / grade.seconds <= FACTOR,
        ),
        report(
            f'Progress stood at "{NEARLY_DONE}"',
            f"for {standstill:.0f} s",
            f"under {STANDSTILL} s",
            standstill < STANDSTILL,
        ),
    ]
    return all(met)
