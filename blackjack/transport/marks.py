"""Marks tell which of our processes a program, or a scratch folder, came from.

A mark extends that of its maker by a dot and a number: a command's is extended by its workers, and
theirs by their players. So whoever knows the mark of one that was killed can find all that it left.
"""

import itertools
import os

VARIABLE = "BJ_PROCESS"
"""It holds a program's mark, which the program's descendants inherit."""

is_a_command = False
"""Whether this process is one of our commands. If not, its other children are its caller's."""

_MAKER_VARIABLE = "BJ_STARTED_BY"
# A pid alone may come to mean another process, and does so already in the next container.
_maker = os.environ.pop(_MAKER_VARIABLE, "") or os.urandom(6).hex()
_serial_numbers = itertools.count(1)


def ours() -> str:
    return f"{_maker}.{os.getpid()}"


def new() -> str:
    """For a program that we start."""
    return f"{ours()}.{next(_serial_numbers)}"


def handed_down() -> dict[str, str]:
    """The environment under which a process of our own has the mark `of_worker(its pid)`."""
    return {_MAKER_VARIABLE: ours()}


def of_worker(pid: int) -> str:
    return f"{ours()}.{pid}"


def extends(mark: str, maker: str) -> bool:
    return mark.startswith(f"{maker}.")
