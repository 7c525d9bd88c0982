"""Plants each bug of bugs.toml in a copy of the tree, and fails unless a test then fails.

`python -m tests.mutants WORD ...` plants only those whose file or rule has one of the words.
It stops at once if any of them no longer applies to the source.
"""

import compileall
import multiprocessing
import os
import shutil
import sys
import tempfile
import tomllib
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path
from py_compile import PycInvalidationMode
from typing import NamedTuple

import hypothesis.strategies  # noqa: F401  (loaded once, for every fork)
import pytest

from tests.support import ROOT

COPIED = ("benchmarks", "blackjack", "docs", "examples", "players", "tests")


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


def why_stale(bug):
    """Say why a bug cannot be planted any more, or return "" if it can."""
    source = ROOT / "blackjack" / bug.file
    for path in (source, *(ROOT / "tests" / each for each in bug.tests.split())):
        if not path.exists():
            return f"there is no {path.relative_to(ROOT)}"
    count = source.read_text().count(bug.old)
    return "" if count == 1 else f"{bug.old!r} is there {count} times"


def copy_tree(tree):
    for folder in COPIED:
        shutil.copytree(ROOT / folder, tree / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tree)
    # A bug may change neither a file's size nor its time in seconds.
    by_hash = PycInvalidationMode.CHECKED_HASH
    compileall.compile_dir(tree / "blackjack", quiet=1, invalidation_mode=by_hash)


def run_pytest(tree, tests, keyword):
    os.chdir(tree)
    os.environ["PYTHONPATH"] = str(tree)  # for the commands and workers that tests start
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.path.insert(0, str(tree))
    for name in [name for name in sys.modules if name.partition(".")[0] in COPIED]:
        del sys.modules[name]
    options = ["-x", "--tb=no", "--assert=plain", "--hypothesis-profile=unshrunk"]
    options.append(f"--basetemp={tree / 'tmp'}")  # or the copies would clear each other's
    sys.exit(pytest.main([*options, "-k", keyword, *(f"tests/{each}" for each in tests.split())]))


def status_of(tree, tests, keyword):
    child = multiprocessing.get_context("fork").Process(
        target=run_pytest, args=(tree, tests, keyword)
    )
    child.start()
    child.join()
    return child.exitcode


status_without_bugs = cache(status_of)


def problem_with(bug, tree):
    """Plant one bug and run its tests. Return what went wrong, or "" if they catch it."""
    if status_without_bugs(tree, bug.tests, bug.keyword) != pytest.ExitCode.OK:
        return "its tests are gone, or fail without it"
    path = tree / "blackjack" / bug.file
    source = path.read_text()
    path.write_text(source.replace(bug.old, bug.new))
    status = status_of(tree, bug.tests, bug.keyword)
    path.write_text(source)
    if status == pytest.ExitCode.TESTS_FAILED:
        return ""
    return "NOT CAUGHT" if status == pytest.ExitCode.OK else f"stops pytest with status {status}"


def problems_with(folder, bugs):
    """Plant each of these bugs in turn, in this process's own copy of the tree."""
    if not (tree := Path(folder, str(os.getpid()))).exists():
        copy_tree(tree)
    return [problem_with(bug, tree) for bug in bugs]


def main(words):
    bugs = [b for b in listed_bugs() if not words or any(w in f"{b.file}: {b.rule}" for w in words)]
    if stale := [f"{bug.file}: {bug.rule}: {why}" for bug in bugs if (why := why_stale(bug))]:
        print("These bugs no longer apply. Update them in bugs.toml:", *stale, sep="\n  ")
        return 1
    caught = 0
    groups = [list(group) for _, group in groupby(bugs, lambda bug: (bug.file, bug.tests))]
    fork = multiprocessing.get_context("fork")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(mp_context=fork) as pool:
        problems = chain.from_iterable(pool.map(partial(problems_with, folder), groups))
        for bug, problem in zip(bugs, problems, strict=True):
            caught += not problem
            print(f"{bug.file}: {bug.rule}: {problem or 'caught'}", flush=True)
    print(f"{caught} of {len(bugs)} planted bugs were caught")
    return 0 if bugs and caught == len(bugs) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
