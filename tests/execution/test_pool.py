"""A worker process that stands still is replaced, and one that only waits is not."""

import os
import signal
import time

import psutil
import pytest

import blackjack
from blackjack.execution import pool
from tests.field import honest, started, variant, write_field
from tests.support import wait_until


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
    monkeypatch.setattr(pool, "_LEAST_LIMIT", 4)
    players = field("os.kill(os.getppid(), signal.SIGSTOP)")
    results = blackjack.round_robin(players, out=tmp_path / "run")
    assert "a worker has not answered for 4 s, and was killed" in caplog.text
    assert results == blackjack.round_robin(players, out=tmp_path / "undisturbed")
    assert results.matches[0].rounds == 9


def test_a_worker_that_waits_for_a_slow_player_is_left_alone(field, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(pool, "_LEAST_LIMIT", 4)
    results = blackjack.round_robin(field("time.sleep(5)"), out=tmp_path / "run")
    assert "a worker" not in caplog.text
    assert results.matches[0].rounds == 9


def test_time_in_which_the_whole_run_is_suspended_is_no_silence(field, tmp_path):
    players = field("time.sleep(0.5); os.killpg(os.getpgid(os.getppid()), signal.SIGSTOP)")
    code = f"""if True:
        import blackjack, logging
        from blackjack.execution import pool
        pool._LEAST_LIMIT = 4
        logging.basicConfig()
        print(blackjack.round_robin({str(players)!r}).matches[0].rounds)"""
    with started(tmp_path, "-c", code, command="python") as process:
        try:
            wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
            time.sleep(4.5)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.5)  # it looks at its worker, which has not woken yet
        finally:
            os.killpg(process.pid, signal.SIGCONT)
        stdout, stderr = process.communicate(timeout=60)
    assert stdout == "9\n" and "a worker" not in stderr
