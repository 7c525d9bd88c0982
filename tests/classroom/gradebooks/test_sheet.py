import csv
import io
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blackjack.classroom.gradebooks.sheet import read_sheet
from blackjack.errors import InputError


def read(path):
    return read_sheet(path, lambda heading: heading == "id", "It needs an id")


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.text('a,;\t"\r\n é', max_size=5), min_size=2, max_size=2), max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_what_the_csv_module_writes_is_read_and_kept(tmp_path_factory, rows, separator, quoting):
    file, path = io.StringIO(), tmp_path_factory.getbasetemp() / "written.csv"
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([["id", "b"], *rows])
    path.write_bytes(file.getvalue().encode())
    sheet = read(path)
    assert [row.cells for row in sheet.rows[1:-1]] == [list(map(str.strip, row)) for row in rows]
    kept = "".join(separator.join(row.written) + row.ending for row in sheet.rows)
    assert kept == file.getvalue()


REFUSED = {
    "xlsx": (b"PK\x03\x04\x14\0", "save it as CSV"),
    "xls": (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as CSV"),
    "code page": ("id,name\n1,José\n".encode("cp1252"), 'line 2: .*Save it as "CSV UTF-8"'),
    "binary": (b"id,name\n1,\0", "not text"),
    "empty": (b"", "no headings.*It needs an id"),
    "open quote": (b'id,b\n1,"x\n2,"y"\n', "row 2: .*quotation mark"),
    "bytes": (b"x" * (8 * 2**20 + 1), "8 MiB"),
    "lines": (b"id\n" * 20_001, "20,000 lines"),
    "cells": (b"," * 1_000_001, "1,000,000 cells"),
    "short rows": (b"id" + b",x" * 1000 + b"\n1" * 1000, "1,000,000 cells"),
    "columns": (b"id" + b",x" * 2000, "2,000 columns"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(saved, kind):
    content, cause = REFUSED[kind]
    with pytest.raises(InputError, match=cause):
        read(saved(content))


def test_what_is_no_file_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (("pipe", "a pipe"), (".", "a folder"), ("absent", "No such file")):
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)
