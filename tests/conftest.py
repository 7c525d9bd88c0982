import gc
import os
import socket
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

from blackjack.process import orphans
from tests.browser import browser, show  # noqa: F401
from tests.support import ROOT

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# For `make mutants`, which needs a failure but not its smallest example, and for `make fuzz`.
seeded = settings.get_profile("seeded")
settings.register_profile("unshrunk", seeded, phases=[Phase.explicit, Phase.generate])
settings.register_profile("long", seeded, derandomize=False, max_examples=2000, print_blob=True)


def pytest_collection():
    gc.disable()  # collection makes millions of objects, and hardly any garbage


# Those with the longest files come first, so that no worker is left alone with one at the end.
_IN_ORDER = (
    "installed", "execution", "odds", "classroom", "process", "runs", "reports", "builds", "lab",
    "cli", "remote", "dealer", "test_players.py", "side_games", "api", "fuzz", "config",
)  # fmt: skip


def pytest_collection_modifyitems(items):
    if "PYTEST_XDIST_WORKER" in os.environ:
        places = {ROOT / "tests" / name: place for place, name in enumerate(_IN_ORDER)}
        items.sort(key=lambda test: min(places.get(n.path, len(places)) for n in test.listchain()))


def pytest_collection_finish():
    gc.freeze()
    gc.set_threshold(50_000)  # as in the commands
    gc.enable()


@pytest.fixture(autouse=True)
def no_orphans_adopted():
    """A process that adopts for good would kill later tests' children as strays."""
    yield
    adopting = orphans._adopting
    if adopting:
        orphans._set_adopting(False)
    assert not adopting, "call run_as_parent only in a process of its own"


_ON_EVERY_CORE = ("execution", "installed", "process")


@pytest.fixture(autouse=True, scope="module")
def one_core(request):
    """Keep most tests on one core, where a run starts one worker. That start is slow."""
    runner = os.environ.get("PYTEST_XDIST_WORKER")
    if not runner or sys.platform != "linux" or request.path.parent.name in _ON_EVERY_CORE:
        yield
        return
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cores[int(runner.removeprefix("gw")) % len(cores)]})
    yield
    os.sched_setaffinity(0, cores)


@pytest.fixture
def address():
    """A port of our own at which nobody listens, for a command that stops before it connects."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def open_folder():
    """A temporary folder that every user may enter, unlike `tmp_path`."""
    with tempfile.TemporaryDirectory(prefix="bj-test-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)
