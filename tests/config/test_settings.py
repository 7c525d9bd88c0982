import pytest

from blackjack.config.players_file import settings_for
from blackjack.config.program_files import hash_files
from blackjack.execution.jobs import Job
from blackjack.runs.storage.fingerprints import fingerprint
from blackjack.tournament.matches import Pairing


@pytest.mark.parametrize(
    ("change", "matters"),
    [
        ("[game]\ndecks = 2", True),
        ("[timeouts]\nstart = 2", True),
        ("[timeouts]\nmove = 2", True),
        ("[timeouts]\ngame = 2", True),
        ("[limits]\nmemory = 99", True),
        ('[tournament]\ndecide_by = "edge"', True),
        ("shuffle_signal = false", True),
        ('env = { A = "1" }', True),
        ("[timeouts]\nhost = 2\nnetwork = 2", False),
        ("[limits]\nbuild_time = 2", False),
        ('[tournament]\nforgive = ["timeout"]', False),
        ('id = "1"\nlate = true', False),
    ],
)
def test_a_fingerprint_holds_what_can_change_a_match_and_no_more(tmp_path, change, matters):
    def fingerprint_with(line):
        (tmp_path / "p.toml").write_text(f'[[player]]\ncommand = "bjplayer"\n{line}')
        got = settings_for(tmp_path / "p.toml", "bench")
        pairing = Pairing(id=1, stage=1, players=("bjplayer",), seed=1)
        job = Job(pairing, got.entrants, got.game, got.timeouts, got.decide_by)
        return fingerprint(job, hash_files(got.entrants))

    assert (fingerprint_with(change) != fingerprint_with("")) == matters
