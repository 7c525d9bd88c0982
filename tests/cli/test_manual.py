"""`bj-tourney manual`."""

import re

import pytest

from tests.support import ROOT, run

PAGES = sorted(path.stem for path in (ROOT / "docs").glob("*.md"))


def test_it_lists_every_page_with_its_title():
    lines = run("bj-tourney", "manual").stdout.partition("\n\n")[0].splitlines()
    titles = dict(line.split(maxsplit=1) for line in lines)
    assert sorted(titles) == PAGES, "link each page of docs/ from blackjack/manual/"
    assert titles["glossary"] == "Glossary"


@pytest.mark.parametrize("page", ["starter", "docs/Starter.md#the-makefile"])
def test_a_page_is_printed_whole_without_its_marks(page):
    source = (ROOT / "docs/starter.md").read_text().splitlines()
    shown = [line for line in source if not line.startswith("<!--")]
    assert shown != source and run("bj-tourney", "manual", page).stdout.splitlines() == shown


def test_an_unknown_page_gets_a_suggestion():
    done = run("bj-tourney", "manual", "protocols")
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(r"Did you mean .?protocol.?\?", done.stderr)


def test_every_page_that_the_package_sends_a_user_to_exists():
    files = (p for p in ROOT.glob("blackjack/**/*.*") if p.is_file() and p.suffix != ".pyc")
    text = " ".join(path.read_text() for path in files)
    named = set(re.findall(r"bj-tourney manual\s+([a-z][\w-]*)", text))
    assert {"rules", "protocol", "grading"} <= named <= set(PAGES)
