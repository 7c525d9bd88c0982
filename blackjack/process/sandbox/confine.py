"""Running a program confined: the launcher in confine.c, its command line, and scratch folders."""

import atexit
import errno
import hashlib
import itertools
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from blackjack.errors import HostError
from blackjack.process.executable import compile_our_own
from blackjack.process.program import CannotStart, Program
from blackjack.process.sandbox import installed
from blackjack.process.user import account_for

NEWEST_ABI = 6
"""The newest version of Landlock whose features the launcher uses."""

_SCRATCH_PREFIX = "bj-scratch-"
_SOURCE = Path(__file__).with_suffix(".c")
_LIMIT_OPTIONS = {resource.RLIMIT_FSIZE: "-f", resource.RLIMIT_NPROC: "-p"}


class NoConfinement(HostError):
    """The error for a host that lacks what confinement needs, such as Landlock."""


def java_options(scratch: str) -> list[str]:
    """Return the options that keep a JVM out of /tmp, since it ignores TMPDIR."""
    return ["-XX:-UsePerfData", f"-Djava.io.tmpdir={scratch}"]


def command(
    program: Program, argv: Sequence[str], limits: dict[int, int], scratch: str
) -> tuple[list[str], dict[str, str]]:
    """Return the command line and the environment that run `argv` confined."""
    access = program.access
    require(for_builds=access.building)
    options = ["-w", scratch]
    for path in access.own:
        options += ["-w" if access.building and os.path.isdir(path) else "-r", path]
    if access.players_log:
        options += ["-m", "dealer", "-o", access.players_log]
    for which, most in limits.items():
        options += [_LIMIT_OPTIONS[which], str(most)]
    env = _environment(program, scratch)
    # The launcher's own loader must not see these, since it runs before the confinement starts.
    for name in [name for name in env if name.startswith(("LD_", "GLIBC_"))]:
        options += ["-e", f"{name}={env.pop(name)}"]
    return [*_launcher(program, access.building), *options, "--", *argv], env


@cache
def require(*, for_builds: bool) -> None:
    """Run a trial program, and raise HostError unless confinement really works on this host."""
    if sys.platform != "linux":
        raise _refusal("it needs Linux")
    # The trial succeeds only if it can neither read about this process nor signal it.
    pid = os.getpid()
    trial = ["/bin/sh", "-c", f"! (: < /proc/{pid}/cmdline) 2>&- && ! kill -0 {pid} 2>&-"]
    launcher = _launcher(Program(("/bin/sh",), "/"), for_builds)
    try:
        done = subprocess.run([*launcher, "--", *trial], capture_output=True, text=True, env={})
    except OSError as error:
        raise HostError(
            f"the launcher for confined programs, {launcher[0]}, cannot be run: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder in which programs may run"
        ) from None
    if done.stderr.startswith(f"seccomp: {os.strerror(errno.EBUSY)}"):
        raise _refusal(
            "a confined build needs a seccomp listener, and something else holds the only one. "
            "WSL2 does that with mirrored networking: set networkingMode=NAT in .wslconfig, and "
            "run `wsl --shutdown`"
        )
    if done.stderr.startswith("Landlock"):
        raise _refusal(
            "it needs Landlock, which is in Linux from 5.13 on, unless it was left out of lsm= at "
            f"boot or a container forbids it ({done.stderr.strip()})"
        )
    if done.returncode:
        raise _refusal(done.stderr.strip() or "a trial program could still reach another process")


def _refusal(reason: str) -> NoConfinement:
    return NoConfinement(
        f"this host cannot enforce confine = true: {reason}. Use another host or, if you trust "
        "every entrant, take that line out of [limits]"
    )


def _launcher(program: Program, building: bool) -> list[str]:
    readable = installed.without(installed.trees_for(program), program.access.hidden)
    options = [word for path in readable for word in ("-r", path)]
    mode = ["-m", "build"] if building else []
    folder = _launcher_folder(bool(account_for(program.limits)))
    return [f"{folder}/confine", "-a", str(NEWEST_ABI), *mode, "-r", f"{folder}/python", *options]


