"""Blackjack tournaments for player programs written in any language. See docs/api.md.

Players import this package as they start, so its names are loaded only when they are used.
"""

TYPE_CHECKING = False  # importing `typing` would take as long as a player's whole start-up
if TYPE_CHECKING:
    from blackjack.api import bench as bench
    from blackjack.api import check as check
    from blackjack.api import elimination as elimination
    from blackjack.api import grade as grade
    from blackjack.api import resume as resume
    from blackjack.api import round_robin as round_robin
    from blackjack.classroom.check.run import CheckResults as CheckResults
    from blackjack.classroom.grading.gradebook import GradeResults as GradeResults
    from blackjack.errors import HostError as HostError
    from blackjack.errors import InputError as InputError
    from blackjack.runs.results import BenchResults as BenchResults
    from blackjack.runs.results import Results as Results

_MODULE_OF = {
    "BenchResults": "runs.results",
    "CheckResults": "classroom.check.run",
    "GradeResults": "classroom.grading.gradebook",
    "HostError": "errors",
    "InputError": "errors",
    "Results": "runs.results",
    "bench": "api",
    "check": "api",
    "elimination": "api",
    "grade": "api",
    "resume": "api",
    "round_robin": "api",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
