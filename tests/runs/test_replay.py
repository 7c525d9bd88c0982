"""`bj-tourney replay`, held against what real players logged."""

import json
import re
import subprocess

import pytest

from blackjack.config.names import one_or_two_meant
from blackjack.errors import InputError
from blackjack.runs.history import look_up
from blackjack.runs.replay import NotPlayed, load_match
from tests.field import faulty, honest, results_of, variant, write_field
from tests.lab.strategies import in_python
from tests.pseudo_terminal import Terminal
from tests.support import BIN, run

SETTINGS = "[game]\nrounds = 90\ndecks = 2\n[timeouts]\nstart = 600\nmove = 60\n"


def diarist(folder, name, more=""):
    """Each process logs its arguments, the bytes that it read, and before which a signal came."""
    return variant(folder, name, f"""
        def start(self):
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
            self.diary = {{"arguments": sys.argv[1:], "stdin": "", "signals": []}}
            self.path = "{name}-%03d.log" % sum(f.startswith("{name}-") for f in os.listdir())
            self.save()
        def save(self):
            import json
            with open(self.path, "w") as log:
                json.dump(self.diary, log)
        def hear(self):
            line = sys.stdin.buffer.readline().decode()
            if line.strip() in ("WIN", "LOSS", "TIE", "BUST") and signal.sigpending():
                signal.sigwait([signal.SIGUSR1])
                self.diary["signals"].append(self.round)
            self.diary["stdin"] += line
            return line.strip() or self.leave()
        def leave(self):
            self.save()
            sys.exit(0)
        {more}
        """)  # fmt: skip


def diaries(folder, name):
    return [json.loads(path.read_text()) for path in sorted(folder.glob(f"{name}-*.log"))]


def replay(folder, *arguments):
    return run("bj-tourney", "replay", "run", *arguments, cwd=folder)


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duel")
    commands = {name: diarist(folder, name) for name in ("ada", "bob")}
    write_field(folder, commands, SETTINGS)
    results = results_of(folder, "round-robin", "players.toml", "--seed", 1, "--out", "run")
    for name in commands:
        (folder / f"{name}.py").unlink()
    return folder, results


