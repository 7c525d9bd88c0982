"""Writes a made-up class: `python -m benchmarks.course.generate DIR [SIZE]`.

DIR gets Canvas's export (submissions.zip) and gradebook (roster.csv), a rubric to append to the
players.toml of `intake` (rubric.toml), and what a right grading must find (expected.json).
"""

import csv
import io
import itertools
import json
import random
import sys
import uuid
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.course.sources import BUGS, FILES, MAKEFILES, Strategy, source_files

EACH_CHECK, EACH_DEALER_CHECK = 2, 3
RUBRIC = f"""
[grading]
each_check = {EACH_CHECK}
each_dealer_check = {EACH_DEALER_CHECK}
late_penalty = 0.1
bands = [
    {{ edge = -0.03, points = 30 }},
    {{ edge = -0.06, points = 20 }},
    {{ edge = -0.09, points = 10 }},
]
"""
LANGUAGES = {"c": 0.70, "python": 0.15, "java": 0.15}
FAULTY = {(): 0.55, ("player",): 0.13, ("dealer",): 0.20, ("player", "dealer"): 0.12}
STRATEGIES = [Strategy(*s) for s in [(2, None), (10, None), (10, 17), (2, 17), (4, 16), (5, 15)]]
COPIES = [2, 1, 1]  # three students' work is handed in again by this many others
LATE, ZIPPED, SLEEPS, ABSENT = 0.08, 0.3, 0.04, 0.02  # shares of the class
FIRST_ID = 41001

Files = dict[str, str]


def _dealt_out(shares: dict, size: int, chance: random.Random) -> list:
    """`size` of the keys, in a random order, each as near to its share as can be."""
    borders = list(zip(itertools.accumulate(shares.values()), shares, strict=True))
    keys = [next(key for end, key in borders if (n + 0.5) / size < end) for n in range(size)]
    return chance.sample(keys, size)


def _name(number: int) -> str:
    return f"student{number + 1:03}"


def _write_programs(size: int, chance: random.Random) -> Iterator[tuple[dict, Files]]:
    """What is expected of each student's own work, and its files."""
    next_bugs = {}  # taken in turn, so that a class of 300 has each bug in each language
    for language, program in itertools.product(LANGUAGES, ("player", "dealer")):
        bugs = [bug for bug in BUGS if bug.program == program and language in bug.edits]
        next_bugs[language, program] = itertools.cycle(chance.sample(bugs, len(bugs)))
    kinds = {(a, b): LANGUAGES[a] * FAULTY[b] for a in LANGUAGES for b in FAULTY}
    for number, (language, faulty) in enumerate(_dealt_out(kinds, size, chance)):
        bugs = [next(next_bugs[language, program]) for program in faulty]
        strategy = chance.choice(STRATEGIES)
        sleeps = "dealer" not in faulty and chance.random() < SLEEPS
        header = f"{'#' if language == 'python' else '//'} Homework 3, by {_name(number)}\n"
        sources = source_files(language, strategy, bugs, sleeps)
        files = {name: header + text for name, text in sources.items()}
        makefile = chance.choice([*MAKEFILES, None]) if language == "c" else None
        if makefile:
            files["Makefile"] = makefile.read_text()
        elif language != "java" and chance.random() < 0.5:
            for program, name in FILES[language].items():
                if name in files:
                    files[program + Path(name).suffix] = files.pop(name)
        expected = {
            "language": language,
            "makefile": makefile and makefile.stem,
            "strategy": str(strategy),
            "sleeps": sleeps,
            "bugs": [{"program": b.program, "name": b.name, "check": b.check} for b in bugs],
            "author": _name(number),
        }
        yield expected, files


def _zipped(files: dict[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            # A bare ZipInfo has a fixed date, so the same seed gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _as_canvas_renames(name: str, repeats: int, chance: random.Random) -> str:
    if not repeats:
        return name
    stem, dot, extensions = name.partition(".")
    mark = repeats if repeats <= 7 else uuid.UUID(int=chance.getrandbits(128), version=4)
    return f"{stem}-{mark}{dot}{extensions}"


def _write_roster(path: Path, enrolled: int) -> None:
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Blackjack (4711)"]
        )
        rows.writerow(["    Points Possible", "", "", "", "", "137.00"])
        for n in range(enrolled):
            section = f"Section {n % 4 + 1}"
            rows.writerow(
                [f"Student, {n + 1:03}", FIRST_ID + n, f"{n + 1:08}", _name(n), section, ""]
            )


def write_class(folder: Path, size: int = 300, seed: int = 1) -> dict[str, dict]:
    """Write a class of `size` submissions, and return what is expected of each student, by id.

    Students who handed in nothing come on top of `size`, and their `language` is `None`. Students
    with the same `author` handed in identical files.
    """
    chance = random.Random(seed)
    copies = COPIES if size >= 20 else []
    work = list(_write_programs(size - sum(copies), chance))
    for original, count in zip(chance.sample(work, len(copies)), copies, strict=True):
        work += [original] * count

    expected, export, repeats = {}, {}, Counter()
    for number, (facts, files) in enumerate(work):
        student, late = str(FIRST_ID + number), chance.random() < LATE
        expected[student] = {**facts, "late": late}
        if chance.random() < ZIPPED:
            files = {"hw3.zip": _zipped({f"hw3/{name}": text for name, text in files.items()})}
        for name, content in files.items():
            start = f"{_name(number)}{'_LATE' * late}_{student}_{900_001 + len(export)}"
            export[f"{start}_{_as_canvas_renames(name, repeats[name], chance)}"] = content
            repeats[name] += 1
    for number in range(size, size + max(1, round(size * ABSENT))):
        expected[str(FIRST_ID + number)] = {"language": None, "bugs": [], "late": False}

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "submissions.zip").write_bytes(_zipped(export))
    _write_roster(folder / "roster.csv", len(expected))
    (folder / "rubric.toml").write_text(RUBRIC)
    (folder / "expected.json").write_text(json.dumps(expected, indent=1))
    return expected


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    write_class(Path(sys.argv[1]), *map(int, sys.argv[2:]))
