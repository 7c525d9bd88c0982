"""The manual's pages, and the examples in them.

Every example is run or loaded. A comment on the lines above one can hold these marks:

    <!-- not run: REASON -->       its commands are only checked against --help
    <!-- setup: COMMAND -->        run first, for what the page tells in words
    <!-- file: NAME -->            the example is saved, for a later command to use
    <!-- output of: COMMAND -->    the example is a part of what that prints
    <!-- varies: REGEX -->         what this matches in the shown output is not compared
    <!-- instead: OLD => NEW -->   stands in for a placeholder, a public host or a long wait

In shown output, `...` is any text. A command must exit with 0, unless it ends in `# status N`.
"""

import re
import tomllib
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.support import ROOT

SCRIPTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]
OUR_COMMAND = re.compile(rf"(?:{'|'.join(SCRIPTS)})(?= |$)")
PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("README.md", "docs/*.md", "players/README.md", "examples/**/README.md")
    for path in ROOT.glob(pattern)
)
_MARK = re.compile(r"<!-- (not run|setup|file|output of|varies|instead): (\S.*?) -->")


@dataclass
class Example:
    place: str
    language: str
    text: str
    marks: list[tuple[str, str]]

    def marked(self, name):
        return [value for mark, value in self.marks if mark == name]

    def commands(self):
        """Each command, with the output that is shown under it."""
        text = self.text.replace("\\\n", "")
        if self.language == "console":
            return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
        lines = text.splitlines() if self.language == "sh" else []
        return [(line, "") for line in lines if line.strip() and not line.startswith("#")]


def tokens_of(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text())


def inline(tokens, *types):
    return [child for token in tokens for child in token.children or () if child.type in types]


def examples_of(page):
    """Its blocks of code, and each table that has a column headed "run"."""
    tokens, marks = tokens_of(page), []
    for index, token in enumerate(tokens):
        place = token.map and f"{page}:{token.map[0] + 1}"
        if token.type == "html_block" and token.content.startswith("<!--"):
            mark = _MARK.fullmatch(token.content.strip())
            assert mark, f"{place} is no mark. These are:\n{__doc__}"
            marks.append(mark.groups())
        elif token.type in ("fence", "code_block"):
            yield Example(place, token.info, token.content, marks)
            marks = []
        elif token.type == "table_open" and (commands := _commands_in_table(tokens[index:])):
            yield Example(place, "sh", "\n".join(commands), marks)
            marks = []
        else:
            assert not marks, f"{place}: the marks above are on no example"


def _commands_in_table(tokens):
    types = [token.type for token in tokens]
    if "run" not in [token.content for token in tokens[: types.index("thead_close")]]:
        return []
    spans = inline(tokens[: types.index("table_close")], "code_inline")
    return [span.content for span in spans if OUR_COMMAND.match(span.content)]


def listing(page, name):
    """The example that is marked as the file `name`."""
    (text,) = (each.text for each in examples_of(page) if name in each.marked("file"))
    return text
