import csv
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from blackjack.config.settings import BenchPlan
from blackjack.faults import FaultKind
from blackjack.game.rules import Game
from blackjack.reports.exports import csv_report, junit_report
from blackjack.reports.files import rendered
from blackjack.reports.markdown import as_text, markdown_report
from blackjack.reports.report import read_report
from blackjack.text import visible
from tests.reports.runs import AWKWARD_NAMES, CRASH, stored_run

NAMES = ["ada", "bob", "cy", "di", "eve"]


class Rendered(HTMLParser):
    """Markdown as a reader gets it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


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
    assert page.tags.count("td") == 8 * len(AWKWARD_NAMES)
    for text in (*shown, CRASH.message, visible(CRASH.stderr, keep="\n")):
        assert text in page.text


@given(st.text("\\`*_[]()|~$!<>&;#@:/.w -=\n\0a"))
def test_any_text_survives_a_markdown_table(text):
    page = Rendered(f"| x{as_text(text)}x |\n| - |\n")
    assert set(page.tags) - {"span"} == {"table", "thead", "tr", "th"}
    assert page.text.strip() == f"x{visible(text)}x"


def test_markdown_is_cut_between_lines_to_fit_a_step_summary(tmp_path):
    names = [f"{number:03}{'&' * 4000}" for number in range(64)]
    run = stored_run(tmp_path / "run", "elimination", names, repeats=True, game=Game(rounds=40))
    markdown = markdown_report(read_report(run))
    assert 900_000 < len(markdown) < 2**20
    *_, last_row, _, notice = markdown.decode().splitlines()
    assert last_row.endswith("|") and "left out" in notice
