"""`bj-lab`, off a terminal."""

import json
import os
import re

import pytest
from msgspec.structs import replace

from blackjack.lab.scorecard import chips_plot
from blackjack.odds.best_possible import best_edge
from blackjack.terminal.look import Look
from tests.lab.strategies import in_c, in_python
from tests.support import LAB_GAME, require, run


def lab(folder, *arguments, **options):
    return run("bj-lab", *arguments, cwd=folder, **options)


def test_a_starter_is_written_played_and_scored_alike_in_both_languages(tmp_path):
    require("cc")
    assert "bj-lab run player4.c" in lab(tmp_path, "new").stdout
    assert "bj-lab run strategy.py" in lab(tmp_path, "new", "python").stdout
    in_c_ = lab(tmp_path, "run", "player4.c", "N=2000", "T=0", "--seed", 1, "--json")
    in_py = lab(tmp_path, "run", "--rounds", 2000, "--json", "strategy.py", "--seed", 1)
    assert (in_c_.returncode, in_c_.stderr, in_c_.stdout) == (0, "", in_py.stdout)
    assert sorted(os.listdir(tmp_path)) == ["player4.c", "strategy.py"]

    results = json.loads(in_c_.stdout)
    student, *others = results["standings"]
    (match,) = results["matches"]
    assert (results["kind"], results["seed"], results["winners"]) == ("lab", "1", ["Scholar"])
    assert (student["name"], student["hands"], student["faults"]) == ("Plain", 2000, [])
    assert [row["name"] for row in others] == ["Scholar", "Copycat", "Timid"]
    assert (match["players"][3], match["chips"][3]) == ("Plain", student["chips"])
    assert student["edge"]["low"] < -0.0568 < student["edge"]["high"]
    assert results["best_edge"] == best_edge(replace(LAB_GAME, rounds=2000))
    assert student["habits"][0]["action"].startswith("hits hard 1")

    text = lab(tmp_path, "run", "player4.c", "N=2000", "T=0", "--seed", 1).stdout
    for words in (f"{student['chips']:,}", f"{student['edge']['value']:+.2%}", "+0.19%", "⠉"):
        assert words in text
    assert all(habit["text"] in text for habit in student["habits"])


def test_steps_and_what_it_prints_go_to_a_log_in_order_and_safely(tmp_path):
    in_python(tmp_path, "play4_name = 'Timid'", move="print('\\x1b[2J', len(mine)); return 3")
    done = lab(tmp_path, "run", "strategy.py", "N=2", "T=.001", "--seed", 1)
    assert done.stderr == "\\x1b[2J 2\n" * 2
    assert "\x1b" not in done.stdout
    assert "  Timid 2 bets 2 and gets" in done.stdout
    assert done.stdout.count("Timid surrenders on") == done.stdout.count("Timid loses 1 chip.") == 2


def test_a_loop_that_prints_is_cut_short_and_still_times_out(tmp_path):
    in_c(tmp_path, move='for (;;) puts("round and round");')
    done = lab(tmp_path, "run", "player4.c", "T=0", "--seed", 2)
    assert "timed out in play4_hit_or_stand" in done.stdout
    assert done.stderr.endswith("No more is shown until it answers]\n")
    assert len(done.stderr) < 200_000


def test_the_game_ends_when_the_student_is_broke(tmp_path):
    in_python(tmp_path, bet="return credit", move="return 1")
    done = lab(tmp_path, "run", "strategy.py", "--seed", 1, "--json")
    results = json.loads(done.stdout)
    assert (done.returncode, results["standings"][0]["chips"]) == (0, 0)
    assert {row["hands"] for row in results["standings"]} == {results["matches"][0]["rounds"]}


def test_a_fault_in_play_is_reported_with_what_was_played_and_status_1(tmp_path):
    in_c(tmp_path, "int bets;", bet="return ++bets < 50 ? 1 : *(int *)0;")
    done = lab(tmp_path, "run", "player4.c", "--json")
    student = json.loads(done.stdout)["standings"][0]
    assert (done.returncode, student["hands"], student["disqualified"]) == (1, 49, True)
    assert student["faults"][0]["kind"] == "exited"
    assert "Test crashed with SIGSEGV in play4_bet_init in round 50" in done.stderr


