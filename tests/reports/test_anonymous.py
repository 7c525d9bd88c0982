import io
import re
import shutil
from collections import Counter

import pytest

from blackjack.config.settings import BenchPlan
from blackjack.errors import InputError
from blackjack.odds.estimates import Estimate
from blackjack.reports import pseudonyms as module
from blackjack.reports.anonymous import read_anonymous_report
from blackjack.reports.files import rendered
from blackjack.reports.pseudonyms import KEY_FILE, key_for, pseudonyms
from blackjack.reports.report import read_report
from blackjack.reports.terminal.watch import stored_report
from tests.reports.runs import stored_run

NAMES = ["Lovelace", *(f"Student{letter}" for letter in "ABCDEFGHIJ")]
SEED = 2**100 + 7
BASELINE = dict.fromkeys(NAMES, Estimate(-0.024, -0.025, -0.023))
KINDS = {
    "round-robin": {},
    "elimination": {},
    "bench": {"bench": BenchPlan(max_rounds=300, baseline=BASELINE)},
}


def pseudonym_of(run, names=NAMES):
    return pseudonyms(names, key_for(run, SEED, None))


def run_of(folder, kind, **options):
    return stored_run(folder, kind, NAMES, faulty=NAMES[:3], repeats=True, **KINDS[kind], **options)


@pytest.mark.parametrize("matches", [None, 0, 13])
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_changes_but_the_names_and_none_is_left(tmp_path, kind, matches):
    run = run_of(tmp_path / "Lovelace", kind, matches=matches)
    real, report = read_report(run), read_anonymous_report(run)
    alias = pseudonym_of(run)

    def facts(players, rename):
        return {
            rename.get(p.name, p.name): (
                p.standing.rank, p.standing.wins, p.standing.losses, p.standing.disqualified,
                p.won, p.skill, p.profile.decisions, bool(p.failure), len(p.offences),
            )
            for p in players
        }  # fmt: skip

    def results(report, rename):
        return Counter(
            (
                frozenset(
                    (rename.get(name, name), v.outcome and v.outcome.scores[seat])
                    for seat, name in enumerate(v.players)
                ),
                rename.get(v.winner, v.winner),
                v.decided_by,
            )
            for v in report.state.schedule.verdicts()
        )

    assert facts(report.players, {}) == facts(real.players, alias)
    assert results(report, {}) == results(real, alias)
    outputs = [rendered(report, form).decode() for form in ("html", "junit", "csv", "markdown")]
    outputs += [
        report.document.to_json().decode(),
        stored_report(report.state, io.StringIO()),
    ]
    for output in outputs:
        assert alias["StudentJ"] in output
        assert not re.search(f"lovelace|student|/class|{SEED}", output, re.IGNORECASE)


@pytest.mark.parametrize("kind", KINDS)
def test_no_order_follows_from_the_names(tmp_path, kind):
    report = read_anonymous_report(run_of(tmp_path / "run", kind))
    order = [(player.standing.rank, player.name) for player in report.entrants]
    assert order == sorted(order) and len(dict(order)) < len(order)
    verdicts = list(report.state.schedule.verdicts())
    played = [list(verdict.players) for verdict in verdicts if None not in verdict.players]
    assert played == [sorted(players) for players in played]
    if kind == "elimination":
        entrants = {player.name for player in report.entrants}
        labels = [min(entrants & set(each.players)) for each in verdicts if each.stage == 1]
        for size in (1, 2, 4):
            leaders = labels[::size]
            assert all(a < b for a, b in zip(leaders[::2], leaders[1::2], strict=True))
    else:
        assert {fault.match for row in report.document.standings for fault in row.faults} == {None}
        assert not re.search(rb"(?i)match \d", rendered(report, "html"))
    if kind == "round-robin":
        pairs = [sorted(match.players) for match in report.document.matches]
        assert pairs == sorted(pairs) and {m.stage for m in report.document.matches} == {None}
        for player in report.players:
            opponents = [curve.opponents for curve in player.profile.curves]
            assert opponents == sorted(opponents)


def test_pseudonyms_outlast_a_late_entry_and_a_move_to_another_machine(tmp_path, monkeypatch):
    first, late, reusing, elsewhere = (tmp_path / name for name in "abcd")
    for folder in (first, late, reusing, elsewhere):
        folder.mkdir()
    before = pseudonym_of(first)
    assert before.items() < pseudonym_of(late, ["Aaron", *NAMES]).items()

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "another user"))
    assert pseudonym_of(shutil.copytree(first, tmp_path / "copy")) == before
    assert pseudonyms(NAMES, key_for(reusing, SEED, first)) == before
    # The class list and even the seed are not enough.
    assert not set(pseudonym_of(elsewhere).values()) & set(before.values())


def test_another_seed_gives_other_pseudonyms(tmp_path):
    (tmp_path / "other").mkdir()
    assert key_for(tmp_path, 1, None) != key_for(tmp_path / "other", 2, None)


def test_keys_are_private_and_need_no_home(tmp_path, monkeypatch):
    key_for(tmp_path, 1, None)
    assert [path.stat().st_mode & 0o077 for path in tmp_path.rglob(KEY_FILE)] == [0, 0]
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / KEY_FILE))
    (run := tmp_path / "run").mkdir()
    assert key_for(run, 1, None) == key_for(run, 1, None)


def test_a_damaged_key_is_refused(tmp_path):
    (tmp_path / KEY_FILE).write_text("")
    with pytest.raises(InputError, match="Restore it"):
        key_for(tmp_path, 1, None)


def test_pseudonyms_that_clash_are_told_apart(monkeypatch):
    monkeypatch.setattr(module, "_DIGITS", 1)
    aliases = pseudonyms([str(number) for number in range(1000)], bytes(32)).values()
    assert len(set(aliases)) == 1000
    assert {len(alias.rpartition("-")[2]) for alias in aliases} == {1, 16}


def test_posted_pseudonyms_stay_as_they_are():
    assert pseudonyms(["ada", "李"], bytes(32)) == {
        "ada": "snowy-gazelle-6286",
        "李": "mighty-kiwi-1415",
    }
