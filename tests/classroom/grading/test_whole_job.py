"""The example class, from its submissions to an upload, and then a regrade."""

import csv
import json
import shutil

import blackjack
from tests.classroom.grading.test_grade import CLASS, SEED, gradebook, tourney
from tests.support import linux_only, require


@linux_only
def test_dealers_roster_late_work_and_a_regrade(tmp_path):
    require("cc"), require("make")
    for name in ("student-01", "student-02", "student-06"):
        shutil.copytree(CLASS / "submissions" / name, tmp_path / "in" / name)
    tourney(tmp_path, "intake", "in")
    with (tmp_path / "players.toml").open("a") as file:
        file.write(f"{(CLASS / 'rubric.toml').read_text()}precision = 0.005\n")
    sheets = ("--roster", CLASS / "roster.csv", "--column", "blackjack")
    said = tourney(
        tmp_path, "grade", "players.toml", *sheets, "--out", "one", "--seed", SEED
    ).stdout
    assert "1  dealer:payouts (wrong-chips): student-02" in said
    rows = gradebook(tmp_path / "one")
    assert [(row["points"], row["dealer_points"], row["status"]) for row in rows.values()][:4] == [
        ("100", "52", "ok"),
        ("83", "48", "failed_checks"),
        ("0", "0", "unplaced"),
        ("0", "0", "missing"),
    ]
    assert (rows["student-02"]["name"], rows["student-02"]["dealer:payouts"]) == (
        "Example, Two",
        "0",
    )
    assert "no dealer was found" in rows["student-06"]["review"]
    assert "natural is paid 1:1" in (tmp_path / "one/feedback/student-02.html").read_text()
    export, upload = (
        list(csv.reader(path.read_text().splitlines()))
        for path in (CLASS / "roster.csv", tmp_path / "one/upload.csv")
    )
    assert [row[:-1] for row in upload] == [row[:-1] for row in export]
    assert [row[-1] for row in upload[1:5]] == ["100.00", "100", "83", "0"]

    (tmp_path / "adjust.csv").write_text("ID;Late_Days;Points\nStudent-01;2;1,5\n")
    (dealer,) = (tmp_path / "in/student-02").glob("*dealer*.py")
    dealer.write_text("raise SystemExit(1)\n" + dealer.read_text())
    tourney(tmp_path, "intake", "in", "--update")
    before = (tmp_path / "one/gradebook.csv").read_bytes()
    tourney(tmp_path, "resume", "one")
    assert (tmp_path / "one/gradebook.csv").read_bytes() == before
    again = ("--adjust", "adjust.csv", "--reuse", "one", "--out", "two")
    done = tourney(tmp_path, "grade", "players.toml", *sheets, *again)
    assert "Keeping the checks of 1 dealer\nChecking 1 dealer\n" in done.stderr
    assert "2 grades changed" in done.stdout
    assert "(student-01), from 100 to 81.5: late penalty from 0 to 20 points" in done.stdout
    assert "from 83 to 35: the source code changed; now fails dealer:starts" in done.stdout
    assert "student-02" in (tmp_path / "two/changes.csv").read_text()

    # A grading that was stopped in its dealers' checks has all that it needs, even after a move.
    (tmp_path / "adjust.csv").unlink()
    moved = tmp_path.rename(f"{tmp_path}-moved")
    upload = (moved / "two/upload.csv").read_bytes()
    for name in ("dealer_checks.json", "upload.csv"):
        (moved / "two" / name).unlink()
    resumed = json.loads(blackjack.resume(moved / "two").to_json())
    assert resumed["students"][0]["dealer_checks"]["protocol"] == 8
    assert (moved / "two/upload.csv").read_bytes() == upload
