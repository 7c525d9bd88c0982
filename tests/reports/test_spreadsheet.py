import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blackjack.reports.spreadsheet import csv_bytes

any_text = st.text(st.characters(exclude_categories=()))


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-a", "'-a"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("  =1", "'  =1"),
        ("＝1", "'＝1"),
        ("a;=1", "a;'=1"),
        ("\t=1", r"\t=1"),
        ("a\0\r\n", r"a\x00\r\n"),
        ('Zoë, "a=b"', 'Zoë, "a=b"'),
        (-0.025, "-0.025"),
        (-3, "-3"),
        (True, "true"),
        (None, ""),
    ],
)
def test_a_cell_is_never_a_formula(cell, written):
    assert rows_of(csv_bytes(["a", "b"], [[cell, 1]])) == [["a", "b"], [written, "1"]]


@given(any_text)
def test_any_text_is_one_cell_on_one_line(text):
    content = csv_bytes(["a", "b"], [[text, 1]])
    assert len(content.decode().splitlines()) == 2
    assert rows_of(content)[1][1:] == ["1"]
