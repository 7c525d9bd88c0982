"""Writes JUnit XML as CI systems read it: flat suites, and any text safe in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from blackjack.text import visible

_NO_TIME = "0.000"  # a report holds no timings, but some readers require the attribute


@dataclass(frozen=True)
class Case:
    """It passed, unless `failure` or `skipped` gives a reason. A failure outranks a skip.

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
        element.extend(_case(case, name) for case in suite.cases)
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


def _case(case: Case, suite: str) -> Element:
    element = Element("testcase", classname=suite, name=visible(case.name), time=_NO_TIME)
    tag, reason = ("skipped", case.skipped) if case.failure is None else ("failure", case.failure)
    if reason is not None:
        # Some systems show only the message, and others only the body.
        verdict = SubElement(element, tag, message=visible(reason, keep="\n"))
        verdict.text = visible(f"{reason}\n\n{case.details}".rstrip(), keep="\n\t")
    elif case.details:
        SubElement(element, "system-out").text = visible(case.details, keep="\n\t")
    return element
