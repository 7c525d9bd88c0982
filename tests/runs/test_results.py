"""What a run's document and its database say of how it was played."""

import json
import sqlite3
from contextlib import closing
from importlib import metadata

import pytest
from msgspec.structs import asdict

import blackjack
from blackjack.config.settings import Entrant
from blackjack.game.rules import Game
from blackjack.process.program import Limits, Program
from blackjack.reports.anonymous import read_anonymous_report
from blackjack.runs.gates import Baseline
from tests.field import honest, write_field


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("kept")
    path = write_field(home, dict.fromkeys("ab", honest()))
    path.write_text('[game]\ndecks = 2\n[tournament]\ndecide_by = "edge"\n' + path.read_text())
    blackjack.round_robin(path, seed=0, rounds=3, workers=1, out=home / "run")
    return home / "run"


def test_a_tournaments_document_tells_its_game(folder):
    document = json.loads((folder / "results.json").read_text())
    game = asdict(Game(rounds=3, decks=2))
    assert (document["game"], document["decide_by"], document["method"]) == (game, "edge", 2)


def test_a_tournament_with_other_decks_is_no_baseline(folder, tmp_path):
    path = write_field(tmp_path, {"a": honest()})
    with pytest.raises(blackjack.InputError, match="decks = 2, and this bench with decks = 6"):
        blackjack.bench(path, baseline=folder, max_rounds=1, out=tmp_path / "run")


def test_a_baseline_without_a_seed_gives_none(folder, tmp_path):
    assert Baseline(folder).seed == 0
    document = json.loads(read_anonymous_report(folder).document.to_json())
    assert document["seed"] is None
    for seed in (None, ""):
        (tmp_path / "results.json").write_text(json.dumps(document | {"seed": seed}))
        assert Baseline(tmp_path).seed is None


def test_the_release_and_every_default_are_stored(folder):
    with closing(sqlite3.connect(folder / "run.db")) as db:
        ((settings, release),) = db.execute("SELECT settings, release FROM run")
    entrant = json.loads(settings)["entrants"][0]
    assert release == metadata.version("bj-tourney")
    assert tuple(entrant) == Entrant.__struct_fields__
    assert tuple(entrant["program"]) == Program.__struct_fields__
    assert tuple(entrant["program"]["limits"]) == Limits.__struct_fields__
