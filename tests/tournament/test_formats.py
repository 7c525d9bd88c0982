"""Each registered format is complete, and has its command."""

import pytest

from blackjack.tournament.formats import FORMATS
from tests.support import run


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_has_a_command_and_a_schedule_of_its_name(name):
    run_format = FORMATS[name]
    assert run("bj-tourney", name, "--help").stdout.startswith(f"Usage: bj-tourney {name} ")
    assert run_format.title
    if run_format.has_matches:
        assert run_format.summary and run_format.schedule_class().kind == name
