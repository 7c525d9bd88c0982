"""The installed software that every confined program may read, without our secret folders."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from blackjack.process.program import Program

PACKAGE = Path(__file__).resolve().parents[2]
RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
"""The rustc on PATH may be only a proxy for the real one, which is in this folder."""

_SYSTEM = (
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/snap", "/nix/store",
    "/dev/zero", "/dev/random", "/dev/urandom",
    "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu",
    # Of /etc, only what runtimes need: root, or a service's own user, could read keys there.
    "/etc/ld.so.cache", "/etc/ld-musl-*", "/etc/localtime", "/etc/passwd", "/etc/group",
    "/etc/nsswitch.conf", "/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf",
    "/etc/crypto-policies", "/etc/java*", "/etc/python*", "/etc/perl", "/etc/php*", "/etc/mono",
)  # fmt: skip
_TOOLS = (
    "python3", "python", "node", "java", "javac", "ruby", "perl", "php", "lua",
    "make", "cc", "c++", "gcc", "g++", "clang", "clang++", "rustc", "cargo",
)  # fmt: skip
# The parts of an installation, also under pyenv and conda. Other files there may be private.
_PARTS = (
    "bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg", "shims", "versions",
    "version", "*-conda-linux-gnu",
)  # fmt: skip


def is_runtime(path: str) -> bool:
    """Return whether a file, and any link's target, is named like an interpreter or a compiler."""
    names = (os.path.basename(each) for each in (path, os.path.realpath(path)))
    return all(re.sub(r"(js)?[-0-9.]*$", "", name) in _TOOLS for name in names)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def trees_for(program: Program) -> tuple[str, ...]:
    """Return what a program may read: the system, our package, its tools and `[limits] read`."""
    env, first = program.environment(), program.argv[0]
    is_its_own = any(is_within(first, own) for own in program.access.own)
    runtime = "" if is_its_own else first
    return _trees(env.get("PATH", ""), env.get("JAVA_HOME", ""), runtime) + program.limits.read


@lru_cache(maxsize=1024)
def _trees(search_path: str, java_home: str, first: str) -> tuple[str, ...]:
    extra = _installation_of(first) if first and is_runtime(first) else ()
    return (*_common_trees(search_path, java_home), *extra)


@lru_cache(maxsize=64)
def _common_trees(search_path: str, java_home: str) -> tuple[str, ...]:
    folders = os.pathsep.join(filter(os.path.isabs, search_path.split(os.pathsep)))
    tools = [sys.executable, *filter(None, (shutil.which(tool, path=folders) for tool in _TOOLS))]
    prefixes = [sys.prefix, sys.base_prefix, *filter(os.path.isabs, [java_home])]
    return (
        str(PACKAGE),
        os.path.realpath(RUSTUP_HOME),
        *(os.path.realpath(path) for pattern in _SYSTEM for path in glob.glob(pattern)),
        *(part for prefix in prefixes for part in _parts_of(prefix)),
        *(part for tool in tools for part in _installation_of(tool)),
    )


def _installation_of(tool: str) -> Iterator[str]:
    """Yield a tool's installation, both at its path (a virtual environment) and its real path."""
    yield os.path.realpath(tool)
    for path in (Path(tool), Path(os.path.realpath(tool))):
        if path.parent.name in ("bin", "shims"):
            yield from _parts_of(str(path.parent.parent))


def _parts_of(prefix: str) -> list[str]:
    prefix = os.path.realpath(prefix)
    if prefix == os.path.realpath(os.path.expanduser("~")):
        return []  # ~/bin holds the user's own scripts
    parts = (path for part in _PARTS for path in glob.glob(os.path.join(glob.escape(prefix), part)))
    return [part for part in parts if not os.path.islink(part)]


@lru_cache(maxsize=1024)
def without(trees: tuple[str, ...], hidden: tuple[str, ...]) -> tuple[str, ...]:
    """Return the fewest paths that cover `trees` and nothing `hidden`. Landlock cannot exclude."""
    kept: list[str] = []
    for path in sorted(set(_avoiding(set(trees), hidden)), key=lambda path: path.split("/")):
        if not kept or not is_within(path, kept[-1]):
            kept.append(path)
    return tuple(kept)


def _avoiding(trees: Iterable[str], hidden: Collection[str]) -> Iterator[str]:
    for tree in trees:
        inside = [secret for secret in hidden if is_within(secret, tree)]
        if not inside:
            yield tree
        elif tree not in inside:
            with suppress(OSError):
                entries = [entry.path for entry in os.scandir(tree) if not entry.is_symlink()]
                yield from _avoiding(entries, inside)
