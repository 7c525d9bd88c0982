"""What the report files say about a run, and that they agree."""

import csv
import io
from xml.etree import ElementTree

import pytest

from blackjack.config.settings import BenchPlan
from blackjack.faults import FaultKind
from blackjack.reports.files import rendered
from blackjack.reports.junit import junit_report
from blackjack.reports.markdown import markdown_report
from blackjack.reports.report import read_report
from blackjack.reports.spreadsheet import csv_report
from blackjack.text import visible
from tests.reports.runs import AWKWARD_NAMES, CRASH, stored_run
from tests.reports.test_markdown import Rendered

NAMES = ["ada", "bob", "cy", "di", "eve"]


def cases_of(report):
    root = ElementTree.fromstring(junit_report(report))
    return {case.get("name"): case for case in root.findall("testsuite/testcase")}


def failures_of(report):
    failures = {name: case.find("failure") for name, case in cases_of(report).items()}
    return {name: failure for name, failure in failures.items() if failure is not None}


def rows_of(report):
    return list(csv.DictReader(io.StringIO(csv_report(report).decode())))


@pytest.mark.parametrize("kind", ["round-robin", "elimination"])
def test_csv_and_junit_agree_with_the_results_document(tmp_path, kind):
    report = read_report(stored_run(tmp_path / "run", kind, NAMES, faulty=["ada"]))
    standings = report.document.standings
    for row, standing in zip(rows_of(report), standings, strict=True):
        for key in ("rank", "name", "wins", "losses", "hands", "filler", "disqualified"):
            assert row[key].lower() == str(getattr(standing, key)).lower()
        edge = standing.edge
        assert [float(row[key]) for key in ("edge_low", "edge", "edge_high")] == [
            edge.low, edge.value, edge.high,
        ]  # fmt: skip
    assert sorted(cases_of(report)) == NAMES
    ((name, failure),) = failures_of(report).items()
    assert failure.get("message") == f"{name} {CRASH.message}" == failure.text.split("\n")[0]
    assert name == "ada" and "> 10" in failure.text and "bot.py" in failure.text


def test_a_forgiven_fault_fails_only_when_any_fault_does(tmp_path):
    run = stored_run(
        tmp_path / "run", "round-robin", NAMES, faulty=["cy"], forgive=(FaultKind.EXITED,)
    )
    lenient = read_report(run)
    assert not failures_of(lenient)
    assert "forgiven" in cases_of(lenient)["cy"].findtext("system-out")
    assert list(failures_of(read_report(run, any_fault_fails=True))) == ["cy"]


def test_an_unfinished_run_passes_nobody(tmp_path):
    run = stored_run(tmp_path / "run", "round-robin", NAMES, faulty=["cy"], matches=7)
    report = read_report(run)
    verdicts = {name: case[0].tag for name, case in cases_of(report).items()}
    assert verdicts == {**dict.fromkeys(NAMES, "skipped"), "cy": "failure"}
    assert {row["finished"] for row in rows_of(report)} == {"false"}
    assert "has not finished" in markdown_report(report).decode()


def test_a_bench_reports_its_gates_and_has_no_wins(tmp_path):
    plan = BenchPlan(precision=0.01, min_edge=-0.04)
    report = read_report(stored_run(tmp_path / "run", "bench", NAMES[:2], bench=plan))
    ((name, failure),) = failures_of(report).items()
    assert name == "bob" and "below --min-edge -4%" in failure.get("message")
    ada, bob = rows_of(report)
    assert "wins" not in ada and not ada["failed_gate"] and "--min-edge" in bob["failed_gate"]
    text = Rendered(markdown_report(report).decode()).text
    assert failure.get("message") in text and "Won" not in text
    assert text.startswith("Bench: ")
    podium = (
        rendered(report, "html").decode().partition('<ol class="podium"')[2].partition("</ol>")[0]
    )
    assert ">ada<" in podium and "bob" not in podium


def test_names_and_output_stay_text(tmp_path):
    run = stored_run(tmp_path / "run", "round-robin", AWKWARD_NAMES, faulty=AWKWARD_NAMES[:1])
    report = read_report(run)
    shown = {visible(name) for name in AWKWARD_NAMES}
    assert set(cases_of(report)) == shown
    assert {row["name"] for row in rows_of(report)} - shown == {f"'{AWKWARD_NAMES[1]}"}
    page = Rendered(markdown_report(report).decode())
    assert not {"a", "img", "script", "em", "code", "h1"} & set(page.tags)
    assert page.tags.count("td") == (3 + len(report.columns)) * len(AWKWARD_NAMES)
    for text in (*shown, CRASH.message, visible(CRASH.stderr, keep="\n")):
        assert text in page.text