def _environment(program: Program, scratch: str) -> dict[str, str]:
    env = program.environment() | {"HOME": scratch, "TMPDIR": scratch} | program.env
    env.setdefault("RUSTUP_HOME", installed.RUSTUP_HOME)
    if os.path.basename(program.argv[0]) != "java":  # a script may start Java
        env.setdefault("JDK_JAVA_OPTIONS", shlex.join(java_options(scratch)))
    # Python must list a folder to import from it. The one above this package may hold secrets, so
    # the program gets a folder that holds only a link to the package.
    if not _has_own_blackjack_folder(program):
        ours = _launcher_folder(bool(account_for(program.limits)))
        folders = [env.get("PYTHONPATH"), f"{ours}/python"]
        env["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    # AddressSanitizer's search for leaks needs ptrace, which is refused.
    env["ASAN_OPTIONS"] = ":".join(filter(None, ["detect_leaks=0", env.get("ASAN_OPTIONS")]))
    return env


def _has_own_blackjack_folder(program: Program) -> bool:
    """Return whether the program imports from its own folder `blackjack`, without `__init__.py`.

    Python would prefer our package to such a folder, wherever ours is on the path.
    """
    if "-P" in program.argv:  # the house player or a strategy, which needs our package
        return False
    scripts = (Path(program.dir, word) for word in program.argv if word.endswith(".py"))
    first = next((script.parent for script in scripts), program.dir)
    folder = Path(os.path.realpath(first), installed.PACKAGE.name)
    is_its_own = any(map(folder.is_relative_to, program.access.own))
    with suppress(OSError):
        names = os.listdir(folder) if is_its_own else []
        return "__init__.py" not in names and any(name.endswith(".py") for name in names)
    return False


@cache
def _launcher_folder(for_another_user: bool) -> str:
    """Return a folder with the launcher and, in `python`, a link to our package.

    It is kept in our cache. Another user cannot enter that, and gets a temporary one.
    """
    version = _SOURCE.read_bytes() + os.fsencode(f"{installed.PACKAGE} {os.uname().machine}")
    name = f"confine-{hashlib.sha256(version).hexdigest()[:16]}"
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if not for_another_user:
        with suppress(OSError):
            return _install(Path(cache_home, "bj-tourney", name).absolute())
    temporary = tempfile.mkdtemp(prefix="bj-confine-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    folder = _install(Path(temporary, name))
    for path in (f"{folder}/confine", f"{folder}/python", folder, temporary):
        os.chmod(path, 0o755)
    return folder


def _install(folder: Path) -> str:
    """Fill the folder and rename it into place, since several workers may do this at once."""
    if not (folder / "confine").exists():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
            draft = Path(temporary, "draft")
            (draft / "python").mkdir(parents=True)
            (draft / "python" / installed.PACKAGE.name).symlink_to(installed.PACKAGE)
            _compile(draft / "confine")
            try:
                draft.rename(folder)
            except OSError:
                if not (folder / "confine").exists():
                    raise
    return str(folder)


def _compile(output: Path) -> None:
    try:
        compile_our_own(_SOURCE, output)
    except CannotStart as error:
        raise _refusal(str(error)) from None
    except HostError as error:
        raise HostError(
            f"this host cannot compile the launcher for confine = true: {error}"
        ) from None


def make_scratch(mark: str) -> str:
    """Make the folder in which a confined program may write. See orphans.py for `mark`."""
    try:
        return os.path.realpath(tempfile.mkdtemp(prefix=f"{_SCRATCH_PREFIX}{mark}."))
    except OSError as error:
        raise HostError(
            f"cannot make a scratch folder: {error}. Set TMPDIR to a folder with room"
        ) from None


def remove_scratch_of(mark: str) -> None:
    """Remove the scratch folders that were made under a mark.

    Anybody can create such a name in /tmp, so links and other users' folders are left alone.
    """
    with suppress(OSError):
        for entry in list(os.scandir(tempfile.gettempdir())):
            if entry.name.startswith(f"{_SCRATCH_PREFIX}{mark}.") and _is_our_folder(entry):
                remove_tree(entry.path)


def _is_our_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):
        return entry.is_dir(follow_symlinks=False) and entry.stat().st_uid == os.geteuid()
    return False


def remove_if_empty(folder: str) -> bool:
    try:
        os.rmdir(folder)
    except OSError:
        return False
    return True


def remove_tree(folder: str) -> None:
    """Remove a folder whatever its modes and its depth. `shutil.rmtree` can fail on both.

    Each folder inside is moved to the top before it is emptied, so no path grows long.
    """
    new_names = (f"{folder}/{os.path.basename(folder)}-{number}" for number in itertools.count())
    folders = [folder]
    for current in folders:
        with suppress(OSError):
            for entry in list(os.scandir(current)):
                if entry.is_dir(follow_symlinks=False):
                    os.chmod(entry, 0o700)
                    folders.append(next(name for name in new_names if not os.path.lexists(name)))
                    os.rename(entry, folders[-1])
                else:
                    os.unlink(entry)
    for current in reversed(folders):
        remove_if_empty(current)
