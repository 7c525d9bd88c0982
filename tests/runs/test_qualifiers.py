"""`--from DIR --top N`: a tournament for the best of an earlier run."""

import json
import logging
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

import blackjack
from blackjack.config.players_file import with_game_options
from blackjack.config.settings import Entrant, Remote, Settings
from blackjack.errors import HostError, InputError
from blackjack.game.rules import Game
from blackjack.odds.estimates import Method
from blackjack.process.program import Program
from blackjack.process.sandbox import confine
from blackjack.runs.qualifiers import EarlierRun, Qualifying
from blackjack.runs.run_settings import tournament_settings
from blackjack.runs.storage.store import Store
from blackjack.tournament.formats import ELIMINATION
from tests.field import write_field
from tests.lab.strategies import in_c
from tests.reports.html.played_runs import played_run
from tests.support import ROOT, as_root, linux_only, run

SETTINGS = """
game = { protocol = "prompted", decks = 1, rounds = 60 }
timeouts.move = 7
limits.memory = 900
tournament = { forgive = ["exited"], decide_by = "edge" }
"""
BOT = "while read word _; do case $word in bet) hit=; echo 1;; move) {};; esac; done\n"
STANDS = BOT.format("echo STAND")
HITS_ONCE = BOT.format('[ "$hit" ] && echo STAND || echo HIT; hit=1')
# The best first. The twins play alike, and the last two get no edge.
BOTS = {
    "zoe": STANDS,
    "twin-a": HITS_ONCE,
    "twin-b": HITS_ONCE,
    "ada": BOT.format("echo HIT"),
    "forgiven": "exit 1\n",
    "out": "echo nonsense; cat >/dev/null\n",
}
QUICK = {"workers": 1, "rounds": 5}


def write_class(folder, bots=BOTS, settings=SETTINGS):
    for name, source in bots.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "bot.sh").write_text(source)
    field = {name: {"command": "sh bot.sh", "dir": name} for name in sorted(bots)}
    return write_field(folder, field, settings)


def bench(players, out):
    return blackjack.bench(players, seed=1, max_rounds=60, out=out, workers=1)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    bench(write_class(folder), folder / "bench")
    return folder


@pytest.fixture
def home(original, tmp_path):
    """A copy of the class and its bench, so every test also uses a run that was moved."""
    return shutil.copytree(original, tmp_path / "class")


def final(folder, top=3, players=None, seed=None, reuse=None, decide_by=None, **game):
    """The settings of a final, and all that is said about it."""
    said = []
    options = Qualifying(folder, top, said.append, said.append)
    settings = tournament_settings(players, ELIMINATION, seed, game, reuse, decide_by, options)
    return settings, "\n".join(said)


def names_in(settings):
    return [entrant.name for entrant in settings.entrants]


def forget_matches(folder):
    with closing(sqlite3.connect(folder / "run.db")) as db, db:
        assert db.execute("DELETE FROM matches WHERE id > 1").rowcount


def test_the_command_plays_a_seeded_bracket_that_resumes_and_is_reused(home):
    options = ("--from", "bench/", "--top", 4, "--rounds", 5, "--decide-by", "chips", "--json")
    done = run("bj-tourney", "elimination", *options, "--out", "final", cwd=home)
    results = json.loads(done.stdout)
    assert (results["is_seeded"], results["decide_by"]) == (True, "chips")
    pairs = [sorted(match["players"]) for match in results["matches"][:2]]
    assert pairs == [["ada", "zoe"], ["twin-a", "twin-b"]]
    assert re.match(r'The best 4 of the 6 .*: "zoe", "twin-.", "twin-." and "ada"\.\n', done.stderr)
    assert "tied" not in done.stderr
    again = blackjack.elimination(
        from_run=home / "bench", top=4, decide_by="chips", reuse=home / "final", out=home / "again",
        **QUICK,
    )  # fmt: skip
    forget_matches(home / "final")
    resumed = blackjack.resume(home / "final", workers=1)
    assert json.loads(again.to_json()) == json.loads(resumed.to_json()) == results


def test_an_anonymous_final_tells_of_a_tie_without_a_name(home):
    options = ("--from", "bench", "--top", 2, "--rounds", 5, "--anonymous", "--html", "page.html")
    done = run("bj-tourney", "elimination", *options, "--json", cwd=home)
    assert json.loads(done.stdout)["is_seeded"]
    tie = "2 entrants are tied for the last place that qualifies. This run's random seed chose 1 of"
    assert tie in done.stderr
    assert not re.search("zoe|twin-", done.stdout + done.stderr + (home / "page.html").read_text())


def test_the_settings_are_the_earlier_runs_but_the_seed_is_new(home):
    with closing(Store(home / "bench")) as store:
        before = store.settings
    settings, _ = final(home / "bench")
    assert settings.seed not in (before.seed, final(home / "bench")[0].seed)
    new = {"kind": "elimination", "bench": None, "is_seeded": True}
    assert settings == replace(before, seed=settings.seed, entrants=settings.entrants, **new)
    best = settings.entrants[0].program
    assert (best.dir, best.limits.memory) == (str(home / "zoe"), 900)


