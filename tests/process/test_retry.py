"""A SIGKILL from outside costs a student nothing in a check or a build, unless it recurs."""

import anyio
import pytest

from blackjack.builds.build import build_entrants
from blackjack.classroom.check.run import check_entrants
from blackjack.config.players_file import settings_for
from blackjack.process import retry
from tests.process.support import entrants_in, write_players
from tests.support import PLAYERS, compile_c, linux_only, require

EVERY_TRY = len(retry.PAUSES) + 1


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(retry, "PAUSES", [0] * len(retry.PAUSES))


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    return str(compile_c(PLAYERS / "ace_five.c", tmp_path_factory.mktemp("retry") / "player"))


def checked(folder, script, player):
    entry = {"name": "a", "command": ["sh", "-c", script, player], "shuffle_signal": False}
    (report,) = anyio.run(check_entrants, settings_for(write_players(folder, entry), "check"))
    return [check.id for check in report.failures]


@pytest.mark.parametrize(
    "script",
    [
        '[ -e tried ] && exec "$0" "$@"; : > tried; kill -9 $$',
        'rm tried && exec "$0" "$@"; : > tried; "$0" "$@"; kill -9 $$',
        'rm tried && exec "$0" "$@"; : > tried; exit 137',
    ],
    ids=["once", "as every other game ends", "under a shell"],
)
def test_a_player_that_is_killed_passes(tmp_path, player, script):
    assert checked(tmp_path, script, player) == []


def test_one_that_always_kills_itself_fails_and_is_retried_in_one_game_only(tmp_path, player):
    def games(ending):
        failed = checked(tmp_path, f'printf x >> games; "$0" "$@"; {ending}', player)
        assert failed == ["exit-at-eof"]
        return (tmp_path / "games").stat().st_size

    usual = games("exit 1")
    assert games("kill -9 $$") - usual == usual + EVERY_TRY - 1


@pytest.mark.parametrize(
    ("step", "tries", "is_built"),
    [
        ("[ -e killed ] || { : > killed; kill -9 $$; }", 2, True),
        ("[ -e killed ] || { : > killed; sh -c 'kill -9 $$'; exit; }", 2, True),
        ("kill -9 $$", 1 + EVERY_TRY, False),
        ("exit 1", 2, False),
    ],
)
@pytest.mark.parametrize("build", [["sh", "step"], ["make"]], ids=["sh", "make"])
def test_a_killed_build_is_tried_most_often(tmp_path, build, step, tries, is_built):
    require(build[0])
    (tmp_path / "step").write_text(f"printf x >> tries; {step}")
    (tmp_path / "Makefile").write_text("all:\n\texec sh step\n")
    entry = {"command": "sh step", "build": build, "env": {"LC_ALL": "C"}}
    (built,) = build_entrants(entrants_in(tmp_path, entry))
    assert (built.program.failure is None) == is_built
    assert (tmp_path / "tries").stat().st_size == tries


@linux_only
def test_a_compiler_that_loses_a_pass_is_run_again(tmp_path):
    require("gcc")
    (tmp_path / "pass").write_text('[ -e killed ] || { : > killed; kill -9 $$; }; exec "$@"')
    (tmp_path / "a.c").write_text("int main(void) { return 0; }")
    entry = {"command": "./a", "build": "gcc -wrapper sh,pass -o a a.c"}
    (built,) = build_entrants(entrants_in(tmp_path, entry))
    assert built.program.failure is None and (tmp_path / "killed").exists()
