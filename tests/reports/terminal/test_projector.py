"""What a class sees on the screen: builds, and the dashboard and the log under `--anonymous`."""

import csv
import io
import re
from contextlib import closing
from types import SimpleNamespace

import anyio
import pytest

from blackjack.cli.playing import hiding_names
from blackjack.config.settings import BenchPlan, Entrant
from blackjack.errors import HostError
from blackjack.execution.play_schedule import play_schedule
from blackjack.execution.table_view import SeatView, TableView
from blackjack.net.sockets import Address
from blackjack.process.program import Program
from blackjack.reports.anonymous import follow_anonymously, read_anonymous_report
from blackjack.reports.terminal.dashboard import Frame
from blackjack.reports.terminal.lobby_view import _invitation
from blackjack.reports.terminal.log import Log
from blackjack.reports.terminal.watch import board_for
from blackjack.runs.progress import Progress
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.terminal.look import Look
from tests.pseudo_terminal import CTRL_C, Terminal
from tests.reports.runs import stored_run
from tests.reports.terminal.test_dashboard import Tournament, wait_for_cards
from tests.support import run

NAMES = ["Lovelace", *(f"Student{letter}" for letter in "ABCDEFG")]
SECRETS = re.compile(f"lovelace|student|/class|{2**100 + 7}|seed ", re.IGNORECASE)
BROKEN_BUILD = """
[[player]]
name = "StudentB"
command = "./player"
build = ["sh", "-c", "until [ -e built ]; do sleep 0.05; done; echo 'a.c:1: error: oops'; exit 1"]
"""


def class_with_a_broken_build(folder):
    tournament = Tournament(folder)
    arguments = tournament.arguments(waiters=["Lovelace", "StudentA"], crasher="StudentC")
    with open(arguments[1], "a") as file:
        file.write(BROKEN_BUILD)
    return tournament, arguments


def test_an_anonymous_run_names_nobody_from_its_builds_to_its_resumed_end(tmp_path):
    tournament, arguments = class_with_a_broken_build(tmp_path)
    with Terminal("bj-tourney", *arguments, "--anonymous", size=(120, 40)) as first:
        first.wait_for("Building 1 of 1")
        (tmp_path / "built").touch()
        screen = wait_for_cards(first, "Standings", "2/5")
        first.type(CTRL_C)
        assert first.finish() == 130
    assert "1 build failed" in first.history and "Building" not in first.history
    assert f"resume {tmp_path}/run --anonymous" in first.output.decode()

    tournament.open_gate()
    resumed = run("bj-tourney", "resume", tmp_path / "run", "--anonymous", "--workers", 1)
    with open(tmp_path / "run/pseudonyms.csv") as sheet:
        alias = {row["name"]: row["pseudonym"] for row in csv.DictReader(sheet)}
    assert all(each in screen and each in resumed.stdout for each in alias.values())
    assert f"{alias['StudentC']} crashed or exited in round 3\n" in resumed.stderr
    shown = first.output.decode() + resumed.stdout + resumed.stderr
    assert not re.search(r"(?i)lovelace|student|oops|null pointer|seed:? 7|match \d", shown)


def test_a_compilers_error_is_in_the_report_and_not_in_the_progress(tmp_path):
    tournament, arguments = class_with_a_broken_build(tmp_path)
    tournament.open_gate()
    (tmp_path / "built").touch()
    done = run("bj-tourney", *arguments)
    assert f"1 build failed. The logs in {tmp_path}/run/builds say why." in done.stderr
    assert "Disqualified: StudentB could not be built" in done.stderr
    assert "oops" not in done.stderr and "a.c:1: error: oops" in done.stdout


@pytest.mark.parametrize("kind", ["round-robin", "elimination", "bench"])
def test_every_frame_and_the_log_agree_with_the_anonymous_report(tmp_path, kind):
    options = {"faulty": NAMES[:4], "repeats": True}
    options |= {"bench": BenchPlan(max_rounds=300)} if kind == "bench" else {}
    whole = stored_run(tmp_path / "whole", kind, NAMES, **options)
    begun = stored_run(tmp_path / "begun", kind, NAMES, matches=2, **options)
    with closing(Store(whole)) as all_of_it, closing(Store(begun)) as start:
        real = RunState.restore(start)
        rest = [each for each in all_of_it.records() if each.pairing.id not in real.schedule.played]
    progress, board = Progress(real), board_for(follow_anonymously(real, begun))
    progress.warn('"StudentA" failed: "/class/StudentA/a.py"')
    stream, look = io.StringIO(), Look(160, 50)
    log, frame = Log(progress, board, stream), Frame(progress, board)
    log.print_start(tmp_path / "run")
    for record in rest:
        match = record.pairing
        seats = tuple(SeatView(name, 5, 1, (), True) for name in match.players)
        progress.begin(match.id)
        progress.see(TableView(match.id, 1, 0, b"", seats))
        board.sample()
        picture = look.render(frame.draw(look))
        assert "Waiting for the first bets" in picture
        stream.write(picture)
        progress.end(record)
        real.add_stored(record)
        log.print_news()
    shown = stream.getvalue()
    assert "crashed or exited in round 12" in shown and not SECRETS.search(shown)
    assert bool(re.search(r"(?im)match \d|(^|  )\d+ \S+ beat", shown)) == (kind == "elimination")
    live, final = board.state.schedule, read_anonymous_report(whole).state.schedule
    assert live.standings() == final.standings()
    assert list(live.verdicts()) == list(final.verdicts())


@pytest.mark.parametrize("kind", ["round-robin", "bench"])
def test_the_first_tables_do_not_follow_the_players_file(tmp_path, kind):
    plan = {"bench": BenchPlan(max_rounds=150)} if kind == "bench" else {}
    folder = stored_run(tmp_path / "run", kind, NAMES, matches=0, **plan)
    with closing(Store(folder)) as store:
        real = RunState(store.settings)
    alias, started = follow_anonymously(real, folder).pseudonym_of, []

    async def play(pairing):
        started.append(sorted(map(alias.get, pairing.players)))
        await anyio.sleep_forever()

    async def start_the_first_stage():
        with anyio.move_on_after(0.05):
            await play_schedule(real.schedule, play, len(NAMES), real.play_order)

    anyio.run(start_the_first_stage)
    assert started == sorted(started) and sum(map(len, started)) == len(NAMES)


def test_an_error_keeps_its_cause_and_loses_names_and_paths(capsys):
    entrants = [Entrant(name, Program(("./a",), f"/class/{name}")) for name in NAMES]
    error = HostError(
        '"Lovelace" failed. Folder: "/x/lovelace"\n"cc" said: no stdio.h in /class/StudentA/a.c'
    )
    error.add_note("To continue: resume")
    with pytest.raises(HostError) as caught, hiding_names(entrants) as say:
        say('Waiting for "/class/StudentB"')
        raise error
    assert not SECRETS.search(str(caught.value) + capsys.readouterr().err)
    assert '"cc" said: no stdio.h' in str(caught.value)
    assert caught.value.__notes__[-1] == "To continue: resume"


def test_the_lobby_lists_tokens_by_pseudonym():
    tokens = {"Lovelace": "f00d", "StudentA": "beef"}
    lobby = SimpleNamespace(
        address=Address("127.0.0.1", 1), is_encrypted=False, wait=5, names=tokens,
        generated_tokens=tokens,
    )  # fmt: skip
    lines = _invitation(lobby, Look(), {"Lovelace": "witty-owl", "StudentA": "agile-elk"})
    assert [str(line).split() for line in lines[-2:]] == [
        ["agile-elk", "beef"],
        ["witty-owl", "f00d"],
    ]