@pytest.mark.parametrize(
    ("mistake", "question"),
    [
        ({"bet": "return 0.5"}, r"for a bet, with a credit of 5,000\."),
        ({"move": "1 / 0"}, r"for a move, holding \w\w,\w\w against the dealer's \w\w\."),
    ],
)
def test_a_fault_says_in_words_what_was_last_asked(tmp_path, mistake, question):
    in_python(tmp_path, **mistake)
    done = lab(tmp_path, "run", "strategy.py", "T=0", "--seed", 1)
    assert re.search(f"\n  It was last asked {question}\n", done.stdout)


@pytest.mark.parametrize("name", [r"\004`q9V", r"`q\3559V"])
def test_a_name_that_is_not_text_gives_way_to_the_files(tmp_path, name):
    source = in_c(tmp_path)
    source.write_text(source.read_text().replace("Test", name))
    done = lab(tmp_path, "run", "player4.c", "N=1", "--json")
    assert json.loads(done.stdout)["standings"][0]["name"] == "player4"


def test_the_note_under_the_habits_fits_a_line_of_80_columns(tmp_path):
    require("cc")
    done = lab(tmp_path, "run", "plain", "N=50", "T=0", "--seed", 1)
    (note,) = re.findall(r"Costs compare.*\.\n", done.stdout)
    assert len(note) <= 80 and f"bj-lab chart\n{note}" in done.stdout


def test_habits_wait_until_the_edge_is_known(tmp_path):
    in_python(tmp_path, move="return 3")
    arguments = "run", "strategy.py", "N=5", "T=0", "--seed", 1
    student = json.loads(lab(tmp_path, *arguments, "--json").stdout)["standings"][0]
    assert (student["edge"], student["habits"]) == (None, [])
    text = lab(tmp_path, *arguments).stdout
    assert "Edge and habits  not known yet" in text and "Costliest" not in text


def test_a_file_without_card_h_is_told_to_include_it(tmp_path):
    source = in_c(tmp_path, "/* card.h has struct CARD */")
    source.write_text(source.read_text().replace('#include "card.h"', ""))
    assert lab(tmp_path, "run", "player4.c").stderr.endswith("Add that line at its top\n")


def test_a_missing_return_is_warned_of(tmp_path):
    in_c(tmp_path, move="if (n < 99) return 0;")
    done = lab(tmp_path, "run", "player4.c", "N=1", "T=0")
    assert (done.returncode, "[-Wreturn-type]" in done.stderr) == (0, True)


def test_a_compile_error_is_the_compilers_own_and_a_warning_stops_nothing(tmp_path):
    in_c(tmp_path, "#warning mind this\n" * 20, bet="return undeclared_chips;")
    done = lab(tmp_path, "run", "player4.c")
    assert (done.returncode, done.stdout) == (2, "")
    assert len(re.findall("warning: .*mind this", done.stderr)) == 20
    assert "It lacks" not in done.stderr
    assert "\nplayer4.c:26:41: error: " in done.stderr
    assert "int play4_bet_init(int credit) { return undeclared_chips; }" in done.stderr
    in_c(tmp_path, "#warning mind this")
    done = lab(tmp_path, "run", "player4.c", "N=1", "T=0")
    assert (done.returncode, "mind this" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "env", "words"),
    [
        (["run", "player4.c"], {"PATH": "/nowhere", "CC": ""}, "needs a C compiler"),
        (["run", "player4.c"], {"CC": "no-such-cc"}, 'CC names the C compiler "no-such-cc"'),
        (["run", "empty.c"], {}, "it lacks play4_bet_init, play4_hit_or_stand, play4_shuffle"),
        (["run", "empty.py"], {}, "Add def play4_bet_init(credit)"),
        (["run", "absent.c"], {}, 'there is no "absent.c"'),
        (["run", "player4.c", "N=0"], {}, "N= must be a whole number from 1"),
        (["run", "player4.c", "N=2,000,000"], {}, "to 1,000,000, but is 2000000"),
        (["run", "player4.c", "T=nan"], {}, "T= must be a number of seconds"),
        (["run", "player4.c", "N=5", "--hands", "6"], {}, "Give it once"),
        (["run", "player4.c", "100"], {}, "run takes one file"),
        (["demo", "player4.c"], {}, "use `bj-lab run`"),
        (["new"], {}, "player4.c exists already"),
        (["new", "x.java"], {}, "is not a .c or .py file"),
        (["chart", "--rules", "vegas"], {}, "must be one of classic, lab"),
    ],
)
def test_bad_input_is_named_and_nothing_is_played_or_lost(tmp_path, arguments, env, words):
    before = in_c(tmp_path).read_text()
    (tmp_path / "empty.c").touch()
    (tmp_path / "empty.py").touch()
    done = lab(tmp_path, *arguments, env=os.environ | env)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert (tmp_path / "player4.c").read_text() == before


