"""The ways in which editors, shells and operating systems save one and the same text."""

import unicodedata

import pytest


def crlf(text):
    return text.replace("\n", "\r\n")


MARKED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: crlf(text).encode(),
    "powershell": lambda text: crlf(text).encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
}
EVERY = MARKED | {
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
}


def retyped(*pairs):
    """Return a way of saving that replaces the first text of each pair by the second."""

    def save(text):
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        return text.encode()

    return save


def each_way(ways):
    return pytest.mark.parametrize("save", ways.values(), ids=list(ways))


def each_refusal(ways):
    """Run a test for each named pair of a way of saving and the words of its error message."""
    return pytest.mark.parametrize(("save", "cause"), ways.values(), ids=list(ways))
