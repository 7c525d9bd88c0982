"""A call that is made wrongly says so, and leaves no run in the way of the next."""

import asyncio

import pytest

import blackjack
from tests.field import honest, script, write_field


@pytest.mark.parametrize("option", [{"workers": "2"}, {"workers": 1.5}, {"tables": 1.5}])
def test_workers_and_tables_are_whole_numbers(tmp_path, option):
    path = write_field(tmp_path, dict.fromkeys("ab", honest()))
    with pytest.raises(blackjack.InputError, match="must be a whole number"):
        blackjack.round_robin(path, out=tmp_path / "run", **option)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("call", [blackjack.round_robin, blackjack.elimination])
def test_players_are_one_file_or_programs_but_not_both(tmp_path, monkeypatch, call):
    monkeypatch.chdir(tmp_path)  # in the repository, a run would hash all that bjplayer may import
    options = {"rounds": 1, "workers": 1, "out": tmp_path / "run"}
    with pytest.raises(blackjack.InputError, match=r"either one players\.toml, or"):
        call([tmp_path / "players.toml", "bjplayer"], **options)
    with pytest.raises(blackjack.InputError, match=r"there is no .*class\.txt"):
        call(tmp_path / "class.txt", **options)
    results = call(["bjplayer", "bjplayer"], **options)
    assert [(match.rounds, len(match.chips)) for match in results.matches] == [(1, 2)]


def test_inside_an_event_loop_the_advice_given_works(tmp_path):
    path = write_field(tmp_path, dict.fromkeys("ab", honest()))
    options = {"rounds": 2, "out": tmp_path / "run"}

    async def notebook():
        with pytest.raises(blackjack.InputError, match="to_thread"):
            blackjack.round_robin(path, **options)
        return await asyncio.to_thread(blackjack.round_robin, path, **options)

    assert len(asyncio.run(notebook()).winners) == 1


def test_a_caller_can_learn_the_folder_and_the_warnings(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level("INFO", "blackjack")
    murderer = script(tmp_path, "murderer", "os.kill(os.getppid(), signal.SIGKILL)")
    path = write_field(tmp_path, {"a": murderer, "b": honest()})
    monkeypatch.setattr("blackjack.execution.pool._ATTEMPTS", 1)
    with pytest.raises(blackjack.HostError) as raised:
        blackjack.round_robin(path)
    (folder,) = (tmp_path / "runs").iterdir()
    assert f"blackjack.resume('runs/{folder.name}')" in raised.value.__notes__[0]
    assert folder.name in caplog.text and "its matches are played again" in caplog.text


def test_single_rules_are_a_dict(tmp_path):
    options = {"max_rounds": 1, "workers": 1, "decks": 2, "out": tmp_path / "run"}
    with pytest.raises(blackjack.InputError, match="takes a dict"):
        blackjack.bench("bjplayer", set="peek=true", **options)
    with pytest.raises(TypeError, match="'workers'"):
        blackjack.check("bjplayer", workers=1)
    game = blackjack.bench("bjplayer", set={"hit_soft_17": True, "chips": 7}, **options).game
    assert (game.hit_soft_17, game.chips, game.decks) == (True, 7, 2)