@pytest.fixture(scope="module")
def faulty_field(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a field")
    commands = {"crash's": faulty("crashes"), "ada": honest(), "bob": honest("never_bust")}
    write_field(folder, commands, SETTINGS)
    results = results_of(folder, "round-robin", "players.toml", "--seed", 1, "--out", "run")
    return folder, {match["decided_by"]: match for match in results["matches"]}


@pytest.mark.parametrize("name", ["ada", "bob"])
def test_stdin_is_what_the_player_read(duel, name):
    folder, _ = duel
    (diary,) = diaries(folder, name)
    argv = [BIN / "bj-tourney", "replay", "run", "1", "--stdin", name]
    done = subprocess.run(argv, cwd=folder, capture_output=True, check=True)
    assert done.stdout == diary["stdin"].encode()
    advice = done.stderr.decode()
    assert f"{name}.py {' '.join(diary['arguments'])})" in advice

    signals = [tuple(map(int, pair)) for pair in re.findall(r"(\d+) \(round (\d+)\)", advice)]
    assert [round_ for _, round_ in signals] == diary["signals"] and len(signals) > 5
    lines = diary["stdin"].splitlines()
    for line, round_ in signals:
        assert sum("|" in earlier for earlier in lines[: line - 1]) == round_
        assert {"WIN", "LOSS", "TIE", "BUST"} & set(lines[line - 1 : line + 1])


def test_a_narrow_terminal_breaks_no_word_of_a_replay(duel):
    folder, _ = duel
    with Terminal("bj-tourney", "replay", folder / "run", 1, size=(60, 24)) as terminal:
        assert terminal.finish() == 0
    whole = replay(folder, 1).stdout
    assert terminal.history.partition("\n")[2].split() == whole.partition("\n")[2].split()


def test_the_hands_shown_are_those_that_were_played(duel):
    folder, results = duel
    shown = replay(folder, 1).stdout
    (match,) = results["matches"]
    for name, chips in zip(match["players"], match["chips"], strict=True):
        (diary,) = diaries(folder, name)
        hands = re.findall(rf"^  {name} +bets 1 +(\w\w) (\w\w) .* ([A-Z]+) +\S+ = ", shown, re.M)
        read = re.findall(r"(\w\w),(\w\w)\|.*?(WIN|LOSS|TIE|BUST)", diary["stdin"], re.S)
        assert hands == read and len(hands) == 90
        assert f"{name} ends with {chips:,} chips after 90 hands" in shown
    assert shown.endswith(f"{match['winner']} wins on chips.\n")
    assert "(chart: STAND on hard 1" in shown and "The shoe is shuffled." in shown


def test_one_round_alone_and_the_input_up_to_it(duel):
    folder, _ = duel
    assert re.findall(r"Round \d+", replay(folder, 1, "--round", 7).stdout) == ["Round 7"]
    fed = replay(folder, 1, "--round", 7, "--stdin", "ada").stdout
    assert diaries(folder, "ada")[0]["stdin"].startswith(fed) and fed.count("|") == 7


def test_the_command_that_it_tells_repeats_the_crash(faulty_field):
    folder, matches = faulty_field
    match = matches["fault"]["id"]
    shown = replay(folder, match).stdout
    assert "Round 3" in shown and "Round 4" not in shown and " ??" in shown
    assert "crash's crashed with SIGSEGV in round 3" in shown
    assert "about to follow a null pointer" in shown

    command = replay(folder, match, "--stdin", "crash's").stderr.splitlines()[1]
    again = subprocess.run(
        command, shell=True, cwd=folder, env={"PATH": f"{BIN}:/usr/bin:/bin"}, capture_output=True
    )
    assert again.returncode in (-11, 139) and b"about to follow a null pointer" in again.stderr


def test_a_name_lists_its_matches_as_the_results_have_them(faulty_field):
    folder, matches = faulty_field
    played, shown = matches["chips"], replay(folder, "Bob").stdout
    chips = dict(zip(played["players"], played["chips"], strict=True))
    result = "won" if played["winner"] == "bob" else "lost"
    row = rf"^ +{played['id']}  ada +{result} on chips +{chips['bob']:,} vs {chips['ada']:,} "
    assert re.search(row, shown, re.M) and re.search(r"^ +\d  crash's +won by ", shown, re.M)
    assert "\n  stands on " in shown and "SIGSEGV" not in shown

    shown = replay(folder, "crash").stdout
    assert re.findall(r"lost by (a fault|forfeit)", shown) == ["a fault", "forfeit"]
    assert "crashed with SIGSEGV in round 3" in shown
    assert shown.endswith(f"bj-tourney replay run {matches['fault']['id']}\n")


def test_two_names_stand_for_their_match(faulty_field):
    folder, matches = faulty_field
    assert look_up(folder / "run", ["BOB", "ada"], None, {}).meant == matches["chips"]["id"]


def test_a_class_that_is_named_by_numbers(tmp_path):
    write_field(tmp_path, dict.fromkeys(["1", "002", "4711"], honest()), SETTINGS)
    arguments = ("bench", "players.toml", "--max-rounds", 2, "--tables", 1, "--out", "run")
    results_of(tmp_path, *arguments)
    folder = tmp_path / "run"
    done = replay(tmp_path, 1)
    assert "Round 1" in done.stdout and '"1" is also an entrant\'s name' in done.stderr
    assert look_up(folder, ["1", "1"], None, {}).meant.name == "1"
    assert list(look_up(folder, ["002"], 2, {}).meant.records) == [2]
    assert re.search(r"^ +3 +2 +[\d,]+ +\S+%$", replay(tmp_path, 4711).stdout, re.M)
    with pytest.raises(InputError, match="have no match together"):
        look_up(folder, ["1", "4711"], None, {})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The game of the nth student is match n."""
    folder = tmp_path_factory.mktemp("graded")
    in_python(folder)
    ids = {"ada": '"2"', "bob": '"0003"', "team": '["4711", "ada", "08"]', "eve": '"008"'}
    (folder / "players.toml").write_text(
        '[game]\nrules = "lab"\n[grading]\nmax_rounds = 2\n'
        + "".join(
            f'[[player]]\nname = "{name}"\nid = {id_}\nstrategy = "strategy.py"\n'
            for name, id_ in ids.items()
        )
    )
    arguments = "players.toml", "--seed", 1, "--workers", 1, "--out", "run"
    assert run("bj-tourney", "grade", *arguments, cwd=folder).returncode == 0
    return folder


@pytest.mark.parametrize(
    ("typed", "name", "note"),
    [
        ("2", "ada", "2 was read as a student's id. For the match, give --match 2\n"),
        ("0003", "bob", ""),
        ("3", "bob", "3 was read as a student's id. For the match, give --match 3\n"),
        ("4711", "team", ""),
        (
            "ada",
            "team",
            '"ada" is also an entrant\'s name. To see that entrant, give the name twice: '
            "bj-tourney replay run ada ada\n",
        ),
        ("ada ada", "ada", ""),
    ],
)
def test_an_id_of_the_gradebook_lists_that_students_games(graded, typed, name, note):
    done = replay(graded, *typed.split())
    assert (done.stdout.split()[0], done.stderr) == (name, note)
    number = ["ada", "bob", "team"].index(name) + 1
    assert done.stdout.endswith(f"bj-tourney replay run --match {number}\n")


@pytest.mark.parametrize(
    ("arguments", "name", "note"),
    [
        ([1], "ada", ""),
        (["--match", 2], "bob", ""),
        ([2, "--round", 1], "bob", 'This is match 2. 2 is also the id of "ada"\n'),
    ],
)
def test_a_match_is_still_reached_by_its_number(graded, arguments, name, note):
    done = replay(graded, *arguments)
    assert re.search(f"^Round 1\n +{name} ", done.stdout, re.M) and done.stderr == note


def test_an_id_that_fits_two_students_is_refused(graded):
    done = replay(graded, 8)
    assert done.returncode == 2 and 'could be the id "008", "08"' in done.stderr


CLASS = ["Ada Lovelace", "Adam Smith", "Jo Smith", "José Núñez", "al", "bo", "al-bo", "Bo", "♠"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ada", ["Ada Lovelace"]),
        ("Lovelace, Ada", ["Ada Lovelace"]),
        ("jose", ["José Núñez"]),
        ("jo smith adam smith", ["Jo Smith", "Adam Smith"]),
        ("Ada Lovelace NUNEZ", ["Ada Lovelace", "José Núñez"]),
        ("al bo", ["al", "bo"]),
        ("Bo", ["Bo"]),
        ("AL", ["al"]),
        ("♠", ["♠"]),
    ],
)
def test_names_as_people_type_them(typed, meant):
    assert one_or_two_meant(typed.split(), CLASS) == meant


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("smith", '"smith" could be "Adam Smith", "Jo Smith"'),
        ("love", 'Did you mean "Ada Lovelace"'),
        ("ada xyz", 'no entrant is called "xyz". The run has "Ada Lovelace", '),
        ("?", 'no entrant is called "?"'),
    ],
)
def test_a_doubtful_name_is_never_guessed(typed, message):
    with pytest.raises(InputError, match=re.escape(message)):
        one_or_two_meant(typed.split(), CLASS)


def test_a_forfeit_is_explained(faulty_field):
    folder, matches = faulty_field
    done = replay(folder, matches["forfeit"]["id"])
    assert done.returncode == 0
    assert f'"crash\'s" was disqualified in match {matches["fault"]["id"]}, so' in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([2], "numbered from 1 to 1"),
        ([1, "--round", 91], "--round must be from 1 to 90"),
        ([1, "--stdin", "Adam"], 'Did you mean "ada"?'),
        (["ada", "--round", 1], "take one match"),
        (["ada", "--match", 1], "give either"),
        ([], 'The entrants are "ada", "bob"'),
    ],
)
def test_what_is_not_there_is_refused(duel, arguments, message):
    done = replay(duel[0], *arguments)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_a_brackets_fillers_and_illegal_bets(tmp_path):
    write_field(tmp_path, {f"zero{n}": faulty("bets_zero") for n in range(5)}, SETTINGS)
    results = results_of(tmp_path, "elimination", "players.toml", "--seed", 1, "--out", "run")
    for match in results["matches"]:
        try:
            stored = load_match(tmp_path / "run", match["id"])
        except NotPlayed as explanation:
            ending = {"fillers": "on a coin toss.", "walkover": "by a walkover."}
            assert str(explanation).endswith(ending[match["decided_by"]])
            continue
        *_, last = stored.rounds()
        assert last.number == stored.last_round
        assert all(each.chips == match["chips"][each.seat] for each in last.seats)
        for filler in (name for name in match["players"] if name.startswith("Filler")):
            with pytest.raises(InputError, match="is a Filler"):
                stored.feed(filler)
    assert {"fillers", "walkover"} <= {match["decided_by"] for match in results["matches"]}
    assert re.search(r"zero\d +no bet\n", replay(tmp_path, 1).stdout)


def test_each_process_of_a_restarted_player_has_its_own_input(tmp_path):
    write_field(
        tmp_path, {"ada": diarist(tmp_path, "ada", "def bet(self): return self.chips")}, SETTINGS
    )
    results_of(tmp_path, "bench", "players.toml", "--seed", 1, "--max-rounds", 25, "--out", "run")
    stored, logs = load_match(tmp_path / "run", 1), diaries(tmp_path, "ada")
    assert len(logs) == stored.record.restarts + 1 > 5
    last_round = 0
    for number, diary in enumerate(logs, start=1):
        assert diary["arguments"] == ["1", str(25 - last_round), "2", "1000"]
        last_round += diary["stdin"].count("|")
        feed = stored.feed("ada", last_round)
        assert (feed.stdin.decode(), feed.arguments) == (diary["stdin"], diary["arguments"])
        assert feed.process == number
    assert replay(tmp_path, 1, "--stdin", "ada").stdout == logs[-1]["stdin"]
    assert replay(tmp_path, 1).stdout.count("a new process") == len(logs) - 1
    assert '"ada", whose games have these numbers: 1\n' in replay(tmp_path, 2).stderr
