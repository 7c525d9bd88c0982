import fcntl
import os

import pytest

from tests.installed.wheel import build, install


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """`made_once(name, make)` is a folder that `make` has filled, for all of xdist's workers."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def made_once(name, make):
        with (shared / f"{name}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not lock.seek(0, os.SEEK_END):
                make(shared / name)
                lock.write("made")
        return shared / name

    return made_once


@pytest.fixture(scope="session")
def wheel(made_once):
    (path,) = made_once("dist", build).glob("*.whl")
    return path


@pytest.fixture(scope="session")
def venv(made_once, wheel):
    return made_once("a venv", lambda folder: install(wheel, folder))


@pytest.fixture(scope="session")
def cluster_venv(made_once, wheel):
    return made_once("cluster-venv", lambda folder: install(wheel, folder, "cluster"))