def test_two_strategies_meet_without_a_players_file(tmp_path):
    files = in_c(tmp_path, bet="return 2;", move="return 3;").name, in_python(tmp_path).name
    options = ("--rounds", 5, "--seed", 1, "--workers", 1, "--json")
    done = run("bj-tourney", "round-robin", *files, *options, cwd=tmp_path)
    results = json.loads(done.stdout)
    assert (results["game"]["rules"], results["game"]["decks"]) == ("lab", 4)
    (match,) = results["matches"]
    assert match["chips"][match["players"].index("player4")] == 5000 - 5  # five surrenders


def test_a_strategy_is_not_a_dealer(tmp_path):
    done = run("bj-tourney", "check-dealer", in_python(tmp_path).name, cwd=tmp_path)
    assert done.returncode == 2 and "strategy.py is not a program" in done.stderr


def test_compare_ranks_files_and_examples(tmp_path):
    in_c(tmp_path, move="return 3;")
    arguments = ["player4.c", "plain", "chart", "--precision", 0.02, "--workers", 1, "--seed", 1]
    results = json.loads(lab(tmp_path, "compare", *arguments, "--json").stdout)
    chart, plain, quitter = results["standings"]
    assert [row["name"] for row in (chart, plain, quitter)] == ["chart", "plain", "player4"]
    assert chart["edge"]["low"] > plain["edge"]["high"] > plain["edge"]["low"] > -0.1
    assert quitter["edge"]["high"] < -0.35


def test_the_charts_of_the_two_rule_sets(tmp_path):
    def rows(*arguments):
        lines = lab(tmp_path, "chart", *arguments).stdout.splitlines()
        return {line[:7].strip(): line[7:37].replace(" ", "") for line in lines[1:]}

    by_lab, by_classic = rows(), rows("--rules", "classic")
    assert by_lab["Hard"] == "2345678910A"
    assert (by_lab["10-11"], by_lab["16"]) == ("DDDDDDDDHH", "SSSSSHHRRR")
    assert (by_classic["12"], by_classic["13-16"]) == ("HHSSSHHHHH", "SSSSSHHHHH")


def test_the_plot_runs_from_the_first_chips_to_the_last_within_its_size():
    lines = chips_plot([(0, 100), (5, 1200), (10, 0)], Look(encoding="ascii"), 40, 6)
    top, *_, bottom, scale = map(str, lines)
    assert {line.width for line in lines} == {40}
    assert top.startswith("1,200 │") and abs(top.index("*") + top.rindex("*") - 2 * 23) < 2
    assert bottom.startswith("    0 │*") and bottom.endswith("*")
    assert scale.endswith("hand 10")


@pytest.mark.parametrize("count", [["N=1,000"], ["--hands", "1e3"]])
def test_a_count_of_hands_is_typed_as_any_other_count(tmp_path, count):
    done = lab(tmp_path, "run", "plain", *count, "--json")
    assert json.loads(done.stdout)["game"]["rounds"] == 1000
