"""The benchmarks still fit the package. To run them in full is too slow for this suite."""

import pkgutil
from importlib import import_module

from msgspec.structs import replace

import benchmarks
from benchmarks import verdicts


def test_every_benchmark_finds_what_it_imports():
    names = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
    assert {"benchmarks.dealer", "benchmarks.soak.checks"} <= set(names)
    for name in names:
        import_module(name)


async def test_verdicts_plays_its_matches_through_the_engine(tmp_path):
    _, chart, bold = verdicts.PAIRS["the best chart at flat bets, against bold poor play"]
    settings = replace(verdicts._settings(chart, bold, tmp_path), decide_by="edge")
    assert await verdicts._share_won(settings, 2) == 1
