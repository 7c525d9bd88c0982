from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from blackjack.reports.junit import Case, Suite, junit_xml

any_text = st.text(st.characters(exclude_categories=()))


def test_junit_counts_its_cases_and_gives_each_reason_twice():
    cases = [
        Case("ada", details="edge -2.4%"),
        Case("bob", failure="crashed", skipped="ignored", details="> HIT"),
        Case("cy", skipped="not played yet"),
    ]
    root = ElementTree.fromstring(junit_xml([Suite("bench", cases, {"seed": "7"}), Suite("x", [])]))
    for element in (root, root[0]):
        counts = [element.get(key) for key in ("tests", "failures", "errors", "skipped", "time")]
        assert counts == ["3", "1", "0", "1", "0.000"]
    ada, bob, cy = root.findall("testsuite/testcase")
    assert (ada.get("classname"), ada.findtext("system-out")) == ("bench", "edge -2.4%")
    assert [(e.tag, e.get("message"), e.text) for e in (*bob, *cy)] == [
        ("failure", "crashed", "crashed\n\n> HIT"),
        ("skipped", "not played yet", "not played yet"),
    ]
    assert root.find("testsuite/properties/property").attrib == {"name": "seed", "value": "7"}


@given(any_text)
def test_junit_is_well_formed_whatever_the_text(text):
    text += "\0\x1b[2J]]></failure>\ufffe"
    cases = [Case(text, failure=text, details=text), Case(text, details=text)]
    root = ElementTree.fromstring(junit_xml([Suite(text, cases, {text: text})]))
    assert root.findtext(".//system-out").endswith(r"\x00\x1b[2J]]></failure>\ufffe")