def test_a_stored_bench_of_the_first_release_gives_a_final_with_todays_method(tmp_path):
    folder = shutil.copytree(ROOT / "tests/runs/storage/format_1/bench", tmp_path / "bench")
    with closing(sqlite3.connect(folder / "run.db")) as db, db:
        db.execute("UPDATE run SET file_hashes = '{}'")  # this machine has its own sh
    assert final(folder)[0].method is Method.OWN_CHART


def test_a_tie_at_the_cut_is_said_and_the_seed_settles_it(home):
    chosen = set()
    for seed in range(6):
        settings, said = final(home / "bench", 2, seed=seed)
        best, twin = names_in(settings)
        assert (
            best == "zoe"
            and 'tied for the last place that qualifies: "twin-a" and "twin-b".' in said
        )
        assert said.endswith(f'seed chose 1 of them: "{twin}"')
        chosen.add(twin)
    assert chosen == {"twin-a", "twin-b"}


def test_reuse_settles_a_tie_as_the_reused_run_did(home):
    first = blackjack.elimination(from_run=home / "bench", top=2, out=home / "first", **QUICK)
    for _ in range(8):
        settings, _ = final(home / "bench", 2, reuse=home / "first")
        assert set(names_in(settings)) == {row.name for row in first.standings}


def test_only_those_with_an_edge_qualify_and_a_shortage_is_said(home, caplog):
    results = blackjack.round_robin(from_run=home / "bench", top=16, out=home / "final", **QUICK)
    assert {row.name for row in results.standings} == {"zoe", "twin-a", "twin-b", "ada"}
    ((_, level, message),) = caplog.record_tuples
    assert level == logging.WARNING and "asks for 16, but only 4 of the 6 entrants" in message


def test_from_a_tournament_neither_fillers_nor_the_disqualified_qualify(tmp_path):
    late = BOT.format('n=x$n; [ "$n" = xxx ] && echo nonsense || echo STAND')
    players = write_class(tmp_path, {"a": STANDS, "b": STANDS, "late": late})
    results = blackjack.elimination(players, seed=1, out=tmp_path / "run", workers=1, rounds=6)
    rows = {row.name: row for row in results.standings}
    assert rows["late"].disqualified and rows["late"].hands and rows["Filler1"].hands
    assert sorted(names_in(final(tmp_path / "run", 4)[0])) == ["a", "b"]


@pytest.mark.parametrize("change", ["edit", "delete", "delete the folder"])
def test_a_qualifier_that_has_changed_is_refused_and_others_may_change(home, change):
    def damage(name):
        if change == "edit":
            (home / name / "bot.sh").write_text(STANDS + "\n")
        elif change == "delete":
            (home / name / "bot.sh").unlink()
        else:
            shutil.rmtree(home / name)

    if change != "edit":  # or the copy would find the original's files
        with closing(Store(home / "bench")) as store:
            store.replace_file_hashes(store.file_hashes)
    damage("ada")
    final(home / "bench")
    damage("zoe")
    with pytest.raises(InputError, match=r'(?s)changed or are missing.*"zoe": .*put these files'):
        final(home / "bench")


def test_an_anonymous_final_names_nobody_in_its_errors(home):
    (home / "zoe/bot.sh").write_text(STANDS + "\n")
    for players in ([], ["bjplayer", "bjplayer"]):
        arguments = ["elimination", *players, "--from", "bench", "--top", 2, "--anonymous"]
        done = run("bj-tourney", *arguments, cwd=home)
        assert done.returncode == 2 and "qualifiers" in done.stderr and "zoe" not in done.stderr


def test_with_players_too_the_file_gives_settings_and_programs(home):
    (home / "zoe/bot.sh").write_text(STANDS + "\n")
    field = dict.fromkeys(["new", "twin-b", "twin-a", "zoe"], "bjplayer")
    players = write_field(home, field, "game.decks = 3\ntournament.seed = 5")
    settings, said = final(home / "bench", players=players)
    assert names_in(settings) == names_in(final(home / "bench", players=players, seed=5)[0])
    assert names_in(settings)[0] == "zoe" and len(settings.entrants) == 3
    assert (settings.game.decks, settings.decide_by, settings.seed) == (3, "chips", 5)
    assert "blackjack.bots.house" in settings.entrants[0].program.argv
    assert re.search('files of 1 qualifier have changed .*: "zoe"', said)
    with pytest.raises(InputError, match=r'lack 1 qualifier of .*: "ada"'):
        final(home / "bench", 4, players=players)


