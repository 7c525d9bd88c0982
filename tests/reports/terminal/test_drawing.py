"""What is drawn, for runs of any size in windows of any size. Outcomes are made up."""

import io
import random
import re
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from blackjack.config.settings import Entrant, Settings
from blackjack.execution.table_view import HandView, SeatView, TableView
from blackjack.faults import Fault, FaultKind
from blackjack.game.cards import parse_cards
from blackjack.game.place import Result
from blackjack.reports.terminal import dashboard, tables_in_play
from blackjack.reports.terminal.dashboard import Budget, Frame
from blackjack.reports.terminal.log import Log
from blackjack.reports.terminal.watch import board_for, final_report
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.terminal.cards import card_faces
from blackjack.terminal.lines import Line, shortened
from blackjack.terminal.look import Look
from blackjack.tournament.matches import DecidedBy, Outcome, lost_by_fault

KINDS = ["round-robin", "elimination"]
AWKWARD = [
    "[/bet]",
    "\x1b[31mred",
    "山田太郎" * 20,
    "w" * 200,
    "e\u0301\u202e",
    "two\nlines",
    "🂡🎲",
]
CRASH = Fault(FaultKind.EXITED, 12, "crashed with SIGSEGV in round 12", stderr="oh no\n")
TIMEOUT = Fault(FaultKind.TIMEOUT, 3, "took too long in round 3")


def numbered(count):
    return [f"student-{number:03}" for number in range(count)]


def run_of(kind, names, matches=None, faults=None, forgive=()):
    """After `matches` matches, with up to 16 more at their tables."""
    entrants = tuple(Entrant(name, None) for name in names)
    progress = Progress(RunState(Settings(kind=kind, seed=7, entrants=entrants, forgive=forgive)))
    schedule, chance = progress.state.schedule, random.Random(1)
    while len(schedule.played) != matches and (pairing := schedule.take_ready()):
        scores = tuple(chance.sample(range(900, 1100), 2))
        outcome = Outcome(scores.index(max(scores)), DecidedBy.CHIPS, rounds=1000, scores=scores)
        if any(seats := [(faults or {}).get(name) for name in pairing.players]):
            outcome = lost_by_fault(seats, 2, scores)
        schedule.record(pairing, outcome)
    while len(progress.in_play) < 16 and (pairing := schedule.take_ready()):
        hands = [parse_cards("TH AS"), parse_cards("AH AD AC AS 2H 2D 2C 2S 3H 3D")]
        seats = [
            SeatView(n, 1234, 5, (HandView(hands.pop(), None),), True) for n in pairing.players
        ]
        progress.begin(pairing.id)
        progress.see(TableView(pairing.id, 500, 998, parse_cards("9C"), tuple(seats)))
    return progress


def frame_of(progress, look):
    board = board_for(progress.state)
    board.sample()
    return look.render(Frame(progress, board).draw(look))


def report_of(progress):
    with patch.object(Look, "of", return_value=Look(80)):
        return final_report(progress, io.StringIO())


@given(
    kind=st.sampled_from(KINDS),
    entrants=st.sampled_from([2, 3, 8, 17, 40]),
    matches=st.integers(0, 40),
    width=st.integers(1, 220),
    height=st.integers(1, 70),
    encoding=st.sampled_from(["utf-8", "ascii", "latin-1"]),
)
def test_a_frame_fits_any_window(kind, entrants, matches, width, height, encoding):
    progress = run_of(kind, (AWKWARD + numbered(40))[:entrants], matches, {AWKWARD[2]: CRASH})
    progress.warn("the host is overloaded " * 9)
    picture = frame_of(progress, Look(width, height, encoding))
    lines = picture.encode(encoding).decode(encoding).splitlines()
    assert 0 < len(lines) <= height
    assert max(map(cell_len, lines)) <= width
    assert "\x1b" not in picture


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)])
@pytest.mark.parametrize(("entrants", "first_stage"), [(8, 4), (300, 256)])
@pytest.mark.parametrize("kind", KINDS)
def test_a_frame_has_every_part(kind, entrants, first_stage, size):
    progress = run_of(kind, numbered(entrants), first_stage, {"student-000": CRASH})
    progress.warn("a worker died")
    picture = frame_of(progress, Look(*size))
    board = "Standings" if kind == "round-robin" else "Bracket"
    for words in (board, "hands/s", "Dealer", "1,234", "♥", "a worker died", "student-000 crashed"):
        assert words in picture


