"""Every honest player, in the repository and in the manual, at a real table."""

import ast
import re
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.installed.manual import listing
from tests.support import ACTIVATED, BIN, PLAYERS, ROOT, compile_c, require, run

STRICT_C = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror")
LISTINGS = ["mine.py", "mine.c", "kit.py"]
SOURCES = sorted(
    path.name for path in PLAYERS.iterdir() if path.suffix in (".py", ".c", ".js", ".java")
)
PROMPTED = ["prompted.c", "prompted.py", "short.c", "short.py"]
NAMES = [name for name in [*SOURCES, *LISTINGS, "bjplayer"] if name not in PROMPTED]


def build(name, folder):
    if name == "bjplayer":
        return BIN / name
    if name not in SOURCES:
        source = folder / name
        source.write_text(
            listing(f"docs/{'protocol' if name in LISTINGS else 'prompted'}.md", name)
        )
        source.chmod(0o755)
    else:
        source = PLAYERS / name
    if source.suffix == ".c":
        return compile_c(source, folder / "player", *STRICT_C)
    if source.suffix == ".java":
        require("javac")
        subprocess.run([require("make"), "-sC", PLAYERS, "java", f"OUT={folder}"], check=True)
        return folder / "percent"
    if source.suffix == ".js":
        require("node")
    return source


@pytest.fixture(scope="module", params=NAMES)
def player(request, tmp_path_factory):
    return build(request.param, tmp_path_factory.mktemp("player"))


def bjdealer(*arguments, **options):
    patient = ("--move-timeout", 20, "--start-timeout", 60)
    done = run("bjdealer", *patient, *arguments, env=ACTIVATED, **options)
    errors = [line for line in done.stderr.splitlines() if not line.startswith("thinking about")]
    assert (done.returncode, errors) == (0, [])
    return done.stdout


def test_it_plays_through_many_shuffles_without_a_fault(player):
    outcome = bjdealer("-s", 3, 300, 2, 100_000, player, player)  # a shuffle every 7 rounds or so
    assert re.fullmatch(r"Game outcome:\n(Player \d finished the game with \d+ chips\n)+", outcome)


def test_it_knows_its_chips_to_the_last_one(player):
    """Naturals on small bets, a tie, and then losses: it must stop at zero, and not before."""
    with subprocess.Popen(
        [player, "1", "1000", "8", "7"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        bufsize=1,
        env=ACTIVATED,
    ) as process:
        chips, hands = (
            7,
            iter([("AD,KC", "WIN", 1.5), ("TD,QC", "WIN", 1), ("TD,QC", "TIE", 0)] * 2),
        )
        while chips:
            cards, result, pays = next(hands, ("TD,9C", "LOSS", -1))
            bet = int(process.stdout.readline())
            assert 1 <= bet <= chips
            process.stdin.write(f"{cards}|TH\n")
            assert process.stdout.readline() == "STAND\n"
            process.stdin.write(f"{result}\nTH,{'9D' if result == 'WIN' else 'KD'}\n")
            chips += int(bet * pays)
        assert (process.stdout.read(), process.wait()) == ("", 0)


def test_the_players_that_share_a_strategy_end_with_the_same_chips(tmp_path):
    outcomes = {
        bjdealer("-s", 5, 300, 6, 1000, build(name, tmp_path))
        for name in ("mimic_dealer.py", "mine.py", "mine.c")
    }
    assert len(outcomes) == 1


@pytest.mark.parametrize("pair", [PROMPTED[:2], PROMPTED[2:]])
def test_a_prompted_player_plays_alike_in_c_and_in_python(tmp_path, pair):
    rules = ("--rules", "casino", "--set", "resplit_aces=true", "-s", 5)
    outcomes = {bjdealer(*rules, 300, 1, 1000, *[build(name, tmp_path)] * 3) for name in pair}
    assert len(outcomes) == 1 and outcomes.pop().count("finished the game") == 3


def test_what_the_python3_on_path_runs_needs_nothing_newer_than_3_9():
    """A Mac has 3.9. The files are those of the players, and all that the kit's player loads."""
    script = "import sys, blackjack.bots.kit; print(*sys.modules)"
    loaded = run("python", "-c", script, cwd=ROOT).stdout.split()
    kit = [find_spec(name).origin for name in loaded if name.split(".")[0] == "blackjack"]
    files = [*map(Path, kit), *PLAYERS.rglob("*.py"), *(ROOT / "examples").rglob("*.py")]
    assert ROOT / "blackjack/game/cards.py" in files
    rules = "--isolated", "--no-cache", "--target-version", "py39", "--select", "FA102"
    done = run("ruff", "check", *rules, *files)
    assert done.returncode == 0, done.stdout
    for file in files:  # ruff judges syntax and annotations, but not zip(strict=True)
        nodes = ast.walk(ast.parse(file.read_bytes()))
        assert "strict" not in [node.arg for node in nodes if isinstance(node, ast.keyword)], file


def test_the_readme_lists_every_player():
    listed = re.findall(r"^\| `(.+?)`", (PLAYERS / "README.md").read_text(), flags=re.MULTILINE)
    assert sorted(listed) == SOURCES
