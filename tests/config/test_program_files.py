"""`--reuse` plays again when a file that the command does not name has changed."""

import pytest

from blackjack.config.program_files import hash_files
from blackjack.config.settings import Entrant
from blackjack.process.program import Program
from tests.field import results_of
from tests.support import PLAYERS, linux_only, require


def hashes(folder, *argv):
    return hash_files([Entrant("a", Program(argv, str(folder)))])


@pytest.mark.parametrize(
    ("files", "changed", "is_seen"),
    [
        ({"a.py": "import os, b", "b.py": "from c import d"}, "c.py", True),
        ({"a.PY": "import stratégie"}, "stratégie.py", True),
        ({"a.py": "import b".encode("utf-16")}, "b.py", True),
        ({"a.py": "from pack import (\n  b,\n)"}, "pack/b.py", True),
        ({"a.js": "const b = require('./lib/b')"}, "lib/b.js", True),
        ({"a.mjs": "import {\n  c\n} from './b.mjs'"}, "b.mjs", True),
        ({"A.class": "\x01\x00\x04Hand\x07"}, "Hand.class", True),
        ({"a.sh": "exec python3 b.py", "b.py": "import c"}, "c.py", True),
        ({"a.py": "# far from rival"}, "rival.py", False),
        ({"a.py": "import os; open('log', 'a')"}, "log", False),
    ],
)
def test_unconfined_the_code_that_is_loaded_counts_and_no_rival_or_log(
    tmp_path, files, changed, is_seen
):
    (tmp_path / changed).parent.mkdir(exist_ok=True)
    for name, text in (files | {changed: "1"}).items():
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    before = hashes(tmp_path, "/bin/sh", next(iter(files)))
    (tmp_path / changed).write_text("2")
    assert (hashes(tmp_path, "/bin/sh", next(iter(files))) != before) is is_seen


@linux_only
def test_confined_any_file_in_its_folder_counts(tmp_path):
    require("cc")
    (tmp_path / "ada").mkdir()
    (tmp_path / "ada" / "bot.py").write_text("exec(open('plan.txt').read())")
    (tmp_path / "ada" / "plan.txt").write_text("raise SystemExit")
    (tmp_path / "players.toml").write_text(
        'limits.confine = true\ngame.rounds = 5\n[[player]]\ncommand = "bjplayer"\n'
        '[[player]]\ndir = "ada"\ncommand = "python3 bot.py"'
    )

    def faults(*options):
        results = results_of(tmp_path, "round-robin", "players.toml", *options)
        return "exited" in str(results)

    assert faults("--out", "run")
    (tmp_path / "ada" / "plan.txt").write_text((PLAYERS / "mimic_dealer.py").read_text())
    assert not faults("--reuse", "run")