def test_a_larger_window_shows_more():
    progress = run_of("round-robin", numbered(300), 200)
    pictures = [frame_of(progress, Look(*size)) for size in [(80, 24), (120, 40), (200, 60)]]
    for pattern in (r"first (\d+) of 300", r"Dealer"):
        found = [re.findall(pattern, picture) for picture in pictures]
        counts = [int(each[0]) if each[0].isdigit() else len(each) for each in found]
        assert counts[0] < counts[1] < counts[2]


def test_head_to_head_agrees_with_the_standings():
    progress = run_of("round-robin", numbered(7), 12, {"student-003": CRASH})
    rows = frame_of(progress, Look(200, 60)).split("Head to head")[1].splitlines()[2:9]
    for row, standing in zip(rows, progress.state.schedule.standings(), strict=True):
        assert row.startswith(standing.name)
        assert (row.count("won"), row.count("lost")) == (standing.wins, standing.losses)


@pytest.mark.parametrize("entrants", [1, 2, 3, 6, 16, 17, 64, 300, 512])
def test_a_bracket_of_any_size_is_drawn_whole_in_80_columns(entrants):
    progress = run_of("elimination", numbered(entrants))
    report = report_of(progress)
    assert max(map(cell_len, report.splitlines())) <= 80
    drawn = "\n".join(line for line in report.splitlines() if re.search("[┐┘┬├]", line))
    for row in progress.state.schedule.standings():
        assert len(re.findall(rf"{row.name}\b", drawn)) >= row.wins + 1
    assert f"★ {progress.state.schedule.winners()[0]}" in drawn


def test_the_final_stays_on_screen_however_many_faulted():
    names = numbered(60)
    report = report_of(run_of("elimination", names, faults=dict.fromkeys(names[:24], CRASH)))
    screen = "\n".join(report.splitlines()[-24:])
    assert "★" in screen and "oh no" in report and "oh no" not in screen


def test_a_bracket_joins_each_match_to_its_winner():
    progress = run_of("elimination", ["a", "b", "c", "d"], faults={"d": CRASH})
    first, second, final = progress.state.schedule.verdicts()
    rows = report_of(progress).split("Semi-finals")[1].splitlines()[1:8]
    expected = [first.players[0], first.winner, first.players[1], final.winner]
    expected += [second.players[0], second.winner, second.players[1]]
    assert [re.search("[a-d]", row)[0] for row in rows] == expected
    assert "d fault" in "".join(rows)


@pytest.mark.parametrize("kind", KINDS)
def test_the_report_fits_with_awkward_names(kind):
    report = report_of(run_of(kind, AWKWARD, faults=dict.fromkeys(AWKWARD[1:4], CRASH)))
    assert max(map(cell_len, report.splitlines())) <= 80
    assert r"\x1b[31mred crashed with SIGSEGV" in report


@pytest.mark.parametrize("kind", KINDS)
def test_when_everyone_faults_nobody_wins(kind):
    assert "Nobody won" in report_of(run_of(kind, ["a", "b"], faults={"a": CRASH, "b": CRASH}))


