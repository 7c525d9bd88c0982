import os

import pytest

from blackjack.config.commands import is_lab_strategy, resolve
from blackjack.process.program import CannotStart


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.c", "int play4_bet_init(int credit) { return 1; }", True),
        ("a.c", "int play4_bet_init(int c) // bets (low)\r\n/* a\r\nb */\r\n{}", True),
        ("player4.c", '#include "callbacks.c"', True),
        ("a.c", "int main() { if (play4_bet_init(1)) {} }", False),
        ("a.py", "import os\r\ndef play4_bet_init(credit): ...", True),
        ("a.py", "#!/usr/bin/env python3\ndef play4_bet_init(credit): ...", False),
        ("a.py", "from strategy import play4_bet_init", False),
    ],
)
def test_a_strategy_is_known_by_the_callbacks_that_it_defines(tmp_path, name, source, expected):
    assert not is_lab_strategy(tmp_path / name)
    (tmp_path / name).write_text(source)
    assert is_lab_strategy(tmp_path / name) is expected


def test_an_argument_that_a_run_could_not_store_is_refused(tmp_path):
    with pytest.raises(CannotStart, match="is not UTF-8"):
        resolve(["sh", "-c", os.fsdecode(b"\xff")], tmp_path)
