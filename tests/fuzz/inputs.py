"""Input that is nearly right, which reaches further into a parser than noise does."""

from functools import reduce

from hypothesis import settings
from hypothesis import strategies as st

costly = settings(max_examples=settings.default.max_examples // 5)
"""For a test that starts a process or writes files for each example."""

_NUMBERS = [0, -1, 1, 21, 2**31, 2**63, -(2**63) - 1, 10**400, 0.5, 1.0, -1.0, 1e308, 5e-324]
_WORDS = ["", "AS", "HIT", "hit", "okay", "bar", "home", "lab", "BUST", "\0", "\x1b[2J", "\u202e"]
json_values = st.recursive(
    st.sampled_from([None, True, False, *_NUMBERS, *_WORDS]) | st.integers(-9, 30),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


def made_of(*pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map(pieces[0][:0].join)


def damaged(data, noise=st.binary(max_size=4)):  # noqa: B008
    """`data` with up to three stretches replaced."""

    def splice(data, edit):
        at, size, new = edit
        return data[:at] + new + data[at + (len(new) if size is None else size) :]

    edits = st.tuples(st.integers(0, len(data)), st.none() | st.integers(0, 4), noise)
    return st.lists(edits, max_size=3).map(lambda edits: reduce(splice, edits, data))


def altered(value):
    """A JSON value with one part, at any depth, replaced or left out."""

    def paths(value):
        yield ()
        if isinstance(value, list | dict):
            for key in value if isinstance(value, dict) else range(len(value)):
                yield from ((key, *path) for path in paths(value[key]))

    def put(value, path, new, leave_out):
        if not path:
            return new
        value, (key, *rest) = value.copy(), path
        if leave_out and not rest:
            del value[key]
        else:
            value[key] = put(value[key], rest, new, leave_out)
        return value

    seldom = st.sampled_from([False] * 5 + [True])
    return st.builds(put, st.just(value), st.sampled_from([*paths(value)]), json_values, seldom)
