"""The examples of docs/lab.md and docs/poker.md, run."""

import doctest
import re

from tests.lab.strategies import play
from tests.support import ROOT


def test_the_bit_field_examples():
    failed, tried = doctest.testfile(str(ROOT / "docs" / "poker.md"), module_relative=False)
    assert (failed, tried > 5) == (0, True)


def test_the_python_strategy(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "lab.md").read_text(), re.DOTALL)
    (tmp_path / "careful.py").write_text(code)
    played = play(tmp_path / "careful.py")
    assert (played.fault, played.name, played.table.rounds_settled) == (None, b"Careful", 20)
