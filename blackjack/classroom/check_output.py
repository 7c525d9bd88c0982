"""Check reports as text, JSON and JUnit XML."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from blackjack.classroom.checklist import CheckReport, CheckResult, State
from blackjack.reports.junit import Case, Suite, junit_xml
from blackjack.runs.json_file import as_json
from blackjack.text import counted, visible

_MARKS = {State.PASSED: "ok", State.FAILED: "FAILED", State.NOT_REACHED: "-"}
_WIDTH = 96
_STDERR_LINES = 8


def as_text(report: CheckReport, every_check: bool) -> str:
    """A line of totals, and each failure in full. `every_check` adds a line for each check."""
    if report.skipped:
        return f"{visible(report.name)}: not checked: {report.skipped}\n"
    lines = []
    if every_check:
        width = max(len(check.id) for check in report.checks)
        for check in report.checks:
            why = f" (not reached: {check.message})" if check.state is State.NOT_REACHED else ""
            if not check.blocked_by:
                lines.append(f"  {_MARKS[check.state]:<6}  {check.id:<{width}}  {check.title}{why}")
    for check in report.failures:
        lines += ["", f"  FAILED {check.id}: {check.title}"]
        lines += [f"    {line}" for line in (*explanation(check), *_held_up(report, check))]
    lines += [""] if report.failures else []
    for warning in report.warnings:
        lines += _labelled("  Warning: ", _sentence(warning))
    return "\n".join([f"{visible(report.name)}: {_totals(report)}", *lines, ""])


def summary(reports: Sequence[CheckReport]) -> str:
    """For several programs: how many passed, and which checks failed most often."""
    checked = [report for report in reports if not report.skipped]
    passed = sum(not report.failures for report in checked)
    tally = Counter(check.id for report in checked for check in report.failures)
    failures = ", ".join(f"{check} ({count})" for check, count in tally.most_common())
    lines = [f"{passed:,} of {counted(len(checked), 'player')} passed."]
    if skipped := len(reports) - len(checked):
        lines[0] += f" {skipped:,} not checked."
    return "\n".join([*lines, *(_labelled("Failed: ", failures) if failures else ()), ""])


def checks_json(kind: str, reports: Sequence[CheckReport]) -> bytes:
    document = {
        "format": 1,
        "kind": kind,
        "passed": not any(report.failures for report in reports),
        "programs": [
            {"name": report.name, "passed": not report.failures} | msgspec.to_builtins(report)
            for report in reports
        ],
    }
    return as_json(document)


def as_junit(reports: Sequence[CheckReport]) -> bytes:
    def cases(report: CheckReport) -> list[Case]:
        if report.skipped:
            return [Case("check", skipped=report.skipped)]
        return [
            Case(
                f"{check.id}: {check.title}",
                failure=check.message if check.state is State.FAILED else None,
                skipped=check.message if check.state is State.NOT_REACHED else None,
                details="\n".join(explanation(check)) if check.state is State.FAILED else "",
            )
            for check in report.checks
        ]

    return junit_xml([Suite(report.name, cases(report)) for report in reports])


def _totals(report: CheckReport) -> str:
    states = Counter(check.state for check in report.checks)
    return ", ".join(f"{states[s]} {s.replace('_', ' ')}" for s in State if states[s])


def explanation(check: CheckResult) -> Iterator[str]:
    yield from _labelled("Happened:  ", _sentence(f"it {check.message}"))
    yield from _labelled("Expected:  ", _sentence(check.expected))
    if check.cause:
        yield from _labelled("Cause:     ", _sentence(check.cause))
    yield from _listed("Lines:     ", check.transcript)
    yield from _listed("Stderr:    ", check.stderr.splitlines()[-_STDERR_LINES:])


def _held_up(report: CheckReport, failure: CheckResult) -> list[str]:
    blocked = [check.id for check in report.checks if check.blocked_by == failure.id]
    if len(blocked) > 6:
        blocked = [f"{len(blocked)} other checks"]
    return _labelled("Holds up:  ", ", ".join(blocked))


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if "\n" in text or text.endswith(".") else ".")


def _labelled(label: str, text: str) -> list[str]:
    lines = [
        line
        for paragraph in text.splitlines()
        for line in textwrap.wrap(paragraph, _WIDTH - len(label), break_on_hyphens=False)
    ]
    return _listed(label, lines)


def _listed(label: str, lines: Sequence[str]) -> list[str]:
    return [(" " * len(label) if number else label) + line for number, line in enumerate(lines)]
