"""`aces` fails for each of the usual mistakes about aces, whatever the player's strategy."""

from pathlib import Path

import pytest

from tests.classroom.check.checking import check_all, failures
from tests.support import compile_c, linux_only

pytestmark = linux_only

# Each mistake, its diagnosis, and the most timid strategy under which it can spoil a game.
MISTAKES = {
    "always-11": ("ace-stays-11", 0),
    "always-11-and-stands-on-22": ("ace-stays-11", 12),
    "pair-is-22": ("ace-stays-11", 0),
    "one-drop": ("ace-stays-11", 13),
    "drops-at-the-deal": ("ace-stays-11", 12),
    "drops-when-drawn": ("ace-stays-11", 13),
    "forgets-drawn": ("ace-stays-11", 12),
    "forgets-second": ("ace-stays-11", 13),
    "soft-is-a-flag": ("ace-stays-11", 13),
    "keeps-22": ("ace-stays-11", 0),
    "always-1": ("ace-stays-1", 12),
    "drawn-is-1": ("ace-stays-1", 12),
    "low-from-10": ("ace-stays-1", 12),
    "drops-at-21": ("ace-stays-1", 12),
    "drops-all": ("ace-stays-1", 12),
    "drops-twice": ("ace-drops-twice", 13),
    "aces-stay-counted": ("ace-drops-twice", 13),
}
CASES = [
    *(f"{mistake} {limit} {limit}" for mistake, (_, limit) in MISTAKES.items()),
    *("always-11 12 12", "always-11 21 21", "aces-stay-counted 21 21"),
    *("drops-twice 17 17", "drops-twice 12 18"),
]
CORRECT = ["none 0 0", "none 12 12", "none 12 18", "none 21 21"]


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aces")
    program = compile_c(Path(__file__).with_name("aces.c"), folder / "aces", "-std=c99")
    return check_all(folder, {case: [program, *case.split()] for case in CASES + CORRECT})


@pytest.mark.parametrize("case", CASES)
def test_a_mistake_about_aces_fails_aces_alone(reports, case):
    assert failures(reports[case]) == [("aces", MISTAKES[case.split()[0]][0])]


@pytest.mark.parametrize("case", CORRECT)
def test_the_same_player_without_a_mistake_passes(reports, case):
    assert reports[case]["passed"]
