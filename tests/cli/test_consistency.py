"""All six programs have one name, short flag and metavar for each idea."""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import pytest
from typer import BadParameter

from blackjack.cli.options import whole_number
from tests.support import commands_in, run

PROGRAMS = sorted(point.name for point in metadata.distribution("bj-tourney").entry_points)
OPTION = re.compile(r"^  (?:(-\w), )?(--[\w-]+)(?:, --[\w-]+)?(?: (\S+))?", re.MULTILINE)
METAVARS = {"N", "SECONDS", "MIB", "EDGE", "FILE", "DIR", "HOST:PORT", "ADDRESS", "NAME", "TEXT"}
METAVARS |= {"GAIN", "ID", "TOKEN", "KEY=VALUE", "EXAMPLE", "LANGUAGE"}


def help_of(command):
    done = run(*command, "-h")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def helps():
    """By command line, subcommands included."""
    found = {(program,): help_of([program]) for program in PROGRAMS}
    commands = [(*program, name) for program, text in found.items() for name in commands_in(text)]
    with ThreadPoolExecutor(2) as pool:
        found |= zip(commands, pool.map(help_of, commands), strict=True)
    assert len(PROGRAMS) == 6 and ("bj-lab", "run") in found
    return found


def test_an_option_is_spelled_the_same_wherever_it_is(helps):
    forms, meanings = defaultdict(set), defaultdict(set)
    for text in helps.values():
        for short, name, metavar in OPTION.findall(text):
            forms[name].add((short, metavar))
            meanings[short or name].add(name)
    forms["--out"].remove(("", "FILE"))  # the autograder is a file, and a run is a folder
    assert forms["--seed"] == {("-s", "N")}
    assert [each for each in (*forms.items(), *meanings.items()) if len(each[1]) > 1] == []
    assert {metavar for ((_, metavar),) in forms.values()} - {""} <= METAVARS
    for name, ((_, metavar),) in forms.items():
        assert metavar == "SECONDS" or not re.search("time|wait|delay", name)


def test_help_words_its_defaults_alike_and_cuts_no_summary_short(helps):
    for command, text in helps.items():
        assert text.startswith(f"Usage: {' '.join(command)} ")
        assert not re.search(r"\[default|by default\.", " ".join(text.split())), command
        assert not (commands_in(text) and "..." in text.partition("\n")[2])


def test_the_main_job_comes_first_and_each_command_has_a_heading(helps):
    text = helps["bj-tourney",]
    assert commands_in(text)[:2] == ["init", "round-robin"] and "\nCommands:" not in text
    assert text.index("round-robin players.toml") < text.index("Hold a tournament:")


def test_an_option_is_under_one_heading_and_a_commands_own_come_first(helps):
    headings = defaultdict(set)
    for text in (text for text in helps.values() if "\nHelp:\n" in text):
        sections = re.findall(r"(?m)^(\w[\w ]*):\n((?:  .*\n)+)", text)
        assert "Options" not in [heading for heading, _ in sections[2:]]
        for heading, body in sections:
            for _, name, _ in OPTION.findall(body):
                headings[name].add(heading)
    assert headings["--roster"] == {"Options"} and headings["--rules"] == {"The game"}
    assert [name for name, found in headings.items() if len(found) > 1] == []


def test_each_command_has_an_example_with_its_own_options(helps):
    for command, text in helps.items():
        if command[0] == "bj-tourney" and len(command) == 2:
            examples = re.findall(rf"(?m)^    {' '.join(command)} .*", text)
            options = {name for _, name, _ in OPTION.findall(text)}
            assert examples and set(re.findall(r"--[\w-]+", " ".join(examples))) <= options, command


def test_whatever_takes_rules_takes_them_whole(helps):
    for command, text in helps.items():
        names = {name for _, name, _ in OPTION.findall(text)}
        if "--rules" in names:
            assert "--set" in names and ("--decks" in names or command == ("bjdealer",))
            assert {"--min-bet", "--max-bet"} <= names or command == ("bj-lab", "chart")


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_program_tells_its_version_and_refuses_an_unknown_option(program):
    done = run(program, "--version")
    assert done.returncode == 0 and done.stdout.startswith(f"{program} ")
    assert done.stdout.endswith(f" {metadata.version('bj-tourney')}\n")
    done = run(program, "--zzz")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"{program}: ") and done.stderr.count("\n") == 1


@pytest.mark.parametrize("typed", ["20000", "20,000", "2e4"])
def test_a_count_may_be_typed_as_it_is_shown(typed):
    assert whole_number(typed) == 20_000


@pytest.mark.parametrize("typed", ["1.000", "2,5", "1e-1", "1e999", "ten", ""])
def test_what_is_no_count(typed):
    with pytest.raises(BadParameter, match="is not a whole number"):
        whole_number(typed)


@pytest.mark.parametrize(("program", "offered"), [("bj-tourney", "grade"), ("bj-lab", "run")])
def test_a_guess_at_a_command_gets_the_real_ones(program, offered):
    done = run(program, "player4.c")
    assert done.returncode == 2 and offered in done.stderr.partition("The commands are")[2]
