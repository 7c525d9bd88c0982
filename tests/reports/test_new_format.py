"""A format that the reports have never heard of works in all of them."""

import io
import re
from collections import Counter

import pytest

from blackjack.reports.anonymous import read_anonymous_report
from blackjack.reports.files import rendered
from blackjack.reports.pseudonyms import key_for, pseudonyms
from blackjack.reports.report import read_report
from blackjack.reports.terminal.dashboard import Frame
from blackjack.reports.terminal.replay_view import history_lines
from blackjack.reports.terminal.watch import board_for, stored_report
from blackjack.runs.history import look_up
from blackjack.runs.progress import Progress
from blackjack.terminal.look import Look
from blackjack.tournament.formats import FORMATS, Format
from blackjack.tournament.matches import Verdict, pair
from blackjack.tournament.schedule import Schedule
from blackjack.tournament.seeds import derive_seed
from blackjack.tournament.standings import rank
from tests.reports.runs import stored_run

NAMES = [f"Student{letter}" for letter in "ABCDE"]


class BestOfTwo(Schedule):
    """Pairs drawn by name and seed meet twice. Other pairs never meet, and one entrant rests."""

    def __init__(self, names, seed, forgive=()):
        super().__init__(names, seed, forgive)
        drawn = sorted(names, key=lambda name: derive_seed(seed, name))
        pairs = list(zip(drawn[::2], drawn[1::2], strict=False))
        self.total = 2 * len(pairs)
        self._pairings = [
            pair(seed + n, "best-of-two", n + 1, n // len(pairs) + 1, two)
            for n, two in enumerate(2 * pairs)
        ]
        for pairing in self._pairings[: len(pairs)]:
            self._offer(pairing)

    @property
    def undecided(self):
        return self.total - len(self.played)

    def verdicts(self):
        for each in self._pairings:
            _, outcome = self.played.get(each.id, (None, None))
            winner = None if not outcome or outcome.winner is None else each.players[outcome.winner]
            how = outcome and outcome.decided_by
            yield Verdict(each.id, each.stage, each.players, winner, how, outcome)

    def standings(self):
        wins = Counter(each.winner for each in self.decided())
        played = Counter(name for each in self.decided() for name in each.players)
        return rank(self.names, wins, played - wins, self.offences)

    def winners(self):
        return [row.name for row in self.standings() if row.rank == 1 and self.finished]

    def _move_on(self, pairing, outcome):
        self._close(pairing)
        if pairing.stage == 1:
            self._offer(self._pairings[pairing.id - 1 + self.total // 2])


class ToyFormat(Format):
    def schedule_class(self):
        return BestOfTwo


@pytest.fixture(params=[None, 3], ids=["finished", "unfinished"])
def folder(request, tmp_path, monkeypatch):
    toy = ToyFormat(name="best-of-two", title="Best of two", schedule="toy")
    monkeypatch.setitem(FORMATS, toy.name, toy)
    return stored_run(tmp_path / "run", toy.name, NAMES, faulty=NAMES[:2], matches=request.param)


def outputs_of(report):
    outputs = {
        form: rendered(report, form).decode() for form in ("html", "markdown", "csv", "junit")
    }
    outputs["json"] = report.document.to_json().decode()
    outputs["terminal"] = stored_report(report.state, io.StringIO())
    return outputs


def test_every_report_has_its_standings_and_no_cross_table(folder):
    report = read_report(folder)
    outputs, board, look = outputs_of(report), board_for(report.state), Look(200, 60)
    board.sample()
    outputs["dashboard"] = look.render(Frame(Progress(report.state), board).draw(look))
    for form, output in outputs.items():
        assert all(name in output for name in NAMES), form
        assert not re.search('Cross table|Bracket|Head to head|"#?matches">', output), form
    for form in ("html", "markdown", "terminal", "dashboard"):
        assert "Best of two" in outputs[form]


def test_an_anonymous_report_has_the_same_results_and_no_name(folder):
    real, report = read_report(folder), read_anonymous_report(folder)
    alias = pseudonyms(NAMES, key_for(folder, real.state.settings.seed, None))

    def results(report, name_of):
        players = {
            name_of(p.name): (p.standing.rank, p.standing.wins, p.won, p.skill, len(p.offences))
            for p in report.players
        }
        matches = Counter(
            (frozenset(zip(map(name_of, m.players), m.chips, strict=True)), name_of(m.winner))
            for m in report.document.matches
        )
        return players, matches

    assert results(report, lambda name: name) == results(real, alias.get)
    for form, output in outputs_of(report).items():
        assert not re.search("Student|Lovelace", output), form


def test_replay_lists_two_matches_or_none(folder):
    histories = [look_up(folder, [name], None, {}).meant for name in NAMES]
    texts = [Look().render(history_lines(each, "replay", Look())) for each in histories]
    rows = [len(re.findall(r"^ +\d +Student", text, re.MULTILINE)) for text in texts]
    assert sorted(rows) == [0, 2, 2, 2, 2]
