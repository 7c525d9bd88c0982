"""One entry in `COLUMNS` adds a column to every report."""

import csv
import io
import re

import pytest

from blackjack.config.settings import BenchPlan
from blackjack.reports import columns
from blackjack.reports.columns import ReportColumn
from blackjack.reports.files import rendered
from blackjack.reports.report import read_report
from blackjack.reports.terminal.watch import final_report, stored_report
from blackjack.runs.progress import Progress
from tests.reports.runs import stored_run

NAMES = ["ada", "bob", "cy", "di"]


def outputs_with(column, kind, folder, monkeypatch):
    """Return the rows of a new run, and every report of it with `column` added."""
    monkeypatch.setattr(columns, "COLUMNS", [*columns.COLUMNS, column])
    plan = {"bench": BenchPlan(max_rounds=300)} if kind == "bench" else {}
    report = read_report(stored_run(folder / "run", kind, NAMES, faulty=["cy"], **plan))
    outputs = {
        form: rendered(report, form).decode() for form in ("html", "markdown", "csv", "junit")
    }
    outputs["final"] = final_report(Progress(report.state), io.StringIO())
    outputs["stored"] = stored_report(report.state, io.StringIO())
    return report.players, outputs


@pytest.mark.parametrize("kind", ["round-robin", "elimination", "bench"])
def test_a_new_column_is_in_every_report(kind, tmp_path, monkeypatch):
    def lucky(row):
        return 7000 + NAMES.index(row.name)

    column = ReportColumn("lucky_number", "Lucky", lucky)
    rows, outputs = outputs_with(column, kind, tmp_path, monkeypatch)
    sheet = csv.DictReader(io.StringIO(outputs.pop("csv")))
    later = ["bet_gain", "bet_gain_low", "bet_gain_high"] if kind == "bench" else []
    assert sheet.fieldnames[-2 - len(later) :] == ["rules", *later, "lucky_number"]
    assert [int(line["lucky_number"]) for line in sheet] == [lucky(row) for row in rows]
    for form, output in outputs.items():
        assert "Lucky" in output, form
        for row in rows:
            before = output[: output.index(f"{lucky(row):,}")]
            assert re.findall(rf"\b({'|'.join(NAMES)})\b", before)[-1] == row.name, form


def test_a_column_of_text_is_escaped_and_may_have_empty_cells(tmp_path, monkeypatch):
    column = ReportColumn("note", "Note", lambda row: "=<i>|\x1b-" if row.name == "ada" else None)
    _, outputs = outputs_with(column, "round-robin", tmp_path, monkeypatch)
    assert sum(line.endswith(r",'=<i>|\x1b-") for line in outputs["csv"].splitlines()) == 1
    assert r"=&lt;i&gt;\|\\x1b-" in outputs["markdown"]
    assert r">=&lt;i&gt;|\x1b-<" in outputs["html"]
    assert outputs["junit"].count("Note") == outputs["junit"].count(r"Note =&lt;i&gt;|\x1b-") == 1
    assert r"=<i>|\x1b-" in outputs["final"]
    assert not any("\x1b" in output or "None<" in output for output in outputs.values())
