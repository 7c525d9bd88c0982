"""The estimate of the time left, on a made-up clock."""

from types import SimpleNamespace

from blackjack.runs import progress


def test_the_estimate_follows_a_slow_end_and_gives_up_when_play_stands_still(monkeypatch):
    now, schedule = [0.0], SimpleNamespace(undecided=1010)
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])
    settings = SimpleNamespace(game=SimpleNamespace(rounds=1000))
    watched = progress.Progress(SimpleNamespace(schedule=schedule, settings=settings))

    def play(seconds, matches_a_second):
        for _ in range(seconds):
            now[0] += 1
            watched.matches_played += matches_a_second
            schedule.undecided -= matches_a_second
            left = watched.seconds_left
        return left

    assert play(50, 10) == 51
    assert play(50, 10) == 1
    assert play(6, 0.25) == 34
    assert play(6, 0) is None
