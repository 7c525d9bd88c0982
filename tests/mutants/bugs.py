"""Reads bugs.toml."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from tests.support import ROOT


class Bug(NamedTuple):
    file: str
    tests: str
    rule: str
    old: str
    new: str
    keyword: str


def listed_bugs():
    for file, groups in tomllib.loads(Path(__file__).with_name("bugs.toml").read_text()).items():
        for group in groups:
            tests = group.pop("tests")
            keyword = group.pop("keyword", "")
            for rule, (old, new, *own_keyword) in group.items():
                yield Bug(file, tests, rule, old, new, *own_keyword or [keyword])


def why_stale(bug, tree=ROOT):
    """Nothing if the bug can still be planted, and the files of its tests are there."""
    source = tree / "blackjack" / bug.file
    for path in (source, *(tree / "tests" / each for each in bug.tests.split())):
        if not path.exists():
            return f"there is no {path.relative_to(tree)}"
    count = source.read_text().count(bug.old)
    return "" if count == 1 else f"{bug.old!r} is there {count} times"
