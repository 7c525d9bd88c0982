"""Settings as people save them give what a clean file gives, or a message that names the cause."""

import json
import subprocess

import pytest

from blackjack.classroom.grading.course import load_course
from blackjack.cli.join import _token_from
from blackjack.errors import InputError
from blackjack.odds.estimates import Estimate
from blackjack.runs.gates import Baseline
from tests.config.saving import EVERY, each_refusal, each_way, retyped
from tests.support import BIN

NAME = "Zoë 李 👩‍🔧"
PLAYERS = f"""\
[game]
rounds = 2000
hit_on_21 = true
rules = "classic"
[timeouts]
move = 0.5
[tournament]
seed = 7
forgive = ["timeout"]
[grading]
each_check = 2
bands = [{{ edge = -0.03, points = 20 }}]
[[player]]
name = "{NAME}"
id = "12"
late = true
dir = 'students/Zoë'
command = './bot'
env = {{ Mixed_Case = "1" }}
[[player]]
command = "sh students/Zoë/bot"
[[player]]
command = "students/new/bot"
"""
BASELINE = json.dumps(
    {
        "game": {"decks": 6},
        "standings": [{"name": NAME, "edge": {"value": -0.02, "low": -0.03, "high": -0.01}}],
    },
    indent=1,
    ensure_ascii=False,
)


@pytest.fixture
def load(tmp_path):
    for student in ("Zoë", "new"):
        bot = tmp_path / "students" / student / "bot"
        bot.parent.mkdir(parents=True)
        bot.write_text("#!/bin/sh\n")
        bot.chmod(0o755)

    def load(save=str.encode):
        (tmp_path / "players.toml").write_bytes(save(PLAYERS))
        return load_course(str(tmp_path / "players.toml"))

    return load


@each_way(
    EVERY
    | {
        "joined-files": retyped("[[player]]", "\ufeff[[player]]"),
        "keys": retyped("[game]", "[GAME]", "rounds", "Rounds", "edge", "Edge", "env", "Env"),
        "one-header": retyped('[[player]]\ncommand = "sh', '[[Player]]\ncommand = "sh'),
        "words": retyped('"classic"', '"Classic "', '"timeout"', '"TIMEOUT"'),
        "quoted-numbers": retyped("2000", '"2000"', "0.5", '"0.5"', "-0.03", '"-0.03"'),
        "decimal-point": retyped("2000", "2000.0"),
        "three-decimals": retyped("2000", "2000.000", "0.5", "0.500", "-0.03", "-0.030"),
        "exponent": retyped("2000", "2.000e3"),
        "quoted-flags": retyped("true", '"True"'),
        "bare-id": retyped('"12"', "12"),
        "spaces-in-a-name": retyped(NAME, f" {NAME} ".replace(" ", "\xa0")),
        "windows-paths": retyped("'students/", "'students\\", "'./", "'.\\"),
        "windows-argument": retyped('"sh students/Zoë/bot"', r"'sh students\Zoë\bot'"),
        "windows-path-read-as-escapes": retyped("students/new/bot", r"students\new\bot"),
    }
)
def test_players_and_rubric(load, save):
    clean = load()
    assert [entrant.name for entrant in clean[0].entrants] == [NAME, "sh", "bot"]
    assert load(save) == clean


@each_refusal(
    {
        "cp1252": (lambda text: text.encode("cp1252", "replace"), "line 14: this is not UTF-8"),
        "appended-by-powershell": (lambda t: t.encode() + "#\n".encode("utf-16"), "not UTF-8"),
        "appended-without-a-mark": (lambda t: t.encode() + b"#\0\n\0", "partly UTF-16"),
        "curly-quotes": (retyped('"classic"', "“classic”"), "straight quotes"),
        "curly-argument": (retyped("sh students/Zoë/bot", "sh ‘a b’"), "curly quote"),
        "long-dash": (retyped("sh students", "sh –e students"), "long dash"),
        "minus": (retyped("-0.03", "−0.03"), "plain hyphen"),
        "no-break-space": (retyped("rounds =", "rounds\xa0="), "no-break space"),
        "fence": (lambda text: f"```toml\n{text}```".encode(), "Delete this line"),
        "decimal-comma": (retyped("0.5", "0,5"), "digits only"),
        "thousands": (retyped("2000", "2.000"), r"rounds: is 2.000.* Write 2000 or 2$"),
        "thousands-of-chips": (retyped("rounds = 2000", "chips = 10.000"), "Write 10000 or 10$"),
        "leading-zero": (retyped('"12"', "0012"), "An id goes in quotes"),
        "drive": (retyped("'students/", "'C:\\students\\"), "Windows drive"),
        "two-spellings": (retyped("move =", "Move = 2\nmove ="), "two spellings"),
    }
)
def test_players_that_cannot_be_read(load, save, cause):
    with pytest.raises(InputError, match=cause):
        load(save)


def test_three_decimals_are_a_fraction_where_one_is_expected(load):
    settings, course = load(retyped("0.5", "1.000", "points = 20", "points = 3.333"))
    assert settings.timeouts.move == 1 and course.rubric.bands[0].points == 3.333


def baseline(load, folder, save):
    (folder / "results.json").write_bytes(save(BASELINE))
    return Baseline(folder).edges_of(load()[0])


@each_way(
    EVERY
    | {
        "keys": retyped('"standings"', '"Standings"', '"low"', '"LOW"'),
        "quoted-numbers": retyped("-0.02", '"-0.02"', "6", '"6"'),
    }
)
def test_a_baseline(load, tmp_path, save):
    assert baseline(load, tmp_path, save) == {NAME: Estimate(value=-0.02, low=-0.03, high=-0.01)}


@each_refusal(
    {
        "other-game": (retyped('"game"', '"Game"', '"decks": 6', '"Decks": 2'), "decks = 2"),
        "curly-quotes": (retyped('"decks"', "“decks”"), "line 3.*straight quotes"),
        "comment": (retyped('"game"', '// old\n"game"'), 'line 2, at "// old"'),
        "empty": (lambda _: b"", "it is empty"),
    }
)
def test_a_baseline_that_cannot_be_used(load, tmp_path, save, cause):
    with pytest.raises(InputError, match=cause):
        baseline(load, tmp_path, save)


@each_way(EVERY)
def test_a_token_file(tmp_path, save):
    (tmp_path / "token").write_bytes(save("0123456789abcdef\n"))
    assert _token_from(None, tmp_path / "token") == "0123456789abcdef"


@each_refusal(
    {
        "powershell": (EVERY["powershell"], "port: must be"),
        "keys": (retyped("port", "Port"), "port: must be"),
        "thousands": (retyped("-1", '-1, "seed": 1.000'), "Write 1000 or 1"),
        "curly-quotes": (retyped('"port"', "“port”"), "straight quotes"),
    }
)
def test_backgammon_s_settings(save, cause):
    typed = save('{"host": "localhost", "port": -1}\n')  # read to its end, and never connected to
    done = subprocess.run([BIN / "bj-backgammon", "player"], input=typed, capture_output=True)
    assert done.returncode == 2 and cause in done.stderr.decode()
