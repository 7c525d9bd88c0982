"""`replay --html` and `show`, on a run of real players."""

import shutil

import pytest

from tests.field import faulty, honest, results_of, write_field
from tests.reports.html.played_runs import packed_in, whole_text
from tests.reports.runs import stored_run
from tests.support import ROOT, run


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    home = tmp_path_factory.mktemp("pages")
    field = {"ada": honest(), "bob": honest("bold"), "crasher": faulty("crashes")}
    write_field(home, field, "[game]\nrounds = 20")
    return home, results_of(home, "elimination", "players.toml", "--seed", 1, "--out", "run")


def test_both_commands_write_their_page(played):
    home, results = played
    (fault,) = next(row["faults"] for row in results["standings"] if row["name"] == "crasher")
    viewer = run("bj-tourney", "replay", "run", fault["match"], "--html", "-", cwd=home).stdout
    assert packed_in(viewer)[0]["rounds"][-1]["steps"][-1]["is_fault"]
    assert fault["stderr"].strip() in viewer
    done = run("bj-tourney", "show", "run", "--html", "new/show.html", "--anonymous", cwd=home)
    assert (done.returncode, done.stdout) == (0, "") and "new/show.html" in done.stderr
    show = whole_text((home / "new/show.html").read_text())
    listed = (home / "run/pseudonyms.csv").read_text().split()[1:]
    assert len(listed) == 3 and all(row.split(",")[1] in show for row in listed)
    assert "crasher" not in show and fault["stderr"].strip() not in show


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("replay run ada --html x.html", "take one match"),
        ("replay run 1 --html x.html --stdin ada", "not both"),
        ("replay run 1 --html x.html --round 999", "--round must be from 1"),
        ("show run --html run/run.db", "reserved"),
        ("show bench --html x.html", "elimination --from bench"),
        ("show unfinished --html x.html", "bj-tourney resume unfinished"),
    ],
)
def test_a_page_that_cannot_be_made_is_refused_with_the_cause(played, tmp_path, arguments, cause):
    shutil.copytree(played[0] / "run", tmp_path / "run")
    shutil.copytree(ROOT / "tests/runs/storage/format_1/bench", tmp_path / "bench")
    stored_run(tmp_path / "unfinished", "round-robin", "abc", matches=1)
    done = run("bj-tourney", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr and not (tmp_path / "x.html").exists()
