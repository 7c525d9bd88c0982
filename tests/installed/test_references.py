"""What the manual names exists: pages, headings, commands and options. And the reverse."""

import ast
import inspect
import re
import shlex
import subprocess
from urllib.parse import unquote, urlsplit

import pytest

import blackjack
from tests.installed.manual import OUR_COMMAND, PAGES, SCRIPTS, examples_of, inline, tokens_of
from tests.installed.wheel import users_environment
from tests.support import ROOT, commands_in

OPTION = re.compile(r"(?<![\w-])--?[a-z][\w-]*")


@pytest.fixture(scope="session")
def options(made_once, venv):
    """For each command, as "bj-lab run", the spellings of each option in its --help."""

    def save_help(folder, commands=SCRIPTS):
        folder.mkdir(exist_ok=True)
        environment = users_environment(folder, venv / "bin")
        for command in commands:
            text = subprocess.check_output([*command.split(), "--help"], env=environment, text=True)
            (folder / command).write_text(text)
            save_help(folder, [f"{command} {name}" for name in commands_in(text)])

    return {
        path.name: [
            set(OPTION.findall(spellings))
            for spellings in re.findall(r"(?m)^  (--?[a-z].*?)(?:  |$)", path.read_text())
        ]
        for path in made_once("help", save_help).iterdir()
    }


def code_in(page):
    """Each span of code, and each command of an example, whether it is run or not."""
    spans = [span.content for span in inline(tokens_of(page), "code_inline")]
    return spans + [command for each in examples_of(page) for command, _ in each.commands()]


def calls_in(line):
    """The words of each command in a line of shell, up to any `--`."""
    for part in re.split(r" (?:&&|\|\|?|;) ", re.sub(r" +# .*", "", line)):
        call = re.sub(r"^(exec |\w+=\S* |\S+/bin/)+", "", part)
        if OUR_COMMAND.match(call) or call.startswith("make "):
            yield shlex.split(call.split(" -- ")[0])


@pytest.mark.parametrize("page", PAGES)
def test_its_commands_and_options_exist(page, options):
    every_option = set().union(*(each for listed in options.values() for each in listed))
    makefiles = (ROOT / "Makefile").read_text() + (ROOT / "players" / "Makefile").read_text()
    lines = code_in(page)
    for line in lines:
        if not line.startswith("--") and not any(calls_in(line)):
            every_option |= set(OPTION.findall(line))  # another program's, shown on this page
    for line in lines:
        if line.startswith("--"):
            assert set(OPTION.findall(line)) <= every_option | {"--help"}, line
        for command, *words in calls_in(line):
            if command == "make":
                assert words[0] in ("-B", "-C", "bjplayer") or f"\n{words[0]}:" in makefiles, line
                continue
            has_commands = any(name.startswith(f"{command} ") for name in options)
            if has_commands and words and re.fullmatch(r"[a-z][\w-]*", words[0]):
                command += f" {words[0]}"
            assert command in options, line
            given = {found[0] for word in words if (found := OPTION.match(word.lstrip("[")))}
            assert given <= {"--help"}.union(*options[command]), line


def test_every_command_and_option_is_in_the_manual(options):
    code = " ".join(line for page in PAGES for line in code_in(page))
    named = {"--help", *OPTION.findall(code)}
    missing = [command for command in options if command.split()[-1] not in code.split()]
    for command, listed in options.items():
        missing += [f"{command} {min(spellings)}" for spellings in listed if not spellings & named]
    assert not missing, f"no page tells of: {sorted(missing)}"


@pytest.mark.parametrize("page", PAGES)
def test_its_links_lead_somewhere(page):
    for link in inline(tokens_of(page), "link_open", "image"):
        url = urlsplit(link.attrs.get("href") or link.attrs["src"])
        if not url.scheme:
            target = (ROOT / page).parent / unquote(url.path) if url.path else ROOT / page
            assert target.exists(), url.path
            assert not url.fragment or url.fragment in anchors_of(target), url.geturl()


def test_the_files_that_the_architecture_page_names_exist():
    named = [span for span in code_in("docs/architecture.md") if re.search(r"^\S+(\.py|/)$", span)]
    files = [
        f"/{path.relative_to(ROOT)}{'/' * path.is_dir()}"
        for top in ("benchmarks", "blackjack", "players", "tests")
        for path in (ROOT / top, *(ROOT / top).rglob("*"))
    ]
    assert len(named) > 50
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def anchors_of(page):
    """As GitHub makes them."""
    tokens = tokens_of(page)
    headings = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open"]
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_no_example_escapes_through_its_mark():
    """Python that is not run must fit the API, and a file that is saved must be used."""
    for page in PAGES:
        examples = list(examples_of(page))
        for index, example in enumerate(examples):
            if example.language == "python":
                check_calls(ast.parse(example.text, example.place))
            later = [each for each in examples[index + 1 :] if not each.marked("not run")]
            for name in example.marked("file"):
                uses = (f"{each.text} {each.marks}" for each in later)
                assert any(name.split("/")[-1] in use for use in uses), example.place


def check_calls(tree):
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and ast.unparse(call.func).startswith("blackjack."):
            signature = inspect.signature(getattr(blackjack, call.func.attr))
            signature.bind(*call.args, **{each.arg: each.value for each in call.keywords})
