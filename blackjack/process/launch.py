"""The command line that starts a program under its limits.

Python can set limits between fork and exec only with `preexec_fn`, which makes a spawn many times
dearer. So a launcher sets them on itself and becomes the program: `sh`, or under `confine` our own.
"""

import os
import resource
from collections.abc import Sequence
from typing import NamedTuple

from blackjack.process import monitor
from blackjack.process.limits import MIB
from blackjack.process.program import Program
from blackjack.process.sandbox import confine


class Launch(NamedTuple):
    argv: list[str]
    env: dict[str, str]


def launch_for(
    program: Program, arguments: Sequence[str], task_ceiling: int, scratch: str | None
) -> Launch:
    argv = [program.argv[0], *_java_options(program, scratch), *program.argv[1:], *arguments]
    limits = _kernel_limits(program, task_ceiling)
    if scratch is not None:
        return Launch(*confine.command(program, argv, limits, scratch))
    env = program.environment()
    # A shell passes on only the variables that it could name itself.
    odd = [f"{name}={value}" for name, value in env.items() if not _is_shell_name(name)]
    restore = ["/usr/bin/env", "--", *odd] if odd else []
    return Launch(["/bin/sh", "-c", _script(limits), "sh", *restore, *argv], env)


def _is_shell_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _script(limits: dict[int, int]) -> str:
    """Only numbers go into it. The program's words are its arguments, which it does not read."""
    steps = ["ulimit -c 0", f"ulimit -f {limits[resource.RLIMIT_FSIZE] // 512}"]
    if tasks := limits.get(resource.RLIMIT_NPROC):
        steps.append(f"{{ ulimit -u {tasks} || ulimit -p {tasks}; }} 2>&-")  # bash, then dash
    return "; ".join([*steps, "unset PWD", 'exec "$@"'])


def _kernel_limits(program: Program, task_ceiling: int) -> dict[int, int]:
    """Choose the kernel's limits. That on processes lies beyond the warden's.

    There is none on memory. At that one malloc returns NULL, and nothing shows afterwards that our
    limit caused the crash.
    """
    limits = {resource.RLIMIT_FSIZE: program.limits.file_size * MIB}
    if monitor.COUNTS_TASKS:
        limits[resource.RLIMIT_NPROC] = task_ceiling
    for which, wanted in limits.items():
        ours = resource.getrlimit(which)[0]
        limits[which] = wanted if ours == resource.RLIM_INFINITY else min(wanted, ours)
    return limits


def _java_options(program: Program, scratch: str | None) -> list[str]:
    """Left alone, a JVM sizes its heap by the host, and lets garbage fill it."""
    if os.path.basename(program.argv[0]) != "java":
        return []
    options = [] if scratch is None else confine.java_options(scratch)
    if not any(word.startswith(("-Xms", "-Xmx", "-XX:Max")) for word in program.argv):
        options.append(f"-Xmx{program.limits.memory * 2 // 3}m")
    return options
