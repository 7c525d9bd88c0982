import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blackjack.net.json_stream import INCOMPLETE, MAX_DEPTH, MAX_MESSAGE, BadMessage, JsonStream

texts = st.text('a "\\[]{}\n\x00é😀')
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | texts
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=8
)
messages = texts | st.lists(values, max_size=3) | st.dictionaries(texts, values, max_size=3)


def read(data, piece):
    stream, found = JsonStream(), []
    for start in range(0, len(data), piece):
        stream.feed(data[start : start + piece])
        while (value := stream.take()) is not INCOMPLETE:
            found.append(value)
        assert len(stream.unread) <= MAX_MESSAGE
    return found


@given(
    st.lists(messages, max_size=4),
    st.sampled_from(["", "\n", " \r\n"]),
    st.sampled_from([None, 1]),
    st.booleans(),
    st.sampled_from([1, 3, 1000]),
)
def test_values_come_out_however_they_are_cut(sent, between, indent, ascii_only, piece):
    written = (json.dumps(value, indent=indent, ensure_ascii=ascii_only) for value in sent)
    assert read(between.join(written).encode(), piece) == sent


@given(st.lists(st.sampled_from([*map(str.encode, '[]{}",:\\ \n1ae'), b"\xff"])))
def test_any_bytes_give_values_or_a_refusal(pieces):
    data = b"".join(pieces)
    with suppress(BadMessage):
        for value in read(data, 1000)[:1]:
            assert value == json.JSONDecoder().raw_decode(data.decode(errors="replace").strip())[0]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"okay\n", "not JSON"),
        (b'"okay\n', "not JSON"),
        (b"{'bet': 1", "not JSON"),
        (b'{"turn": [}', "not JSON"),
        (b'{"bet": NaN}', "not JSON"),
        (b'"\\ud800"', "not JSON"),
        (b'"\xff"', "not UTF-8"),
        (b"[" + b"9" * 5000 + b"]", "too large"),
        (b"[1e999]", "too large"),
        (b"[" * (MAX_DEPTH + 1), "nested"),
        (b'"' + b"x" * MAX_MESSAGE, "more than 65,536 bytes"),
        (b" " * (MAX_MESSAGE + 1), "more than 65,536 bytes"),
    ],
    ids=lambda each: repr(each[:16]),
)
def test_what_is_refused_is_refused_without_waiting(data, reason):
    with pytest.raises(BadMessage, match=reason):
        read(data, 4096)


def test_the_limits_themselves_are_allowed():
    assert read(b'"' + b"x" * (MAX_MESSAGE - 2) + b'"', 4096) == ["x" * (MAX_MESSAGE - 2)]
    assert len(read(b"[" * MAX_DEPTH + b"]" * MAX_DEPTH, 1)) == 1
