"""Scripts, strategies, Makefiles and exports as people save them."""

import subprocess

import pytest

from blackjack.builds.build import build_entrants
from blackjack.classroom.intake import gradescope_export
from blackjack.classroom.intake.take_in import take_in
from blackjack.config.commands import resolve
from blackjack.config.players_file import settings_for
from blackjack.errors import InputError
from blackjack.process.executable import check_startable
from blackjack.process.program import CannotStart
from tests.config.saving import EVERY, MARKED, each_refusal, each_way, retyped
from tests.field import write_field
from tests.lab.strategies import in_c, in_python, play
from tests.support import require, run

SCRIPT = "#!/bin/sh\nexit 0\n"
MAKEFILE = "bjplayer: bot.c\n\tcp \\\n\t  bot.c bjplayer\n"
METADATA = "submission_1:\n  :submitters:\n  - :name: Zoë\n    :sid: '0012'\n"
SPOILT = {
    "crlf": (EVERY["crlf"], 0o755, "Windows line ending"),
    "cr": (EVERY["cr"], 0o755, "LF endings"),
    "bom": (EVERY["bom"], 0o755, "byte-order mark"),
    "utf-16": (EVERY["powershell"], 0o755, "UTF-16"),
    "no-run-bit": (str.encode, 0o644, "chmod +x"),
}
STARTERS = {
    "round-robin": "bj-tourney round-robin players.toml --workers 1",
    "elimination": "bj-tourney elimination players.toml --workers 1",
    "bench": "bj-tourney bench ./bot --workers 1",
    "grade": "bj-tourney grade ./bot --workers 1",
    "check": "bj-tourney check ./bot",
    "check-dealer": "bj-tourney check-dealer ./bot",
    "join": "bj-tourney join {} --token 12345678 ./bot",
    "bjdealer": "bjdealer 1 6 100 ./bot",
}


@pytest.mark.parametrize(
    ("starter", "spoilt"),
    [(starter, spoilt) for starter in STARTERS for spoilt in ("crlf", "no-run-bit")]
    + [("bjdealer", spoilt) for spoilt in ("cr", "bom", "utf-16")],
)
def test_a_script_that_cannot_start_is_explained(tmp_path, address, starter, spoilt):
    save, mode, cause = SPOILT[spoilt]
    (tmp_path / "bot").write_bytes(save(SCRIPT))
    (tmp_path / "bot").chmod(mode)
    write_field(tmp_path, {"a": "./bot", "b": "./bot"})
    done = run(*STARTERS[starter].format(address).split(), cwd=tmp_path)
    assert cause in " ".join((done.stdout + done.stderr).split()) and done.returncode < 3


@each_way({name: MARKED[name] for name in ("crlf", "powershell")})
def test_a_script_that_is_handed_to_a_shell(tmp_path, save):
    (tmp_path / "bot.sh").write_bytes(save(SCRIPT))
    with pytest.raises(CannotStart, match="Windows line endings"):
        check_startable(resolve(["sh", "bot.sh"], tmp_path))


@pytest.mark.parametrize("write", [in_c, in_python])
@each_way({name: MARKED[name] for name in ("bom", "powershell")})
def test_a_strategy(tmp_path, write, save):
    says = '#include <stdio.h>\n#define SAY fputs("Zoë", stderr)'
    source = (
        in_c(tmp_path, says, bet="SAY; return 3;")
        if write is in_c
        else in_python(tmp_path, bet='print("Zoë", end=""); return 3')
    )
    source.write_bytes(save(source.read_text()))
    played = play(source, rounds=2)
    assert (played.fault, played.printed) == (None, "ZoëZoë")


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("bot.c", "char *s = “a”;".encode(), "curly quote"),
        ("bot.c", "int main() {}".encode("utf-16"), "UTF-16"),
        ("Makefile", b"bot:\n    cc -o bot bot.c\n", "starts with a tab"),
        ("Makefile", "bot:\n\tcc -o bot bot.c\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_build_that_fails_by_how_a_file_was_saved(tmp_path, file, content, cause):
    (tmp_path / file).write_bytes(content)
    build = [require("cc"), file] if file == "bot.c" else [require("make")]
    path = write_field(tmp_path, {"a": {"command": "./bot", "build": build}})
    (entrant,) = build_entrants(settings_for(path, "bench").entrants)
    assert cause in entrant.program.failure.reason


def taken_in(home, save, metadata=None):
    """The players.toml of an export, and its copies."""
    submission = home / "export" / "submission_1"
    submission.mkdir(parents=True)
    files = {"Makefile": MAKEFILE, "bot.c": "int main() {} // é\n", "run.sh": SCRIPT}
    for name, text in files.items():
        (submission / name).write_bytes(save(text))
    (submission.parent / "submission_metadata.yml").write_bytes((metadata or save)(METADATA))
    take_in(submission.parent, home, max_mib=1)
    lines = (home / "players.toml").read_text().splitlines()
    copy = home / "entrants" / "Zoë"
    subprocess.run([copy / "run.sh"], check=True)
    assert (copy / "Makefile").read_bytes() == MAKEFILE.encode()
    assert (copy / "bot.c").read_text() == files["bot.c"]
    return [line for line in lines if not line.startswith("#")]


@each_way(MARKED)
def test_an_export(tmp_path, save):
    assert taken_in(tmp_path / "saved", save) == taken_in(tmp_path / "clean", str.encode)


@each_way(
    {
        "decomposed": EVERY["decomposed"],
        "keys": retyped(":name", "Name", ":sid", ":SID"),
        "bare-id": retyped("'0012'", "0012"),
        "alias": retyped("  :submitters:\n", "  :x: &a Zoë\n  :submitters:\n", "e: Zoë", "e: *a"),
    }
)
def test_gradescope_s_metadata(tmp_path, save):
    assert {'name = "Zoë"', 'id = "0012"'} < set(taken_in(tmp_path, str.encode, save))


@each_refusal(
    {
        "cp1252": (lambda text: text.encode("cp1252"), "not UTF-8"),
        "tabs": (retyped("  :submitters", "\t:submitters"), "at line 2"),
    }
)
def test_metadata_that_cannot_be_read(tmp_path, save, cause):
    with pytest.raises(InputError, match=cause):
        taken_in(tmp_path, str.encode, save)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (gradescope_export, "_MAX_METADATA_MIB", "limit of 0 MiB"),
        (gradescope_export, "MAX_ENTRANTS", "the limit is 0"),
        (gradescope_export, "_MAX_VALUES", "more than 0 values"),
    ],
)
def test_metadata_past_a_limit_that_is_costly_to_reach(tmp_path, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(InputError, match=cause):
        taken_in(tmp_path, str.encode)
