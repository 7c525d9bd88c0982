"""Writes autograder.zip: this release, its two scripts, and the rubric with a fixed seed."""

import io
import json
import os
import secrets
import stat
import sys
import zipfile
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from blackjack.classroom.grading.course import course_from, read_rubric_file
from blackjack.classroom.grading.rubric import Rubric
from blackjack.errors import InputError
from blackjack.process.sandbox.installed import PACKAGE
from blackjack.tournament.seeds import GUESSABLE_SEEDS, SEED_BITS

SETTINGS_FILE = "settings.json"
"""The tables of a players.toml, without its entrants."""

_SCRIPTS = Path(__file__).with_name("scripts")


def autograder_zip(
    rubric_file: Path, out: Path, say: Callable[[str], None] = lambda _: None
) -> tuple[bytes, Rubric, int]:
    """Return the zip that is to be `out`, its rubric and its seed. Raises InputError.

    Without a seed in the rubric, that of an earlier `out` is kept, so that nobody's cards change.
    """
    earlier_seed = _seed_of(out)
    document = read_rubric_file(rubric_file)  # a class's own file will do: its names stay at home
    limits = document.get("limits")
    if isinstance(limits, dict):
        if limits.pop("read", None):
            raise InputError(f"{rubric_file}: the files of [limits] read would not be in the zip")
        limits.pop("user", None)
    nobody = {"player": [{"unplaced": "there is no submission yet"}]}
    settings, course = course_from(document | nobody, rubric_file, rubric_file.parent)
    for note in course.notes(settings):
        say(note)
    has_seed = "seed" in document.setdefault("tournament", {})
    if has_seed and settings.seed < GUESSABLE_SEEDS:
        raise InputError(
            f"{rubric_file}: the seed is so small that a student could guess it. Leave it out, or "
            "use 30 random digits"
        )
    seed = settings.seed if has_seed else earlier_seed or secrets.randbits(SEED_BITS)
    document["tournament"]["seed"] = str(seed)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data, mode in _files(document):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue(), course.rubric, seed


def _files(document: dict[str, Any]) -> Iterator[tuple[str, bytes | str, int]]:
    for name in ("setup.sh", "run_autograder"):
        yield name, (_SCRIPTS / name).read_bytes(), 0o755
    yield SETTINGS_FILE, json.dumps(document, indent=2), 0o600
    yield "python-version", "{}.{}\n".format(*sys.version_info), 0o644
    needed = (each for each in metadata.requires("bj-tourney") or () if "extra ==" not in each)
    yield "requirements.txt", "".join(f"{each}\n" for each in needed), 0o644
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            yield str(path.relative_to(PACKAGE.parent)), path.read_bytes(), 0o644


def _seed_of(earlier: Path) -> int | None:
    """Return the seed of the autograder at this path. Any other file there must stay."""
    if not os.path.lexists(earlier):
        return None
    try:
        with zipfile.ZipFile(earlier) as archive:
            return int(json.loads(archive.read(SETTINGS_FILE))["tournament"]["seed"])
    except (OSError, zipfile.BadZipFile, LookupError, TypeError, ValueError):
        raise InputError(
            f"--out would overwrite {earlier}, which is not an autograder of bj-tourney. Name "
            "another file"
        ) from None
