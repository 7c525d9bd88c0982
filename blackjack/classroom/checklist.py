"""What a conformance check finds, of a player or of a dealer."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

OUT_OF_TIME = "time"
"""In `blocked_by`, where a time limit ended the checks."""

CONFINED = "confined"
"""The topic of the warning that confinement may be why a player died."""


class State(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_REACHED = "not_reached"


class CheckResult(Struct, frozen=True):
    """All text in it is safe to show in a terminal.

    A check that was not reached has `blocked_by`, the id of a failed check, if that failure stood
    in its way. Without it the program did nothing wrong: its strategy or settings avoid the corner.
    """

    id: str
    title: str
    state: State
    message: str = ""
    """What happened, or why the check was not reached."""
    expected: str = ""
    diagnosis: str = ""
    """A short, stable name for the kind of failure, to count a class's mistakes by."""
    cause: str = ""
    """The likely cause and its mend. Empty when the evidence points to none."""
    transcript: tuple[str, ...] = ()
    stderr: str = ""
    blocked_by: str | None = None


class Caveat(Struct, frozen=True):
    """A warning. Its topic is stable, and its wording is not."""

    topic: str
    text: str


class CheckReport(Struct, frozen=True):
    """Every check of one program, in order. `skipped` says why none was run, if so."""

    name: str
    checks: tuple[CheckResult, ...] = ()
    warnings: tuple[Caveat, ...] = ()
    skipped: str = ""

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if check.state is State.FAILED]

    @property
    def ran_out_of_time(self) -> bool:
        return any(check.blocked_by == OUT_OF_TIME for check in self.checks)

    @property
    def passed(self) -> bool:
        return not (self.failures or self.ran_out_of_time)


class Check(NamedTuple):
    title: str
    expected: str
    strictly: str = ""
    """What `--strict` expects besides."""


class Finding(NamedTuple):
    """Something that went wrong, and the check that it belongs to."""

    check: str
    diagnosis: str
    message: str
    cause: str = ""
    transcript: tuple[str, ...] = ()
    stderr: str = ""
    strict_only: bool = False
    """The assignment allows it. It is a failure in a strict checklist, and else a warning."""


class Checklist:
    """A report in the making. A check keeps its first failure, whatever else is said of it."""

    def __init__(self, catalogue: Mapping[str, Check], strict: bool = False) -> None:
        self._catalogue = catalogue
        self.strict = strict
        self._results: dict[str, CheckResult] = {}
        self._warnings: dict[str, Caveat] = {}
        self.failed: list[str] = []

    def passes(self, *checks: str) -> None:
        for check in checks:
            self._set(check, State.PASSED)

    def has_passed(self, check: str) -> bool:
        return check in self._results and self._results[check].state is State.PASSED

    def misses(self, check: str, why: str) -> None:
        self._set(check, State.NOT_REACHED, why)

    def blocks(self, check: str, failed: str) -> None:
        self._set(check, State.NOT_REACHED, f"mend {failed} first", failed)

    def blocks_the_rest(self, failed: str) -> None:
        for check in self._catalogue.keys() - self._results.keys():
            self.blocks(check, failed)

    def runs_out_of_time(self) -> None:
        for check in self._catalogue.keys() - self._results.keys():
            self._set(check, State.NOT_REACHED, "it was too slow for the time allowed", OUT_OF_TIME)

    def fails(self, finding: Finding) -> None:
        if finding.check in self.failed:
            return
        if finding.strict_only and not self.strict:
            text = f"the assignment allows this, but --strict does not: it {finding.message}"
            self.warns(f"strict:{finding.check}", text)
            return
        self.failed.append(finding.check)
        title, expected, strictly = self._catalogue[finding.check]
        if self.strict and strictly:
            expected += f". With --strict, also {strictly}"
        self._results[finding.check] = CheckResult(
            finding.check,
            title,
            State.FAILED,
            finding.message,
            expected,
            finding.diagnosis,
            finding.cause,
            finding.transcript,
            finding.stderr,
        )

    def warns(self, topic: str, text: str) -> None:
        self._warnings.setdefault(topic, Caveat(topic, text))

    def report(self, name: str) -> CheckReport:
        checks = tuple(self._results[check] for check in self._catalogue)
        return CheckReport(name, checks, tuple(self._warnings.values()))

    def _set(self, check: str, state: State, why: str = "", blocked_by: str | None = None) -> None:
        if check not in self.failed:
            title = self._catalogue[check].title
            self._results[check] = CheckResult(check, title, state, why, blocked_by=blocked_by)
