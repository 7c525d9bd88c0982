from pathlib import Path

import pytest

from tests.support import compile_c


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """A folder with `player`, `prompted` and `dealer` built in it."""
    folder = tmp_path_factory.mktemp("programs")
    for name, place in (("player", "check"), ("prompted", "check"), ("dealer", "dealer_check")):
        compile_c(Path(__file__).parent / place / f"{name}.c", folder / name, "-std=c99")
    return folder