def test_the_report_tells_forgiven_faults_from_the_others():
    faults = {"student-000": CRASH, "student-001": TIMEOUT}
    report = report_of(run_of("round-robin", numbered(8), None, faults, (FaultKind.TIMEOUT,)))
    disqualified, forgiven = re.split("\nDisqualified ─|\nForgiven ─", report)[1:]
    assert "student-000 crashed with SIGSEGV in round 12 (match" in disqualified
    assert "stderr: oh no" in disqualified
    assert "student-001" not in disqualified
    assert forgiven.count("student-001 took too long") == 2
    assert "and 4 more forgiven faults" in forgiven  # its seventh match was a forfeit


@pytest.mark.parametrize(
    ("stderr", "shown"),
    [
        ("Traceback:\n  x = 1 / 0\n      ~~^~~\nZeroDivisionError: by zero\n", "x = 1 / 0"),
        ("java.lang.NullPointerException\n\tat A.b(A.java:1)\n\tat A.c(A.java:2)\n", "NullPointer"),
        ("TypeError: no\n    at f (a.js:1)\n    at g (a.js:2)\n\nNode.js v20.1.0\n", "TypeError"),
    ],
)
def test_the_report_picks_the_useful_lines_of_stderr(stderr, shown):
    fault = Fault(FaultKind.EXITED, 1, "exited", stderr=stderr)
    assert shown in report_of(run_of("round-robin", ["a", "b"], faults={"a": fault}))


def test_the_log_prints_each_warning_once():
    progress, stream = run_of("round-robin", ["a", "b"], 0), io.StringIO()
    log = Log(progress, board_for(progress.state), stream)
    progress.warn("mind \x1b the gap")
    log.print_news()
    log.print_news()
    assert stream.getvalue() == "Warning: mind \\x1b the gap\n"


@pytest.mark.parametrize("height", [3, 5, 7])
@pytest.mark.parametrize("colours", [None, "256"])
def test_every_card_of_a_hand_is_shown_however_tight(height, colours):
    for width in range(15, 70):
        lines = card_faces(parse_cards("TH 2S 3D AC"), Look(colours=colours), height, width, 1)
        assert len(lines) == height
        assert max(line.width for line in lines) <= width
        assert re.findall("[♥♦♣♠]", str(lines[height // 2])) == list("♥♠♦♣")


@given(st.text("ab 山\u0301", max_size=60), st.integers(4, 30))
def test_wrapping_and_cutting_keep_to_the_width(text, width):
    lines = [str(line) for line in Line(text).wrap(width, indent=2)]
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    for line in (*lines, shortened(text, width)):
        assert cell_len(line) <= width
    assert cell_len(str(Line(text).fit(width))) == width


def test_a_costly_task_is_spaced_out_by_its_cost(monkeypatch):
    now = {"wall": 100.0, "cpu": 0.0}
    monkeypatch.setattr(dashboard, "monotonic", lambda: now["wall"])
    monkeypatch.setattr(dashboard, "thread_time", lambda: now["cpu"])
    budget = Budget(0.02)
    assert budget.wait == 0
    with budget.spending():
        now.update(wall=100.5, cpu=0.1)
    assert budget.wait == pytest.approx(4.5)


@pytest.mark.parametrize("height", [1, 3, 5, 7])
def test_a_tile_shows_every_hand_of_a_split(height):
    results = [Result.WIN, Result.LOSS, Result.TIE, Result.BUST]
    cards = ["8S TH", "8D 2C", "8H 9C", "8C 6D KS"]
    hands = tuple(HandView(parse_cards(c), r) for c, r in zip(cards, results, strict=True))
    table = TableView(1, 5, 4, parse_cards("7C TC"), (SeatView("ada", 90, 40, hands, True),))
    size = tables_in_play.TileSize(height, 38)
    for width in (38, 80):
        lines = tables_in_play._tile(table, 10, Look(), size, width)
        assert [line.width for line in lines] == [width] * size.height(1)
    text = Look().render(lines)
    assert all(f"8{suit}" in text for suit in "♠♦♥♣")
    assert "WLTB" in text if height == 1 else all(result in text for result in results)