@pytest.mark.parametrize(
    ("folder", "options", "words"),
    [
        ("bench", {"top": None}, "--from needs the number of entrants"),
        (None, {}, "Name its folder with --from"),
        (None, {"top": None}, "elimination needs entrants"),
        ("bench", {"top": 1}, "--top must be a whole number from 2"),
        ("bench", {"top": 0}, "--top must be a whole number from 2"),
        ("zoe", {}, "holds no run"),
        ("bench", {"decide_by": "luck"}, "--decide-by must be one of chips, edge"),
        ("bench", {"seed": "x"}, "--seed must be"),
        ("bench", {"min_bet": 5000}, "players start with 1,000"),
    ],
)
def test_mistakes(original, folder, options, words):
    with pytest.raises(InputError, match=words):
        final(folder and original / folder, **options)


def test_an_unfinished_run_is_refused(home):
    forget_matches(home / "bench")
    with pytest.raises(InputError, match=r"not finished.*bj-tourney resume"):
        final(home / "bench")


def test_one_qualifier_is_too_few(tmp_path):
    bench(write_class(tmp_path, {name: BOTS[name] for name in ("zoe", "out")}), tmp_path / "run")
    with pytest.raises(InputError, match=r"only 1 of the 2 entrants.*needs at least 2"):
        final(tmp_path / "run")


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        ({"rules": "lab", "decks": 2, "protocol": "prompted", "max_bet": 9}, {"rounds": 7}),
        ({"decks": 2}, {"rules": "casino"}),
        ({"rules": "casino"}, {"rules": "classic"}),
        ({"peek": True}, {"peek": False}),
    ],
)
def test_options_override_a_stored_game_as_they_would_its_file(keys, options):
    stored = Settings(kind="bench", seed=1, entrants=(), game=Game(**keys))
    assert with_game_options(stored, options).game == Game(**keys | options)


@pytest.mark.parametrize(("before", "after"), [("casino", "classic"), ("classic", "casino")])
def test_other_rules_do_not_change_the_protocol_unasked(tmp_path, before, after):
    folder = played_run(tmp_path / "run", "round-robin", "ab", Game(rules=before, rounds=3))
    earlier = EarlierRun(folder, 2, Qualifying(folder, 2, print, print))
    with pytest.raises(InputError, match="Add --protocol to say which one they speak"):
        earlier.settings_for(ELIMINATION, 1, {"rules": after})
    settings = earlier.settings_for(ELIMINATION, 1, {"rules": after, "protocol": "prompted"})
    assert (settings.game.rules, settings.game.protocol) == (after, "prompted")


def test_the_house_player_is_told_of_changed_rules(tmp_path):
    players = write_field(tmp_path, dict.fromkeys("ab", "bjplayer"))
    stored = final(None, None, players)[0]
    changed = final(None, None, players, set=["hit_soft_17=true"])[0]
    assert with_game_options(stored, {"set": ["hit_soft_17=true"]}).entrants == changed.entrants


@linux_only
def test_confined_qualifiers_play_as_built_and_cannot_read_the_earlier_run(tmp_path):
    try:
        confine.require(for_builds=True)
    except HostError as refusal:
        pytest.skip(str(refusal))
    # All may read `shared`, so only its being hidden protects the run in it.
    (shared := tmp_path / "shared").mkdir()
    earlier = shared / "moved"
    peeks = f"cat {earlier}/results.json >/dev/null 2>&1 && exit 1\n{STANDS}"
    top = 'game = { rules = "lab", decks = 1 }\nlimits = { confine = true, read = ["shared"] }'
    write_class(tmp_path, {"peeks": peeks})
    (tmp_path / "c").mkdir()
    field = {
        "peeks": {"command": "sh bot.sh", "dir": "peeks", "protocol": "prompted"},
        "c": {"strategy": in_c(tmp_path / "c")},
    }
    players = write_field(tmp_path, field, top)
    bench(players, shared / "run")
    (shared / "run").rename(earlier)
    for given in (None, players):
        out = tmp_path / f"final-{bool(given)}"
        results = blackjack.elimination(given, from_run=earlier, top=2, out=out, **QUICK)
        assert [row.faults for row in results.standings] == [[], []]
        assert (out / "builds").exists() == bool(given)
    with pytest.raises(InputError, match=r'strategy was built for .*1 deck\): "c"'):
        final(earlier, set=["decks=2"])


@as_root
def test_players_of_another_user_cannot_enter_the_earlier_run(home):
    players = write_field(home, dict.fromkeys(BOTS, "/bin/true"), 'limits.user = "nobody"')
    final(home / "bench", players=players)
    assert (home / "bench").stat().st_mode & 0o777 == 0o700


def test_a_remote_qualifier_stays_remote_and_has_no_files_to_check(home):
    with closing(Store(home / "bench")) as store:
        *others, zoe = store.settings.entrants
        remote = Entrant(zoe.name, Program((), ""), remote=Remote(str(home / "players.toml")))
        store.settings = replace(store.settings, entrants=(*others, remote))
        store.replace_file_hashes(store.file_hashes | {zoe.name: {}})
    assert final(home / "bench")[0].entrants[0] == remote
