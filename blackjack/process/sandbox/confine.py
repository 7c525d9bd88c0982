"""Compiles the launcher in confine.c, proves that it works here, and writes its command line."""

import atexit
import errno
import hashlib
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
from blackjack.process.executable import c_compiler
from blackjack.process.program import CannotStart, Program
from blackjack.process.sandbox import installed

NEWEST_ABI = 6
"""The last version of Landlock with something that the launcher uses."""

_SOURCE = Path(__file__).with_suffix(".c")
_LIMIT_OPTIONS = {resource.RLIMIT_FSIZE: "-f", resource.RLIMIT_NPROC: "-p"}


class NoConfinement(HostError):
    """This host is not able to confine programs, however much room it has."""


def java_options(scratch: str) -> list[str]:
    """Return the options that keep a JVM out of /tmp. It does not heed TMPDIR."""
    return ["-XX:-UsePerfData", f"-Djava.io.tmpdir={scratch}"]


def command(
    program: Program, argv: Sequence[str], limits: dict[int, int], scratch: str
) -> tuple[list[str], dict[str, str]]:
    """The command line and the environment that run `argv` confined."""
    access = program.access
    require(for_builds=access.building)
    options = ["-w", scratch]
    for path in access.own:
        options += ["-w" if access.building and os.path.isdir(path) else "-r", path]
    for which, most in limits.items():
        options += [_LIMIT_OPTIONS[which], str(most)]
    env = _environment(program, scratch)
    # The launcher's own loader must not heed these: it runs before the confinement does.
    for name in [name for name in env if name.startswith(("LD_", "GLIBC_"))]:
        options += ["-e", f"{name}={env.pop(name)}"]
    return [*_launcher(program, access.building), *options, "--", *argv], env


@cache
def require(*, for_builds: bool) -> None:
    """Raises HostError unless a program that we confine here is really kept out."""
    if sys.platform != "linux":
        raise _refusal("it needs Linux")
    secret = f"/proc/{os.getpid()}/cmdline"
    probe = [
        "/bin/sh",
        "-c",
        '! (: < "$1") 2>&- && ! kill -0 $2 2>&-',
        "sh",
        secret,
        str(os.getpid()),
    ]
    launcher = _launcher(Program(("/bin/sh",), "/"), for_builds)
    try:
        done = subprocess.run([*launcher, "--", *probe], capture_output=True, text=True, env={})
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
        raise _refusal(done.stderr.strip() or "a trial program was not kept out")


def _refusal(reason: str) -> NoConfinement:
    return NoConfinement(
        f"this host cannot enforce confine = true: {reason}. Use another host or, if you trust "
        "every entrant, take that line out of [limits]"
    )


def _launcher(program: Program, building: bool) -> list[str]:
    readable = installed.without(installed.trees_for(program), program.access.hidden)
    options = [word for path in readable for word in ("-r", path)]
    mode = ["-m", "build"] if building else []
    folder = _folder()
    return [f"{folder}/confine", "-a", str(NEWEST_ABI), *mode, "-r", f"{folder}/python", *options]


def _environment(program: Program, scratch: str) -> dict[str, str]:
    env = program.environment() | {"HOME": scratch, "TMPDIR": scratch} | program.env
    env.setdefault("RUSTUP_HOME", installed.RUSTUP_HOME)
    if os.path.basename(program.argv[0]) != "java":  # a script may start it
        env.setdefault("JDK_JAVA_OPTIONS", shlex.join(java_options(scratch)))
    # Python must list a folder to import from it, and the one above this package may hold anything.
    if not _has_a_namesake(program):
        env["PYTHONPATH"] = os.pathsep.join(
            filter(None, [env.get("PYTHONPATH"), f"{_folder()}/python"])
        )
    # The search for leaks, at exit, traces the process.
    env["ASAN_OPTIONS"] = ":".join(filter(None, ["detect_leaks=0", env.get("ASAN_OPTIONS")]))
    return env


def _has_a_namesake(program: Program) -> bool:
    """Whether it imports from a folder of its own that is named as this package is.

    Lacking `__init__.py`, that would lose to ours wherever ours stood on the path.
    """
    if "-P" in program.argv:  # as for the house player and a strategy, which need ours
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
def _folder() -> str:
    """It holds the launcher, and in `python` a link to this package. It is made once for a user."""
    version = _SOURCE.read_bytes() + os.fsencode(f"{installed.PACKAGE} {os.uname().machine}")
    name = f"confine-{hashlib.sha256(version).hexdigest()[:16]}"
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    with suppress(OSError):
        return _install(Path(cache_home, "bj-tourney", name).absolute())
    temporary = tempfile.mkdtemp(prefix="bj-confine-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return _install(Path(temporary, name))


def _install(folder: Path) -> str:
    """The folder appears whole, even if several workers make it at once."""
    if not (folder / "confine").exists():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as workshop:
            draft = Path(workshop, "draft")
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
        compiler = c_compiler("it", {})
    except CannotStart as error:
        raise _refusal(str(error)) from None
    for linking in (["-static"], []):  # a static one starts in half the time
        argv = [*compiler, "-O1", *linking, "-o", str(output), str(_SOURCE)]
        done = subprocess.run(argv, capture_output=True, text=True, errors="replace")
        if done.returncode == 0:
            return
    errors = [line for line in done.stderr.splitlines() if "error" in line]
    cause = errors[0] if errors else done.stderr.strip()
    raise HostError(f"this host cannot compile the launcher for confine = true: {cause}")
