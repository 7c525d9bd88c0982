"""No command loads a heavy library that it does not use."""

import os

import pytest

from tests.field import honest, write_field
from tests.support import run

HEAVY = {"typer", "rich", "anyio", "asyncio", "msgspec", "numpy", "jinja2", "dask", "sqlite3"}
HEAVY |= {"pydantic", "yaml"}
ENGINE = {"typer", "anyio", "asyncio", "msgspec"}


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        (["bjplayer", 1, 1, 2, 10], set()),
        (["bj-tourney", "--help"], {"typer"}),
        (["bj-tourney", "init", "new"], {"typer"}),
        (["bjdealer", 1, 2, 10, "bjplayer"], ENGINE),
        (["bj-tourney", "round-robin", "players.toml", "--json"], ENGINE | {"sqlite3"}),
        (["bj-tourney", "bench", "players.toml", "--max-rounds", 1], ENGINE | {"sqlite3"}),
        (["bj-tourney", "grade", "players.toml"], ENGINE | {"sqlite3", "jinja2"}),
    ],
)
def test_what_a_command_imports(tmp_path, command, allowed):
    settings = "[game]\nrounds = 50\n[grading]\nmax_rounds = 50"  # enough for a feedback's hands
    write_field(tmp_path, dict.fromkeys("ab", honest()), settings)
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run(*command, cwd=tmp_path, env=environment, input="")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "blackjack" in imported
    assert imported & HEAVY == allowed
