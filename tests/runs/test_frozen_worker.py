"""A worker process that stands still is replaced, and one that only waits is not."""

import pytest

import blackjack
from blackjack.runs.playing import silence
from tests.field import honest, variant, write_field


@pytest.fixture
def field(tmp_path):
    """Writes a field of two, of which one runs `action` at its fifth bet, in one match only."""

    def write(action):
        player = variant(tmp_path, "acts", f"""
            def bet(self):
                if self.round == 5 and not os.path.exists("done"):
                    open("done", "w")
                    {action}
                return 1
            """)  # fmt: skip
        settings = "[game]\nrounds = 9\n[tournament]\nseed = 1\n[timeouts]\nhost = 3\nmove = 60"
        return write_field(tmp_path, {"acts": player, "b": honest()}, settings)

    return write


def test_a_frozen_worker_costs_only_a_replay(field, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(silence, "_LEAST_LIMIT", 4)
    players = field("os.kill(os.getppid(), signal.SIGSTOP)")
    results = blackjack.round_robin(players, out=tmp_path / "run")
    assert "a worker has not answered for 4 s, and was killed" in caplog.text
    assert results == blackjack.round_robin(players, out=tmp_path / "undisturbed")
    assert results.matches[0].rounds == 9


def test_a_worker_that_waits_for_a_slow_player_is_left_alone(field, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(silence, "_LEAST_LIMIT", 4)
    results = blackjack.round_robin(field("time.sleep(5)"), out=tmp_path / "run")
    assert "a worker" not in caplog.text
    assert results.matches[0].rounds == 9
