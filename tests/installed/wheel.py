"""Builds the wheel, and installs it as a user has it. Neither needs a network."""

import os
import subprocess
import sys
import tarfile
import venv
from importlib import metadata

from packaging.requirements import Requirement

from tests.support import ROOT


def build(folder):
    """By way of the sdist, so that a file that either one lacks is missed."""
    hatchling = [sys.executable, "-m", "hatchling", "build", "--directory", folder, "--target"]
    subprocess.run([*hatchling, "sdist"], cwd=ROOT, check=True)
    (sdist,) = folder.glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        archive.extractall(folder)
    subprocess.run([*hatchling, "wheel"], cwd=str(sdist).removesuffix(".tar.gz"), check=True)


def build_commit(commit, folder):
    """Return the wheel of an earlier commit."""
    folder.mkdir()
    source = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "x"], input=source.stdout, cwd=folder, check=True)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=folder, check=True
    )
    return next(folder.glob("dist/*.whl"))


def upgrade(wheel, folder):
    """Put this wheel in the venv, in place of any other release."""
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "--quiet"]
    subprocess.run([*pip, "install", "--no-index", "--no-deps", "--upgrade", wheel], check=True)


def install(wheel, folder, *extras):
    """A new venv. What the wheel declares, and no more, is linked in from the tests' own."""
    venv.create(folder, symlinks=True)
    python = folder / "bin" / "python"
    upgrade(wheel, folder)
    (packages,) = folder.glob("lib/*/site-packages")
    (ours,) = metadata.distributions(path=[str(packages)])
    for needed in _needs(ours, extras):
        for top in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(needed.locate_file(top))
        for script in needed.entry_points.select(group="console_scripts", name="dask"):
            call = f"from {script.module} import {script.attr} as f\nif __name__ == '__main__': f()"
            python.with_name(script.name).write_text(f"#!{python}\n{call}\n")
            python.with_name(script.name).chmod(0o755)


def _needs(distribution, extras):
    for requirement in map(Requirement, distribution.requires or ()):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            needed = metadata.distribution(requirement.name)
            assert requirement.specifier.contains(needed.version, prereleases=True), requirement
            yield needed
            yield from _needs(needed, requirement.extras)


def users_environment(home, *on_path):
    """Nothing of the tests' own venv, and no variable that changes how Python behaves."""
    others = [each for each in os.get_exec_path() if not each.startswith(sys.prefix + os.sep)]
    path = os.pathsep.join([*map(str, on_path), *others])
    return {"HOME": str(home), "PATH": path, "PYTHONUTF8": "1"}
