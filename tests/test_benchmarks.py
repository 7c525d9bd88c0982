"""The benchmarks still fit the package. To run them in full is too slow for this suite."""

import pkgutil
from importlib import import_module

from msgspec.structs import replace

import benchmarks
from benchmarks import verdicts
from benchmarks.course.generate import write_class
from benchmarks.course.sources import BUGS


def test_every_benchmark_finds_what_it_imports():
    names = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
    assert {"benchmarks.dealer", "benchmarks.soak.checks"} <= set(names)
    for name in names:
        import_module(name)


async def test_verdicts_plays_its_matches_through_the_engine(tmp_path):
    _, chart, bold = verdicts.PAIRS["the best chart at flat bets, against bold poor play"]
    settings = replace(verdicts._settings(chart, bold, tmp_path), decide_by="edge")
    assert await verdicts._share_won(settings, 2) == 1


def test_the_course_has_every_bug_in_every_language_and_is_repeatable(tmp_path):
    expected = write_class(tmp_path / "first")  # fails if an edit no longer fits its source
    planted = {
        (student["language"], bug["program"], bug["name"])
        for student in expected.values()
        for bug in student["bugs"]
    }
    assert planted == {(lang, bug.program, bug.name) for bug in BUGS for lang in bug.edits}
    assert write_class(tmp_path / "second") == expected
    for path in (tmp_path / "first").iterdir():
        assert path.read_bytes() == (tmp_path / "second" / path.name).read_bytes()
