"""`blackjack.check` and `blackjack.grade` give the verdicts of the commands."""

import json
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import blackjack
from tests.classroom.grading.classes import SETTINGS
from tests.field import faulty, honest, results_of, write_field
from tests.support import run


def verdicts(document):
    return {
        (program["name"], check["id"]): (check["state"], check["diagnosis"])
        for program in document["programs"]
        for check in program["checks"]
    }


def test_check_agrees_with_the_command_whatever_the_callers_signals(tmp_path, capfd):
    """A player that inherited an ignored SIGUSR1 would pass the check that it must fail."""
    field = {name: faulty(name) for name in ("no_signal_handler", "leaves_grandchild")}
    players = write_field(tmp_path, {"good": honest()} | field)
    expected = json.loads(run("bj-tourney", "check", players, "--json").stdout)
    before = signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    try:
        with ThreadPoolExecutor() as thread:
            results = thread.submit(blackjack.check, players).result()
    finally:
        assert signal.signal(signal.SIGUSR1, before) is signal.SIG_IGN
    assert verdicts(json.loads(results.to_json())) == verdicts(expected)
    assert [program.passed for program in results.programs[:2]] == [True, False]
    assert not results.passed
    assert capfd.readouterr() == ("", "")


def test_grade_and_resume_agree_with_the_command(tmp_path, capfd):
    players = write_field(tmp_path, {"ada": honest(), "bob": faulty("lower_case")}, SETTINGS)
    expected = results_of(tmp_path, "grade", players, "--seed", 3, "--out", "command")
    results = blackjack.grade(players, seed=3, workers=1, out=tmp_path / "call")
    assert json.loads(results.to_json()) == expected
    assert [student.status for student in results.students] == ["ok", "faulted"]
    gradebook = (tmp_path / "command/gradebook.csv").read_bytes()
    assert (tmp_path / "call/gradebook.csv").read_bytes() == gradebook

    (tmp_path / "call/checks.json").unlink()
    shutil.rmtree(tmp_path / "call/feedback")
    with pytest.raises(blackjack.InputError, match="a grading, which has no remote entrants"):
        blackjack.resume(tmp_path / "call", wait=5)
    assert blackjack.resume(tmp_path / "call") == results
    assert len(list(tmp_path.glob("call/feedback/*.html"))) == 2
    assert capfd.readouterr() == ("", "")


def test_a_host_error_in_the_checks_reaches_the_caller_and_grades_nobody(tmp_path):
    players = write_field(tmp_path, {"ada": "sh bot.sh"}, SETTINGS)
    (tmp_path / "bot.sh").write_text("rm bot.sh\n")
    with pytest.raises(blackjack.HostError, match=r"bot\.sh") as raised:
        blackjack.grade(players, out=tmp_path / "run")
    assert "Traceback" not in str(raised.value)
    assert "blackjack.resume(" in raised.value.__notes__[0]
    assert not (tmp_path / "run/gradebook.csv").exists()


def test_wrong_arguments_are_refused(tmp_path):
    with pytest.raises(blackjack.InputError, match=r"one players\.toml or one program"):
        blackjack.grade(["bjplayer", "bjplayer"])
    with pytest.raises(blackjack.InputError, match="--tables"):
        blackjack.check("bjplayer", tables=0)
