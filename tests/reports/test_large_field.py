"""The cost of reading a round robin follows the matches that were played."""

import io

import pytest

from blackjack.errors import InputError
from blackjack.reports.anonymous import read_anonymous_report
from blackjack.reports.files import rendered
from blackjack.reports.report import read_report
from blackjack.reports.terminal.watch import stored_report
from blackjack.runs.history import look_up
from blackjack.runs.replay import load_match
from blackjack.tournament import round_robin
from tests.reports.runs import stored_run

ENTRANTS, PLAYED = 400, 5


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A run of which no more than a few unplayed matches for each entrant may be looked at."""
    names = [f"student-{number}" for number in range(ENTRANTS)]
    folder = stored_run(tmp_path / "run", "round-robin", names, matches=PLAYED, repeats=True)
    allowance, pair = iter(range(3 * ENTRANTS)), round_robin.pair

    def rationed(*arguments):
        assert next(allowance, None) is not None, "the unplayed matches are being walked"
        return pair(*arguments)

    monkeypatch.setattr(round_robin, "pair", rationed)
    return folder


@pytest.mark.parametrize("read", [read_report, read_anonymous_report])
def test_no_format_walks_the_unplayed_matches(folder, read):
    report = read(folder)
    assert len(report.document.matches) == PLAYED
    assert stored_report(report.state, io.StringIO()).count("\n") > ENTRANTS
    for form in ("html", "junit", "csv", "markdown"):
        assert len(rendered(report, form)) < 200_000 + 1000 * ENTRANTS


def test_replay_finds_the_last_match_at_once(folder):
    with pytest.raises(InputError, match="has not been played yet"):
        load_match(folder, ENTRANTS * (ENTRANTS - 1) // 2)


def test_replay_of_a_name_walks_only_that_entrants_matches(folder):
    assert len(look_up(folder, ["student-7"], None, {}).meant.verdicts) == ENTRANTS - 1
