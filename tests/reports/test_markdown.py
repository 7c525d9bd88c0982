from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from blackjack.game.rules import Game
from blackjack.reports.markdown import as_text, markdown_report
from blackjack.reports.report import read_report
from blackjack.text import visible
from tests.reports.runs import stored_run


class Rendered(HTMLParser):
    """Markdown as a reader gets it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@given(st.text("\\`*_[]()|~$!<>&;#@:/.w -=\n\0a"))
def test_any_text_survives_a_markdown_table(text):
    page = Rendered(f"| x{as_text(text)}x |\n| - |\n")
    assert set(page.tags) - {"span"} == {"table", "thead", "tr", "th"}
    assert page.text.strip() == f"x{visible(text)}x"


def test_markdown_is_cut_between_lines_to_fit_a_step_summary(tmp_path):
    names = [f"{number:03}{'&' * 4000}" for number in range(64)]
    run = stored_run(tmp_path / "run", "elimination", names, repeats=True, game=Game(rounds=40))
    markdown = markdown_report(read_report(run))
    assert 900_000 < len(markdown) < 2**20
    *_, last_row, _, notice = markdown.decode().splitlines()
    assert last_row.endswith("|") and "left out" in notice
