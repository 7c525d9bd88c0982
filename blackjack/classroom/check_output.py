"""Writes the reports of `check` and `check-dealer` as text, JSON, JUnit XML and Markdown."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from blackjack.classroom.checklist import CheckReport, CheckResult, State
from blackjack.reports import markdown
from blackjack.reports.junit import Case, Suite, junit_xml
from blackjack.runs.results import as_json
from blackjack.terminal.lines import BAD, CAUTION, FAINT, GOOD, STRONG, Line
from blackjack.terminal.look import Look
from blackjack.text import counted

_MARKS = {
    State.PASSED: Line("ok", GOOD),
    State.FAILED: Line("FAILED", f"{STRONG} {BAD}"),
    State.NOT_REACHED: Line("-", FAINT),
}
_WIDEST = 100
_WIDEST_EXPLANATION = _WIDEST - 4
_NARROWEST_TEXT = 20
_STDERR_LINES = 8
_SANITIZERS_FINDING = re.compile(r"^SUMMARY: \w+Sanitizer.*", re.MULTILINE)
_OWN_FRAME = re.compile(r"(?m)^ +#\d+ 0x\w+ (in \S+ (?!\.\./|\S*sanitizer|\S*libio)\S+:\d+)")


def as_text(report: CheckReport, look: Look, every_check: bool) -> str:
    """Return the totals and each failure in full. `every_check` adds each check, and the rules."""
    width = min(look.width, _WIDEST)
    lines = [Line(look.text(report.name), STRONG) + f": {_totals(report)}"]
    if every_check and report.checks:
        lines += _check_lines(report.checks, width)
        lines += map(Line, _labelled("  ", _checked_under([report]), width))
    for check in report.failures:
        title = Line("  ") + _MARKS[check.state] + Line(f" {check.id}: {check.title}", STRONG)
        details = [*explanation(check, width - 4), *_blocked(report, check, width - 4)]
        lines += [Line(), *title.wrap(width, 4), *(Line(f"    {line}") for line in details)]
    lines += [Line()] if report.failures else []
    for warning in report.warnings:
        lines += [
            Line(line, CAUTION) for line in _labelled("  Warning: ", _sentence(warning.text), width)
        ]
    return look.render(lines)


def _check_lines(checks: Sequence[CheckResult], width: int) -> Iterator[Line]:
    id_width = max(len(check.id) for check in checks)
    for check in checks:
        if not check.blocked_by:
            why = f" (not reached: {check.message})" if check.state is State.NOT_REACHED else ""
            label = Line("  ") + _MARKS[check.state].fit(8) + f"{check.id:<{id_width}}  "
            first, *rest = _labelled(" " * label.width, check.title + why, width)
            yield label + first.lstrip()
            yield from map(Line, rest)


def summary(reports: Sequence[CheckReport], look: Look, noun: str) -> str:
    """Return how many of the players or dealers passed, and how many failed each check."""
    checked = [report for report in reports if not report.skipped]
    passed = sum(report.passed for report in checked)
    tally = Counter(check.id for report in checked for check in report.failures)
    failures = ", ".join(f"{check} ({count})" for check, count in tally.most_common())
    totals = f"{passed:,} of {counted(len(checked), noun)} passed."
    if skipped := len(reports) - len(checked):
        totals += f" {skipped:,} not checked."
    width = min(look.width, _WIDEST)
    rules = _labelled("", _checked_under(reports), width)
    return "\n".join([*rules, totals, *_labelled("Failed: ", failures, width), ""])


def _checked_under(reports: Sequence[CheckReport]) -> str:
    """Return a sentence that names the rules, which all reports share, and each protocol."""
    protocols = sorted({report.protocol for report in reports} - {""})
    spoken = f", with the {' and the '.join(protocols)} protocol" if protocols else ""
    shows_lines = "prompted" in protocols and any(report.failures for report in reports)
    note = " Most checks use other numbers of decks and chips." * shows_lines
    return f"Checked under {reports[0].rules}{spoken}.{note}" if reports[0].rules else ""


def checks_json(kind: str, reports: Sequence[CheckReport], **more: object) -> bytes:
    document = {
        "format": 1,
        "kind": kind,
        "passed": all(report.passed for report in reports),
        "programs": [
            {"name": report.name, "passed": report.passed} | msgspec.to_builtins(report)
            for report in reports
        ],
    }
    return as_json(document | more)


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

    def properties(report: CheckReport) -> dict[str, str]:
        return {"rules": report.rules} | ({"protocol": report.protocol} if report.protocol else {})

    return junit_xml([Suite(each.name, cases(each), properties(each)) for each in reports])


def as_markdown(kind: str, reports: Sequence[CheckReport]) -> bytes:
    return markdown.step_summary(_markdown_blocks(kind, reports), whole="The output of --json")


def _markdown_blocks(kind: str, reports: Sequence[CheckReport]) -> Iterator[str]:
    """Yield the most important parts first, for all the programs, because the end may be cut."""
    text = markdown.as_text
    named = [(f"<b>{text(report.name)}</b>", report) for report in reports]
    yield f"## `{kind}` {'passed' if all(report.passed for report in reports) else 'failed'}\n"
    yield f"{text(_checked_under(reports))}\n"
    for name, report in named:
        yield f"- {name}: {text(_totals(report))}"
    for name, report in named:
        for check in report.failures:
            details = [*explanation(check), *_blocked(report, check, _WIDEST_EXPLANATION)]
            title = f"{name} failed `{check.id}`: {text(check.title)}"
            yield f"\n### {title}\n\n{markdown.as_code(details)}"
    warnings = [
        f"- {name}: {text(_sentence(warning.text))}"
        for name, report in named
        for warning in report.warnings
    ]
    if warnings:
        yield "\n### Warnings\n"
        yield from warnings
    for name, report in named:
        if report.checks:
            yield f"\n### The checks of {name}\n\n| Result | Check | |\n| :-- | :-- | :-- |"
        for check in report.checks:
            state = "**FAILED**" if check.state is State.FAILED else check.state.replace("_", " ")
            why = f" ({check.message})" if check.state is State.NOT_REACHED else ""
            yield markdown.table_row(state, f"`{check.id}`", text(check.title + why))


def _totals(report: CheckReport) -> str:
    if report.skipped:
        return f"not checked: {report.skipped}"
    states = Counter(check.state for check in report.checks)
    return ", ".join(f"{states[s]} {s.replace('_', ' ')}" for s in State if states[s])


def explanation(check: CheckResult, width: int = _WIDEST_EXPLANATION) -> Iterator[str]:
    """Yield the lines that explain a failed check."""
    yield from _labelled("Happened:  ", _sentence(f"it {check.message}"), width)
    yield from _labelled("Expected:  ", _sentence(check.expected), width)
    if check.cause:
        yield from _labelled("Cause:     ", _sentence(check.cause), width)
    has_arrows = any(line.startswith(("> ", "< ")) for line in check.transcript)
    legend = ["(> from the player, < to the player)"] if has_arrows else []
    yield from _listed("Lines:     ", [*legend, *check.transcript])
    # A sanitizer's last lines are a map of memory. Its summary, which names the line, is earlier.
    # If that line is in a library, the program's own is the first other one on the stack.
    found = _SANITIZERS_FINDING.findall(check.stderr)
    stderr = found + _OWN_FRAME.findall(check.stderr)[:1] if found else check.stderr.splitlines()
    yield from _listed("Stderr:    ", stderr[-_STDERR_LINES:])


def _blocked(report: CheckReport, failure: CheckResult, width: int) -> list[str]:
    blocked = [check.id for check in report.checks if check.blocked_by == failure.id]
    which = ", ".join(blocked) if len(blocked) <= 6 else f"{len(blocked)} other checks"
    text = f"{which}, which cannot run until this is fixed." if blocked else ""
    return _labelled("Blocks:    ", text, width)


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if "\n" in text or text.endswith(".") else ".")


def _labelled(label: str, text: str, width: int) -> list[str]:
    """Wrap `text` to `width`, with `label` before its first line."""
    lines = [
        line
        for paragraph in text.splitlines()
        for line in textwrap.wrap(
            paragraph, max(width - len(label), _NARROWEST_TEXT), break_on_hyphens=False
        )
    ]
    return _listed(label, lines)


def _listed(label: str, lines: Sequence[str]) -> list[str]:
    return [(" " * len(label) if number else label) + line for number, line in enumerate(lines)]
