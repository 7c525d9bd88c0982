"""The manual's examples, run against the installed wheel. manual.py tells how to mark one."""

import json
import re
import shlex
import shutil
import tomllib

import pytest

from blackjack.classroom.grading.rubric import read_rubric
from blackjack.config.players_file import settings_for
from tests.installed.manual import OUR_COMMAND, PAGES, Example, examples_of
from tests.installed.shell import Shell
from tests.installed.wheel import users_environment
from tests.pseudo_terminal import Terminal
from tests.support import ROOT, linux_only, require

pytestmark = linux_only  # some examples confine their players


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples_of(page))])
def test_the_examples_of(page, request, tmp_path):
    """A page starts in a folder that has the repository's examples/ and players/."""
    examples = [each for each in examples_of(page) if not each.marked("not run")]
    programs = {command.split()[0] for each in examples for command, _ in each.commands()}
    for program in {"cc", "make"} | programs & {"openssl", "node", "javac", "gdb", "git"}:
        require(program)
    venv = request.getfixturevalue("cluster_venv" if "dask" in programs else "venv")
    for name in ("examples", "players"):
        leftovers = shutil.ignore_patterns("runs", "build")
        shutil.copytree(ROOT / name, tmp_path / "work" / name, ignore=leftovers)
    environment = users_environment(tmp_path, venv / "bin")
    environment["DASK_TEMPORARY_DIRECTORY"] = str(tmp_path)
    with Shell(tmp_path / "work", environment, tmp_path / "log") as shell:
        for example in examples:
            try:
                follow(example, shell)
            except Exception as error:
                error.add_note(f"in the example at {example.place}")
                raise
        if any(each.language == "pycon" for each in examples):
            shell.run(f"python -m doctest {shlex.quote(str(ROOT / page))}")


def follow(example, shell):
    for command in example.marked("setup"):
        shell.run(command)
    for old, new in (pair.split(" => ") for pair in example.marked("instead")):
        assert old in example.text
        example.text = example.text.replace(old, new)

    def steady(shown):
        for pattern in example.marked("varies"):
            shown = re.sub(pattern, "...", shown)
        return shown

    if names := example.marked("file"):
        path = shell.folder / names[0]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(example.text)
    elif commands := example.marked("output of"):
        shell.run(commands[0], f"...{steady(example.text).strip()}...")
    elif example.language in ("sh", "console"):
        assert example.commands()
        for command, shown in example.commands():
            shell.run(command, steady(shown))
    elif example.language == "python":
        shell.run(f"python -c {shlex.quote(example.text)}")
    elif example.language == "toml":
        load(example.text, shell.folder / "example.toml")
    elif example.language in ("json", "jsonc"):
        for value in re.sub(r"(?m)^//.*\n", "", example.text).split("\n\n"):
            json.loads(value)
    elif example.language != "pycon":
        assert example.language in ("", "text"), "it needs a mark: see manual.py"
        lines = [line.removeprefix("$ ") for line in example.text.splitlines()]
        assert not any(map(OUR_COMMAND.match, lines)), "commands belong in a sh or console block"


def load(text, path):
    """As `grade` would, which reads every table. A part of a file is given an entrant."""
    entrant = "" if "player" in tomllib.loads(text) else '[[player]]\ncommand = "bjplayer"\n'
    path.write_text(text + entrant)

    def rubric(document, _game, mistakes):
        read_rubric(document.get("grading", {}), mistakes)

    settings_for(path, "elimination", also=rubric)


def test_the_hand_that_is_dealt_to_bjplayer_in_a_terminal(venv):
    (session,) = (each for each in examples_of("docs/bjplayer.md") if each.language == "console")
    ((command, shown),) = session.commands()
    program, *arguments = command.split()
    with Terminal(venv / "bin" / program, *arguments, size=(100, 40)) as terminal:
        shown = shown.replace("4242", str(terminal.process.pid)).rstrip()
        for prompt, typed in re.findall(r"(?m)^(.*>) (.+)", shown):
            terminal.wait_for(prompt)
            terminal.type(f"{typed}\n")
        terminal.wait_for(shown)


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_a_file_of_examples_loads(path):
    assert len(settings_for(path, "round-robin").entrants) > 2


@pytest.mark.parametrize(
    ("language", "text", "complaint"),
    [
        ("sh", "true\nfalse | cat\n", "gave status 1"),
        ("sh", "true  # status 2\n", "gave status 0"),
        ("console", "$ echo 395 chips\n396 chips\n", "and not"),
        ("sh", "echo --listen 0.0.0.0:8106\n", "would leave loopback"),
        ("toml", "[game]\nrouns = 5\n", "rouns"),
        ("text", "bj-poker\n", "belong in a sh"),
        ("c", "int main;\n", "needs a mark"),
    ],
)
def test_a_wrong_example_is_noticed(language, text, complaint, tmp_path):
    with (
        Shell(tmp_path, users_environment(tmp_path), tmp_path / "log") as shell,
        pytest.raises(Exception, match=complaint),
    ):
        follow(Example("here", language, text, []), shell)
