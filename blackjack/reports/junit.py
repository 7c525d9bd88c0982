"""JUnit XML for CI systems: a writer that is safe for any text, and the report of a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from blackjack.faults import TRANSCRIPT_TITLE
from blackjack.reports import wording
from blackjack.reports.report import Player, Report
from blackjack.text import counted, visible
from blackjack.tournament.matches import Offence

_FAULTS_SHOWN = 5
_NO_TIME = "0.000"  # a report holds no timings, but some readers require the attribute


@dataclass(frozen=True)
class Case:
    """A test case. It passed unless `failure` or `skipped` gives a reason; with both, it failed.

    `details` follows the reason in the body; in a case that passed it is the output.
    """

    name: str
    failure: str | None = None
    skipped: str | None = None
    details: str = ""


@dataclass(frozen=True)
class Suite:
    name: str
    cases: Sequence[Case]
    properties: Mapping[str, str] = field(default_factory=dict)


def junit_xml(suites: Sequence[Suite]) -> bytes:
    every_case = [case for suite in suites for case in suite.cases]
    root = Element("testsuites", {"name": "bj-tourney", **_totals(every_case)})
    for suite in suites:
        name = visible(suite.name)
        element = SubElement(root, "testsuite", {"name": name, **_totals(suite.cases)})
        if suite.properties:
            properties = SubElement(element, "properties")
            for key, value in suite.properties.items():
                SubElement(properties, "property", name=visible(key), value=visible(value))
        element.extend(_case_element(case, name) for case in suite.cases)
    indent(root)
    xml: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _totals(cases: Sequence[Case]) -> dict[str, str]:
    return {
        "tests": str(len(cases)),
        "failures": str(sum(case.failure is not None for case in cases)),
        "errors": "0",
        "skipped": str(sum(case.failure is None and case.skipped is not None for case in cases)),
        "time": _NO_TIME,
    }


def _case_element(case: Case, suite: str) -> Element:
    element = Element("testcase", classname=suite, name=visible(case.name), time=_NO_TIME)
    tag, reason = ("skipped", case.skipped) if case.failure is None else ("failure", case.failure)
    if reason is not None:
        # Some systems show only the message, and others only the body.
        verdict = SubElement(element, tag, message=visible(reason, keep="\n"))
        verdict.text = visible(f"{reason}\n\n{case.details}".rstrip(), keep="\n\t")
    elif case.details:
        SubElement(element, "system-out").text = visible(case.details, keep="\n\t")
    return element


def junit_report(report: Report) -> bytes:
    """Make a case for each entrant. It fails for a disqualification or a gate, never for losing."""
    seed = report.state.shown_seed
    properties = {} if seed is None else {"seed": str(seed)}
    properties["rules"] = report.state.settings.game.rules_and_decks
    cases = [_case_of(player, report) for player in report.entrants]
    return junit_xml([Suite(report.format.name, cases, properties)])


def _case_of(player: Player, report: Report) -> Case:
    standing = player.standing
    reason = player.offences[0].fault.message if standing.disqualified else player.failure
    figures = [
        f"{column.title} {wording.figure_text(figure)}"
        for column in report.columns
        if (figure := column.figure(player)).text
    ]
    details = [
        ", ".join([f"Rank {standing.rank}", *figures]),
        *(f"Habit: {habit}" for habit in player.profile.habits()),
        *map(_fault_details, player.offences[:_FAULTS_SHOWN]),
    ]
    if more := len(player.offences[_FAULTS_SHOWN:]):
        details.append(f"\nAnd {counted(more, 'more fault')}.")
    return Case(
        player.name,
        failure=reason and f"{player.name} {reason}",
        skipped=wording.unfinished_notice(report) or None,
        details="\n".join(details),
    )


def _fault_details(offence: Offence) -> str:
    fault = offence.fault
    lines = ["", f"Fault ({wording.fault_place(offence)}): {fault.message}"]
    if fault.transcript:
        lines += [f"{TRANSCRIPT_TITLE}:", *fault.transcript]
    if fault.stderr:
        lines += ["Standard error:", fault.stderr.rstrip()]
    return "\n".join(lines)
